//go:build !unix

package main

import "time"

func usage() (cpu time.Duration, peakResident uint64) { return 0, 0 }
