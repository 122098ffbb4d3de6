package share

import (
	"math"
	"reflect"
	"slices"
)

// The values of interfaces, and so the content of unstructured objects.

// boxSize is the memory that a string or a number takes for being in an interface, at most.
const boxSize = 16

// dynamic returns what is to stand in for the value of an interface, and adds it to own. Strings are
// left to boxedText, since most are in a part that will not be copied.
func (w *walker) dynamic(value, previous any, at place, own *summary) any {
	var p *plan
	switch x := value.(type) {
	case nil:
		own.add(0)
		return nil
	case string:
		own.addString(x)
		own.size += boxSize
		return value
	case map[string]any:
		p = jsonMapPlan
	case []any:
		p = jsonListPlan
	case int64:
		own.add(uint64(x))
		own.size += boxSize
		return value
	default:
		p = planOf(reflect.TypeOf(value))
	}
	switch v := reflect.ValueOf(value); {
	case p.kind.isPart() && v.IsNil():
		own.add(0)
	case p.kind.isPart():
		return w.part(p, v, valueOfType(previous, p), at, own)
	case p.kind == stringKind:
		own.addString(v.String())
		own.size += boxSize
	case p.kind.isScalar():
		own.add(scalarBits(p.kind, v))
		own.size += boxSize
	default: // A struct in an interface has no address by which to tell that it has been walked before.
		own.unlisted = true
	}
	return value
}

// sameDynamic reports whether other is what is to stand in an interface, given dynamic's result for it.
func sameDynamic(result, other any) bool {
	switch x := result.(type) {
	case nil, string, int64, bool:
		return result == other
	case float64:
		y, ok := other.(float64)
		return ok && math.Float64bits(x) == math.Float64bits(y)
	}
	if reflect.TypeOf(result) != reflect.TypeOf(other) {
		return false
	}
	a, b := reflect.ValueOf(result), reflect.ValueOf(other)
	switch a.Kind() {
	case reflect.Map, reflect.Slice, reflect.Pointer:
		return sameReference(a, b)
	case reflect.String:
		return a.String() == b.String()
	}
	k := kindOf(a.Type())
	return k.isScalar() && sameScalar(k, a, b)
}

// boxedText is text for the value of an interface. Sharing the interface also saves the string's header.
func (w *walker) boxedText(value, previous any) any {
	s, ok := value.(string)
	if !ok {
		return value
	}
	equal := func(candidate any) bool { return candidate == value }
	if equal(previous) {
		return previous
	}
	hash, size := hashString(s), len(s)+boxSize
	if found := w.recent.find(hash, size, equal); found != nil {
		return found
	}
	w.recent.add(hash, size, value)
	return value
}

func (w *walker) jsonList(list []any, previous any, at place, own *summary) any {
	start := len(w.children)
	before, _ := previous.([]any)
	beforeAt := func(i int) any {
		if i < len(before) {
			return before[i]
		}
		return nil
	}
	own.size = 24 + 16*len(list)
	for i, value := range list {
		child := w.dynamic(value, beforeAt(i), at.inner(), own)
		w.children = append(w.children, child)
	}
	results := w.children[start:]
	result := w.choose(own, previous, func(candidate any) bool {
		other, _ := candidate.([]any)
		return other != nil && cap(other) == len(other) && slices.EqualFunc(results, other, sameDynamic)
	}, func() any {
		built := make([]any, len(results))
		for i, value := range results {
			built[i] = w.boxedText(value, beforeAt(i))
		}
		return built
	})
	w.children = pop(w.children, start)
	return result
}

// jsonMap takes each key for a field.
func (w *walker) jsonMap(m map[string]any, previous any, own *summary) any {
	start := len(w.entries)
	before, _ := previous.(map[string]any)
	own.size = mapSize(len(m), 32)
	for key, value := range m {
		var sum summary
		sum.addString(key)
		child := w.dynamic(value, before[key], place(sum.hash|1), &sum)
		own.addEntry(&sum)
		w.entries = append(w.entries, entry{key, child})
	}
	entries := w.entries[start:]
	result := w.choose(own, previous, func(candidate any) bool {
		other, _ := candidate.(map[string]any)
		if other == nil || len(other) != len(entries) {
			return false
		}
		for _, e := range entries {
			if value, ok := other[e.key]; !ok || !sameDynamic(e.value, value) {
				return false
			}
		}
		return true
	}, func() any {
		built := make(map[string]any, len(entries))
		for _, e := range entries {
			built[w.recent.intern(e.key)] = w.boxedText(e.value, before[e.key])
		}
		return built
	})
	w.entries = pop(w.entries, start)
	return result
}
