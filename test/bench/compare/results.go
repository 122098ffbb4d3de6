package main

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/perf/benchfmt"
)

type results struct{ upstream, ours samples }

// samples is the raw output of one implementation.
type samples struct {
	values map[figure][]float64
	config map[string]string
}

type figure struct{ bench, metric string }

func parse(raw io.Reader, name string) (samples, error) {
	s := samples{map[figure][]float64{}, map[string]string{}}
	reader := benchfmt.NewReader(raw, name)
	for reader.Scan() {
		switch record := reader.Result().(type) {
		case *benchfmt.SyntaxError:
			return s, record
		case *benchfmt.Result:
			s.add(record)
		}
	}
	return s, reader.Err()
}

func (s samples) add(result *benchfmt.Result) {
	for _, entry := range result.Config {
		s.config[entry.Key] = string(entry.Value)
	}
	base, parts := result.Name.Parts()
	bench := string(base)
	for _, part := range parts {
		if part[0] == '/' { // and not the suffix that gives GOMAXPROCS
			bench += string(part)
		}
	}
	for _, v := range result.Values {
		if v.OrigUnit != "" {
			v.Unit, v.Value = v.OrigUnit, v.OrigValue
		}
		key := figure{bench, v.Unit}
		s.values[key] = append(s.values[key], v.Value)
	}
}

func (s samples) median(bench, metric string) (value float64, found bool) {
	sorted := slices.Sorted(slices.Values(s.values[figure{bench, metric}]))
	if len(sorted) == 0 {
		return 0, false
	}
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2, true
}

// method says where the samples were taken, and how many there are of the times among the figures.
func (s samples) method(figures []figure) string {
	c := s.config
	text := fmt.Sprintf("Measured on %s, %s cores, %s/%s, %s, against client-go %s.",
		strings.TrimSpace(c["cpu"]), c["cores"], c["goos"], c["goarch"], c["go"], c["client-go"])
	var runs []int
	for _, f := range figures {
		if kindOf(f.metric).timed() {
			runs = append(runs, len(s.values[f]))
		}
	}
	if len(runs) == 0 {
		return text
	}
	if fewest, most := slices.Min(runs), slices.Max(runs); fewest < most {
		return fmt.Sprintf("%s Runs per time: %d to %d.", text, fewest, most)
	}
	return fmt.Sprintf("%s Runs per time: %d.", text, runs[0])
}
