package reflector

import (
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"
)

const (
	defaultPageSize = 500
	// streamAttempts streams may fail in a row, within streamPatience, before a list is tried.
	streamAttempts = 5
	streamPatience = 5 * time.Minute
	// Once streams have been given up, they are left out for a time that doubles between these.
	shortestStreamPause, longestStreamPause = time.Hour, 24 * time.Hour
	// listAttempts lists may fail in a row before another kind of request is tried.
	listAttempts = 3
	// pageRetries is how often a later page is asked for again under a policy.
	pageRetries = 5
	// freeWatches fruitless watches may follow each other without a backoff.
	freeWatches = 5
	// watchResumes is how often Options.ResumeWatches puts off one relist.
	watchResumes = 5
	// longestNamedDelay caps the delay that a server can name inside a watch.
	longestNamedDelay = time.Minute
)

// A position is all that decides a reflector's next request.
type position struct {
	version string // the last that was seen
	refused string // the last that a watch was refused
	// Either of these makes the next list a consistent read.
	unavailable bool // the server has refused version
	forced      bool // a ForceRelist is not yet answered
	// serverPages is set if the server split a list at version "0". It then has
	// no watch cache, and leaving the limit out would gain nothing.
	serverPages bool
	pageSize    int64 // under a policy
	failedLists int   // in a row, not counting those that found the server down

	streamPause    time.Duration // zero unless the last streams were given up
	noStreamsUntil time.Time
}

// listRequest returns the version and limit for the first page of a list.
// chosenSize is the reflector's WatchListPageSize. A list forStream takes the
// place of a stream that client-go would retry, and must be as fresh.
func (p position) listRequest(chosenSize int64, forStream bool) (version string, limit int64) {
	if p.pageSize > 0 {
		return "", p.pageSize
	}
	switch {
	case p.unavailable, p.forced, forStream:
	case p.version == "":
		version = "0"
	default:
		version = p.version
	}
	switch {
	case chosenSize != 0:
		return version, chosenSize
	case p.serverPages || !isSpecific(version):
		return version, defaultPageSize
	}
	// With a limit, the server would read exactly this version from etcd.
	return version, 0
}

// listFailed notes a failed list, whose first request had version and limit.
func (p *position) listFailed(err error, version string, limit int64) {
	if isServerDown(err) {
		return
	}
	if p.failedLists++; p.failedLists >= listAttempts {
		// A restored etcd can refuse an exact version with any error.
		p.unavailable = p.unavailable || isSpecific(version) && limit > 0
		p.noStreamsUntil = time.Time{}
	}
}

// watchFailed notes a watch that is followed by a relist. The first relist asks
// for a refused version again, as the watch cache can usually answer it.
func (p *position) watchFailed(err error) {
	if isVersionUnavailable(err) && p.version != "" {
		p.unavailable, p.refused = p.refused == p.version, p.version
	}
}

// streamsFailed notes the error with which streaming was given up.
func (p *position) streamsFailed(err error, now time.Time) {
	if isStreamUnfinished(err) {
		p.streamPause = min(max(2*p.streamPause, shortestStreamPause), longestStreamPause)
		p.noStreamsUntil = now.Add(p.streamPause)
	}
}

// namedDelay returns how long an error inside a watch asks the client to stay away.
func namedDelay(err error) time.Duration {
	seconds, _ := apierrors.SuggestsClientDelay(err)
	if isFutureVersion(err) {
		return 0 // that version is not asked for again
	}
	return min(time.Duration(seconds)*time.Second, longestNamedDelay)
}

// isSpecific reports whether version is a point in the history. A watch from any
// other begins with the existing objects, in no order.
func isSpecific(version string) bool { return version != "" && version != "0" }

func (p position) watchRequest(timeoutSeconds int64) metav1.ListOptions {
	return metav1.ListOptions{ResourceVersion: p.version, TimeoutSeconds: &timeoutSeconds, AllowWatchBookmarks: true}
}

func (p position) streamRequest(timeoutSeconds int64) metav1.ListOptions {
	options := p.watchRequest(timeoutSeconds)
	options.SendInitialEvents, options.ResourceVersionMatch = ptr.To(true), metav1.ResourceVersionMatchNotOlderThan
	if p.unavailable || p.forced {
		options.ResourceVersion = ""
	}
	return options
}

// smallerPage returns the size with which to ask again for a page that failed.
func (p PagePolicy) smallerPage(size int64, err error) (int64, bool) {
	if p.MinSize == 0 || size <= p.MinSize || !isPageTooHeavy(err) {
		return size, false
	}
	return max(size/2, p.MinSize), true
}

// retriesPage reports whether a page that failed is asked for again. The first
// page is not: a new list is the same request, and its failure is reported.
func (p PagePolicy) retriesPage(first bool, retries int, err error) bool {
	return p.Size > 0 && !first && retries < pageRetries && isPassing(err)
}

// largerPage returns the size to follow a list in which no page failed.
func (p PagePolicy) largerPage(size int64) int64 { return size + min(size, p.Size-size) }

// A step is what follows a request that has ended.
type step int

const (
	again      step = iota // the same kind of request, at once
	againLater             // the same kind of request, after a backoff
	moveOn                 // from streaming to a list, or from watching to a new cycle
)

// streamTries describes the streams of one cycle that failed before their list was complete.
type streamTries struct {
	doubted  bool // streams have been given up before, and none has worked since
	failures int
	spent    time.Duration // in those that were cut short
}

// after decides what follows one more such stream.
func (t *streamTries) after(err error, lasted time.Duration) step {
	if isServerAway(err) {
		return againLater
	}
	t.failures++
	cut := errors.Is(err, errStreamCutShort)
	if cut {
		t.spent += lasted
	}
	switch {
	case !cut && !errors.Is(err, errNoAnswer) && !isVersionUnavailable(err),
		t.failures >= streamAttempts, t.spent >= streamPatience, cut && t.doubted:
		return moveOn
	case t.failures == 1:
		return again
	}
	return againLater
}

// upstreamKeepsStreaming reports whether client-go would not list after this error.
func upstreamKeepsStreaming(err error) bool {
	return isStreamUnfinished(err) || errors.Is(err, errNoAnswer) || isVersionUnavailable(err)
}

// watchTries describes the watches that followed one list.
type watchTries struct {
	mayResume bool // Options.ResumeWatches
	fruitless int  // in a row: they closed at once and brought nothing new
	resumes   int  // since the version last moved or a watch ended well
}

// afterRefusal decides what follows a watch that did not open.
func (t *watchTries) afterRefusal(err error) step {
	switch {
	case errors.Is(err, errSilent):
		return again
	case isServerAway(err):
		return againLater
	}
	return t.resume(err)
}

// after decides what follows a watch that was open and ended with err, or with none.
func (t *watchTries) after(err error, retryInternal bool) step {
	switch {
	case isExpired(err):
		return moveOn
	case apierrors.IsTooManyRequests(err):
		return againLater
	case err != nil && !errors.Is(err, errSilent) && !errors.Is(err, errNoAnswer) && !retryInternal:
		return t.resume(err)
	case t.fruitless >= freeWatches:
		return againLater
	}
	return again
}

// resume decides what follows an error after which client-go relists.
func (t *watchTries) resume(err error) step {
	var short *VeryShortWatchError
	if t.resumes++; t.mayResume && t.resumes <= watchResumes && (isPassing(err) || errors.As(err, &short)) {
		return againLater
	}
	return moveOn
}
