package differential

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	upstreamcache "k8s.io/client-go/tools/cache"
	testingclock "k8s.io/utils/clock/testing"

	ourcache "example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

// A test that gives a reflector a clock, and never steps it, sees another list only if the
// wait before that is on real time. It is from client-go v0.36 on.
func TestRelistWaitsOnTheSameClock(t *testing.T) {
	for name, kit := range kits {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newScene(t, kit)
				defer s.cancel()
				s.server.Intercept(func(context.Context, fakeserver.Request) error { return errors.New("down") })
				stopped := testingclock.NewFakeClock(time.Now())
				if kit.Ours() {
					s.run(ourcache.NewReflectorWithOptions(s.server, nil, s.newStore(), ourcache.ReflectorOptions{Clock: stopped}))
				} else {
					s.run(upstreamcache.NewReflectorWithOptions(s.server, nil, s.newStore(), upstreamcache.ReflectorOptions{Clock: stopped}))
				}
				before := len(s.server.Requests())
				pass(time.Minute)
				if retried := len(s.server.Requests()) > before; retried != (subject.Release >= 36) {
					t.Errorf("retried=%t on v0.%d", retried, subject.Release)
				}
			})
		})
	}
}
