package decode

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/runtime/serializer/json"
	"k8s.io/apimachinery/pkg/runtime/serializer/streaming"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/textlogger"
)

// bareClient does not wrap its serializer.
type bareClient struct{ runtime.NegotiatedSerializer }

func (bareClient) DecoderToVersion(d runtime.Decoder, _ runtime.GroupVersioner) runtime.Decoder {
	return d
}

// wrappingClient wraps its serializer in a function.
type wrappingClient struct {
	runtime.NegotiatedSerializer
	wrap func(runtime.Decoder) runtime.Decoder
}

func (c wrappingClient) DecoderToVersion(d runtime.Decoder, _ runtime.GroupVersioner) runtime.Decoder {
	return c.wrap(d)
}

// rawKeeper puts the bytes of each Secret into it.
type rawKeeper struct{ runtime.Decoder }

func (k rawKeeper) Decode(data []byte, defaults *schema.GroupVersionKind, into runtime.Object) (runtime.Object, *schema.GroupVersionKind, error) {
	obj, gvk, err := k.Decoder.Decode(data, defaults, into)
	obj.(*corev1.Secret).Data = map[string][]byte{"raw": data}
	return obj, gvk, err
}

type (
	customSerializer struct{ *json.Serializer }
	customFactory    struct{ json.SimpleMetaFactory }
	customCreater    struct{ *runtime.Scheme }
)

func clientOf(s runtime.Serializer) runtime.NegotiatedSerializer {
	return runtime.NewSimpleNegotiatedSerializer(runtime.SerializerInfo{
		MediaType: runtime.ContentTypeJSON, Serializer: s,
		StreamSerializer: &runtime.StreamSerializerInfo{Serializer: s, Framer: json.Framer},
	})
}

func TestOnlyStockSerializersAreExchanged(t *testing.T) {
	withOptions := func(options json.SerializerOptions) *json.Serializer {
		return json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, scheme, options)
	}
	for name, c := range map[string]struct {
		client runtime.NegotiatedSerializer
		taken  uint64
	}{
		"plain":             {clientOf(withOptions(json.SerializerOptions{})), 1},
		"pretty":            {clientOf(withOptions(json.SerializerOptions{Pretty: true, StreamingCollectionsEncoding: true})), 1},
		"strict":            {serializer.NewCodecFactory(scheme, serializer.EnableStrict).WithoutConversion(), 0},
		"YAML":              {clientOf(withOptions(json.SerializerOptions{Yaml: true})), 0},
		"custom serializer": {clientOf(customSerializer{withOptions(json.SerializerOptions{})}), 0},
		"custom factory":    {clientOf(json.NewSerializerWithOptions(customFactory{}, scheme, scheme, json.SerializerOptions{})), 0},
		"custom scheme":     {clientOf(json.NewSerializerWithOptions(json.DefaultMetaFactory, customCreater{scheme}, scheme, json.SerializerOptions{})), 0},
		"custom typer":      {clientOf(json.NewSerializerWithOptions(json.DefaultMetaFactory, scheme, customCreater{scheme}, json.SerializerOptions{})), 0},
		"asserts the type":  {wrappingClient{typedClient, func(d runtime.Decoder) runtime.Decoder { return d.(*json.Serializer) }}, 0},
		"tests the type": {wrappingClient{typedClient, func(d runtime.Decoder) runtime.Decoder {
			if _, isJSON := d.(*json.Serializer); isJSON {
				return runtime.WithoutVersionDecoder{Decoder: d}
			}
			return d
		}}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			const pod = `{"kind":"Pod","apiVersion":"v1","unknown":1}`
			inWatch := compareWatch(t, c.client, reply{body: jsonWatch(pod)})
			inList := compareList(t, c.client, reply{body: []byte(pod)}, nil)
			if want := (counts{taken: c.taken}); inWatch != want || inList != want {
				t.Errorf("watch %+v, list %+v, want %+v", inWatch, inList, want)
			}
		})
	}
}

func TestOnlyWatchesAndReflectorsListsAreExchanged(t *testing.T) {
	unmarked, counted := fastIn(context.TODO(), typedClient), startCounting()
	r := reply{body: []byte(podJSON)}
	mustEqual(t, r.body, r.list(stock(typedClient), nil), r.list(unmarked, nil))
	mustEqual(t, r.body, r.list(stock(typedClient), nil), r.list(NewClientNegotiator(typedClient, testGroup), nil))
	if got := counted(); got != (counts{}) {
		t.Errorf("%+v for other requests", got)
	}
	reply{body: jsonWatch(podJSON)}.watch(t, unmarked)
	if got := counted(); got != (counts{taken: 1}) {
		t.Errorf("%+v for a watch", got)
	}
}

