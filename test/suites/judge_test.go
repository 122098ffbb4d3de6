package suites

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func (s suite) exceptions() []exception {
	return slices.DeleteFunc(slices.Clone(exceptions), func(e exception) bool { return e.suite != s.name() })
}

// skipPattern returns the value for -test.skip.
func (s suite) skipPattern() string {
	var patterns []string
	for _, e := range s.exceptions() {
		if e.cause == deliberate {
			patterns = append(patterns, e.pattern)
		}
	}
	return strings.Join(patterns, "|")
}

// excuse marks the results that an exception allows.
func (e exception) excuse(t *testing.T, o outcome, excused map[string]bool) {
	pattern, matches := regexp.MustCompile(e.pattern), 0
	for name, r := range o.results {
		if pattern.MatchString(name) && (e.cause == racy || r.state == skipped) {
			matches++
			excused[name] = r.state == retried || e.cause == skipsItself
		}
	}
	if matches == 0 && e.cause != deliberate { // the count of passes shows that a test was left out
		t.Errorf("the exception for %s matches nothing", e.pattern)
	}
	t.Logf("exception for %s: %s: %s", e.pattern, e.cause, e.reason)
}

func (s suite) check(t *testing.T, o outcome) {
	excused := map[string]bool{}
	for _, e := range s.exceptions() {
		e.excuse(t, o, excused)
	}
	passes, specs := 0, 0
	for _, name := range slices.Sorted(maps.Keys(o.results)) {
		r := o.results[name]
		switch {
		case r.state != passed && !excused[name]:
			t.Errorf("%s: its last state is %q, and no exception allows that:\n%s", name, r.state, abridge(r.output))
		case r.state == skipped:
		case r.isSpec:
			specs++
		case !strings.Contains(name, "/"):
			passes++
		}
	}
	if o.exit != nil {
		t.Errorf("the test binary failed: %v\n%s", o.exit, abridge(o.output))
	}
	t.Logf("%d tests and %d specs passed", passes, specs)
	if passes != s.passes || specs != s.specs {
		t.Errorf("want %d tests and %d specs", s.passes, s.specs)
	}
}

// abridge keeps both ends of a long output: a panic's cause comes first, an assertion's last.
func abridge(output []byte) []byte {
	const end = 6000
	if len(output) <= 2*end {
		return output
	}
	return slices.Concat(output[:end], []byte("\n[...]\n"), output[len(output)-end:])
}
