package decode

import (
	"context"
	"reflect"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/runtime/serializer/protobuf"
)

type reflectorKey struct{}

// WithReflector marks ctx as that of a reflector's lists, which then get the fast path. Watches
// need no mark, because many ListerWatchers drop the reflector's context.
func WithReflector(ctx context.Context) context.Context {
	return context.WithValue(ctx, reflectorKey{}, true)
}

// NewClientNegotiator takes the place of runtime.NewClientNegotiator in rest. It negotiates the same
// serializers, and lets [Decoder] and [StreamDecoder] exchange them.
func NewClientNegotiator(serializer runtime.NegotiatedSerializer, gv schema.GroupVersion) runtime.ClientNegotiator {
	return runtime.NewClientNegotiator(deferringSerializer{serializer}, gv)
}

// Decoder takes the place of negotiator.Decoder in rest.
func Decoder(ctx context.Context, negotiator runtime.ClientNegotiator, mediaType string, params map[string]string) (runtime.Decoder, error) {
	decoder, err := negotiator.Decoder(mediaType, params)
	deferred, ok := decoder.(*deferredDecoder)
	if !ok {
		return decoder, err
	}
	decoder = deferred.wrap(deferred.stock)
	tolerance := toleranceOf(ctx)
	if (tolerance != nil || ctx.Value(reflectorKey{}) != nil) && Enabled() {
		if fast := deferred.exchange(decoder, &response{tolerance: tolerance}); fast != nil {
			return fast, err
		}
	}
	return decoder, err
}

// StreamDecoder takes the place of negotiator.StreamDecoder in rest. The results serve one stream.
func StreamDecoder(ctx context.Context, negotiator runtime.ClientNegotiator, mediaType string, params map[string]string) (runtime.Decoder, runtime.Serializer, runtime.Framer, error) {
	decoder, events, framer, err := negotiator.StreamDecoder(mediaType, params)
	deferred, ok := decoder.(*deferredDecoder)
	if !ok {
		return decoder, events, framer, err
	}
	decoder = deferred.wrap(deferred.stock)
	if !Enabled() {
		return decoder, events, framer, err
	}
	r := &response{isWatch: true, tolerance: toleranceOf(ctx)}
	fast := deferred.exchange(decoder, r)
	switch {
	case fast == nil:
		return decoder, events, framer, err
	case isStockJSON(events) && framer == json.Framer:
		reader := &frameReader{}
		return fast, &jsonEvents{Serializer: events, reader: reader, response: r}, jsonFramer{framer, reader}, err
	case isStockRawProtobuf(events):
		return fast, &protobufEvents{Serializer: events, response: r}, framer, err
	}
	// A custom serializer of events may hand out bytes that it still owns.
	r.reusesBuffers = false
	return fast, events, framer, err
}

// deferringSerializer puts off a client's DecoderToVersion until the request is known.
type deferringSerializer struct{ runtime.NegotiatedSerializer }

func (s deferringSerializer) DecoderToVersion(stock runtime.Decoder, gv runtime.GroupVersioner) runtime.Decoder {
	return &deferredDecoder{client: s.NegotiatedSerializer, stock: stock, version: gv}
}

// deferredDecoder is a call of DecoderToVersion that has yet to be made. It travels from the
// negotiator to Decoder or StreamDecoder, through the negotiators that rest wraps around ours.
type deferredDecoder struct {
	client  runtime.NegotiatedSerializer
	stock   runtime.Decoder
	version runtime.GroupVersioner
}

// Decode serves a caller that asked the negotiator directly.
func (d *deferredDecoder) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	return d.wrap(d.stock).Decode(data, defaults, into)
}

func (d *deferredDecoder) wrap(inner runtime.Decoder) runtime.Decoder {
	return d.client.DecoderToVersion(inner, d.version)
}

// exchange returns what the client makes of a fast serializer for r, or nil if it must keep usual,
// which it made of its own serializer.
func (d *deferredDecoder) exchange(usual runtime.Decoder, r *response) (fast runtime.Decoder) {
	var inner runtime.Decoder
	switch {
	case isStockJSON(d.stock):
		inner = &jsonObjects{d.stock.(*json.Serializer), r}
	case isStockProtobuf(d.stock):
		inner = &protobufObjects{d.stock.(*protobuf.Serializer), r}
	default:
		return nil
	}
	r.stock = d.stock

	// A client that asserts the serializer's type panics on ours, or wraps it in another way.
	defer func() { _ = recover() }()
	wrapped := d.wrap(inner)
	unwrapped := wrapped == inner && usual == d.stock
	if !unwrapped && reflect.TypeOf(wrapped) != reflect.TypeOf(usual) {
		return nil
	}
	// Any other wrapper may keep the bytes that it is given.
	r.reusesBuffers = r.isWatch && (unwrapped || wrapped == runtime.WithoutVersionDecoder{Decoder: inner})
	return wrapped
}
