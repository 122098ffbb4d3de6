package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// resultLine captures a benchmark's name, without the suffix that gives GOMAXPROCS.
var resultLine = regexp.MustCompile(`^Benchmark(\S+?)(-\d+)?\s`)

// save writes the raw output into dir. A run for the docs keeps the last such
// run's results for the benchmarks that it has left out.
func save(p plan, dir, clientGo string, raw map[implementation]string) error {
	for _, impl := range []implementation{upstream, ours} {
		path, kept := filepath.Join(dir, p.rawFile(impl)), ""
		if p.docs {
			earlier, err := os.ReadFile(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
			kept = resultsExcept(string(earlier), p.benchmarks())
		}
		if err := replaceFile(path, "client-go: "+clientGo+"\n"+raw[impl]+kept); err != nil {
			return err
		}
	}
	return nil
}

func resultsExcept(raw string, benchmarks []string) string {
	var kept strings.Builder
	for line := range strings.Lines(raw) {
		if match := resultLine.FindStringSubmatch(line); match != nil && !slices.Contains(benchmarks, match[1]) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// reread reads what save wrote.
func reread(p plan, dir string) (results, error) {
	read := func(impl implementation) (samples, error) {
		file, err := os.Open(filepath.Join(dir, p.rawFile(impl)))
		if err != nil {
			return samples{}, err
		}
		defer file.Close()
		return parse(file, file.Name())
	}
	theirs, errTheirs := read(upstream)
	mine, errMine := read(ours)
	return results{theirs, mine}, errors.Join(errTheirs, errMine)
}
