// Package decode decodes the responses of client-go's REST client.
package decode

import (
	"context"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// NewClientNegotiator takes the place of runtime.NewClientNegotiator in rest.
func NewClientNegotiator(serializer runtime.NegotiatedSerializer, gv schema.GroupVersion) runtime.ClientNegotiator {
	return runtime.NewClientNegotiator(serializer, gv)
}

// Decoder takes the place of negotiator.Decoder in rest.
func Decoder(_ context.Context, negotiator runtime.ClientNegotiator, mediaType string, params map[string]string) (runtime.Decoder, error) {
	return negotiator.Decoder(mediaType, params)
}

// StreamDecoder takes the place of negotiator.StreamDecoder in rest.
func StreamDecoder(_ context.Context, negotiator runtime.ClientNegotiator, mediaType string, params map[string]string) (runtime.Decoder, runtime.Serializer, runtime.Framer, error) {
	return negotiator.StreamDecoder(mediaType, params)
}

// WithReflector marks ctx as that of a reflector's lists.
func WithReflector(ctx context.Context) context.Context { return ctx }

// Counts returns how many objects the fast path has taken and declined in this process.
func Counts() (taken, declined uint64) { return 0, 0 }

// Enabled reports whether the fast path is on.
func Enabled() bool { return false }

// Tolerance lets lists and watches go on past objects that do not fit their Go type.
type Tolerance struct{}

// NewTolerance returns a Tolerance for objects of example's Go type.
func NewTolerance(runtime.Object) *Tolerance { return &Tolerance{} }

// WithTolerance applies t to the lists and watches that are made with the returned context.
func WithTolerance(ctx context.Context, _ *Tolerance) context.Context { return ctx }

// Take returns the decoding error if obj is a stand-in, and forgets it.
func (t *Tolerance) Take(runtime.Object) error { return nil }

// Used reports whether a list or watch with this tolerance has passed through this package.
func (t *Tolerance) Used() bool { return false }
