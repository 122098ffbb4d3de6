package decode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

func indented(text string) string {
	var out bytes.Buffer
	if err := json.Indent(&out, []byte(text), "\r", "\t "); err != nil {
		panic(err)
	}
	return out.String()
}

// ordinaryObjects must all be taken, typed and unstructured.
var ordinaryObjects = []string{
	podJSON,
	indented(podJSON),
	widget(strings.Replace(fullSpec, `\ud800`, "", 1)),
	widget(`{"text":null,"size":null,"bytes":null,"texts":null,"data":null,"any":null,"at":null,"micro":null,"port":null,` +
		`"raw":null,"amount":null,"kept":null,"upper":null,"quoted":null,"deep":null}`),
	widget(`{"bytes":"","texts":[],"data":{},"byName":{},"any":[],"port":-1}`),
	widget(`{"bytes":[1,2],"Text":"another case","te\u0078t":"\b\f\r\t\/\\\u0000\uFFFD�"}`),
	`{"data":{"kind":"inner"},"ki\u006ed":"Config\u004dap","apiVersion":"v1"}`,
	`{"kind":"Status","apiVersion":"v1","status":"Failure","code":410}`,
	`{"kind":"PartialObjectMetadata","apiVersion":"meta.k8s.io/v1","metadata":{"name":"n"}}`,
}

// oddObjects are declined by some client, or are not JSON.
var oddObjects = func() []string {
	objects := []string{
		`{}`, `null`, `[]`, `"Pod"`, `1`, ``, `{"kind":"Pod"}`, `{"apiVersion":"v1"}`, `{"kind":"Nothing","apiVersion":"v1"}`,
		`{"kind":"Pod","apiVersion":"a/b/c"}`, `{"kind":null,"apiVersion":"v1"}`, `{"kind":1,"apiVersion":"v1"}`,
		`{"kind":"Pod","apiVersion":"v1","kind":"Node"}`, `{"kind":"Pod","apiVersion":"v1","KIND":"Node"}`,
		`{"kind":"Pod","apiVersion":"v1","\u212aind":"Node"}`, `{"kind":"Pod","apiVersion":"v1","apiVerſion":"v2"}`,
		`{"kind":"Pod","apiVersion":"v1","Kind":1}`, `{"Kind":"Pod","APIVersion":"v1"}`,
		`{"kind":"Kindless","apiVersion":"test.example.com/v1","kind":"Widget"}`,
		podJSON + " x", podJSON + "{}",
		`{"kind":"Picky","apiVersion":"test.example.com/v1","size":1}`, `{"kind":"Picky","apiVersion":"test.example.com/v1"}`,
		`{"kind":"PodList","apiVersion":"v1"}`, `{"items":[{}]}`,
	}
	for _, items := range []string{`null`, `[]`, `[null]`, `[1]`, `{}`, `[{"kind":"Other"},{"apiVersion":"v2"},{"kind":1},{}]`, `[{}],"items":[]`, `[],"Items":[{}]`} {
		objects = append(objects, `{"kind":"PodList","apiVersion":"v1","items":`+items+`}`)
	}
	for _, spec := range []string{
		fullSpec, `{"data":{"a":"1"},"data":{"b":"2"}}`, `{"texts":["a","b"],"texts":[null]}`, `{"size":1,"size":null}`, `{"data":{"a":"1","a":"2"}}`,
		`{"byName":{"a":{"flag":true},"a":{}}}`, `{"any":{"a":{"b":1},"a":{"c":2}}}`,
		"{\"text\":\"\xff\"}", "{\"\xc3\":1}", `{"text":"\ud83d\ude00"}`, `{"text":"\ud83d"}`, "{\"text\":\"a\nb\"}", "{\"x\":\"a long way in\x1f\"}",
		`{"text":"\'"}`, `{"text":"\u12g4"}`, `{"x":"\u12g4"}`, `{"text":1}`, `{"flag":"true"}`, `{"flag":tru}`, `{"x":nul}`, `{"text":nullx}`,
		`{"small":128}`, `{"small":1.0}`, `{"small":1e1}`, `{"count":-0}`, `{"count":65536}`, `{"size":9223372036854775808}`, `{"ratio":1e39}`,
		`{"any":1e999}`, `{"small":01}`, `{"x":01}`, `{"x":-}`, `{"x":1.}`, `{"x":1e}`, `{"x":+1}`, `{"x":.5}`, `{"x":` + strings.Repeat("1", 100) + `}`,
		`{"bytes":"A"}`, `{"bytes":"AQ\nID"}`, `{"bytes":[256]}`, `{"at":""}`, `{"at":1}`, `{"micro":"2024-01-01T00:00:00Z"}`,
		`{"port":2147483648}`, `{"port":1.5}`, `{"port":true}`, `{"amount":"1x"}`, `{"kept":13}`, `{"upper":1}`, `{"quoted":{"n":7}}`,
		`{"texts":["a",]}`, `{"flag":true,}`, `{"x":[1,]}`, `{"x":{"a":1,}}`, `{"x":[1}}`, `{"x":{"a" 1}}`, `{"x":{,}}`, `{"texts":["a"}}`, "{\v}", `[]`,
	} {
		objects = append(objects, widget(spec))
	}
	return objects
}()

