package share

import (
	"cmp"
	"maps"
	"math/rand"
	"reflect"
	"slices"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/diff"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/randfill"
)

// newFiller draws from few values, so that parts which are equal or nearly so are common.
func newFiller(seed int64) *randfill.Filler {
	return randfill.NewWithSeed(seed).NilChance(0.35).NumElements(0, 2).MaxDepth(14).Funcs(
		func(s *string, c randfill.Continue) { *s = []string{"", "a", "ab", "abc"}[c.Intn(4)] },
		func(n *int32, c randfill.Continue) { *n = c.Int31n(2) },
		func(n *int64, c randfill.Continue) { *n = c.Int63n(2) },
		func(q *resource.Quantity, c randfill.Continue) {
			*q = resource.MustParse([]string{"1", "1000m", "1k", "1Ki", "1e3"}[c.Intn(5)])
		},
		func(t *metav1.Time, c randfill.Continue) {
			t.Time = time.Unix(c.Int63n(2), c.Int63n(2)).In([]*time.Location{time.UTC, time.Local}[c.Intn(2)])
		},
		func(v *intstr.IntOrString, c randfill.Continue) {
			*v = intstr.Parse([]string{"0", "1", "a"}[c.Intn(3)])
		},
		func(f *metav1.FieldsV1, c randfill.Continue) {
			_ = f.UnmarshalJSON([]byte([]string{`{}`, `{"f:a":{}}`, `{"f:b":{}}`}[c.Intn(3)]))
		},
		func(e *runtime.RawExtension, c randfill.Continue) {
			if c.Bool() {
				e.Raw = []byte(`{"a":1}`)
			} else {
				e.Object = &metav1.Status{Message: "abc", Details: &metav1.StatusDetails{Name: "ab"}}
			}
		},
	)
}

// builtInKinds leaves out lists, which informers do not hold.
func builtInKinds() []reflect.Type {
	kinds := map[reflect.Type]bool{reflect.TypeFor[metav1.PartialObjectMetadata](): true}
	for _, t := range scheme.Scheme.AllKnownTypes() {
		if _, ok := t.FieldByName("ObjectMeta"); ok {
			kinds[t] = true
		}
	}
	return slices.SortedFunc(maps.Keys(kinds), func(a, b reflect.Type) int { return cmp.Compare(a.PkgPath()+a.Name(), b.PkgPath()+b.Name()) })
}

// edits collects the smallest changes that can be made to v. set stores a new value in v's place.
func edits(v reflect.Value, set func(reflect.Value), found *[]func()) {
	add := func(value reflect.Value) { *found = append(*found, func() { set(value.Convert(v.Type())) }) }
	switch v.Kind() {
	case reflect.String:
		add(reflect.ValueOf(v.String() + "x"))
		add(reflect.ValueOf(""))
	case reflect.Bool:
		add(reflect.ValueOf(!v.Bool()))
	case reflect.Int32, reflect.Int64:
		add(reflect.ValueOf(v.Int() + 1))
	case reflect.Interface:
		if !v.IsNil() {
			add(reflect.Zero(v.Type()))
			edits(reflect.Indirect(v.Elem()), set, found) // DeepCopy drops a nil pointer in an interface
		}
	case reflect.Pointer:
		if !v.IsNil() {
			add(reflect.Zero(v.Type()))
			edits(v.Elem(), v.Elem().Set, found)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			if field := v.Field(i); field.CanSet() {
				edits(field, field.Set, found)
			}
		}
	case reflect.Slice:
		if v.IsNil() {
			add(reflect.MakeSlice(v.Type(), 0, 0))
		} else if add(reflect.Zero(v.Type())); v.Len() > 0 {
			add(v.Slice(0, v.Len()-1))
		}
		for i := range v.Len() {
			edits(v.Index(i), v.Index(i).Set, found)
		}
	case reflect.Map:
		add(reflect.MakeMap(v.Type()))
		add(reflect.Zero(v.Type()))
		keys := v.MapKeys()
		slices.SortFunc(keys, func(a, b reflect.Value) int { return cmp.Compare(a.String(), b.String()) })
		for _, key := range keys {
			value := v.MapIndex(key)
			*found = append(*found, func() {
				v.SetMapIndex(key, reflect.Value{})
				v.SetMapIndex(reflect.ValueOf(key.String()+"x").Convert(key.Type()), value)
			})
			edits(value, func(value reflect.Value) { v.SetMapIndex(key, value) }, found)
		}
	}
}

