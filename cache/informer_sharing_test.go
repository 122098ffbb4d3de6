package cache_test

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

// A sharingForm is one of the forms in which an informer can get and hold the rig's ConfigMaps.
type sharingForm struct {
	example   runtime.Object
	convert   func(*corev1.ConfigMap) runtime.Object
	transform cache.TransformFunc
	data      func(obj any) any // the map that holds the ConfigMap's data
}

// configSummary is a transform's result, with private state.
type configSummary struct {
	metav1.ObjectMeta
	Data map[string]string
	keys int
}

func asConfigMap(c *corev1.ConfigMap) runtime.Object { return c }

var sharingForms = map[string]sharingForm{
	"typed": {
		example: &corev1.ConfigMap{}, convert: asConfigMap,
		data: func(obj any) any { return obj.(*corev1.ConfigMap).Data },
	},
	"unstructured": {
		example: &unstructured.Unstructured{},
		convert: func(c *corev1.ConfigMap) runtime.Object {
			content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(c)
			check(err)
			return &unstructured.Unstructured{Object: content}
		},
		data: func(obj any) any { return obj.(*unstructured.Unstructured).Object["data"] },
	},
	"metadata": {
		example: &metav1.PartialObjectMetadata{},
		convert: func(c *corev1.ConfigMap) runtime.Object {
			c.Labels = c.Data
			return &metav1.PartialObjectMetadata{ObjectMeta: c.ObjectMeta}
		},
		data: func(obj any) any { return obj.(*metav1.PartialObjectMetadata).Labels },
	},
	"transformed": {
		example: &corev1.ConfigMap{}, convert: asConfigMap,
		transform: func(obj any) (any, error) {
			if c, ok := obj.(*corev1.ConfigMap); ok {
				c.Data["transformed"] = "yes"
				return &configSummary{c.ObjectMeta, c.Data, len(c.Data)}, nil
			}
			return obj, nil
		},
		data: func(obj any) any { return obj.(*configSummary).Data },
	},
}

// formSource serves the rig's objects in a form.
type formSource struct {
	cache.ListWatch
	streams bool
}

func (s *formSource) IsWatchListSemanticsUnSupported() bool { return !s.streams }

func (f sharingForm) source(r *rig) cache.ListerWatcher {
	source := &formSource{streams: r.streams}
	source.ListWithContextFunc = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		listed, err := r.ListWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		list := &metav1.List{ListMeta: listed.(*corev1.ConfigMapList).ListMeta}
		for _, item := range listed.(*corev1.ConfigMapList).Items {
			list.Items = append(list.Items, runtime.RawExtension{Object: f.convert(item.DeepCopy())})
		}
		return list, nil
	}
	source.WatchFuncWithContext = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		events, err := r.WatchWithContext(ctx, options)
		if err != nil {
			return nil, err
		}
		converted := make(chan watch.Event)
		proxy := watch.NewProxyWatcher(converted)
		go func() {
			<-proxy.StopChan()
			events.Stop()
		}()
		go func() {
			defer close(converted)
			for event := range events.ResultChan() {
				if c, ok := event.Object.(*corev1.ConfigMap); ok {
					event.Object = f.convert(c.DeepCopy())
				}
				select {
				case converted <- event:
				case <-proxy.StopChan():
				}
			}
		}()
		return proxy, nil
	}
	return source
}

// start runs an informer of this form, which only the environment and the default tune.
func (f sharingForm) start(r *rig, unshared bool, handler cache.ResourceEventHandler) cache.Store {
	if unshared {
		store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
			ListerWatcher: f.source(r), ObjectType: f.example, Transform: f.transform, Handler: handler,
		})
		r.start(informer)
		return store
	}
	informer := cache.NewSharedInformer(f.source(r), f.example, 0)
	r.must(informer.SetTransform(f.transform))
	_, err := informer.AddEventHandler(handler)
	r.must(err)
	r.start(informer)
	return informer.GetStore()
}