var oddStreams = []string{
	"", " \n", "null", "1", "12 ", `"text"`, "[]", "}", "\ufeff{}", `{}{}`,
	`{"object":` + podJSON + `,"type":"ADDED"}`,
	`{"type":"ADDED","object":` + podJSON + `,"object":{"kind":"Node","apiVersion":"v1"}}`,
	`{"type":"ADDED","object":` + podJSON + `,"kind":{}}`,
	`{"type":"ADDED","object":` + podJSON + ` }`,
	`{"type":"ADDED"}`, `{"type":"ADDED","Object":{}}`, `{"type":"added","object":{}}`, `{"type":"A\u0044DED","object":` + podJSON + `}`,
	indented(jsonEvent(watch.Deleted, podJSON)),
	jsonEvent(watch.Error, `{"kind":"Status","apiVersion":"v1","code":410}`) + jsonEvent(watch.Bookmark, podJSON) + "null" + jsonEvent(watch.Modified, podJSON),
}

func TestOrdinaryObjectsAreTaken(t *testing.T) {
	for _, client := range []runtime.NegotiatedSerializer{typedClient, dynamicClient} {
		for _, object := range ordinaryObjects {
			r := reply{body: jsonWatch(object, podJSON, object)}
			if got := compareWatch(t, client, r); got != (counts{taken: 3}) {
				t.Errorf("%+v for a watch of %s", got, object)
			}
		}
	}
	list := reply{body: []byte(widgetList(ordinaryObjects[2:6]...))}
	for _, into := range []runtime.Object{nil, &WidgetList{}, &UnregisteredList{}, &unstructured.UnstructuredList{}} {
		if got := compareList(t, typedClient, list, into); got != (counts{taken: 4}) {
			t.Errorf("%+v for a list into %T", got, into)
		}
	}
}

func TestEveryCaseEverywhere(t *testing.T) {
	for _, object := range slices.Concat(ordinaryObjects, oddObjects) {
		compareEverywhere(t, reply{body: []byte(object)})
		compareEverywhere(t, reply{body: []byte(widgetList(widget("{}"), object))})
		compareEverywhere(t, reply{body: jsonWatch(podJSON, object, podJSON), readSize: 7})
	}
	for _, stream := range oddStreams {
		compareEverywhere(t, reply{body: []byte(stream)})
		compareEverywhere(t, reply{body: append(jsonWatch(podJSON), stream...), readSize: 1})
	}
}

func TestFailedRequest(t *testing.T) {
	r := reply{status: http.StatusGone, body: []byte(`{"kind":"Status","status":"Failure","message":"too old","code":410}`)}
	if got := compareList(t, typedClient, r, &corev1.PodList{}); got != (counts{}) {
		t.Errorf("a Status was counted: %+v", got)
	}
}

