package decode

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
)

func tolerating(tolerance *Tolerance) runtime.ClientNegotiator {
	return fastIn(WithTolerance(context.Background(), tolerance), typedClient)
}

func namedWidget(name, spec string) string {
	return fmt.Sprintf(`{"apiVersion":"test.example.com/v1","kind":"Widget","metadata":{"name":%q,"namespace":"n","uid":"u","resourceVersion":"5","labels":{"l":"v"}},"spec":%s}`, name, spec)
}

// verdicts offers each object to Take, and returns its name, with a "!" if it is a stand-in.
func verdicts(tolerance *Tolerance, objects []runtime.Object) string {
	var names []string
	for _, obj := range objects {
		name := "error"
		if m := objectMetaOf(obj); m != nil {
			name = m.Name
		}
		if tolerance.Take(obj) != nil {
			name += "!"
		}
		names = append(names, name)
	}
	return strings.Join(names, " ")
}

func itemsOf(t *testing.T, l listed) []runtime.Object {
	t.Helper()
	if l.Error != "" {
		t.Fatal(l.Error)
	}
	items, err := meta.ExtractListWithAlloc(l.Object)
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func objectsOf(events []watch.Event) (objects []runtime.Object) {
	for _, event := range events {
		objects = append(objects, event.Object)
	}
	return objects
}

func TestStandInsInListsAndWatches(t *testing.T) {
	deep := strings.Repeat("[", 300) + strings.Repeat("]", 300)
	objects := []string{
		namedWidget("good", fullSpec),
		namedWidget("type", `{"text":"t","small":"1"}`),
		namedWidget("declined", `{"any":`+deep+`,"flag":true,"flag":false}`),
		namedWidget("both", `{"any":`+deep+`,"kept":13}`),
		`{"apiVersion":"test.example.com/v1","kind":"Widget","metadata":{"name":"metadata","labels":{"l":1}}}`,
		namedWidget("last", "{}"),
	}
	const want = "good type! declined both! metadata! last"
	standIn := Widget{ObjectMeta: metav1.ObjectMeta{Name: "type", Namespace: "n", UID: "u", ResourceVersion: "5", Labels: map[string]string{"l": "v"}}}

	for _, into := range []runtime.Object{nil, &WidgetList{}, &UnregisteredList{}} {
		tolerance := NewTolerance(&Widget{})
		list := reply{body: []byte(widgetList(objects...))}.list(tolerating(tolerance), into)
		items := itemsOf(t, list)
		if got := verdicts(tolerance, items); got != want || !tolerance.Used() {
			t.Fatalf("into %T: got %q, used %v", into, got, tolerance.Used())
		}
		good := reply{body: []byte(widgetList(objects[0], objects[2]))}.list(stock(typedClient), into)
		mustEqual(t, nil, append(itemsOf(t, good), &standIn), []runtime.Object{items[0], items[2], items[1]})
		if m := list.Object.(metav1.ListInterface); m.GetResourceVersion() != "9" || m.GetContinue() != "c" {
			t.Errorf("the list lost its metadata: %+v", m)
		}
	}

	tolerance := NewTolerance(&Widget{})
	events := reply{body: append(jsonWatch(objects...), jsonEvent(watch.Deleted, objects[1])...)}.watch(t, tolerating(tolerance))
	if got := verdicts(tolerance, objectsOf(events)); got != want+" type!" || !tolerance.Used() {
		t.Fatalf("got %q, used %v", got, tolerance.Used())
	}
	mustEqual(t, nil, watch.Event{Type: watch.Deleted, Object: &standIn}, events[6])
}

func TestStandInsForTypeThatDecodesItself(t *testing.T) {
	picky := func(name string, size int) string {
		return fmt.Sprintf(`{"apiVersion":"test.example.com/v1","kind":"Picky","metadata":{"name":%q},"size":%d}`, name, size)
	}
	tolerance := NewTolerance(&Picky{})
	events := reply{body: jsonWatch(picky("a", 0), picky("b", 1), namedWidget("c", "1"))}.watch(t, tolerating(tolerance))
	if err := tolerance.Take(events[0].Object); !errors.Is(err, errNoSize) {
		t.Errorf("got %v", err)
	}
	list := reply{body: []byte(`{"items":[` + picky("d", 0) + "," + picky("e", 1) + `]}`)}.list(tolerating(tolerance), &PickyList{})
	if got := verdicts(tolerance, append(objectsOf(events), itemsOf(t, list)...)); got != "a b error d! e" {
		t.Errorf("got %q", got)
	}
}

func TestStandInsInProtobuf(t *testing.T) {
	pod := func(name, cpu string) corev1.Pod {
		return corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}, Spec: corev1.PodSpec{Overhead: corev1.ResourceList{"cpu": resource.MustParse(cpu)}}}
	}
	spoil := func(obj runtime.Object) []byte {
		return bytes.ReplaceAll(encode(t, runtime.ContentTypeProtobuf, obj), []byte("777m"), []byte("777x"))
	}
	pods := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: "9"}, Items: []corev1.Pod{pod("a", "1"), pod("b", "777m"), pod("c", "2")}}
	tolerance := NewTolerance(&corev1.Pod{})
	list := reply{protobuf: true, body: spoil(pods)}.list(tolerating(tolerance), &corev1.PodList{})
	events := reply{protobuf: true, body: protobufWatch(t, spoil(&pods.Items[1]), spoil(&pods.Items[2]))}.watch(t, tolerating(tolerance))
	if got := verdicts(tolerance, append(itemsOf(t, list), objectsOf(events)...)); got != "a b! c b! c" || list.Object.(*corev1.PodList).ResourceVersion != "9" {
		t.Errorf("got %q in %+v", got, list.Object)
	}

	// That a type has no protobuf methods is not the fault of one object.
	raw, _ := pods.Items[0].Marshal()
	r := reply{protobuf: true, body: protobufWatch(t, encodeEnvelope(runtime.TypeMeta{APIVersion: testGroup.String(), Kind: "Widget"}, raw))}
	mustEqual(t, r.body, r.watch(t, stock(typedClient)), r.watch(t, tolerating(NewTolerance(&Widget{}))))
}

