package decode

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"testing"

	"github.com/google/go-cmp/cmp"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
)

// mismatch begins the report of every difference. test/faults looks for it.
const mismatch = "differs from stock"

var (
	testGroup = schema.GroupVersion{Group: "test.example.com", Version: "v1"}
	scheme    = newScheme()
	codecs    = serializer.NewCodecFactory(scheme)

	typedClient      runtime.NegotiatedSerializer = codecs.WithoutConversion()
	convertingClient runtime.NegotiatedSerializer = converting{codecs}
	dynamicClient                                 = dynamic.ConfigFor(&rest.Config{}).NegotiatedSerializer

	errBody = errors.New("the body broke")
)

func newScheme() *runtime.Scheme {
	s := runtime.NewScheme()
	if err := errors.Join(corev1.AddToScheme(s), metav1.AddMetaToScheme(s)); err != nil {
		panic(err)
	}
	s.AddKnownTypes(testGroup, &Widget{}, &WidgetList{}, &Picky{}, &PickyList{}, &Kindless{}, &Greedy{})
	s.AddTypeDefaultingFunc(&corev1.Pod{}, func(obj any) { obj.(*corev1.Pod).Spec.SchedulerName += "defaulted" })
	return s
}

// converting defaults what it decodes, and converts it to v1.
type converting struct{ serializer.CodecFactory }

func (c converting) DecoderToVersion(d runtime.Decoder, _ runtime.GroupVersioner) runtime.Decoder {
	return c.CodecFactory.DecoderToVersion(d, schema.GroupVersions{corev1.SchemeGroupVersion, testGroup})
}

// patched does to a stock rest client what the patch does.
type patched struct {
	runtime.ClientNegotiator
	ctx context.Context
}

func (p patched) Decoder(mediaType string, params map[string]string) (runtime.Decoder, error) {
	return Decoder(p.ctx, p.ClientNegotiator, mediaType, params)
}

func (p patched) StreamDecoder(mediaType string, params map[string]string) (runtime.Decoder, runtime.Serializer, runtime.Framer, error) {
	return StreamDecoder(p.ctx, p.ClientNegotiator, mediaType, params)
}

func stock(client runtime.NegotiatedSerializer) runtime.ClientNegotiator {
	return runtime.NewClientNegotiator(client, corev1.SchemeGroupVersion)
}

func fastIn(ctx context.Context, client runtime.NegotiatedSerializer) runtime.ClientNegotiator {
	return patched{NewClientNegotiator(client, corev1.SchemeGroupVersion), ctx}
}

func fast(client runtime.NegotiatedSerializer) runtime.ClientNegotiator {
	return fastIn(WithReflector(context.Background()), client)
}

// reply is a server that gives one answer.
type reply struct {
	body      []byte
	protobuf  bool
	status    int   // 200 if zero
	readSize  int   // the most bytes for a read; no limit if zero
	endError  error // io.EOF if nil
	endsEarly bool  // the error comes with the last bytes
}

func (r reply) mediaType() string {
	if r.protobuf {
		return runtime.ContentTypeProtobuf
	}
	return runtime.ContentTypeJSON
}

func (r reply) RoundTrip(*http.Request) (*http.Response, error) {
	return &http.Response{StatusCode: max(r.status, http.StatusOK), Header: http.Header{"Content-Type": {r.mediaType()}}, Body: &r}, nil
}

func (r *reply) Read(into []byte) (int, error) {
	if r.readSize > 0 {
		into = into[:min(len(into), r.readSize)]
	}
	n := copy(into, r.body)
	if r.body = r.body[n:]; len(r.body) > 0 || n > 0 && !r.endsEarly {
		return n, nil
	}
	if r.endError != nil {
		return n, r.endError
	}
	return n, io.EOF
}

func (r *reply) Close() error { return nil }

func (r reply) request(negotiator runtime.ClientNegotiator) *rest.Request {
	content := rest.ClientContentConfig{GroupVersion: corev1.SchemeGroupVersion, Negotiator: negotiator}
	return rest.NewRequestWithClient(&url.URL{Scheme: "http", Host: "127.0.0.1"}, "/", content, &http.Client{Transport: r}).Verb("GET").MaxRetries(0)
}

// watch returns all events at once, so that any that points into a buffer has been overwritten. It asks
// for initial events, which v0.38 decodes concurrently.
func (r reply) watch(t testing.TB, negotiator runtime.ClientNegotiator) (events []watch.Event) {
	watcher, err := r.request(negotiator).Param("sendInitialEvents", "true").Watch(context.Background())
	if err != nil {
		t.Fatal(err)
	}
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		events = append(events, event)
	}
	return events
}

type listed struct {
	Object runtime.Object
	Error  string
}

