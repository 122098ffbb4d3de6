//go:build !before_v37

package cache_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"example.com/reinform/cache"
)

// typedHandlerCatcher is an informer that only keeps what it is asked to register.
type typedHandlerCatcher struct {
	cache.SharedIndexInformer
	handler cache.ResourceEventHandler
	options cache.HandlerOptions
}

func (c *typedHandlerCatcher) AddEventHandlerWithOptions(handler cache.ResourceEventHandler, options cache.HandlerOptions) (cache.ResourceEventHandlerRegistration, error) {
	c.handler, c.options = handler, options
	return nil, nil
}

func TestTypedHandlerGetsTypedEvents(t *testing.T) {
	type object = *metav1.ObjectMeta
	var got []string
	catcher, options := &typedHandlerCatcher{}, cache.HandlerOptions{ResyncPeriod: new(time.Minute)}
	_, err := cache.NewTypedSharedIndexInformer[object](catcher).AddTypedEventHandler(cache.TypedResourceEventHandlerDetailedFuncs[object]{
		AddFunc:    func(obj object, initial bool) { got = append(got, fmt.Sprintf("add %s initial=%v", obj.Name, initial)) },
		UpdateFunc: func(oldObj, newObj object) { got = append(got, "update "+oldObj.Name+" to "+newObj.Name) },
		DeleteFunc: func(d cache.DeletedObject[object]) {
			got = append(got, fmt.Sprintf("delete %s object=%v inferred=%v", d.GetKey(), d.OptionalObj != nil, d.FinalStateUnknown != nil))
		},
	}, options)
	if err != nil || catcher.options != options {
		t.Fatalf("error %v, options %+v", err, catcher.options)
	}

	a, b := &metav1.ObjectMeta{Name: "a"}, &metav1.ObjectMeta{Namespace: "x", Name: "b"}
	catcher.handler.OnAdd(a, true)
	catcher.handler.OnUpdate(a, b)
	catcher.handler.OnDelete(b)
	catcher.handler.OnDelete(cache.DeletedFinalStateUnknown{Key: "k", Obj: a})
	catcher.handler.OnDelete(cache.DeletedFinalStateUnknown{Key: "k"})
	want := []string{
		"add a initial=true",
		"update a to b",
		"delete x/b object=true inferred=false",
		"delete k object=true inferred=true",
		"delete k object=false inferred=true",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestAdditionsReachATypedInformer(t *testing.T) {
	informer := cache.NewTypedSharedIndexInformer[*corev1.Pod](cache.NewSharedIndexInformer(&cache.ListWatch{}, &corev1.Pod{}, 0, nil))
	if status, err := cache.StatusOf(informer); err != nil || status.Name != "*v1.Pod" {
		t.Errorf("got %+v, %v", status, err)
	}
}
