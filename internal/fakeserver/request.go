package fakeserver

import (
	"context"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Verb is the kind of a request.
type Verb string

// The verbs. A stream is a watch that asks for initial events.
const (
	VerbList   Verb = "list"
	VerbWatch  Verb = "watch"
	VerbStream Verb = "stream"
)

// Request is an entry of the request log.
type Request struct {
	Verb    Verb
	Options metav1.ListOptions
	At      time.Time // when it arrived
	Items   int       // the size of a list's reply
	Err     error     // what the call returned; an ERROR event is not recorded here
}

// An Interceptor sees each request on the caller's goroutine before it is served, with no lock held.
// It may block and may call the server. If it returns an error, the request gets that error.
type Interceptor func(ctx context.Context, request Request) error

// Intercept sets the interceptor. Nil removes it.
func (s *Server) Intercept(intercept Interceptor) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.intercept = intercept
}

// FailNext fails the next requests of a verb, one for each error. A nil error lets its request pass.
func (s *Server) FailNext(verb Verb, errs ...error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.failures[verb] = append(s.failures[verb], errs...)
}

// Requests returns every request so far, in order of arrival.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// serve logs a request and, unless a fault or its context ends it, calls answer with the lock held.
func (s *Server) serve(ctx context.Context, verb Verb, options metav1.ListOptions, answer func() (items int, err error)) error {
	request := Request{Verb: verb, Options: *options.DeepCopy(), At: time.Now()}
	s.mu.Lock()
	position := len(s.requests)
	s.requests = append(s.requests, request)
	intercept := s.intercept
	s.mu.Unlock()

	if intercept != nil {
		request.Err = intercept(ctx, request)
	}
	if request.Err == nil {
		request.Err = ctx.Err()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	if planned := s.failures[verb]; request.Err == nil && len(planned) > 0 {
		request.Err, s.failures[verb] = planned[0], planned[1:]
	}
	if request.Err == nil {
		request.Items, request.Err = answer()
	}
	s.requests[position] = request
	return request.Err
}
