package e2e

import (
	"context"
	"flag"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/util/wait"
)

func TestMain(m *testing.M) {
	// The tests mostly wait. The command line, parsed later, still overrides this.
	if err := flag.Set("test.parallel", "32"); err != nil {
		panic(err)
	}
	goleak.VerifyTestMain(m)
}

// patience bounds every wait. It is long because a busy machine must not fail a test.
const patience = 3 * time.Minute

// poll calls check until it returns nil. When patience or ctx ends, it returns the last error.
func poll(ctx context.Context, check func() error) error {
	var last error
	_ = wait.PollUntilContextTimeout(ctx, 250*time.Millisecond, patience, true, func(context.Context) (bool, error) {
		last = check()
		return last == nil, nil
	})
	return last
}

func eventually(t *testing.T, check func() error) {
	t.Helper()
	if err := poll(t.Context(), check); err != nil {
		t.Fatalf("after %v: %v", patience, err)
	}
}

func expect[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// runUntilCleanup calls run on a goroutine, with a context that ends with the test.
func runUntilCleanup(t *testing.T, run func(context.Context)) {
	var group wait.Group
	group.StartWithContext(t.Context(), run)
	t.Cleanup(group.Wait)
}
