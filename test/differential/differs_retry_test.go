package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"

	"example.com/reinform/internal/fakeserver"
)

var failingStreams = outcomes{
	upstream: "stream×101",
	ours:     "stream×2 wait stream wait stream wait stream list watch",
}

// Each retry makes the server send every object again, so a proxy that cuts long replies would turn
// the client into a load generator that never syncs.
func TestDiffersCutStreamBacksOff(t *testing.T) {
	onBoth(t, failingStreams, func(s *scene) string {
		s.spoil(fakeserver.VerbStream, 100, func(w *fakeserver.Watch) { w.PauseAfter(1); w.Close() })
		s.informer()
		pass(time.Minute)
		return s.requests()
	})
}

// Dropping the version cures a 410 once. If it comes again, asking faster does not help.
func TestDiffersExpiringStreamBacksOff(t *testing.T) {
	onBoth(t, failingStreams, func(s *scene) string {
		s.server.FailNext(fakeserver.VerbStream, slices.Repeat([]error{fakeserver.Expired(1, 2)}, 100)...)
		s.informer()
		pass(time.Minute)
		return s.requests()
	})
}

// Some servers take a stream for a plain watch and never end its initial events. A list works there.
func TestDiffersEndlessStreamFallsBack(t *testing.T) {
	onBoth(t, outcomes{upstream: "synced=false", ours: "synced=true"}, func(s *scene) string {
		s.spoil(fakeserver.VerbStream, 100, func(w *fakeserver.Watch) { w.PauseAfter(3) })
		informer := s.informer()
		pass(11 * time.Minute)
		return fmt.Sprint("synced=", informer.HasSynced())
	})
}

// One bookmark is enough to get past upstream's check for very short watches.
func TestDiffersQuickClosesBackOff(t *testing.T) {
	onBoth(t, outcomes{upstream: "list watch×8", ours: "list watch×5 wait watch wait watch wait watch"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		bookmark := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{ResourceVersion: s.server.ResourceVersion()}}
		s.spoil(fakeserver.VerbWatch, 7, func(w *fakeserver.Watch) {
			w.Send(watch.Event{Type: watch.Bookmark, Object: bookmark})
			w.Close()
		})
		s.informer()
		pass(time.Minute)
		return s.requests()
	})
}

// A server that answers 500 is in trouble already, and should not be asked as fast as it can answer.
func TestDiffersInternalErrorRetriesBackOff(t *testing.T) {
	onBoth(t, outcomes{upstream: "list watch×8", ours: "list watch×5 wait watch wait watch wait watch"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.spoil(fakeserver.VerbWatch, 7, func(w *fakeserver.Watch) { w.Fail(errors.New("no leader")) })
		s.options.RetryInternalErrors = time.Minute
		s.run(s.NewReflector(s.options, s.newStore()))
		pass(time.Minute)
		return s.requests()
	})
}

// Upstream takes two minutes since its last reset for a sign of health, even if every request failed.
func TestDiffersBackoffStaysHighDuringOutage(t *testing.T) {
	onBoth(t, outcomes{upstream: "drops below 2s", ours: "stays at 30s or more"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.server.Intercept(func(context.Context, fakeserver.Request) error { return errors.New("down") })
		s.informer()
		pass(20 * time.Minute)
		const climb = 7 // waits before the cap is reached
		shortest, log := time.Hour, s.server.Requests()[climb:]
		for i := range log[1:] {
			shortest = min(shortest, log[i+1].At.Sub(log[i].At))
		}
		switch {
		case shortest < 2*time.Second:
			return "drops below 2s"
		case shortest >= 30*time.Second && shortest <= time.Minute:
			return "stays at 30s or more"
		}
		return shortest.String()
	})
}

// A connection that a middlebox has dropped never delivers its timeout, and the cache goes stale
// unnoticed. A bare reflector keeps waiting, because the API server runs one over a source without timeouts.
func TestDiffersSilentWatchIsReplaced(t *testing.T) {
	onBoth(t, outcomes{upstream: "informer [a b c], reflector [a b c]", ours: "informer [a b c d], reflector [a b c]"}, func(s *scene) string {
		s.serve(fakeserver.Config{IgnoreTimeouts: true})
		informer, store := s.informer(), s.newStore()
		s.run(s.NewReflector(s.options, store))
		for _, w := range s.server.Watches() {
			w.PauseAfter(0)
		}
		s.server.Put("", "d", nil)
		pass(time.Hour)
		return fmt.Sprintf("informer %s, reflector %s", keys(informer.Indexer()), keys(store))
	})
}