// dataAddress tells whether two cached objects, or two versions of one, have the very same data.
func (f sharingForm) dataAddress(r *rig, store cache.Store, key string) (obj any, address uintptr) {
	r.Helper()
	synctest.Wait()
	obj, exists, err := store.GetByKey(key)
	if !exists {
		r.Fatalf("%s is not cached: %v", key, err)
	}
	return obj, reflect.ValueOf(f.data(obj)).Pointer()
}

func bothInformers(t *testing.T, test func(t *testing.T, unshared bool)) {
	t.Run("shared", func(t *testing.T) { test(t, false) })
	t.Run("unshared", func(t *testing.T) { test(t, true) })
}

func shareMemory(_ runtime.Object, tuning *cache.Tuning) { tuning.ShareMemory = true }

// objectsSeen records each callback with its objects.
func objectsSeen(seen *[][]any) cache.ResourceEventHandler {
	return cache.ResourceEventHandlerFuncs{
		AddFunc:    func(obj any) { *seen = append(*seen, []any{"add", obj}) },
		UpdateFunc: func(old, obj any) { *seen = append(*seen, []any{"update", old, obj}) },
		DeleteFunc: func(obj any) { *seen = append(*seen, []any{"delete", obj}) },
	}
}

// byObject groups callbacks by name, since the order within a list is not fixed.
func byObject(seen [][]any) map[string][][]any {
	groups := map[string][][]any{}
	for _, call := range seen {
		key, err := cache.DeletionHandlingMetaNamespaceKeyFunc(call[1])
		check(err)
		groups[key] = append(groups[key], call)
	}
	return groups
}

func TestSharingMemoryChangesNothingButAddresses(t *testing.T) {
	for name, form := range sharingForms {
		t.Run(name, func(t *testing.T) {
			bothInformers(t, func(t *testing.T, unshared bool) {
				bothModes(t, func(r *rig) {
					r.set("a=1", "b=1", "c=2", "gone=1")
					var plainSeen, seen [][]any
					plain := form.start(r, unshared, objectsSeen(&plainSeen))
					restore := cache.SetDefaultTuning(shareMemory)
					store := form.start(r, unshared, objectsSeen(&seen))
					restore()

					expectShared := func(when string, keys ...string) {
						r.Helper()
						first, address := form.dataAddress(r, store, keys[0])
						_, plainAddress := form.dataAddress(r, plain, keys[0])
						for _, key := range keys[1:] {
							if obj, got := form.dataAddress(r, store, key); got != address || obj == first {
								r.Errorf("%s: %s does not have the data of %s", when, key, keys[0])
							}
							if _, got := form.dataAddress(r, plain, key); got == plainAddress {
								r.Errorf("%s: an informer that was not tuned shares the data of %s", when, key)
							}
						}
						if got, want := byObject(seen), byObject(plainSeen); !reflect.DeepEqual(got, want) {
							r.Errorf("%s: the handler got\n%v\nand without sharing\n%v", when, got, want)
						}
					}
					expectShared("after the list", "a", "b", "gone")
					r.set("c=1", "d=1", "b=3")
					expectShared("after events", "a", "c", "d")

					before, address := form.dataAddress(r, store, "b")
					r.gap(func() {
						r.set("e=3", "d=3")
						r.Delete("", "gone")
					})
					expectShared("after a relist", "b", "d", "e")
					if after, got := form.dataAddress(r, store, "b"); got != address || after == before {
						r.Error("a relist must give an unchanged object a new root, with the parts that it had")
					}
				})
			})
		})
	}
}

func TestAnUpdateKeepsThePartsOfItsCachedVersion(t *testing.T) {
	defer cache.SetDefaultTuning(shareMemory)()
	form := sharingForms["typed"]
	bothInformers(t, func(t *testing.T, unshared bool) {
		bothModes(t, func(r *rig) {
			r.set("a=first")
			store := form.start(r, unshared, cache.ResourceEventHandlerFuncs{})
			for i := range 200 { // enough for a's data to be no longer recent
				r.set(fmt.Sprint("b=", i))
			}
			old, before := form.dataAddress(r, store, "a")
			r.set("a=first", "c=first")
			updated, after := form.dataAddress(r, store, "a")
			if _, other := form.dataAddress(r, store, "c"); other == before {
				r.Fatal("the data is still recent, so this test shows nothing")
			}
			if updated == old || after != before {
				r.Error("the new version does not have the old one's data")
			}
		})
	})
}

