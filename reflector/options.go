package reflector

import (
	"context"
	"fmt"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
	"k8s.io/utils/clock"
)

// Options configures a Reflector. Every field may be left out.
type Options struct {
	// Logger is for construction. A running reflector logs to its context's.
	Logger *klog.Logger
	// Name identifies the reflector in logs.
	Name string
	// TypeDescription names the objects in logs and errors. The default comes from the example object.
	TypeDescription string
	// ResyncPeriod is the time between calls of the sink's Resync. Zero means never.
	ResyncPeriod time.Duration
	// MinWatchTimeout is the least timeout that a watch asks for, and half the most. Values below
	// five minutes are raised to that.
	MinWatchTimeout time.Duration
	// Clock stands in for real time, except in the backoff before a relist, in a delay that the
	// server names, and in the timers for requests and watches that do not answer.
	Clock clock.Clock
	// Backoff gives the waits between failed attempts, and is copied. The default doubles from 0.8 s
	// to 30 s, with a jitter of up to as much again.
	Backoff *wait.Backoff
	// PagePolicy bounds the replies to lists. A wrong one is reported as a failed list.
	PagePolicy PagePolicy

	// OnError is called, on the reflector's goroutine, when a list fails or a
	// watch cannot be opened. The default is LogWatchError.
	OnError func(ctx context.Context, r *Reflector, err error)

	// Monitor is ReportTo and ReplaceSilentWatches in one.
	//
	// Deprecated: set those.
	Monitor *Monitor
	// VersionFirst makes LastSyncResourceVersion move before the sink is
	// called, for a sink that tells others of a change before it returns.
	VersionFirst bool

	// ReportTo shows the reflector's status and passes on ForceRelist. It changes
	// nothing that the reflector does by itself.
	ReportTo *Monitor
	// ReplaceSilentWatches opens a new watch when one has been silent for its
	// timeout and a minute more. Informers set it. A bare reflector may feed an
	// API server's watch cache, whose ListerWatcher ignores timeouts and whose
	// restart drops every client.
	ReplaceSilentWatches bool
	// ResumeWatches puts off the relist after a fault that says nothing against
	// the watch's resourceVersion: a 5xx, a broken or failed connection, or a watch
	// that closes empty. The watch is first resumed up to five times, each after a
	// backoff. Those faults show in the status, and do not reach OnError.
	ResumeWatches bool
	// RequestContext derives the context for each call of the ListerWatcher. It
	// gets the options of that call: of one page, a watch or a streaming list.
	// It runs on the reflector's goroutine.
	RequestContext func(context.Context, metav1.ListOptions) context.Context
	// OnRun is called at the start of each Run or ListAndWatch, and what it
	// returns is called at the end.
	OnRun func(*Reflector) (stopped func())
}

// A PagePolicy bounds the replies to a reflector's lists. The zero value sends
// the requests that client-go sends.
//
// With a Size, every list and relist is a consistent read in pages. That is the
// one kind of list for which all API servers honour a limit.
type PagePolicy struct {
	// Size is the number of items per page.
	Size int64
	// MinSize, if set, makes a page that times out, is too large or is cut off
	// halve the size, down to this.
	MinSize int64
	// PreferStream tries a streaming list first, and pages only if that fails.
	// It does not override the WatchListClient feature gate.
	PreferStream bool
}

// Validate returns an error that names the first wrong field.
func (p PagePolicy) Validate() error {
	switch {
	case p.Size < 0:
		return fmt.Errorf("invalid page policy: Size is %d, and must not be negative", p.Size)
	case p.MinSize < 0:
		return fmt.Errorf("invalid page policy: MinSize is %d, and must not be negative", p.MinSize)
	case p.MinSize > p.Size:
		return fmt.Errorf("invalid page policy: MinSize is %d, and must not be above Size, which is %d", p.MinSize, p.Size)
	}
	return nil
}
