package cache_test

import (
	"reflect"
	"strings"
	"testing"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

func onAddByName(any)    {}
func onDeleteByName(any) {}

func TestDefaultHandlerNames(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		informer, h := r.running(), new(recorder)
		for _, handler := range []cache.ResourceEventHandler{
			h,
			(*recorder)(nil),
			cache.ResourceEventHandlerFuncs{AddFunc: onAddByName, DeleteFunc: onDeleteByName},
			&cache.ResourceEventHandlerFuncs{UpdateFunc: h.OnUpdate, DeleteFunc: h.OnDelete},
			cache.ResourceEventHandlerFuncs{AddFunc: onAddByName, DeleteFunc: h.OnDelete},
		} {
			_, err := informer.AddEventHandler(handler)
			r.must(err)
		}
		var names []string
		for _, status := range r.status(informer).Handlers {
			names = append(names, strings.ReplaceAll(status.Name, reflect.TypeFor[recorder]().PkgPath(), "p"))
		}
		r.expect("names", names, "p.recorder", "*cache_test.recorder", "p", "p.(*recorder)", "p.onAddByName+p.(*recorder).OnDelete-fm")
	})
}
