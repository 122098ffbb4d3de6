package cache_test

import (
	"strings"
	"testing"
	"time"

	"k8s.io/utils/ptr"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

func TestResyncPeriodsFitTheInformer(t *testing.T) {
	const second = time.Second
	for name, test := range map[string]struct {
		informer time.Duration
		asked    *time.Duration
		afterRun bool
		resyncs  int // in a minute
		warning  string
	}{
		"the informer's":           {informer: 10 * second, resyncs: 6},
		"none":                     {informer: 10 * second, asked: ptr.To(0 * second)},
		"longer":                   {informer: 10 * second, asked: ptr.To(20 * second), resyncs: 3},
		"rounded up":               {informer: 10 * second, asked: ptr.To(25 * second), resyncs: 2},
		"shorter":                  {informer: 10 * second, asked: ptr.To(5 * second), resyncs: 12},
		"under a second":           {informer: 10 * second, asked: ptr.To(second / 2), resyncs: 60, warning: "too small"},
		"a second":                 {informer: 10 * second, asked: ptr.To(second), resyncs: 60},
		"the same, after Run":      {informer: 10 * second, asked: ptr.To(10 * second), afterRun: true, resyncs: 6},
		"shorter, after Run":       {informer: 10 * second, asked: ptr.To(5 * second), afterRun: true, resyncs: 6, warning: "already started"},
		"of an informer with none": {asked: ptr.To(5 * second), warning: "doesn't support resyncing"},
	} {
		t.Run(name, func(t *testing.T) {
			inMode(t, false, fakeserver.Config{}, func(r *rig) {
				r.set("a")
				informer := r.informer(cache.SharedIndexInformerOptions{ResyncPeriod: test.informer})
				other, _ := r.listen(informer, nil, cache.HandlerOptions{})
				if test.afterRun {
					r.start(informer)
				}
				logger, logged := capturingLogger()
				h, _ := r.listen(informer, nil, cache.HandlerOptions{ResyncPeriod: test.asked, Logger: &logger})
				if !test.afterRun {
					r.start(informer)
				}
				advance(time.Minute + second/2)
				if got, others := len(h.take())-1, len(other.take())-1; got != test.resyncs || others != int(test.informer/second)*6/10 {
					r.Errorf("%d resyncs, want %d; the other handler got %d", got, test.resyncs, others)
				}
				if got := logged(); !strings.Contains(got, test.warning) || (got == "") != (test.warning == "") {
					r.Errorf("logged %q, want %q", got, test.warning)
				}
			})
		})
	}
}
