package history

import (
	"flag"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"example.com/reinform/test/differential/internal/subject"
)

// Check replays n histories on two implementations, and fails with a shrunk transcript if they differ.
// The seed is 1 unless -rapid.seed gives another; 0 there picks one at random.
func Check(t *testing.T, n int, histories *rapid.Generator[History], upstream, ours subject.Kit) {
	t.Helper()
	settings := map[string]string{"rapid.checks": strconv.Itoa(n), "rapid.seed": "1", "rapid.nofailfile": "true"}
	flag.Visit(func(given *flag.Flag) { delete(settings, given.Name) })
	for name, value := range settings {
		if err := flag.Lookup(name).Value.Set(value); err != nil {
			t.Fatal(err)
		}
	}
	// Drawn through a function, which rapid logs as an address and not as pages of Go syntax.
	quiet := rapid.Map(histories, func(h History) func() History { return func() History { return h } })
	// A difference that comes from a race may not show again, so the report is not left to the last replay.
	var shortest string
	defer func() {
		if shortest != "" {
			t.Log("the shortest history that showed it:\n" + shortest)
		}
	}()
	rapid.Check(t, func(rt *rapid.T) {
		h := quiet.Draw(rt, "history")()
		if report := Compare(Replay(t, h, upstream), Replay(t, h, ours)); report != "" {
			if shortest == "" || len(report) < len(shortest) {
				shortest = report
			}
			rt.Fatal(Mismatch)
		}
	})
}

// Mismatch is the message with which Check fails.
const Mismatch = "the transcripts differ"
