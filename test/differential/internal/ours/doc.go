// Package ours adapts reinform's cache to package subject. Its kit*.go files are those of package
// upstream with one import changed.
package ours

//go:generate go test -run TestKitIsUpstreamsWithOurImport -update