func TestBodyEndsAnywhere(t *testing.T) {
	body := jsonWatch(widget(`{"any":[-1.5e+3,true,null,"\u00e9é",{ "a" : [ ] }]}`), `{"kind":"Pod","apiVersion":"v1"}`)
	for end := range len(body) + 1 {
		for i, endError := range []error{io.EOF, io.ErrUnexpectedEOF, errBody} {
			r := reply{body: body[:end], readSize: (end + i) % 4, endError: endError, endsEarly: (end/4+i)%2 == 0}
			compareWatch(t, typedClient, r)
			mustEqual(t, r.body, r.frames(t, stock(typedClient), 32), r.frames(t, fast(typedClient), 32))
		}
	}
	list := []byte(widgetList(widget(fullSpec)))
	for end := range len(list) + 1 {
		compareList(t, typedClient, reply{body: list[:end]}, &WidgetList{})
	}
}

// Handing over to the stock framer gives the right result whatever the cause, so only this test sees
// a scanner that loses its place between reads.
func TestFramerGoesOnAfterAnyByte(t *testing.T) {
	for _, object := range slices.Concat(ordinaryObjects, []string{widget(fullSpec), indented(widget(fullSpec))}) {
		reader := &frameReader{body: &reply{body: []byte(" " + object), readSize: 1}}
		buffer := make([]byte, len(object))
		if n, err := reader.Read(buffer); err != nil || string(buffer[:n]) != object || reader.stock != nil {
			t.Errorf("read %q, %v, with the stock framer %v", buffer[:n], err, reader.stock != nil)
		}
	}
}

// The framer must neither wait for more after a frame or a fault, nor report before stock does.
func TestFramerWaitsWhenStockWaits(t *testing.T) {
	returns := func(negotiator runtime.ClientNegotiator, sent string) (returned bool) {
		synctest.Test(t, func(t *testing.T) {
			_, _, framer, _ := negotiator.StreamDecoder(runtime.ContentTypeJSON, nil)
			body, server := io.Pipe()
			reader, done := framer.NewFrameReader(body), make(chan struct{})
			go func() { _, _ = server.Write([]byte(sent)) }()
			go func() { _, _ = reader.Read(make([]byte, 1024)); close(done) }()
			synctest.Wait()
			select {
			case <-done:
				returned = true
			default:
			}
			_ = reader.Close()
		})
		return returned
	}
	const frame = `{"a":[-1.5e+3,0,true,null,"\u00e9",{}]}`
	for end := range len(frame) + 1 {
		for _, last := range []string{"", "x", "0", "\n", "]", `"`} {
			sent := frame[:end] + last
			mustEqual(t, []byte(sent), returns(stock(typedClient), sent), returns(fast(typedClient), sent))
		}
	}
}

