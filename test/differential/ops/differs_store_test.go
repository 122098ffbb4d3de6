package ops

import (
	"fmt"
	"reflect"
	"testing"
)

func newIndexer(s *side, indexers any) any {
	return s.get(nil, "NewIndexer", api["MetaNamespaceKeyFunc"], indexers)
}

// client-go writes new index functions into the map that it was given, even nil.
func TestDiffersNilIndexersCanBeAddedTo(t *testing.T) {
	differs(t, `panic: error "assignment to entry in nil map"`, "nil", func(s *side) string {
		return show(s.get(newIndexer(s, nil), "AddIndexers", map[string]any{"tag": byTag}), false)
	})
}

// Two of client-go's stores that were given one map share their index functions,
// without a lock, and the second has an index that holds none of its objects.
func TestDiffersIndexersAreCopied(t *testing.T) {
	differs(t, `error "indexer conflict: map[tag:{}]"`, "nil", func(s *side) string {
		shared := s.get(newIndexer(s, map[string]any{}), "GetIndexers")
		first, second := newIndexer(s, shared), newIndexer(s, shared)
		s.do(first, "AddIndexers", map[string]any{"tag": byTag})
		return show(s.get(second, "AddIndexers", map[string]any{"tag": byTag}), false)
	})
}

// client-go hands out its own map, which AddIndexers then writes under the reader.
func TestDiffersGetIndexersIsASnapshot(t *testing.T) {
	differs(t, "1", "0", func(s *side) string {
		store := newIndexer(s, map[string]any{})
		before := s.get(store, "GetIndexers")
		s.do(store, "AddIndexers", map[string]any{"tag": byTag})
		return fmt.Sprint(reflect.ValueOf(before).Len())
	})
}

// client-go's ThreadSafeStore goes on using the caller's map.
func TestDiffersReplaceCopiesItsMap(t *testing.T) {
	differs(t, `{"a" "later"}`, `{"a"}`, func(s *side) string {
		store := s.get(nil, "NewThreadSafeStore", map[string]any{}, map[string]any{})
		items := map[string]any{"a": 1}
		store.(interface{ Replace(map[string]any, string) }).Replace(items, "1")
		items["later"] = 2
		return show(s.get(store, "ListKeys"), true)
	})
}

// client-go finds an object's index entries by running the index function on it
// again. If it has been edited, they stay behind, and lookups return nil objects.
func TestDiffersIndexSurvivesEditedObject(t *testing.T) {
	differs(t, "{nil}", "{}", func(s *side) string {
		store, o := newIndexer(s, map[string]any{"version": byVersion}), newThing("a", 1)
		s.do(store, "Add", o)
		o.ResourceVersion = "2"
		s.do(store, "Delete", o)
		return show(s.get(store, "ByIndex", "version", "1"), false)
	})
}

// This is how the index survives: its function never sees an object twice.
func TestDiffersIndexFuncRunsOncePerObject(t *testing.T) {
	differs(t, "[index(a@1) index(a@1) index(a@2) index(a@2)]", "[index(a@1) index(a@2)]", func(s *side) string {
		store := newIndexer(s, map[string]any{"noted": noting("index")})
		s.do(store, "Add", newThing("a", 1))
		s.do(store, "Update", newThing("a", 2))
		s.do(store, "Delete", newThing("a", 3))
		return fmt.Sprint(s.takeNotes())
	})
}

// client-go locks readers out for as long as Replace takes to build the indexes.
func TestDiffersReadsGoOnDuringReplace(t *testing.T) {
	differs(t, "blocks", "returns", func(s *side) (outcome string) {
		var store any
		store = newIndexer(s, map[string]any{"slow": func(any) ([]string, error) {
			outcome = returnsOrBlocks(s, func() { s.do(store, "GetByKey", "a") })
			return nil, nil
		}})
		s.do(store, "Replace", burst(1), "1")
		return outcome
	})
}

// client-go's stores stay as large as they have ever been.
func TestDiffersStoresShrink(t *testing.T) {
	objects := burst(8000)
	differs(t, "kept", "freed", func(s *side) string {
		return keptOrFreed(func() any {
			store := newIndexer(s, map[string]any{"version": byVersion, "namespace": byNamespace})
			s.do(store, "Replace", objects, "1")
			for _, obj := range objects[1:] {
				must(store.(interface{ Delete(any) error }).Delete(obj))
			}
			return store
		})
	})
}

// Both panic when an index function fails. For a caller that recovers, client-go has
// stored the object without the version, and panics again on every attempt to remove it.
func TestDiffersStoreUsableAfterIndexPanic(t *testing.T) {
	const failed = `panic: error "unable to calculate an index entry for key \"a\" on index \"version\": index failed"`
	upstream, ours := failed+`; ""; `+failed, failed+`; "1"; nil`
	if !sinceV36 {
		upstream, ours = failed+"; "+failed, failed+"; nil"
	}
	differs(t, upstream, ours, func(s *side) string {
		store, o := newIndexer(s, map[string]any{"version": byVersion}), newThing("a", 1)
		o.Labels = map[string]string{"fail": "index"}
		outcome := func(method string, args ...any) string {
			result, _ := attempt(s, func(s *side) string { return show(s.get(store, method, args...), false) })
			return result
		}
		if !sinceV36 {
			return outcome("Add", o) + "; " + outcome("Delete", o)
		}
		return outcome("Add", o) + "; " + outcome("LastStoreSyncResourceVersion") + "; " + outcome("Delete", o)
	})
}

// client-go calls a nil option.
func TestDiffersNilStoreOptionIsIgnored(t *testing.T) {
	for constructor, args := range map[string][]any{"NewStore": {nil, nil}, "NewIndexer": {nil, nil, nil}, "NewThreadSafeStore": {nil, nil, nil}} {
		if !sinceV36 && constructor != "NewStore" {
			continue // it takes no options
		}
		differs(t, `panic: error "runtime error: invalid memory address or nil pointer dereference"`, "{}", func(s *side) string {
			return show(s.get(s.get(nil, constructor, args...), "ListKeys"), false)
		})
	}
}
