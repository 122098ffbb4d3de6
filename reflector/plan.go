package reflector

import (
	"errors"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

const (
	defaultPageSize = 500
	// streamAttempts streams may fail in a row before a list is tried.
	streamAttempts = 5
	// freeWatches fruitless watches may follow each other without a backoff.
	freeWatches = 5
)

// A position is all that decides a reflector's next request.
type position struct {
	version string // the last that was seen
	// Either of these makes the next list a consistent read.
	unavailable bool // the server has refused version
	forced      bool // a ForceRelist is not yet answered
	// serverPages is set if the server split a list at version "0". It then has
	// no watch cache, and leaving the limit out would gain nothing.
	serverPages bool
	pageSize    int64 // under a policy
}

// listRequest returns the version and limit for the first page of a list.
// chosenSize is the reflector's WatchListPageSize.
func (p position) listRequest(chosenSize int64) (version string, limit int64) {
	if p.pageSize > 0 {
		return "", p.pageSize
	}
	switch {
	case p.unavailable, p.forced:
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

// isSpecific reports whether version is a point in the history. A watch from any
// other begins with the existing objects, in no order.
func isSpecific(version string) bool { return version != "" && version != "0" }

func (p position) watchRequest(timeoutSeconds int64) metav1.ListOptions {
	return metav1.ListOptions{ResourceVersion: p.version, TimeoutSeconds: &timeoutSeconds, AllowWatchBookmarks: true}
}

func (p position) streamRequest(timeoutSeconds int64) metav1.ListOptions {
	options := p.watchRequest(timeoutSeconds)
	options.SendInitialEvents, options.ResourceVersionMatch = new(true), metav1.ResourceVersionMatchNotOlderThan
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

// largerPage returns the size to follow a list in which no page failed.
func (p PagePolicy) largerPage(size int64) int64 { return size + min(size, p.Size-size) }

// A step is what follows a request that has ended.
type step int

const (
	again      step = iota // the same kind of request, at once
	againLater             // the same kind of request, after a backoff
	moveOn                 // from streaming to a list, or from watching to a new cycle
)

// afterStream decides what follows a stream that failed before its list was
// complete. failures counts earlier ones, and is returned with this one.
func afterStream(err error, failures int) (step, int) {
	switch {
	case isServerAway(err):
		return againLater, failures
	case !errors.Is(err, errStreamCutShort) && !isVersionUnavailable(err), failures+1 >= streamAttempts:
		return moveOn, failures + 1
	case failures == 0:
		return again, 1
	}
	return againLater, failures + 1
}

// afterWatch decides what follows a watch that was open and ended with err, or
// with none. fruitless counts the watches in a row, up to this one, that closed
// at once and brought nothing new.
func afterWatch(err error, retryInternal bool, fruitless int) step {
	switch {
	case isExpired(err):
		return moveOn
	case apierrors.IsTooManyRequests(err):
		return againLater
	case err != nil && !errors.Is(err, errSilent) && !retryInternal:
		return moveOn
	case fruitless >= freeWatches:
		return againLater
	}
	return again
}