// list decodes into a copy of into, or into whatever the body names if that is nil.
func (r reply) list(negotiator runtime.ClientNegotiator, into runtime.Object) listed {
	result := r.request(negotiator).Do(context.Background())
	var err error
	counted := startCounting()
	if into == nil {
		into, err = result.Get()
	} else {
		if reflect.ValueOf(into).Elem().IsZero() {
			into = newObject(reflect.TypeOf(into).Elem()) // a deep copy need not be zero
		} else {
			into = into.DeepCopyObject()
		}
		err = result.Into(into)
	}
	if err != nil {
		return listed{into, fmt.Sprintf("%T: %v", err, err)}
	}
	if body, _ := result.Raw(); counted().taken > 0 {
		clear(body) // nothing may point into it
	}
	return listed{Object: into}
}

// frames returns what each Read of the framer returns, up to the first error.
func (r reply) frames(t testing.TB, negotiator runtime.ClientNegotiator, bufferSize int) (reads []string) {
	_, _, framer, err := negotiator.StreamDecoder(r.mediaType(), nil)
	if err != nil {
		t.Fatal(err)
	}
	reader, buffer := framer.NewFrameReader(&r), make([]byte, bufferSize)
	for {
		n, err := reader.Read(buffer)
		reads = append(reads, fmt.Sprintf("%s %T %v", buffer[:n], err, err))
		if err != nil && !errors.Is(err, io.ErrShortBuffer) {
			return reads
		}
	}
}

type counts struct{ taken, declined uint64 }

func startCounting() (since func() counts) {
	taken, declined := Counts()
	return func() counts {
		nowTaken, nowDeclined := Counts()
		return counts{nowTaken - taken, nowDeclined - declined}
	}
}

func mustEqual(t testing.TB, input []byte, want, got any) {
	t.Helper()
	if !reflect.DeepEqual(want, got) {
		exactly := cmp.Exporter(func(reflect.Type) bool { return true })
		t.Fatalf("%s for %.2000q\n(-stock +fast)\n%.4000s", mismatch, input, cmp.Diff(want, got, exactly))
	}
}

// compareWatch fails unless the events are stock's, errors included.
func compareWatch(t testing.TB, client runtime.NegotiatedSerializer, r reply) counts {
	t.Helper()
	counted := startCounting()
	mustEqual(t, r.body, r.watch(t, stock(client)), r.watch(t, fast(client)))
	return counted()
}

func compareList(t testing.TB, client runtime.NegotiatedSerializer, r reply, into runtime.Object) counts {
	t.Helper()
	counted := startCounting()
	mustEqual(t, r.body, r.list(stock(client), into), r.list(fast(client), into))
	return counted()
}

// listTargets has what each kind of client decodes lists into.
var listTargets = []struct {
	client runtime.NegotiatedSerializer
	into   runtime.Object
}{
	{typedClient, nil},
	{typedClient, &corev1.PodList{}},
	{typedClient, &WidgetList{}},
	{typedClient, &UnregisteredList{}},
	{typedClient, &unstructured.UnstructuredList{}},
	{typedClient, &corev1.PodList{Items: []corev1.Pod{{Spec: corev1.PodSpec{Hostname: "was there"}}}}},
	{typedClient, &runtime.Unknown{}},
	{convertingClient, nil},
	{convertingClient, &corev1.PodList{}},
	{dynamicClient, nil},
	{dynamicClient, &unstructured.UnstructuredList{}},
	{dynamicClient, &unstructured.Unstructured{}},
}

// compareEverywhere gives one body to every kind of client, as a watch and as a list.
func compareEverywhere(t testing.TB, r reply) {
	t.Helper()
	for _, client := range []runtime.NegotiatedSerializer{typedClient, convertingClient, dynamicClient} {
		if _, _, _, err := stock(client).StreamDecoder(r.mediaType(), nil); err == nil {
			compareWatch(t, client, r)
		}
	}
	for _, target := range listTargets {
		compareList(t, target.client, r, target.into)
	}
	mustEqual(t, r.body, r.frames(t, stock(typedClient), 61), r.frames(t, fast(typedClient), 61))
}

func jsonEvent(eventType watch.EventType, object string) string {
	return fmt.Sprintf(`{"type":%q,"object":%s}`+"\n", eventType, object)
}

func jsonWatch(objects ...string) []byte {
	var body []byte
	for _, object := range objects {
		body = append(body, jsonEvent(watch.Added, object)...)
	}
	return body
}

func encode(t testing.TB, mediaType string, obj runtime.Object) []byte {
	info, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), mediaType)
	data, err := runtime.Encode(typedClient.EncoderForVersion(info.Serializer, corev1.SchemeGroupVersion), obj)
	if err != nil {
		t.Fatal(err)
	}
	if mediaType == runtime.ContentTypeJSON {
		return bytes.TrimSpace(data)
	}
	return data
}

func protobufWatch(t testing.TB, objects ...[]byte) []byte {
	info, _ := runtime.SerializerInfoForMediaType(codecs.SupportedMediaTypes(), runtime.ContentTypeProtobuf)
	var body bytes.Buffer
	for _, object := range objects {
		event := &metav1.WatchEvent{Type: string(watch.Added), Object: runtime.RawExtension{Raw: object}}
		if err := info.StreamSerializer.Encode(event, info.StreamSerializer.NewFrameWriter(&body)); err != nil {
			t.Fatal(err)
		}
	}
	return body.Bytes()
}
