package decoding

import (
	"bytes"
	"context"
	"io"
	"maps"
	"math/rand"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"k8s.io/apimachinery/pkg/api/apitesting/fuzzer"
	"k8s.io/apimachinery/pkg/api/meta"
	metafuzzer "k8s.io/apimachinery/pkg/apis/meta/fuzzer"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/randfill"

	"example.com/reinform/internal/decode"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestEveryBuiltInKind(t *testing.T) {
	const objectsOfEachKind = 3
	filler := fuzzer.FuzzerFor(metafuzzer.Funcs, rand.NewSource(1), scheme.Codecs).NilChance(0.2).NumElements(0, 2).Funcs(
		func(v *intstr.IntOrString, c randfill.Continue) {
			*v = []intstr.IntOrString{intstr.FromInt32(c.Int31()), intstr.FromString(c.String(0))}[c.Intn(2)]
		},
		func(v *runtime.RawExtension, _ randfill.Continue) { v.Raw = []byte(`{"any":["thing",1]}`) },
	)
	typed, untyped := scheme.Codecs.WithoutConversion(), dynamic.ConfigFor(&rest.Config{}).NegotiatedSerializer

	kinds := 0
	byName := func(a, b schema.GroupVersionKind) int { return strings.Compare(a.String(), b.String()) }
	for _, gvk := range slices.SortedFunc(maps.Keys(scheme.Scheme.AllKnownTypes()), byName) {
		listGVK := gvk.GroupVersion().WithKind(gvk.Kind + "List")
		example, _ := scheme.Scheme.New(gvk)
		list, err := scheme.Scheme.New(listGVK)
		if _, isObject := example.(metav1.Object); !isObject || err != nil {
			continue
		}
		kinds++
		objects := make([]runtime.Object, objectsOfEachKind)
		for i := range objects {
			objects[i] = example.DeepCopyObject()
			filler.Fill(objects[i])
			objects[i].GetObjectKind().SetGroupVersionKind(gvk)
		}
		must(t, meta.SetList(list, objects))
		list.GetObjectKind().SetGroupVersionKind(listGVK)

		for _, c := range []struct {
			mediaType string
			client    runtime.NegotiatedSerializer
			list      runtime.Object
		}{
			{runtime.ContentTypeJSON, typed, list},
			{runtime.ContentTypeProtobuf, typed, list},
			{runtime.ContentTypeJSON, untyped, &unstructured.UnstructuredList{}},
		} {
			s := newServer(t, c.mediaType, list, objects)
			want := s.listAndWatch(t, runtime.NewClientNegotiator(c.client, gvk.GroupVersion()), c.list)
			before, _ := decode.Counts()
			got := s.listAndWatch(t, patched{decode.NewClientNegotiator(c.client, gvk.GroupVersion())}, c.list)
			if after, _ := decode.Counts(); after-before != 2*objectsOfEachKind {
				t.Errorf("%v in %s, into %T: %d objects were taken", gvk, c.mediaType, c.list, after-before)
			}
			if !reflect.DeepEqual(want, got) {
				t.Errorf("%v in %s (-stock +fast):\n%s", gvk, c.mediaType, cmp.Diff(want, got, cmp.Exporter(func(reflect.Type) bool { return true })))
			}
		}
	}
	if t.Logf("%d kinds", kinds); kinds < 100 {
		t.Error("that is too few")
	}
}

// patched does to a stock rest client what the patch does, for a reflector.
type patched struct{ runtime.ClientNegotiator }

func (p patched) Decoder(mediaType string, params map[string]string) (runtime.Decoder, error) {
	return decode.Decoder(decode.WithReflector(context.Background()), p.ClientNegotiator, mediaType, params)
}

func (p patched) StreamDecoder(mediaType string, params map[string]string) (runtime.Decoder, runtime.Serializer, runtime.Framer, error) {
	return decode.StreamDecoder(context.Background(), p.ClientNegotiator, mediaType, params)
}

// server answers with one list, or with a watch of its objects.
type server struct {
	mediaType   string
	list, watch bytes.Buffer
}

func newServer(t *testing.T, mediaType string, list runtime.Object, objects []runtime.Object) *server {
	s := &server{mediaType: mediaType}
	info, _ := runtime.SerializerInfoForMediaType(scheme.Codecs.SupportedMediaTypes(), mediaType)
	must(t, info.Serializer.Encode(list, &s.list))
	for _, obj := range objects {
		raw, err := runtime.Encode(info.Serializer, obj)
		must(t, err)
		event := &metav1.WatchEvent{Type: "ADDED", Object: runtime.RawExtension{Raw: raw}}
		must(t, info.StreamSerializer.Encode(event, info.StreamSerializer.NewFrameWriter(&s.watch)))
	}
	return s
}

func (s *server) RoundTrip(request *http.Request) (*http.Response, error) {
	body := s.list.Bytes()
	if request.URL.Query().Has("watch") {
		body = s.watch.Bytes()
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {s.mediaType}}, Body: io.NopCloser(bytes.NewReader(body))}, nil
}

// listAndWatch returns the list, in an object of example's type, and then the objects of the watch.
func (s *server) listAndWatch(t *testing.T, negotiator runtime.ClientNegotiator, example runtime.Object) []runtime.Object {
	client, err := rest.NewRESTClient(&url.URL{Scheme: "http", Host: "127.0.0.1"}, "/", rest.ClientContentConfig{Negotiator: negotiator}, nil, &http.Client{Transport: s})
	must(t, err)
	received := []runtime.Object{reflect.New(reflect.TypeOf(example).Elem()).Interface().(runtime.Object)}
	must(t, client.Get().Do(t.Context()).Into(received[0]))
	watcher, err := client.Get().Param("watch", "true").Param("sendInitialEvents", "true").Watch(t.Context())
	must(t, err)
	defer watcher.Stop()
	for event := range watcher.ResultChan() {
		received = append(received, event.Object)
	}
	return received
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
