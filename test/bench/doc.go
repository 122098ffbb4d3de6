// Package bench holds the benchmarks that compare reinform with upstream.
//
// They are written against client-go, so a plain "go test -bench" measures
// upstream. The command in the compare folder builds them a second time with
// client-go swapped and the tag "swapped", and runs both binaries.
//
// Every benchmark fails unless all that it sent was delivered. Each pass of a
// b.Loop is a round of many operations, and figures are per operation, not per
// round. The flag -short makes the larger sizes ten times smaller.
package bench
