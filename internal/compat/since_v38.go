//go:build since_v38

package compat

const sinceV38 = true