func TestUnknownMediaType(t *testing.T) {
	errorsOf := func(negotiator runtime.ClientNegotiator) []error {
		_, listErr := negotiator.Decoder("text/plain", nil)
		_, _, _, watchErr := negotiator.StreamDecoder(runtime.ContentTypeYAML, nil)
		return []error{listErr, watchErr}
	}
	mustEqual(t, nil, errorsOf(stock(typedClient)), errorsOf(fast(typedClient)))
}

func TestVariable(t *testing.T) {
	var log bytes.Buffer
	klog.SetLoggerWithOptions(textlogger.NewLogger(textlogger.NewConfig(textlogger.Output(&log))), klog.ContextualLogger(true))
	defer klog.SetLogger(klog.Logger{})
	logMalformed = sync.Once{}
	for value, taken := range map[string]uint64{"": 2, "true": 2, "false": 0, "0": 0, "off": 2} {
		t.Setenv(enabledVariable, value)
		counted := startCounting()
		compareWatch(t, typedClient, reply{body: jsonWatch(podJSON)})
		compareList(t, typedClient, reply{body: []byte(podJSON)}, nil)
		if got := counted(); got != (counts{taken: taken}) || Enabled() != (taken > 0) {
			t.Errorf("with %q: %+v, enabled %v", value, got, Enabled())
		}
	}
	if strings.Count(log.String(), enabledVariable) != 1 {
		t.Errorf("the malformed value must be logged once:\n%s", &log)
	}
}

func numberedSecrets(n int) (objects []string) {
	for i := range n {
		objects = append(objects, fmt.Sprintf(`{"kind":"Secret","apiVersion":"v1","metadata":{"name":"s%d","namespace":"n%d"}}`, i, i%3))
	}
	return objects
}

func TestWrapperMayKeepTheBytes(t *testing.T) {
	client := wrappingClient{typedClient, func(d runtime.Decoder) runtime.Decoder { return rawKeeper{d} }}
	if got := compareWatch(t, client, reply{body: jsonWatch(numberedSecrets(50)...)}); got.taken != 50 {
		t.Errorf("%+v", got)
	}
}

func TestDeclinedObjectMayKeepTheBytes(t *testing.T) {
	var objects []string
	for i := range 50 {
		objects = append(objects, widget(fmt.Sprintf(`{"kept":"%d","flag":true,"flag":true}`, i)))
	}
	if got := compareWatch(t, typedClient, reply{body: jsonWatch(objects...)}); got.declined != 50 {
		t.Errorf("%+v", got)
	}
}

// This reads a stream as v0.38 does, on every release.
func TestReadingAheadAndDecodingConcurrently(t *testing.T) {
	var encoded [][]byte
	for i := range 200 {
		encoded = append(encoded, encode(t, runtime.ContentTypeProtobuf, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprint("s", i)}}))
	}
	for _, r := range []reply{{body: jsonWatch(numberedSecrets(200)...)}, {protobuf: true, body: protobufWatch(t, encoded...)}} {
		decodeAll := func(negotiator runtime.ClientNegotiator) []runtime.Object {
			decoder, events, framer, _ := negotiator.StreamDecoder(r.mediaType(), nil)
			body := r
			stream := streaming.NewDecoder(framer.NewFrameReader(&body), events)
			objects := make([]runtime.Object, 200)
			var decoding sync.WaitGroup
			for batch := 0; batch < len(objects); batch += 20 {
				var ahead [20]metav1.WatchEvent
				for i := range ahead {
					if _, _, err := stream.Decode(nil, &ahead[i]); err != nil {
						t.Fatal(err)
					}
				}
				for i, event := range ahead {
					decoding.Go(func() { objects[batch+i], _ = runtime.Decode(decoder, event.Object.Raw) })
				}
			}
			decoding.Wait()
			return objects
		}
		counted := startCounting()
		mustEqual(t, r.body, decodeAll(stock(typedClient)), decodeAll(fast(typedClient)))
		if got := counted(); got.taken != 200 {
			t.Errorf("%+v", got)
		}
	}
}
