package cachedebug

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"example.com/reinform/cache"
)

// A fault is what may be shown of an error. The text of any error can quote an object: a KeyError
// prints it whole, a decoder or a transform quotes values, and a server's message can hold the body
// of a reply or a webhook's complaint. So an error only chooses among sentences that are written
// here or in the standard library, and gives its HTTP status code and the names of Go types.
type fault struct {
	Summary string `json:"summary"`
	Code    int    `json:"code"`   // 0 if the server gave none
	GoType  string `json:"goType"` // of the innermost error
	Object  string `json:"object"` // the namespace/name of a refused object
}

// faultOf describes an error that is not about one object.
func faultOf(err error) fault {
	f := fault{Summary: summarize(err), GoType: innermostType(err)}
	if reply := apierrors.APIStatus(nil); errors.As(err, &reply) {
		f.Code = int(reply.Status().Code)
		f.Summary = strings.TrimSpace(fmt.Sprintf("the server answered %d %s", f.Code, http.StatusText(f.Code)))
	}
	return f
}

// refusalOf describes one of an informer's Refusals, which read "unable to store NAME: CAUSE".
func refusalOf(err error) fault {
	f := fault{Summary: "the transform, the key function or the store returned an error", GoType: innermostType(err)}
	text, named := strings.CutPrefix(err.Error(), "unable to store ")
	if name, cause, hasCause := strings.Cut(text, ": "); named && hasCause {
		f.Object, text = clip(name), cause
	}
	switch {
	case strings.HasPrefix(text, "the object does not fit its Go type"):
		f.Summary = misfit(err)
	case wraps[cache.KeyError](err):
		f.Summary = noKey
	}
	return f
}

const noKey = "the key function failed"

func summarize(err error) string {
	var errno syscall.Errno
	var timeout net.Error
	switch {
	case wraps[cache.KeyError](err):
		return noKey
	case wraps[*json.UnmarshalTypeError](err):
		return misfit(err)
	case wraps[*net.DNSError](err):
		return "the server's name could not be resolved"
	case wraps[*tls.CertificateVerificationError](err):
		return "the server's certificate was not accepted"
	case errors.As(err, &errno):
		return errno.Error()
	case errors.As(err, &timeout) && timeout.Timeout():
		return "the request timed out"
	case errors.Is(err, context.Canceled):
		return "the request was cancelled"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return "the reply was cut short"
	case wraps[*cache.VeryShortWatchError](err):
		return "the watch closed at once, with no event"
	}
	text := err.Error()
	text = text[:min(len(text), 1000)] // it can hold a whole list
	if i := slices.IndexFunc(knownPhrases, func(phrase string) bool { return strings.Contains(text, phrase) }); i >= 0 {
		return knownPhrases[i]
	}
	return "an error whose text is only in the log"
}

// knownPhrases tell apart errors that have no type of their own. Each is shown as it stands here,
// and the more general come last.
var knownPhrases = []string{
	"unable to understand list result",
	"unable to sync list result",
	"returned object must be a list",
	"unsupported list gvk",
	"the list would never end",
	"invalid page policy",
	"the watch stayed silent past the timeout that it asked for",
	"the watch closed as soon as it opened: the server may be unreachable",
	"the streaming list closed before the end of its initial events",
	"the streaming list reached its timeout before the end of its initial events",
	"the ListerWatcher returned neither a watcher nor an error",
	"the ListerWatcher ended its goroutine without returning",
	"getting credentials",
	"client connection lost",
	"error when reading response body",
	"failed to list",
}

// misfit leaves out the path of the field, which can have the keys of a map.
func misfit(err error) string {
	const summary = "the object does not fit its Go type"
	if mismatch := (*json.UnmarshalTypeError)(nil); errors.As(err, &mismatch) && mismatch.Type != nil {
		return clip(summary + ", at a field of type " + mismatch.Type.String())
	}
	return summary
}

func wraps[E error](err error) bool { return errors.As(err, new(E)) }

func innermostType(err error) string {
	for inner := errors.Unwrap(err); inner != nil; inner = errors.Unwrap(err) {
		err = inner
	}
	return clip(fmt.Sprintf("%T", err))
}

// withoutCause drops the error that can follow the colon in one of an informer's Notes.
func withoutCause(note string) string {
	note, _, _ = strings.Cut(note, ": ")
	return clip(note)
}
