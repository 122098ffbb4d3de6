package main

import (
	"context"
	"errors"
	"strings"
	"testing"

	"go.uber.org/goleak"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"example.com/reinform/cache"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A soak passes by finding nothing, so each of its checks is shown a fault here.
func TestViewReportsFaults(t *testing.T) {
	at := func(version string) *metav1.ObjectMeta {
		return &metav1.ObjectMeta{Name: "a", ResourceVersion: version, Labels: map[string]string{tenantLabel: "ours"}}
	}
	moved := at("6")
	moved.Labels[tenantLabel] = "theirs"
	tombstone := cache.DeletedFinalStateUnknown{Key: "a", Obj: at("5")}
	tests := map[string]struct {
		then   func(v *view, stop func()) // after an add at version 5
		server versions
		want   string // empty for no error
	}{
		"sound":              {func(v *view, _ func()) { v.OnUpdate(at("5"), at("10")) }, versions{"a": "10"}, ""},
		"tombstone":          {func(v *view, _ func()) { v.OnDelete(tombstone) }, versions{}, ""},
		"one call under way": {func(v *view, stop func()) { stop(); v.OnDelete(at("6")) }, versions{}, ""},
		"second add":         {func(v *view, _ func()) { v.OnAdd(at("6"), false) }, versions{"a": "6"}, "add at version 6"},
		"skipped update":     {func(v *view, _ func()) { v.OnUpdate(at("6"), at("7")) }, versions{"a": "7"}, "update from 6"},
		"back in time":       {func(v *view, _ func()) { v.OnUpdate(at("5"), at("4")) }, versions{"a": "4"}, "at version 4"},
		"second delete":      {func(v *view, _ func()) { v.OnDelete(at("6")); v.OnDelete(tombstone) }, versions{}, "delete at version 5"},
		"crossed over":       {func(v *view, _ func()) { v.OnDelete(moved) }, versions{}, `belongs to "theirs"`},
		"lost delete":        {func(*view, func()) {}, versions{}, `has a at version "5", and the server at ""`},
		"lost add":           {func(*view, func()) {}, versions{"a": "5", "b": "6"}, `has b at version ""`},
		"called when stopped": {
			func(v *view, stop func()) { stop(); v.OnUpdate(at("5"), at("6")); v.OnDelete(at("7")) }, versions{}, "after it was stopped",
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			ctx, stop := context.WithCancel(t.Context())
			defer stop()
			var err error
			v := &view{ctx: ctx, tenant: "ours", known: versions{}, before: func() {}, report: func(e error) { err = errors.Join(err, e) }}
			v.OnAdd(at("5"), true)
			test.then(v, stop)
			err = errors.Join(err, v.differsFrom(test.server))
			if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %v, want %q", err, test.want)
			}
		})
	}
}

func TestChangedContentsAreReported(t *testing.T) {
	store, cached := cache.NewStore(cache.MetaNamespaceKeyFunc), widget(1)
	server := []unstructured.Unstructured{*widget(1)}
	if err := errors.Join(store.Add(cached), sameContents(store, server)); err != nil {
		t.Error(err)
	}
	cached.Object["spec"].(map[string]any)["value"] = int64(1)
	if sameContents(store, server) == nil {
		t.Error("a changed field passed")
	}
}

func TestGrowthIsReported(t *testing.T) {
	early := level{heap: 8 << 20, goroutines: 20}
	for late, grown := range map[level]bool{early: false, {4 << 20, 10}: false, {10 << 20, 20}: true, {8 << 20, 24}: true} {
		if err := late.grownSince(early); (err != nil) != grown {
			t.Errorf("from %v to %v: got %v", early, late, err)
		}
	}
}
