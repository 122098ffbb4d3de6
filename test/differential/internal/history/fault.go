package history

import (
	"errors"
	"io"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"example.com/reinform/internal/fakeserver"
)

// Fault is a kind of error from the server or the network.
type Fault string

// The faults. As an event of a watch, one that has no status becomes a 500.
const (
	Internal      Fault = "500"
	Expired       Fault = "410 Expired"
	Gone          Fault = "410 Gone"
	TooMany       Fault = "429"
	Forbidden     Fault = "403"
	Timeout       Fault = "504"
	TooLarge      Fault = "504 version too large"
	Refused       Fault = "connection refused"
	EOF           Fault = "EOF"
	UnexpectedEOF Fault = "unexpected EOF"
)

var faults = map[Fault]error{
	Internal:      apierrors.NewInternalError(errors.New("boom")),
	Expired:       fakeserver.Expired(1, 2),
	Gone:          apierrors.NewGone("gone"),
	TooMany:       apierrors.NewTooManyRequests("slow down", 1),
	Forbidden:     apierrors.NewForbidden(schema.GroupResource{Resource: "configmaps"}, "", errors.New("no role")),
	Timeout:       apierrors.NewTimeoutError("too slow", 0),
	TooLarge:      fakeserver.TooLarge(2, 1),
	Refused:       fakeserver.ConnectionRefused(),
	EOF:           io.EOF,
	UnexpectedEOF: io.ErrUnexpectedEOF,
}

func (f Fault) rejectsVersion() bool { return f == Expired || f == Gone || f == TooLarge }
