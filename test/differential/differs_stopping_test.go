package differential

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"k8s.io/client-go/features"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

// A program that is told to stop while its server is down should not sit out a backoff of up to a minute.
func TestDiffersStreamBackoffEndsWithContext(t *testing.T) {
	onBoth(t, outcomes{upstream: "waited=true", ours: "waited=false"}, func(s *scene) string {
		s.server.FailNext(fakeserver.VerbStream, fakeserver.ConnectionRefused())
		return fmt.Sprint("waited=", s.stopTakes(s.run(s.NewReflector(s.options, s.newStore()))) > 0)
	})
}

type fullStore struct{ subject.Store }

func (fullStore) Replace([]any, string) error { return errors.New("the store is full") }

// A watcher that nobody stops holds a connection and a goroutine. Upstream fixed this in v0.38.
func TestDiffersWatcherStoppedAfterFailedReplace(t *testing.T) {
	want := outcomes{upstream: "1 open", ours: "0 open"}
	if subject.Release >= 38 {
		want.upstream = want.ours
	}
	onBoth(t, want, func(s *scene) string {
		s.run(s.NewReflector(s.options, fullStore{s.newStore()}))
		return fmt.Sprint(len(s.server.Watches()), " open")
	})
}

// A source that ignores its context would really send the list, after the program believes it has stopped.
func TestDiffersNoRequestAfterCancel(t *testing.T) {
	onBoth(t, outcomes{upstream: "stream list", ours: "stream"}, func(s *scene) string {
		s.server.Intercept(func(ctx context.Context, _ fakeserver.Request) error {
			<-ctx.Done()
			return ctx.Err()
		})
		s.stopTakes(s.run(s.NewShared(s.options)))
		pass(time.Minute)
		return s.requests()
	})
	want := outcomes{upstream: "list", ours: ""}
	if subject.Release < 36 {
		want.upstream = want.ours
	}
	onBoth(t, want, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.cancel()
		s.run(s.NewShared(s.options))
		return s.requests()
	})
}

// When Run returns, nothing that it started should still run. A call that ignores its context is
// given up after a second.
func TestDiffersRunWaitsForCancelledList(t *testing.T) {
	for unwinding, want := range map[time.Duration]outcomes{
		300 * time.Millisecond: {upstream: "0s", ours: "300ms"},
		time.Minute:            {upstream: "0s", ours: "1s"},
	} {
		onBoth(t, want, func(s *scene) string {
			s.turnOff(features.WatchListClient)
			s.server.Intercept(func(ctx context.Context, _ fakeserver.Request) error {
				<-ctx.Done()
				time.Sleep(unwinding)
				return ctx.Err()
			})
			return s.stopTakes(s.run(s.NewShared(s.options))).String()
		})
	}
}

// A watch function without a context can block for as long as its connection does, and should not
// hold up the program's exit. The watcher that it returns in the end is still stopped.
func TestDiffersRunAbandonsStuckWatchCall(t *testing.T) {
	onBoth(t, outcomes{upstream: "10m0s, 0 open", ours: "1s, 0 open"}, func(s *scene) string {
		s.server.OnWatch(func(*fakeserver.Watch) { time.Sleep(10 * time.Minute) })
		took := s.stopTakes(s.run(s.NewShared(s.options)))
		pass(time.Hour)
		return fmt.Sprintf("%v, %d open", took, len(s.server.Watches()))
	})
}

// Being told to stop is no failure, and some error handlers end the process.
func TestDiffersCancelledWatchIsNoError(t *testing.T) {
	onBoth(t, outcomes{upstream: "[context canceled]", ours: "[]"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.server.Intercept(func(ctx context.Context, request fakeserver.Request) error {
			if request.Verb == fakeserver.VerbWatch {
				<-ctx.Done()
			}
			return nil
		})
		var reported []error
		s.options.OnError = func(err error) { reported = append(reported, err) }
		s.stopTakes(s.run(s.NewShared(s.options)))
		return fmt.Sprint(reported)
	})
}
