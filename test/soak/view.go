package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/resourceversion"

	"example.com/reinform/cache"
)

// versions holds resourceVersions by key.
type versions map[string]string

func (v versions) add(obj any) {
	key, version := identify(obj)
	v[key] = version
}

func objectIn(obj any) metav1.Object {
	if tombstone, ok := obj.(cache.DeletedFinalStateUnknown); ok {
		obj = tombstone.Obj
	}
	return obj.(metav1.Object)
}

func identify(obj any) (key, version string) {
	object := objectIn(obj)
	return cache.MetaObjectToName(object).String(), object.GetResourceVersion()
}

// differsFrom names the first key on which v and the server disagree.
func (v versions) differsFrom(server versions) error {
	if maps.Equal(v, server) {
		return nil
	}
	keys := slices.AppendSeq(slices.Collect(maps.Keys(v)), maps.Keys(server))
	key := slices.Min(slices.DeleteFunc(keys, func(key string) bool { return v[key] == server[key] }))
	return fmt.Errorf("has %s at version %q, and the server at %q (%d objects against %d)", key, v[key], server[key], len(v), len(server))
}

// view is a handler that rebuilds the collection, or a tenant's part of it, from its
// callbacks. It reports each one that does not follow from those before it.
type view struct {
	ctx    context.Context // the handler's lifetime
	tenant string          // empty if it follows all
	before func()          // called as each callback begins
	report func(error)

	mu    sync.Mutex // guards the rest
	known versions
	late  int // callbacks that found ctx ended
}

func (v *view) OnAdd(obj any, _ bool) {
	v.apply("add", obj, func(key, known, version string) bool {
		v.known[key] = version
		return known == ""
	})
}

func (v *view) OnUpdate(old, obj any) {
	_, oldVersion := identify(old)
	v.apply("update from "+oldVersion, obj, func(key, known, version string) bool {
		v.known[key] = version
		order, err := resourceversion.CompareResourceVersion(oldVersion, version)
		return known == oldVersion && err == nil && order <= 0
	})
}

func (v *view) OnDelete(obj any) {
	v.apply("delete", obj, func(key, known, _ string) bool {
		delete(v.known, key)
		return known != ""
	})
}

func (v *view) apply(event string, obj any, change func(key, known, version string) (follows bool)) {
	ended := v.ctx.Err() != nil
	v.before()
	key, version := identify(obj)
	v.mu.Lock()
	defer v.mu.Unlock()
	if ended {
		// The first may have been under way when ctx ended.
		if v.late++; v.late > 1 {
			v.report(fmt.Errorf("called %d times after it was stopped", v.late))
		}
	}
	if owner := tenantOf(obj); v.tenant != "" && owner != v.tenant {
		v.report(fmt.Errorf("%s: %s at version %s, which belongs to %q", key, event, version, owner))
	}
	if known := v.known[key]; !change(key, known, version) {
		v.report(fmt.Errorf("%s: %s at version %s, when it last saw version %q", key, event, version, known))
	}
}

func (v *view) differsFrom(server versions) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	return v.known.differsFrom(server)
}
