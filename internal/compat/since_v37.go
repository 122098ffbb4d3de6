//go:build !before_v37

package compat

const sinceV37 = true
