package differential

import (
	"flag"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/test/differential/internal/history"
	"example.com/reinform/test/differential/internal/ours"
	"example.com/reinform/test/differential/internal/upstream"
)

var histories = flag.Int("histories", 500, "how many histories to replay; a quarter as many are replayed with a page policy")

func TestMain(m *testing.M) {
	history.Install()
	goleak.VerifyTestMain(m)
}

func TestHistories(t *testing.T) {
	history.Check(t, *histories, history.Plain(), upstream.Kit{}, ours.Kit{})
}

func TestHistoriesWithPagePolicy(t *testing.T) {
	history.Check(t, max(1, *histories/4), history.Paged(), upstream.Kit{}, ours.Kit{})
}