// mutate makes a few edits that tend to keep data nearly valid.
func mutate(random *rand.Rand, data []byte) []byte {
	pieces := []string{`"`, `\`, `,`, `:`, `{`, `}`, `[`, `]`, ` `, `-`, `0`, `.`, `e`, "\x00", "\x80", "\x12", `null`, `\u0041`, `"kind":"Node",`}
	data = slices.Clone(data)
	for range 1 + random.IntN(2) {
		at := random.IntN(len(data))
		end := min(at+1+random.IntN(12), len(data)-1)
		switch random.IntN(4) {
		case 0:
			data[at] ^= 1 << random.IntN(8)
		case 1:
			data = slices.Insert(data, at, []byte(pieces[random.IntN(len(pieces))])...)
		case 2:
			data = slices.Delete(data, min(at, end), end)
		case 3:
			data = slices.Insert(data, at, slices.Clone(data[min(at, end):end])...)
		}
	}
	return data
}

func seedReplies(t testing.TB) []reply {
	var pod corev1.Pod
	if err := json.Unmarshal([]byte(podJSON), &pod); err != nil {
		t.Fatal(err)
	}
	pods := &corev1.PodList{Items: []corev1.Pod{pod, pod}}
	protobufPod := encode(t, runtime.ContentTypeProtobuf, &pod)
	return []reply{
		{body: jsonWatch(podJSON, ordinaryObjects[2])},
		{body: []byte(widgetList(ordinaryObjects[2]))},
		{body: encode(t, runtime.ContentTypeJSON, pods)},
		{protobuf: true, body: protobufWatch(t, protobufPod, encode(t, runtime.ContentTypeProtobuf, &metav1.Status{Code: 410}), protobufPod)},
		{protobuf: true, body: encode(t, runtime.ContentTypeProtobuf, pods)},
	}
}

func TestMutatedBodies(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	counted := startCounting()
	for _, seed := range seedReplies(t) {
		for range 60 {
			r := seed
			r.body, r.readSize = mutate(random, seed.body), random.IntN(100)
			compareEverywhere(t, r)
		}
	}
	if got := counted(); got.taken < 200 || got.declined < 200 {
		t.Errorf("the mutations must leave many objects on each side: %+v", got)
	}
}

// FuzzResponse compares one client's watch or list with stock's, through rest, in JSON or protobuf.
func FuzzResponse(f *testing.F) {
	const protobuf, fails, endsEarly = 1, 2, 4
	add := func(r reply) {
		var flags uint8
		if r.protobuf {
			flags = protobuf
		}
		for _, target := range []uint8{0, 2, 10, 12, 14} {
			f.Add(r.body, target, flags, uint8(0))
		}
	}
	for _, r := range seedReplies(f) {
		add(r)
	}
	for i, object := range slices.Concat(ordinaryObjects, oddObjects) {
		f.Add([]byte(object), uint8(9*(i%2)), uint8(0), uint8(0))
		f.Add(jsonWatch(object), uint8(12+i%4), uint8(2*i), uint8(i))
	}
	for _, stream := range oddStreams {
		f.Add([]byte(stream), uint8(12), uint8(0), uint8(3))
	}
	f.Fuzz(func(t *testing.T, body []byte, target, flags, readSize uint8) {
		r := reply{body: body, protobuf: flags&protobuf != 0, endsEarly: flags&endsEarly != 0, readSize: int(readSize)}
		if target %= 16; int(target) < len(listTargets) {
			compareList(t, listTargets[target].client, r, listTargets[target].into)
			return
		}
		if flags&fails != 0 {
			r.endError = errBody
		}
		switch {
		case target == 15:
			mustEqual(t, body, r.frames(t, stock(typedClient), 61), r.frames(t, fast(typedClient), 61))
		case target == 14 && !r.protobuf:
			compareWatch(t, dynamicClient, r)
		case target == 13:
			compareWatch(t, convertingClient, r)
		default:
			compareWatch(t, typedClient, r)
		}
	})
}

type withOddItems struct {
	Widget
	Items any `json:"items"`
}

func (w withOddItems) DeepCopyObject() runtime.Object { return &w }

func TestItemsNeedNotBeASlice(t *testing.T) {
	if got := compareList(t, typedClient, reply{body: []byte(`{}`)}, &withOddItems{}); got != (counts{taken: 1}) {
		t.Errorf("%+v", got)
	}
}

// panicky cannot be decoded.
type panicky struct{}

func (*panicky) UnmarshalJSON([]byte) error { panic(errBody) }

type panickyObject struct {
	Widget
	Field panicky `json:"field"`
}

func TestPanicInUnmarshaler(t *testing.T) {
	decode := func(negotiator runtime.ClientNegotiator, body string) (outcome any) {
		defer func() {
			if cause := recover(); cause != nil {
				outcome = cause
			}
		}()
		return reply{body: []byte(body)}.request(negotiator).Do(context.Background()).Into(&panickyObject{}).Error()
	}
	if err, _ := decode(fast(typedClient), `{"field":1}`).(error); !errors.Is(err, errBody) {
		t.Errorf("got %v in place of the panic", err)
	}
	const invalid = `{"field":1,}`
	mustEqual(t, []byte(invalid), decode(stock(typedClient), invalid), decode(fast(typedClient), invalid))
}
