//go:build !before_v36

package cache

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
)

// ReflectorOptions configures a Reflector. Every field may be left out.
type ReflectorOptions struct {
	// Logger is for construction. A running reflector logs to its context's.
	Logger *klog.Logger
	// Name identifies the reflector in logs. The default is the caller's file:line.
	Name string
	// TypeDescription names the objects in logs and errors. The default is
	// taken from the expected type.
	TypeDescription string
	// ResyncPeriod is the time between calls of the store's Resync. Zero means never.
	ResyncPeriod time.Duration
	// MinWatchTimeout is the least timeout that a watch asks for. Values below
	// five minutes are raised to that.
	MinWatchTimeout time.Duration
	// Clock stands in for real time, for tests.
	Clock clock.Clock
	// Backoff stands in for the default waits between failed attempts, which
	// double from 0.8 s to 30 s, with a jitter of up to as much again.
	Backoff *wait.Backoff
	// PagePolicy bounds the replies to lists. A wrong one is reported as a failed list.
	PagePolicy PagePolicy
}

func (o *ReflectorOptions) loggerAndBackoff() (*klog.Logger, *wait.Backoff) {
	return o.Logger, o.Backoff
}

// ReflectorBookmarkStore is implemented by a ReflectorStore that wants bookmarks.
type ReflectorBookmarkStore interface {
	Bookmark(resourceVersion string) error
}
