//go:build unix

package main

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"time"
)

// usage returns the process's CPU time and, on Linux, its peak resident bytes.
// The peak in getrusage will not do, since it starts at the parent process's.
func usage() (cpu time.Duration, peakResident uint64) {
	var used syscall.Rusage
	if syscall.Getrusage(syscall.RUSAGE_SELF, &used) == nil {
		cpu = time.Duration(used.Utime.Nano() + used.Stime.Nano())
	}
	status, _ := os.ReadFile("/proc/self/status")
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes uint64
	_, _ = fmt.Sscan(peak, &kibibytes)
	return cpu, kibibytes << 10
}
