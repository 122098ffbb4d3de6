package differential

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/features"

	"example.com/reinform/test/differential/internal/history"
	"example.com/reinform/test/differential/internal/ours"
	"example.com/reinform/test/differential/internal/subject"
	"example.com/reinform/test/differential/internal/upstream"
)

// oddSource gives replies that no API server does, but fakes and adapters do.
type oddSource struct {
	example   runtime.Object
	listErr   error          // for the first list
	list      runtime.Object // for every other
	events    []watch.Event  // for the first watch or stream, which then closes
	streaming bool
	unable    bool   // says that it cannot stream
	panicsOn  string // "list" or "watch"
	transform subject.Transform
}

func configMap(name, version string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: version}}
}

func listAt(version string, items ...*corev1.ConfigMap) *corev1.ConfigMapList {
	list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{ResourceVersion: version}}
	for _, item := range items {
		list.Items = append(list.Items, *item)
	}
	return list
}

func dynamic(apiVersion, kind, name string) *unstructured.Unstructured {
	metadata := map[string]any{"name": name, "resourceVersion": "2"}
	return &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind, "metadata": metadata}}
}

func added(obj runtime.Object) watch.Event    { return watch.Event{Type: watch.Added, Object: obj} }
func modified(obj runtime.Object) watch.Event { return watch.Event{Type: watch.Modified, Object: obj} }
func deleted(obj runtime.Object) watch.Event  { return watch.Event{Type: watch.Deleted, Object: obj} }

func oddSources() map[string]oddSource {
	typed, a1 := &corev1.ConfigMap{}, configMap("a", "1")
	end := configMap("", "9")
	end.Annotations = map[string]string{metav1.InitialEventsAnnotationKey: "true"}
	endOfStream := watch.Event{Type: watch.Bookmark, Object: end}
	oldTooLarge := func(message, cause string) error {
		err := apierrors.NewTimeoutError(message, 1)
		err.ErrStatus.Details.Causes = []metav1.StatusCause{{Message: cause}}
		return err
	}
	widgets := &unstructured.UnstructuredList{Items: []unstructured.Unstructured{*dynamic("x/v1", "Widget", "a")}}
	widgets.SetResourceVersion("1")
	kinds := []watch.Event{added(dynamic("x/v1", "Gadget", "b")), added(dynamic("meta.k8s.io/v1", "Table", "c")), added(dynamic("x/v1", "Widget", "d"))}
	lifetime := []watch.Event{added(configMap("b", "2")), modified(configMap("b", "3")), deleted(configMap("b", "4"))}
	rename := func(obj any) (any, error) {
		object := obj.(*corev1.ConfigMap)
		return configMap(strings.ToUpper(object.Name), object.ResourceVersion), nil
	}
	strip := func(obj any) (any, error) { return configMap(obj.(*corev1.ConfigMap).Name, ""), nil }
	retype := func(obj any) (any, error) { return new(obj.(*corev1.ConfigMap).ObjectMeta), nil }
	return map[string]oddSource{
		"transform renames":           {example: typed, transform: rename, list: listAt("1", a1), events: lifetime},
		"transform renames, streamed": {example: typed, transform: rename, streaming: true, events: slices.Concat([]watch.Event{added(a1), endOfStream}, lifetime)},
		"transform drops versions":    {example: typed, transform: strip, list: listAt("1", a1), events: lifetime},
		"transform changes type":      {example: typed, transform: retype, list: listAt("1", a1), events: lifetime},
		"list panics":                 {example: typed, panicsOn: "list"},
		"watch panics":                {example: typed, panicsOn: "watch", list: listAt("1", a1)},
		"no versions":                 {example: typed, list: listAt("", configMap("a", "")), events: []watch.Event{modified(configMap("a", "")), added(configMap("b", ""))}},
		"adds after 0":                {example: typed, list: listAt("0"), events: []watch.Event{added(configMap("b", "7")), added(configMap("a", "3"))}},
		"update after 0":              {example: typed, list: listAt("0"), events: []watch.Event{added(configMap("b", "7")), modified(configMap("b", "8")), added(configMap("a", "9"))}},
		"versions not ints":           {example: typed, list: listAt("x", a1), events: []watch.Event{modified(configMap("a", "y"))}},
		"repeats, strangers":          {example: typed, list: listAt("1", a1), events: []watch.Event{added(a1), modified(configMap("b", "2")), deleted(configMap("c", "3"))}},
		"twice in a list":             {example: typed, list: listAt("2", a1, configMap("a", "2"))},
		"any type":                    {list: listAt("1"), events: []watch.Event{added(&corev1.Secret{ObjectMeta: a1.ObjectMeta}), added(&metav1.Status{}), added(nil)}},
		"error, no status":            {example: typed, list: listAt("1"), events: []watch.Event{{Type: watch.Error, Object: a1}}},
		"error, no object":            {example: typed, list: listAt("1"), events: []watch.Event{{Type: watch.Error}}},
		"one kind":                    {example: dynamic("x/v1", "Widget", ""), list: widgets, events: kinds},
		"any kind":                    {example: &unstructured.Unstructured{}, list: widgets, events: kinds},
		"table as a list":             {example: &unstructured.Unstructured{}, list: &unstructured.UnstructuredList{Object: dynamic("meta.k8s.io/v1", "Table", "").Object}},
		"not a list":                  {example: typed, list: &metav1.APIGroup{}},
		"no list":                     {example: typed},
		"too large, 1.17":             {example: typed, listErr: oldTooLarge("late", "Too large resource version"), list: listAt("1", a1)},
		"too large, 1.16":             {example: typed, listErr: oldTooLarge("Too large resource version", ""), list: listAt("1", a1)},
		"wrapped 410":                 {example: typed, listErr: fmt.Errorf("proxy: %w", apierrors.NewResourceExpired("old")), list: listAt("1", a1)},
		"joined errors":               {example: typed, listErr: errors.Join(errors.New("one"), errors.New("two"))},
		"cannot stream":               {example: typed, streaming: true, unable: true, list: listAt("1", a1)},
		"changes in a stream": {example: typed, streaming: true, events: []watch.Event{
			added(a1), added(configMap("b", "2")), {Type: watch.Bookmark, Object: configMap("", "3")},
			modified(configMap("a", "4")), deleted(configMap("b", "5")), deleted(configMap("c", "6")), endOfStream, modified(configMap("a", "10")),
		}},
		"a stream ends twice": {example: typed, streaming: true, events: []watch.Event{added(a1), endOfStream, endOfStream}},
	}
}

