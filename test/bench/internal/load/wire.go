package load

import (
	"bytes"
	"fmt"
	"io"
	"net/http"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
)

// Wire is an HTTP transport that answers a real REST client with pods encoded
// beforehand. The client pays for framing and decoding, and no server shares
// the process. Each request waits until the benchmark gives its reply.
type Wire struct {
	codecs         runtime.NegotiatedSerializer
	format         runtime.SerializerInfo
	lists, watches chan io.Reader
}

// NewWire returns a transport that speaks the given media type.
func NewWire(mediaType string) (*Wire, error) {
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		return nil, err
	}
	codecs := serializer.NewCodecFactory(scheme).WithoutConversion()
	format, ok := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), mediaType)
	if !ok {
		return nil, fmt.Errorf("no serializer for %s", mediaType)
	}
	return &Wire{codecs, format, make(chan io.Reader, 1), make(chan io.Reader, 1)}, nil
}

// Client returns a client whose requests all go to w and never to a network.
func (w *Wire) Client() (*rest.RESTClient, error) {
	return rest.RESTClientFor(&rest.Config{
		Host: "http://wire.invalid", APIPath: "/api", QPS: -1, Transport: w,
		ContentConfig: rest.ContentConfig{GroupVersion: &corev1.SchemeGroupVersion, ContentType: w.format.MediaType, NegotiatedSerializer: w.codecs},
	})
}

func (w *Wire) encode(object runtime.Object) ([]byte, error) {
	return runtime.Encode(w.codecs.EncoderForVersion(w.format.Serializer, corev1.SchemeGroupVersion), object)
}

// EncodeList returns the body of a list of n pods.
func (w *Wire) EncodeList(n int) ([]byte, error) {
	list := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "1"}}
	for i := range n {
		list.Items = append(list.Items, *Pod(i, 1))
	}
	return w.encode(list)
}

// EncodeStream returns the initial events of a streaming list of the same pods.
func (w *Wire) EncodeStream(n int) ([]byte, error) {
	var events []watch.Event
	for i := range n {
		events = append(events, watch.Event{Type: watch.Added, Object: Pod(i, 1)})
	}
	end := metav1.ObjectMeta{ResourceVersion: "1", Annotations: map[string]string{metav1.InitialEventsAnnotationKey: "true"}}
	return w.EncodeWatch(append(events, watch.Event{Type: watch.Bookmark, Object: &corev1.Pod{ObjectMeta: end}})...)
}

// EncodeWatch returns the body of a watch that holds the events.
func (w *Wire) EncodeWatch(events ...watch.Event) ([]byte, error) {
	var body bytes.Buffer
	frames := w.format.StreamSerializer.NewFrameWriter(&body)
	for _, event := range events {
		raw, err := w.encode(event.Object)
		if err != nil {
			return nil, err
		}
		frame := &metav1.WatchEvent{Type: string(event.Type), Object: runtime.RawExtension{Raw: raw}}
		if err := w.format.StreamSerializer.Encode(frame, frames); err != nil {
			return nil, err
		}
	}
	return body.Bytes(), nil
}

// PodUpdates is Updates for the pods of EncodeList.
func PodUpdates(objects, n int) []watch.Event {
	events := make([]watch.Event, n)
	for i := range events {
		events[i] = watch.Event{Type: watch.Modified, Object: Pod(i%objects, i+2)}
	}
	return events
}

// ServeList makes body the reply to the next list request.
func (w *Wire) ServeList(body []byte) { w.lists <- bytes.NewReader(body) }

// ServeWatch makes the bodies, end to end, the reply to the next watch request.
func (w *Wire) ServeWatch(bodies ...[]byte) {
	readers := make([]io.Reader, len(bodies))
	for i, body := range bodies {
		readers[i] = bytes.NewReader(body)
	}
	w.watches <- io.MultiReader(readers...)
}

// RoundTrip waits for the reply to a request.
func (w *Wire) RoundTrip(request *http.Request) (*http.Response, error) {
	replies := w.lists
	if request.URL.Query().Has("watch") {
		replies = w.watches
	}
	select {
	case body := <-replies:
		return &http.Response{
			StatusCode: http.StatusOK,
			Header:     http.Header{"Content-Type": {w.format.MediaType}},
			Body:       io.NopCloser(body),
		}, nil
	case <-request.Context().Done():
		return nil, request.Context().Err()
	}
}