func TestOtherFaultsAreNotTolerated(t *testing.T) {
	misfit := namedWidget("misfit", "1")
	tolerant := tolerating(NewTolerance(&Widget{}))
	for _, object := range []string{
		`{"kind":"Widget","apiVersion":"test.example.com/v1","spec":1}`,
		`{"kind":"Widget","apiVersion":"test.example.com/v1","metadata":{"name":1}}`,
		`{"kind":"Pod","apiVersion":"v1","metadata":{"name":"another type"},"spec":1}`,
		`{"kind":"Widget","apiVersion":"test.example.com/v2","metadata":{"name":"unknown version"}}`,
		`{"metadata":{"name":"no kind"}}`, namedWidget("malformed", "{"), "1",
	} {
		r := reply{body: jsonWatch(object)}
		mustEqual(t, r.body, r.watch(t, stock(typedClient)), r.watch(t, tolerant))
	}
	for _, body := range []string{
		widgetList(misfit, `{"spec":1}`), widgetList(misfit, "1"), widgetList(misfit) + "x", misfit,
		strings.Replace(widgetList(misfit), `"9"`, "9", 1),
		`{"kind":"PodList","apiVersion":"v1","items":[{"metadata":{"name":"another type"},"spec":1}]}`,
	} {
		for _, into := range []runtime.Object{nil, &WidgetList{}} {
			r := reply{body: []byte(body)}
			mustEqual(t, r.body, r.list(stock(typedClient), into), r.list(tolerant, into))
		}
	}
}

func TestStandInIsNeverMistaken(t *testing.T) {
	tolerance := NewTolerance(&Widget{})
	receive := func(objects ...string) []runtime.Object {
		return objectsOf(reply{body: jsonWatch(objects...)}.watch(t, tolerating(tolerance)))
	}
	misfit := namedWidget("w", "1")

	twice := receive(misfit, misfit)
	copied := twice[1].DeepCopyObject()
	var typeErr *json.UnmarshalTypeError
	if first, second := tolerance.Take(twice[0]), tolerance.Take(copied); !errors.As(first, &typeErr) || second == nil || second.Error() != first.Error() {
		t.Errorf("two stand-ins of one state gave %v and %v", first, second)
	}
	if err := tolerance.Take(twice[0]); err != nil {
		t.Errorf("not forgotten: %v", err)
	}

	m := objectMetaOf(receive(misfit)[0])
	if tolerance.Take(&Widget{ObjectMeta: metav1.ObjectMeta{Namespace: m.Namespace, Name: m.Name, UID: m.UID, ResourceVersion: m.ResourceVersion}}) == nil {
		t.Error("a stand-in with new metadata passed as good")
	}

	if got := verdicts(tolerance, reversed(receive(misfit, namedWidget("w", "{}")))); got != "w w!" {
		t.Errorf("an object that came to fit in a watch, and its stand-in: %q", got)
	}
	receive(misfit)
	if got := verdicts(tolerance, itemsOf(t, reply{body: []byte(widgetList(namedWidget("w", "{}")))}.list(tolerating(tolerance), nil))); got != "w" {
		t.Errorf("an object that came to fit in a list: %q", got)
	}

	var many []string
	for i := range maxRemembered + 100 {
		many = append(many, namedWidget(fmt.Sprint(i), "1"))
	}
	standIns := receive(many...)
	if len(tolerance.remembered) > maxRemembered {
		t.Errorf("%d stand-ins are remembered", len(tolerance.remembered))
	}
	if got := strings.Count(verdicts(tolerance, standIns), "!"); got != len(many) {
		t.Errorf("%d of %d stand-ins were recognised", got, len(many))
	}
}

func reversed(objects []runtime.Object) []runtime.Object {
	slices.Reverse(objects)
	return objects
}

type pointsToMetadata struct {
	*metav1.ObjectMeta
	Greedy
}

func TestUsed(t *testing.T) {
	strict := serializer.NewCodecFactory(scheme, serializer.EnableStrict).WithoutConversion()
	for _, c := range []struct {
		example runtime.Object
		client  runtime.NegotiatedSerializer
		enabled string
		want    bool
	}{
		{&corev1.Pod{}, typedClient, "", true},
		{(*corev1.Pod)(nil), typedClient, "", true},
		{&unstructured.Unstructured{}, dynamicClient, "", true},
		{&corev1.Pod{}, typedClient, "false", false},
		{&corev1.Pod{}, strict, "", false},
		{&corev1.Pod{}, wrappingClient{typedClient, func(runtime.Decoder) runtime.Decoder { return unstructured.UnstructuredJSONScheme }}, "", false},
		{&Greedy{}, typedClient, "", false},
		{&pointsToMetadata{}, typedClient, "", false},
		{nil, typedClient, "", false},
	} {
		t.Setenv(enabledVariable, c.enabled)
		tolerance := NewTolerance(c.example)
		before := tolerance.Used()
		reply{body: jsonWatch(podJSON)}.watch(t, fastIn(WithTolerance(context.Background(), tolerance), c.client))
		if before || tolerance.Used() != c.want {
			t.Errorf("%v, enabled %q: used %v, then %v", reflect.TypeOf(c.example), c.enabled, before, tolerance.Used())
		}
	}
}
