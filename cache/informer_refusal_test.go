package cache_test

import (
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/reinform/cache"
)

// A watchedObject counts the looks at its metadata.
type watchedObject struct {
	metadata *metav1.ObjectMeta
	looks    *atomic.Int64
}

func (o watchedObject) GetObjectMeta() metav1.Object {
	o.looks.Add(1)
	return o.metadata
}

func TestDeleteOfARefusedObjectLooksAtNoOther(t *testing.T) {
	for name, keyFunc := range map[string]cache.KeyFunc{"default key": nil, "own key": func(obj any) (string, error) {
		return obj.(watchedObject).metadata.Name, nil
	}} {
		t.Run(name, func(t *testing.T) {
			bothModes(t, func(r *rig) {
				for i := range 50 {
					r.set(strconv.Itoa(i))
				}
				var looks atomic.Int64
				informer := r.informer(cache.SharedIndexInformerOptions{KeyFunc: keyFunc})
				r.must(informer.SetTransform(func(obj any) (any, error) {
					if valueOf(obj) == "bad" {
						return nil, errBadValue
					}
					return watchedObject{&obj.(*corev1.ConfigMap).ObjectMeta, &looks}, nil
				}))
				r.start(informer)
				looks.Store(0)
				r.set("refused=bad")
				r.Delete("", "refused")
				if status := r.status(informer); looks.Load() != 0 || status.Objects != 50 {
					r.Errorf("%d looks at cached objects, of which there are %d", looks.Load(), status.Objects)
				}
			})
		})
	}
}

// The raw name of one object is the stored name of another.
func TestRefusedDeleteFindsARenamedObject(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a", "aa")
		informer := r.informer(cache.SharedIndexInformerOptions{})
		r.must(informer.SetTransform(func(obj any) (any, error) {
			if valueOf(obj) == "bad" {
				return nil, errBadValue
			}
			obj.(*corev1.ConfigMap).Name += "a"
			return obj, nil
		}))
		r.start(informer)
		r.set("aa=bad")
		r.Delete("", "aa")
		r.expect("store", contents(informer.GetStore()), "aa")
	})
}

func TestHandlersHearOfWritesWhoseIndexFailed(t *testing.T) {
	survivePanics(t)
	picky := cache.Indexers{"picky": func(obj any) ([]string, error) {
		if strings.HasPrefix(label(obj), "bad") {
			return nil, errors.New("cannot index")
		}
		return nil, nil
	}}
	bothModes(t, func(r *rig) {
		r.set("a", "bad1")
		informer := r.informer(cache.SharedIndexInformerOptions{Indexers: picky})
		shared, registration := r.listen(informer, nil, cache.HandlerOptions{})
		r.start(informer)
		unshared := new(recorder)
		_, controller := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: unshared, Indexers: picky})
		r.start(controller)
		r.set("bad2")
		advance(time.Minute)
		r.gap(func() { r.set("bad3") })
		synctest.Wait()
		for _, h := range []*recorder{shared, unshared} {
			var adds []string
			for _, callback := range h.take() {
				if strings.HasPrefix(callback, "add") {
					adds = append(adds, callback)
				}
			}
			r.expect("adds", adds, "add a", "add bad1", "add bad2", "add bad3")
		}
		if !registration.HasSynced() || !controller.HasSynced() {
			r.Error("not synced")
		}
	})
}
