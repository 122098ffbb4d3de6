package load

import (
	"bytes"
	"io"
	"net/http"
	"sync"

	"k8s.io/client-go/rest"
)

// Wire is an HTTP transport that answers a real REST client with bytes that the
// benchmark supplies. The client pays for framing and decoding, and no server
// shares the process. Each request waits until the benchmark gives its reply.
type Wire struct {
	mediaType      string
	lists, watches chan io.ReadCloser
}

// NewWire returns a transport whose replies have the given media type.
func NewWire(mediaType string) *Wire {
	return &Wire{mediaType, make(chan io.ReadCloser, 1), make(chan io.ReadCloser, 1)}
}

// Config returns a configuration whose requests all go to w and never to a network.
func (w *Wire) Config() *rest.Config {
	return &rest.Config{Host: "http://wire.invalid", QPS: -1, Transport: w}
}

// ServeList makes body the reply to the next list request.
func (w *Wire) ServeList(body []byte) { w.lists <- io.NopCloser(bytes.NewReader(body)) }

// OpenWatch answers the next watch request with a body that stays open.
func (w *Wire) OpenWatch() *Body {
	body := &Body{chunks: make(chan []byte, 16), closed: make(chan struct{})}
	w.watches <- body
	return body
}

// RoundTrip waits for the reply to a request.
func (w *Wire) RoundTrip(request *http.Request) (*http.Response, error) {
	replies := w.lists
	if request.URL.Query().Has("watch") {
		replies = w.watches
	}
	select {
	case body := <-replies:
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {w.mediaType}}, Body: body}, nil
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}

// Body is the reply to a watch. It lasts until the client closes it. Unlike an
// io.Pipe it does not wake the sender for each read, which would be measured.
type Body struct {
	chunks  chan []byte
	unread  []byte
	closed  chan struct{}
	closing sync.Once
}

// Send appends bytes, which it does not copy.
func (b *Body) Send(chunk []byte) {
	select {
	case b.chunks <- chunk:
	case <-b.closed:
	}
}

func (b *Body) Read(p []byte) (int, error) {
	for len(b.unread) == 0 {
		select {
		case b.unread = <-b.chunks:
		case <-b.closed:
			return 0, io.EOF
		}
	}
	n := copy(p, b.unread)
	b.unread = b.unread[n:]
	return n, nil
}

// Close ends a Read or a Send that waits.
func (b *Body) Close() error {
	b.closing.Do(func() { close(b.closed) })
	return nil
}
