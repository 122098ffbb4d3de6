// Package upstream adapts client-go's tools/cache to package subject. Its kit*.go files are also the
// source of package ours, so both implementations are driven by the same text.
package upstream
