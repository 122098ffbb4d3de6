// Package suites runs other projects' tests on a module that the reinform tool has swapped.
//
// The tests come from the module cache. Those of the replaced packages are first cut down to the
// ones that need only the exported API. With -upstream the same tests run without the swap, which
// tells a fault of ours from one of the test or the machine.
package suites
