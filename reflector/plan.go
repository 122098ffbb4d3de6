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
	// pageRetries is how often a page after the first is asked for again under a PagePolicy.
	pageRetries = 5
	// freeWatches fruitless watches may follow each other without a backoff.
	freeWatches = 5
	// watchResumes is how often Options.ResumeWatches puts off one relist.
	watchResumes = 5
	// healthyWatch is how long a watch that brings nothing must last to show that the server works.
	healthyWatch = 10 * time.Second
	// longestNamedDelay caps the delay that a server can name inside a watch.
	longestNamedDelay = time.Minute
)

// A step is what follows a request that has ended.
type step int

const (
	again      step = iota // the same kind of request, at once
	againLater             // the same kind of request, after a backoff
	moveOn                 // to the next kind of request, or to the caller with the error
)

// A plan is what a reflector has learned about the server, and so decides its next request. It
// lives as long as the reflector. What matters only within one list, or one series of streams or
// watches, is in a listTries, streamTries or watchTries, which the loop in question holds.
type plan struct {
	policy  PagePolicy
	backoff backoff

	resourceVersion string // the last that was seen
	refusedInWatch  string // the last resourceVersion for which a watch was refused
	// Either of these makes the next list or stream a consistent read.
	unavailable bool // the server has refused resourceVersion
	forced      bool // a ForceRelist is not yet answered

	// serverPages is set if the server split a list at resourceVersion "0". It then has no watch
	// cache, and leaving the limit out would gain nothing.
	serverPages bool
	pageSize    int64 // from policy.MinSize to policy.Size
	failedLists int   // in a row, not counting those that found the server down

	streamPause    time.Duration // zero unless streams were given up and none has worked since
	noStreamsUntil time.Time
	notBefore      time.Time // the end of a delay that the server named, in real time
}

// isSpecific reports whether a resourceVersion is a point in the history. A watch from any other
// begins with the existing objects, in no order.
func isSpecific(resourceVersion string) bool { return resourceVersion != "" && resourceVersion != "0" }

// listTries describes a list, from its first request until it is complete, has failed, or must
// start again after a backoff.
type listTries struct {
	resourceVersion string // of the first page
	limit           int64
	fullIfExpired   bool // an expired continue token is followed by a list with no limit

	consistent   bool // resourceVersion was refused, and a consistent read has taken its place
	shrank       bool // the page size was halved
	pageFailures int  // of the present page, at the present size
	tokenExpired bool // the last request failed for that reason
}

// beginList chooses a list's requests. chosenSize is the reflector's WatchListPageSize. A list
// forStream takes the place of a stream that client-go would retry, and must be as fresh.
func (p *plan) beginList(chosenSize int64, forStream bool) listTries {
	if p.pageSize > 0 {
		return listTries{limit: p.pageSize}
	}
	t := listTries{limit: chosenSize, fullIfExpired: true}
	switch {
	case p.unavailable, p.forced, forStream:
	case p.resourceVersion == "":
		t.resourceVersion = "0"
	default:
		t.resourceVersion = p.resourceVersion
	}
	// With a limit, the server reads exactly a specific resourceVersion, from etcd.
	if t.limit == 0 && (p.serverPages || !isSpecific(t.resourceVersion)) {
		t.limit = defaultPageSize
	}
	return t
}

// afterPage decides whether a page is asked for again, with t.limit. A first page that fails in
// passing is not: a new list makes the same request, and client-go reports that failure.
func (p *plan) afterPage(t *listTries, first bool, err error) step {
	paged := p.policy.Size > 0
	t.tokenExpired = !first && (apierrors.IsResourceExpired(err) || paged && isExpired(err))
	switch {
	case err == nil:
		t.pageFailures = 0
	case p.policy.MinSize > 0 && p.pageSize > p.policy.MinSize && isPageTooHeavy(err):
		p.pageSize = max(p.pageSize/2, p.policy.MinSize)
		t.limit, t.shrank = p.pageSize, true
		return again
	case paged && !first && t.pageFailures < pageRetries && isPassing(err):
		t.pageFailures++
		return againLater
	}
	return moveOn
}

// afterList decides what follows a list that ended with err, or with none. split says that it
// came in several pages. After againLater, the list is begun anew.
func (p *plan) afterList(t *listTries, split bool, err error) step {
	switch {
	case err == nil:
		p.unavailable, p.serverPages = false, p.serverPages || split && t.resourceVersion == "0"
		if !t.shrank {
			p.pageSize += min(p.pageSize, p.policy.Size-p.pageSize)
		}
	case t.fullIfExpired && !t.consistent && isVersionUnavailable(err):
		p.unavailable, t.consistent = true, true
		return again
	case t.tokenExpired:
		p.pageSize = p.policy.Size // smaller pages take longer, which may be why it expired
		return againLater
	case !isServerDown(err):
		if p.failedLists++; p.failedLists >= listAttempts {
			// A restored etcd can refuse an exact resourceVersion with any error.
			p.unavailable = p.unavailable || isSpecific(t.resourceVersion) && t.limit > 0
			p.noStreamsUntil = time.Time{}
		}
	}
	return moveOn
}

