package compat

// The swap tool writes this file anew in each copy that it composes.
const (
	// Version is the version of reinform.
	Version = "devel"
	// Base is the version of the client-go that reinform was composed with.
	Base = "unknown"
	// FastDecoder says that package rest was patched to use package decode.
	FastDecoder = false
)
