// Package examples holds example programs in its subfolders, and the test that
// swaps and runs the one that is a module of its own. docs/examples.md describes them.
package examples
