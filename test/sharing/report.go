package main

import (
	"fmt"
	"io"
	"strings"
)

const rowFormat = "%-13s %-9s %9s %9s %7s %9s %9s %9s\n"

// report measures each set and prints its table.
func report(sets []set, stdout, stderr io.Writer) error {
	for _, s := range sets {
		listed, updated, err := s.encode()
		if err != nil {
			return err
		}
		if s.note != "" {
			fmt.Fprintf(stderr, "%s: %s\n", s.name, s.note)
		}
		fmt.Fprintf(stdout, "%s, %d objects\n", s.name, len(listed))
		fmt.Fprintf(stdout, rowFormat, "", "", "heap KB", "updated", "saving", "RSS MB", "sync µs", "update µs")
		for _, typed := range []bool{true, false} {
			if typed && !s.typed {
				continue
			}
			var baseline result
			for _, b := range []build{upstream, swapped, sharing} {
				j := job{Build: b, Typed: typed, Objects: len(listed)}
				r, err := measure(j, listed, updated)
				if err != nil {
					return fmt.Errorf("%s: %w", s.name, err)
				}
				if b == upstream {
					baseline = r
				}
				printRow(stdout, j, r, baseline)
			}
		}
		fmt.Fprintln(stdout)
	}
	_, err := fmt.Fprint(stdout, strings.TrimPrefix(`
heap, updated   live heap per object with all tables: after the list, and after updating each object once
saving          upstream's heap over this build's, after the list
RSS             the peak of the whole process
sync, update    CPU per object, for decoding JSON, sharing and collecting garbage
`, "\n"))
	return err
}

func printRow(out io.Writer, j job, r, baseline result) {
	form, rss, saving := "unstructured", "-", "-"
	if j.Typed {
		form = "typed"
	}
	if r.Updated.RSS > 0 {
		rss = fmt.Sprintf("%.0f", float64(r.Updated.RSS)/1e6)
	}
	if r.Listed.Heap > 0 && baseline.Listed.Heap > 0 {
		saving = fmt.Sprintf("%.2f×", float64(baseline.Listed.Heap)/float64(r.Listed.Heap))
	}
	// Bytes become KB, and nanoseconds µs.
	each := func(total int) string { return fmt.Sprintf("%.1f", float64(total)/1000/float64(j.Objects)) }
	fmt.Fprintf(out, rowFormat, form, j.Build, each(r.Listed.Heap), each(r.Updated.Heap), saving, rss, each(int(r.Listed.CPU)), each(int(r.Updated.CPU)))
}