func TestOddSources(t *testing.T) {
	for name, source := range oddSources() {
		for _, gate := range []features.Feature{"", history.AtomicFIFO} {
			t.Run(name+" "+string(gate), func(t *testing.T) {
				if report := history.Compare(source.replay(t, upstream.Kit{}, gate), source.replay(t, ours.Kit{}, gate)); report != "" {
					t.Error("\n" + report)
				}
			})
		}
	}
}

// replay runs a shared informer up to its first backoff or quiet watch.
func (o oddSource) replay(t *testing.T, kit subject.Kit, gateOff features.Feature) (out history.Transcript) {
	synctest.Test(t, func(t *testing.T) {
		s := newScene(t, kit)
		defer s.cancel()
		if s.turnOff(gateOff); !o.streaming {
			s.turnOff(gateOff, features.WatchListClient)
		}
		source := &oddReplay{oddSource: o}
		s.options.Source, s.options.Type, s.options.Transform = source, o.example, o.transform
		var calls []string
		informer := s.informer(onEvent(func(kind string, obj any) {
			object := obj.(metav1.Object)
			calls = append(calls, kind+" "+object.GetName()+"@"+object.GetResourceVersion())
		}))
		pass(500 * time.Millisecond)
		state := fmt.Sprintf("synced=%t at %q, store %s at %q",
			informer.HasSynced(), informer.LastSyncResourceVersion(), keys(informer.Indexer()), subject.VersionOf(informer.Indexer()))
		// TestDiffersSourcePanicIsLoggedWithItsStack.
		logged := slices.DeleteFunc(s.log.Take(math.MaxInt), func(line string) bool { return strings.Contains(line, sourcePanicked) })
		out = slices.Concat(source.requests, calls, []string{state}, logged)
	})
	return out
}

type oddReplay struct {
	oddSource
	requests []string
}

func (o *oddReplay) IsWatchListSemanticsUnSupported() bool { return o.unable }

func (o *oddReplay) List(options metav1.ListOptions) (runtime.Object, error) {
	o.requests = append(o.requests, fmt.Sprintf("list %q limit=%d", options.ResourceVersion, options.Limit))
	if o.panicsOn == "list" {
		panic("no list")
	}
	if err := o.listErr; err != nil || o.list == nil {
		o.listErr = nil
		return nil, err
	}
	return o.list.DeepCopyObject(), nil
}

// Watch spaces its events out, so that upstream's batches, which are a race, never form.
func (o *oddReplay) Watch(options metav1.ListOptions) (watch.Interface, error) {
	o.requests = append(o.requests, fmt.Sprintf("watch %q match=%s", options.ResourceVersion, options.ResourceVersionMatch))
	if o.panicsOn == "watch" {
		panic("no watch")
	}
	events := o.events
	o.events = nil
	results := make(chan watch.Event, len(events))
	if len(events) > 0 {
		go func() {
			defer close(results)
			for _, event := range events {
				time.Sleep(time.Millisecond)
				results <- event
			}
		}()
	}
	return watch.NewProxyWatcher(results), nil
}