func editedCopy(obj runtime.Object, random *rand.Rand) runtime.Object {
	obj = obj.DeepCopyObject()
	var found []func()
	edits(reflect.ValueOf(obj).Elem(), nil, &found)
	found[random.Intn(len(found))]()
	return obj
}

// misfile moves each recent value under another's hash, as if all hashes collided.
func misfile(s *Sharer) {
	var last any = "none"
	for e := range s.recent.entries.all {
		e.value, last = last, e.value
	}
}

func TestEveryBuiltInKindStaysEqual(t *testing.T) {
	kinds := builtInKinds()
	if len(kinds) < 100 {
		t.Fatalf("only %d kinds", len(kinds))
	}
	s := New() // one for all kinds, so that they meet in its table
	for seed, kind := range kinds {
		filler, random := newFiller(int64(seed)), rand.New(rand.NewSource(int64(seed)))
		var results, sent []runtime.Object
		check := func(obj runtime.Object, previous any) runtime.Object {
			want := obj.DeepCopyObject()
			result := s.Share(obj, previous, 8).(runtime.Object)
			results, sent = append(results, obj, result), append(sent, want, want)
			return result
		}
		typed := reflect.New(kind).Interface().(runtime.Object)
		filler.Fill(typed)
		for _, obj := range []runtime.Object{typed, toUnstructured(t, typed.DeepCopyObject())} {
			edited := editedCopy(obj, random)
			previous := check(obj, nil)
			check(edited, nil)
			check(editedCopy(obj, random), previous)
			misfile(s)
			check(edited, nil)
		}
		// Checking last also shows that no call changed what was given or returned earlier.
		for i, result := range results {
			if !reflect.DeepEqual(result, sent[i]) {
				t.Fatalf("%v, object %d:\n%s", kind, i, diff.ObjectGoPrintSideBySide(sent[i], result))
			}
		}
	}
}

// commonParts calls visit with each part that two equal values have in common.
func commonParts(a, b reflect.Value, visit func(reflect.Value)) {
	switch kind := a.Kind(); kind {
	case reflect.Struct:
		for i := range a.NumField() {
			if a.Type().Field(i).IsExported() {
				commonParts(a.Field(i), b.Field(i), visit)
			}
		}
	case reflect.Interface:
		commonParts(a.Elem(), b.Elem(), visit)
	case reflect.Pointer, reflect.Slice, reflect.Map:
		if !a.IsNil() && a.Pointer() == b.Pointer() {
			visit(a)
		}
		switch kind {
		case reflect.Pointer:
			commonParts(a.Elem(), b.Elem(), visit)
		case reflect.Slice:
			for i := range a.Len() {
				commonParts(a.Index(i), b.Index(i), visit)
			}
		default:
			for _, key := range a.MapKeys() {
				commonParts(a.MapIndex(key), b.MapIndex(key), visit)
			}
		}
	}
}

func holdsQuantity(t reflect.Type) bool {
	for i := 0; t.Kind() == reflect.Struct && i < t.NumField(); i++ {
		if holdsQuantity(t.Field(i).Type) {
			return true
		}
	}
	return t == reflect.TypeFor[resource.Quantity]()
}

func TestWhatEqualObjectsHaveInCommonIsSafeToRead(t *testing.T) {
	for seed, kind := range builtInKinds() {
		obj := reflect.New(kind).Interface().(runtime.Object)
		newFiller(int64(seed)).Fill(obj)
		obj.(metav1.Object).SetLabels(map[string]string{"a": "b"})
		s := New()
		first := s.Share(obj, nil, many)
		for _, previous := range []any{nil, first} {
			common := 0
			commonParts(reflect.ValueOf(first), reflect.ValueOf(s.Share(obj.DeepCopyObject(), previous, many)), func(part reflect.Value) {
				common++
				_, isObject := part.Interface().(runtime.Object)
				if isObject || part.Kind() == reflect.Slice && part.Cap() > part.Len() ||
					part.Kind() != reflect.Map && !part.IsZero() && holdsQuantity(part.Type().Elem()) && (part.Kind() == reflect.Pointer || part.Len() > 0) {
					t.Errorf("%v: a %v is shared", kind, part.Type())
				}
			})
			if common == 0 {
				t.Errorf("%v: nothing is shared", kind)
			}
		}
	}
}
