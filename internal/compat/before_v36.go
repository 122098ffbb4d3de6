//go:build before_v36

package compat

const sinceV36 = false
