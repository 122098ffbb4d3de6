package history

import (
	"context"
	"strings"
	"time"

	"example.com/reinform/internal/fakeserver"
)

// This file keeps histories out of the deliberate differences. Each function names the test that
// shows the difference instead.

// trouble counts what has gone wrong in a row.
type trouble struct {
	cutStreams   int
	quickWatches int
	exactLists   int // failed since a watch was last open
}

// mayFailRequest allows a stream to be rejected only once in a row, and two lists to fail between
// watches if they could be for an exact version: TestDiffersExpiringStreamBacksOff,
// TestDiffersLostVersionIsGivenUp.
func (r *replay) mayFailRequest(request fakeserver.Request, fault Fault) bool {
	if request.Verb == fakeserver.VerbList {
		return !r.mayListExactly() || within(&r.trouble.exactLists, 2)
	}
	return request.Verb != fakeserver.VerbStream || !fault.rejectsVersion() || within(&r.trouble.cutStreams, 1)
}

func (r *replay) mayListExactly() bool {
	return r.setup.WatchListPageSize != 0 || r.setup.Server.NoWatchCache
}

// beforeWatchIsRefused compacts, so that the relist moves on and no version is refused twice:
// TestDiffersRefusedVersionIsGivenUp.
func (r *replay) beforeWatchIsRefused(fault Fault) {
	if fault.rejectsVersion() {
		r.compact()
	}
}

// mayEndWatch allows only as many failures in a row as ours, too, retries at once:
// TestDiffersCutStreamBacksOff, TestDiffersInternalErrorRetriesBackOff, TestDiffersQuickClosesBackOff.
// No fault means a plain close.
func (r *replay) mayEndWatch(fault Fault) bool {
	switch {
	case r.link.stalled:
		return fault != "" && !fault.rejectsVersion() || within(&r.trouble.cutStreams, 1)
	case r.now()-r.link.watchingSince >= time.Second:
		r.trouble.quickWatches = 0
		return true
	default:
		return within(&r.trouble.quickWatches, 4)
	}
}

func within(count *int, limit int) bool {
	*count++
	return *count <= limit
}

// beforeSilenceCounts shortens a sleep to end within the shortest timeout of the request or watch:
// TestDiffersSilentWatchIsReplaced, TestDiffersEndlessStreamFallsBack. A bare reflector's watch may be
// silent for ever.
func (r *replay) beforeSilenceCounts(d time.Duration) time.Duration {
	if _, w := r.connection(); w != nil && !r.link.stalled && r.setup.Client == Reflector {
		return d
	}
	return min(d, r.link.touched+299*time.Second-r.now())
}

// lagMargin covers the second that a handler loses after a panic.
const lagMargin = 2 * time.Second

// mayLag keeps a handler that resyncs every second from falling behind: TestDiffersResyncSkipsBusyHandler.
func (h *handler) mayLag() bool { return h.resync == 0 || h.resync > lagMargin }

// releaseBeforeSecondResync releases each handler that could get two resyncs while blocked if d passed:
// TestDiffersResyncSkipsBusyHandler.
func (r *replay) releaseBeforeSecondResync(d time.Duration) {
	for _, h := range r.handlers {
		if blocked, _ := h.state(); blocked && !h.ended && h.resync > 0 && time.Since(h.blockedAt)+d+lagMargin >= h.resync {
			r.do("release "+h.name, h.release)
		}
	}
}

// withoutFailingDeletes cures a poisoned object before it is deleted: TestDiffersDeleteSurvivesFailedTransform.
// It leaves poison out where upstream would apply part of a list: TestDiffersFailedListChangesNothing.
func (r *replay) withoutFailingDeletes(changes []Change) []Change {
	mayPoison := !r.setup.paged() && (r.setup.Client == Reflector || r.setup.atomic())
	var safe []Change
	for _, change := range changes {
		switch {
		case change.Value == poison && !mayPoison:
			change.Value = "y"
		case change.Value == "" && r.poisoned[change.Object] && r.setup.Transform:
			safe = append(safe, Change{change.Object, "y"})
		}
		r.poisoned[change.Object] = change.Value == poison
		safe = append(safe, change)
	}
	return safe
}

// leaveStreamBackoff waits out the one backoff that upstream does not end on cancellation:
// TestDiffersStreamBackoffEndsWithContext.
func (r *replay) leaveStreamBackoff() {
	if r.link.lastVerb == fakeserver.VerbStream && !r.setup.paged() {
		r.finishBackoff()
	}
}

// reportsCancellation matches what upstream reports when it is stopped during a watch request:
// TestDiffersCancelledWatchIsNoError.
func (r *replay) reportsCancellation(line string) bool {
	return r.stopping && !r.kit.Ours() && r.link.lastVerb == fakeserver.VerbWatch && strings.Contains(line, context.Canceled.Error())
}