// firstPage returns the request with which the list starts, or starts again at once.
func (t *listTries) firstPage() metav1.ListOptions {
	if t.consistent {
		return metav1.ListOptions{}
	}
	return metav1.ListOptions{ResourceVersion: t.resourceVersion}
}

// readOldVersion reports whether a complete list was of exactly the resourceVersion that it asked
// for. However old that is, it was no news.
func (t *listTries) readOldVersion(got string) bool {
	return t.limit > 0 && isSpecific(got) && got == t.firstPage().ResourceVersion
}

// listComplete notes that a list or a stream is about to be committed.
func (p *plan) listComplete(streamed bool) {
	p.unavailable, p.failedLists = false, 0
	if streamed {
		p.streamPause = 0
	}
}

// allowsStreams is false for a wrong policy too, so that the list can report it.
func (p PagePolicy) allowsStreams() bool {
	return p.Validate() == nil && (p.Size == 0 || p.PreferStream)
}

// streamTries describes the streams in a row that failed before their list was complete.
type streamTries struct {
	failures int
	spent    time.Duration // in those that were cut short
}

func (p *plan) streamRequest(timeoutSeconds int64) metav1.ListOptions {
	options := p.watchRequest(timeoutSeconds)
	options.SendInitialEvents, options.ResourceVersionMatch = ptr.To(true), metav1.ResourceVersionMatchNotOlderThan
	if p.unavailable || p.forced {
		options.ResourceVersion = ""
	}
	return options
}

// afterStream decides what follows a stream that lasted from began until now and failed.
func (p *plan) afterStream(t *streamTries, began, now time.Time, err error) step {
	if isServerAway(err) {
		return againLater
	}
	t.failures++
	p.unavailable = p.unavailable || isVersionUnavailable(err)
	cut := errors.Is(err, errStreamCutShort)
	if cut {
		t.spent += now.Sub(began)
	}
	worthRetrying := cut && p.streamPause == 0 || errors.Is(err, errNoAnswer) || isVersionUnavailable(err)
	switch {
	case worthRetrying && t.failures == 1 && t.spent < streamPatience:
		return again
	case worthRetrying && t.failures < streamAttempts && t.spent < streamPatience:
		return againLater
	case isStreamUnfinished(err):
		p.streamPause = min(max(2*p.streamPause, shortestStreamPause), longestStreamPause)
		p.noStreamsUntil = now.Add(p.streamPause)
	}
	return moveOn
}

// upstreamKeepsStreaming reports whether client-go would not list after a stream's error.
func upstreamKeepsStreaming(err error) bool {
	return isStreamUnfinished(err) || errors.Is(err, errNoAnswer) || isVersionUnavailable(err)
}

// watchTries describes the watches that have followed one list.
type watchTries struct {
	mayResume bool // Options.ResumeWatches
	fruitless int  // in a row: they closed at once and brought nothing new
	resumes   int  // since the resourceVersion last moved or a watch ended well
}

// A watchEnd describes one watch that is over. For one that did not open, it has only err.
type watchEnd struct {
	err           error
	opened        bool
	lasted        time.Duration
	advanced      bool // the resourceVersion moved
	hadObject     bool // some event was not a bookmark
	retryInternal bool // err is a 500 within MaxInternalErrorRetryDuration
}

func (p *plan) watchRequest(timeoutSeconds int64) metav1.ListOptions {
	return metav1.ListOptions{ResourceVersion: p.resourceVersion, TimeoutSeconds: &timeoutSeconds, AllowWatchBookmarks: true}
}

// afterWatch decides whether a watch is followed by another, or by a relist.
func (p *plan) afterWatch(t *watchTries, end watchEnd) step {
	err, brought := end.err, end.advanced && end.hadObject
	if errors.Is(err, errNoAnswer) {
		err, end.lasted = nil, 0 // client-go takes it for an ordinary close
	}
	if brought || end.lasted >= healthyWatch {
		p.backoff.failing = false
	}
	if brought || end.lasted >= time.Second {
		t.fruitless = 0
	} else if end.opened {
		t.fruitless++
	}
	if end.advanced || end.err == nil {
		t.resumes = 0
	}
	switch {
	case apierrors.IsTooManyRequests(err), !end.opened && isServerAway(err):
		return againLater
	case err == nil, errors.Is(err, errSilent), end.retryInternal:
		if end.opened && t.fruitless >= freeWatches {
			return againLater
		}
		return again
	case isVersionUnavailable(err) && p.resourceVersion != "":
		// The first relist asks for it again, since the watch cache can usually answer that.
		p.unavailable, p.refusedInWatch = p.refusedInWatch == p.resourceVersion, p.resourceVersion
	case t.mayResume && t.resumes < watchResumes && (isPassing(err) || errors.As(err, new(*VeryShortWatchError))):
		t.resumes++
		return againLater
	}
	return moveOn
}

// heardError notes an error inside a watch or a stream. Package rest honours a Retry-After header,
// but never sees these. The delay for a future resourceVersion is left out, as we ask for another.
func (p *plan) heardError(err error, realNow time.Time) {
	if seconds, _ := apierrors.SuggestsClientDelay(err); !isFutureVersion(err) {
		p.notBefore = realNow.Add(min(time.Duration(seconds)*time.Second, longestNamedDelay))
	}
}
