package history_test

import (
	"flag"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/test/differential/internal/history"
	"example.com/reinform/test/differential/internal/upstream"
)

var histories = flag.Int("histories", 300, "how many histories to replay")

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
