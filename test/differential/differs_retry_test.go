package differential

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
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

// A stream is a consistent read, so the list in its place must not come from a watch cache that lags.
// Each relist would otherwise be stale for as long as it takes to give up on streams again.
func TestDiffersUnfinishedStreamsAreLeftOut(t *testing.T) {
	onBoth(t, outcomes{upstream: `stream at "", stream at "4"`, ours: `list at "", list at ""`}, func(s *scene) string {
		s.spoil(fakeserver.VerbStream, 5, func(w *fakeserver.Watch) { w.PauseAfter(1); w.Close() })
		s.informer()
		pass(time.Minute)
		s.relist()
		return strings.Join(s.reads()[5:], ", ")
	})
}

// reads describes the requests for a first page or a stream.
func (s *scene) reads() (reads []string) {
	for _, request := range s.server.Requests() {
		if request.Verb != fakeserver.VerbWatch && request.Options.Continue == "" {
			reads = append(reads, fmt.Sprintf("%s at %q", request.Verb, request.Options.ResourceVersion))
		}
	}
	return reads
}

// pagedReflector runs a reflector whose relists have a limit, and so read exactly their resourceVersion.
func (s *scene) pagedReflector() subject.Store {
	s.turnOff(features.WatchListClient)
	s.options.WatchListPageSize = 2
	store := s.newStore()
	s.run(s.NewReflector(s.options, store))
	return store
}

// After a restart the watch cache refuses a resourceVersion that etcd can still list.
func TestDiffersRefusedVersionIsGivenUp(t *testing.T) {
	onBoth(t, outcomes{upstream: "[a b c]", ours: "[a b c d]"}, func(s *scene) string {
		store := s.pagedReflector()
		s.server.Intercept(func(_ context.Context, request fakeserver.Request) error {
			if request.Verb == fakeserver.VerbWatch && request.Options.ResourceVersion == "4" {
				return fakeserver.Expired(4, 5)
			}
			return nil
		})
		s.server.FailWatches(fakeserver.Expired(4, 5))
		s.server.Put("", "d", nil)
		pass(time.Hour)
		return keys(store)
	})
}

// After etcd is restored from a backup, some servers answer a list at a lost resourceVersion with 500.
func TestDiffersLostVersionIsGivenUp(t *testing.T) {
	for _, message := range []string{"etcdserver: mvcc: required revision is a future revision", "no reason given"} {
		onBoth(t, outcomes{upstream: "[a b c]", ours: "[a b c d]"}, func(s *scene) string {
			store := s.pagedReflector()
			s.server.Intercept(func(_ context.Context, request fakeserver.Request) error {
				if request.Options.ResourceVersion == "4" {
					return apierrors.NewInternalError(errors.New(message))
				}
				return nil
			})
			s.server.CloseWatches()
			s.server.Put("", "d", nil)
			pass(time.Hour)
			return keys(store)
		})
	}
}

// The REST client honours a Retry-After header, but never sees a status inside a watch.
func TestDiffersNamedDelayIsHonoured(t *testing.T) {
	onBoth(t, outcomes{upstream: "back within 19s: true", ours: "back within 19s: false"}, func(s *scene) string {
		s.informer()
		s.server.FailWatches(apierrors.NewTooManyRequests("busy", 20))
		pass(19 * time.Second)
		early := len(s.server.Watches()) > 0
		if pass(time.Second); len(s.server.Watches()) == 0 {
			return "not back"
		}
		return fmt.Sprint("back within 19s: ", early)
	})
}

// unanswered is a server to which every watch is lost, as the REST client shows that: after ten
// retries, with an empty watcher and no error.
type unanswered struct {
	subject.Source
	watches atomic.Int64
}

func (u *unanswered) Watch(metav1.ListOptions) (watch.Interface, error) {
	u.watches.Add(1)
	time.Sleep(10 * time.Second)
	return watch.NewEmptyWatch(), nil
}

// Each of these watches is eleven requests.
func TestDiffersEmptyWatcherBacksOff(t *testing.T) {
	onBoth(t, outcomes{upstream: "without a pause: true", ours: "without a pause: false"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		source := &unanswered{Source: s.server}
		s.options.Source = source
		s.informer()
		pass(10 * time.Minute)
		return fmt.Sprint("without a pause: ", source.watches.Load() > 30)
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
