package outage

import (
	"bytes"
	"fmt"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
)

// A fault answers a request that a healthy server would have answered with body.
type fault struct {
	name   string
	answer func(w http.ResponseWriter, body []byte)
}

var faults = []fault{
	{"500", refuse(http.StatusInternalServerError, "InternalError")},
	{"429", refuse(http.StatusTooManyRequests, "TooManyRequests")},
	{"garbage", func(w http.ResponseWriter, _ []byte) {
		_, _ = w.Write(bytes.Repeat([]byte("<html>\x00\xff"), 4<<10))
	}},
	{"half a body", func(w http.ResponseWriter, body []byte) {
		_, _ = w.Write(body[:len(body)/2])
		w.(http.Flusher).Flush()
		panic(http.ErrAbortHandler)
	}},
}

func refuse(code int, reason string) func(http.ResponseWriter, []byte) {
	return func(w http.ResponseWriter, _ []byte) {
		w.WriteHeader(code)
		fmt.Fprintf(w, `{"apiVersion":"v1","kind":"Status","status":"Failure","code":%d,"reason":%q,"message":%q}`, code, reason, strings.Repeat("down ", 1<<10))
	}
}

// endpoint serves a collection that only grows: object i has resourceVersion i.
type endpoint struct {
	fault       fault
	failing     atomic.Bool
	objects     atomic.Int64
	requests    atomic.Int64
	lists       atomic.Int64 // first pages and streams, whether or not they worked
	connections atomic.Int64
	down        chan struct{} // closed to end the watches from before the outage
}

func (e *endpoint) countConnection(_ net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		e.connections.Add(1)
	case http.StateClosed:
		e.connections.Add(-1)
	}
}

func (e *endpoint) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.requests.Add(1)
	failing, newest, query := e.failing.Load(), int(e.objects.Load()), r.URL.Query()
	number := func(name string) int {
		n, _ := strconv.Atoi(query.Get(name))
		return n
	}
	watching := query.Get("watch") == "true"
	if !watching && !query.Has("continue") || query.Has("sendInitialEvents") {
		e.lists.Add(1)
	}
	var body string
	switch {
	case !watching:
		body = page(number("continue"), number("limit"), newest)
	case query.Get("sendInitialEvents") == "true":
		body = events(0, newest) + fmt.Sprintf(`{"type":"BOOKMARK","object":{"apiVersion":"example.com/v1","kind":"Widget",`+
			`"metadata":{"resourceVersion":"%d","annotations":{"k8s.io/initial-events-end":"true"}}}}`, newest)
	default:
		body = events(number("resourceVersion"), newest)
	}

	w.Header().Set("Content-Type", "application/json")
	if failing {
		e.fault.answer(w, []byte(body))
		return
	}
	fmt.Fprint(w, body)
	if watching {
		w.(http.Flusher).Flush()
		var down chan struct{}
		if newest == objectsBefore {
			down = e.down
		}
		select {
		case <-down:
		case <-r.Context().Done():
		}
	}
}

func object(i int) string {
	return fmt.Sprintf(`{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"name":"w%d","resourceVersion":"%[1]d"},"spec":%q}`, i, strings.Repeat("x", 1<<10))
}

func events(after, newest int) string {
	var all strings.Builder
	for i := after + 1; i <= newest; i++ {
		fmt.Fprintf(&all, `{"type":"ADDED","object":%s}`+"\n", object(i))
	}
	return all.String()
}

func page(after, limit, newest int) string {
	end, token := newest, ""
	if limit > 0 && after+limit < newest {
		end = after + limit
		token = strconv.Itoa(end)
	}
	var items []string
	for i := after + 1; i <= end; i++ {
		items = append(items, object(i))
	}
	return fmt.Sprintf(`{"apiVersion":"example.com/v1","kind":"WidgetList","metadata":{"resourceVersion":"%d","continue":%q},"items":[%s]}`, newest, token, strings.Join(items, ","))
}
