package cache_test

import (
	"fmt"
	"math/rand/v2"
	"strconv"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/reinform/cache"
)

// A countingSelector counts the objects that a listing looks at.
type countingSelector struct {
	labels.Selector
	looks *int
}

func (s countingSelector) Matches(l labels.Labels) bool {
	*s.looks++
	return s.Selector.Matches(l)
}

// selected returns the keys that a listing picks, and how many objects it looked at.
func (r *rig) selected(indexer cache.Indexer, namespace, selector string) (keys []string, looks int) {
	parsed, err := labels.Parse(selector)
	r.must(err)
	r.must(cache.ListAllByNamespace(indexer, namespace, countingSelector{parsed, &looks}, func(obj any) {
		keys = append(keys, cache.MetaObjectToName(obj.(metav1.Object)).String())
	}))
	return sorted(keys), looks
}

func indexingLabels(t *testing.T, keys ...string) {
	t.Cleanup(cache.SetDefaultTuning(func(_ runtime.Object, tuning *cache.Tuning) { tuning.IndexLabels = keys }))
}

// scanned hides an indexer's type, and so its label indexes.
type scanned struct{ cache.Indexer }

func TestLabelIndexesAgreeWithAScan(t *testing.T) {
	indexingLabels(t, "a", "b", "a")
	oddNamespaces := cache.Indexers{cache.NamespaceIndex: func(any) ([]string, error) { return []string{"all"}, nil }}
	for seed, indexers := range []cache.Indexers{nil, {cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}, oddNamespaces} {
		bothModes(t, func(r *rig) {
			random := rand.New(rand.NewPCG(uint64(seed), 0))
			oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
			value := func() string { return oneOf("", "x", "y", "z") }
			change := func() {
				object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: oneOf("n", "m"), Name: strconv.Itoa(random.IntN(15)), Labels: map[string]string{}}}
				for range random.IntN(4) {
					object.Labels[oneOf("a", "b", "c")] = value()
				}
				if r.Apply(object); random.IntN(6) == 0 {
					r.Delete(object.Namespace, object.Name)
				}
			}
			requirement := func() string {
				key := oneOf("a", "b", "c")
				return oneOf(key+"="+value(), key+"=="+value(), key+"!="+value(), key, "!"+key,
					fmt.Sprintf("%s in (x,%s)", key, oneOf("x", "y", "w")), key+" notin (x)")
			}
			informer := r.informer(cache.SharedIndexInformerOptions{Indexers: indexers})
			r.start(informer)
			saved := 0
			for step := range 300 {
				if step%100 == 99 {
					r.gap(func() { change(); change() })
				}
				change()
				advance(0)
				namespace, selector := oneOf("", "n", "none"), oneOf(requirement(), requirement()+","+requirement())
				got, looks := r.selected(informer.GetIndexer(), namespace, selector)
				want, scanLooks := r.selected(scanned{informer.GetIndexer()}, namespace, selector)
				r.expect(selector+" in "+namespace, got, want...)
				saved += scanLooks - looks
			}
			if saved <= 0 {
				r.Errorf("the indexes saved %d looks", saved)
			}
		})
	}
}

func TestListingLooksOnlyAtTheRarestLabel(t *testing.T) {
	indexingLabels(t, "app", "tier")
	bothModes(t, func(r *rig) {
		for i := range 40 {
			r.Apply(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{
				Namespace: strconv.Itoa(i / 39), Name: strconv.Itoa(i), Labels: map[string]string{"app": strconv.Itoa(i / 2), "tier": strconv.Itoa(i % 2)},
			}})
		}
		indexers := cache.Indexers{cache.NamespaceIndex: cache.MetaNamespaceIndexFunc}
		shared := r.informer(cache.SharedIndexInformerOptions{Indexers: indexers})
		r.start(shared)
		unshared, controller := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: new(recorder), Indexers: indexers})
		r.start(controller)
		for _, indexer := range []cache.Indexer{shared.GetIndexer(), unshared.(cache.Indexer)} {
			for query, want := range map[[2]string]int{{"", "tier=1,app=3"}: 2, {"0", "app in (1,2)"}: 4, {"1", "tier=1"}: 1, {"", "app=none"}: 0, {"", "app"}: 40} {
				if _, looks := r.selected(indexer, query[0], query[1]); looks != want {
					r.Errorf("%q looked at %d objects, want %d", query, looks, want)
				}
			}
			if got := indexer.GetIndexers(); len(got) != 1 {
				r.Errorf("GetIndexers shows %v", got)
			}
		}
	})
}

func TestLabelListingFailsOnAnObjectWithoutMetadata(t *testing.T) {
	indexingLabels(t, "app")
	bothModes(t, func(r *rig) {
		r.set("a", "b")
		informer := r.running()
		r.must(informer.GetStore().Add(cache.ExplicitKey("odd")))
		if err := cache.ListAll(informer.GetStore(), labels.SelectorFromSet(labels.Set{"app": "x"}), func(any) {}); err == nil {
			r.Error("the listing passed over it")
		}
	})
}
