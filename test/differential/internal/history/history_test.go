package history_test

import (
	"flag"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/test/differential/internal/history"
	"example.com/reinform/test/differential/internal/subject"
	"example.com/reinform/test/differential/internal/upstream"
)

var histories = flag.Int("histories", 120, "how many histories to replay")

func TestMain(m *testing.M) {
	history.Install()
	goleak.VerifyTestMain(m)
}

func TestUpstreamAgreesWithItself(t *testing.T) {
	history.Check(t, *histories, history.Plain(), upstream.Kit{}, upstream.Kit{})
}

func TestUpstreamAgreesWithItselfOnPagedHistories(t *testing.T) {
	history.Check(t, *histories/4, history.Paged(), upstream.Kit{}, upstream.Kit{})
}

// A generator that stopped reaching one of these would still pass every other test.
func TestHistoriesReachWhatMatters(t *testing.T) {
	marks := []string{
		" tombstone ", " (initial)", "one of an unordered group", "Observed a panic", "release h", "Forcing resync",
		"Falling back to regular list", "event bookmark expired", "very short watch", "watch-list failed - backing off",
		"Watch returned 429", "Retrying watch after internal error", "too old resource version", "Too large resource version",
		"continue=", `request list version="" limit`, "Unable to add watch event", "unable to sync list result",
		"resync failed", "Unexpected watch event object type", "Unknown watch event", "indexer conflict", "error handler: ",
		"resync period is too small", "measured.latency=1",
	}
	counts := map[string]int{}
	for seed := range 250 {
		text := strings.Join(history.Replay(t, history.Plain().Example(seed), upstream.Kit{}), "\n")
		for _, mark := range marks {
			if strings.Contains(text, mark) {
				counts[mark]++
			}
		}
	}
	for _, mark := range marks {
		t.Logf("%4d %q", counts[mark], mark)
		if isMetric := strings.HasPrefix(mark, "measured."); counts[mark] == 0 && (!isMetric || subject.Release >= 36) {
			t.Errorf("no transcript has %q", mark)
		}
	}
}