func TestVariableTurnsSharingOn(t *testing.T) {
	form := sharingForms["typed"]
	for value, want := range map[string]bool{"true": true, "Pod,ConfigMap": true, "Pod": false, "false": false, "": false} {
		t.Setenv("REINFORM_SHARE_MEMORY", value)
		for _, unshared := range []bool{false, true} {
			inMode(t, false, fakeserver.Config{}, func(r *rig) {
				r.set("a=1", "b=1")
				store := form.start(r, unshared, cache.ResourceEventHandlerFuncs{})
				_, a := form.dataAddress(r, store, "a")
				if _, b := form.dataAddress(r, store, "b"); (a == b) != want {
					r.Errorf("with %q, unshared %v: sharing is %v", value, unshared, a == b)
				}
			})
		}
	}
}

// A fake hands one object to every informer, and its test may go on using it.
func TestSharingLeavesTheSourcesObjectsAlone(t *testing.T) {
	defer cache.SetDefaultTuning(shareMemory)()
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		r.set("a=1", "b=1")
		var sent []*corev1.ConfigMap
		form := sharingForms["typed"]
		form.convert = func(c *corev1.ConfigMap) runtime.Object {
			sent = append(sent, c)
			return c
		}
		store := form.start(r, false, cache.ResourceEventHandlerFuncs{})
		sent[0].Data["value"] = "edited"
		r.expect("the store", contents(store), "a=1", "b=1")
		if sent[1].Data["value"] != "1" {
			r.Error("the source's objects share their data")
		}
	})
}

// A part is recent for as long as a new object gets it.
func TestSharingForgetsWhenTheCacheEmpties(t *testing.T) {
	defer cache.SetDefaultTuning(shareMemory)()
	form := sharingForms["typed"]
	for name, empty := range map[string]func(r *rig){
		"by a delete": func(r *rig) { r.Delete("", "a") },
		"by a relist": func(r *rig) { r.gap(func() { r.Delete("", "a") }) },
	} {
		t.Run(name, func(t *testing.T) {
			bothInformers(t, func(t *testing.T, unshared bool) {
				bothModes(t, func(r *rig) {
					r.set("a=1")
					store := form.start(r, unshared, cache.ResourceEventHandlerFuncs{})
					deleted, _ := form.dataAddress(r, store, "a")
					empty(r)
					synctest.Wait()
					r.set("b=1")
					if _, address := form.dataAddress(r, store, "b"); address == reflect.ValueOf(form.data(deleted)).Pointer() {
						r.Error("an empty cache kept a part")
					}
				})
			})
		})
	}
}

// The detector's variable is read when the process starts, and its verdict is a panic.
func TestMutationDetectorWorksWithSharing(t *testing.T) {
	const child = "REINFORM_TEST_SHARING_CHILD"
	if os.Getenv(child) != "" {
		inMode(t, false, fakeserver.Config{}, func(r *rig) {
			r.set("a=1", "b=1", "c=2")
			store := sharingForms["typed"].start(r, false, cache.ResourceEventHandlerFuncs{})
			for i := range 20 {
				r.set(fmt.Sprint("c=", i%3))
				advance(time.Second)
			}
			r.gap(func() {})
			fmt.Println("reading is fine")
			obj, _, _ := store.GetByKey("a")
			obj.(*corev1.ConfigMap).Data["value"] = "edited"
			advance(2 * time.Second)
		})
		return
	}
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	cmd.Env = append(os.Environ(), child+"=true", "KUBE_CACHE_MUTATION_DETECTOR=true", "REINFORM_SHARE_MEMORY=true")
	output, err := cmd.CombinedOutput()
	_, verdict, _ := strings.Cut(string(output), "reading is fine")
	// That b is reported too shows that memory was shared.
	for _, want := range []string{"cache *v1.ConfigMap modified", "ALTERED!", `"edited"`, `"a"`, `"b"`} {
		if err == nil || !strings.Contains(verdict, want) {
			t.Fatalf("no %s after the edit (%v):\n%s", want, err, output)
		}
	}
}
