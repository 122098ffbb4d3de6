package reflector

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
)

// These two end a list or a watch without being faults.
var (
	errStopped = errors.New("the reflector is stopping")
	errRelist  = errors.New("a relist was asked for")
)

func interrupted(err error) bool { return errors.Is(err, errStopped) || errors.Is(err, errRelist) }

var (
	errSilent         = errors.New("the watch stayed silent past the timeout that it asked for")
	errStreamCutShort = errors.New("the streaming list closed before the end of its initial events")
	errStreamTimedOut = errors.New("the streaming list reached its timeout before the end of its initial events")
	errNoAnswer       = errors.New("the watch closed as soon as it opened: the server may be unreachable")
	errNoWatcher      = errors.New("the ListerWatcher returned neither a watcher nor an error")
	errSourceExited   = errors.New("the ListerWatcher ended its goroutine without returning")
)

// VeryShortWatchError reports a watch that closed within a second and sent nothing.
type VeryShortWatchError struct {
	// Name is the reflector's.
	Name string
}

func (e *VeryShortWatchError) Error() string {
	return "very short watch: " + e.Name + ": Unexpected watch close - watch lasted less than a second and no items received"
}

// LogWatchError is the error handler of a reflector that was given none. Faults
// that every watch meets are logged at a higher verbosity, or not at all.
func LogWatchError(ctx context.Context, r *Reflector, err error) {
	logger := klog.FromContext(ctx)
	//nolint:errorlint // A wrapped EOF is a failed list, which is worth an error.
	switch {
	case err == io.EOF:
	case err == io.ErrUnexpectedEOF:
		logger.V(1).Info("Watch closed with unexpected EOF", r.fields("err", err)...)
	case isExpired(err):
		logger.V(4).Info("Watch closed", r.fields("err", err)...)
	default:
		utilruntime.HandleErrorWithContext(ctx, err, "Failed to watch", r.fields()...)
	}
}

func isExpired(err error) bool { return apierrors.IsGone(err) || apierrors.IsResourceExpired(err) }

// isFutureVersion reports whether the server has not reached the resourceVersion asked for.
// Servers before 1.18.6 say so only in a message, and some pass on etcd's.
func isFutureVersion(err error) bool {
	const message = "Too large resource version"
	if apierrors.HasStatusCause(err, metav1.CauseTypeResourceVersionTooLarge) || mentions(err, "required revision is a future revision") {
		return true
	}
	var reply apierrors.APIStatus
	if !apierrors.IsTimeout(err) || !errors.As(err, &reply) || reply.Status().Details == nil {
		return false
	}
	status := reply.Status()
	return strings.Contains(status.Message, message) ||
		slices.ContainsFunc(status.Details.Causes, func(c metav1.StatusCause) bool { return c.Message == message })
}

func isVersionUnavailable(err error) bool { return isExpired(err) || isFutureVersion(err) }

// isServerAway reports whether client-go repeats a watch request after this error.
func isServerAway(err error) bool {
	return apierrors.IsTooManyRequests(err) || utilnet.IsConnectionRefused(err)
}

// isServerDown reports whether any other request would have failed too.
func isServerDown(err error) bool {
	return isServerAway(err) || isUnreachable(err) || apierrors.IsServiceUnavailable(err)
}

// isUnreachable reports whether the request was never sent.
func isUnreachable(err error) bool {
	var op *net.OpError
	var lookup *net.DNSError
	return errors.As(err, &op) && (op.Op == "dial" || op.Op == "proxyconnect") || errors.As(err, &lookup) ||
		mentions(err, "TLS handshake timeout")
}

// isAborted reports whether the request was sent and its reply did not end.
// Package rest, the HTTP/2 transport and the decoders give many of these no type.
func isAborted(err error) bool {
	return !isUnreachable(err) && (utilnet.IsTimeout(err) || utilnet.IsProbableEOF(err) || errors.Is(err, io.ErrUnexpectedEOF) ||
		mentions(err, "error when reading response body", "stream error: stream ID", "http2: client connection lost", "unexpected end of JSON input"))
}

// isPassing reports whether a fault says nothing against the request that met it.
func isPassing(err error) bool {
	var reply apierrors.APIStatus
	if errors.As(err, &reply) && reply.Status().Code >= http.StatusInternalServerError {
		return !isFutureVersion(err)
	}
	return isServerDown(err) || isAborted(err)
}

// isPageTooHeavy reports whether a smaller page might have worked.
func isPageTooHeavy(err error) bool {
	return !isFutureVersion(err) && (apierrors.IsTimeout(err) || apierrors.IsServerTimeout(err) || isAborted(err) ||
		apierrors.IsRequestEntityTooLargeError(err) || mentions(err, "message larger than max")) // etcd's limit
}

// isStreamUnfinished reports whether a stream ended, or was ended, with no word from the server.
func isStreamUnfinished(err error) bool {
	return errors.Is(err, errStreamCutShort) || errors.Is(err, errStreamTimedOut) || errors.Is(err, errSilent)
}

func mentions(err error, texts ...string) bool {
	return err != nil && slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(err.Error(), text) })
}
