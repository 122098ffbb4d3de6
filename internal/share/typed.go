package share

import (
	"bytes"
	"hash/maphash"
	"maps"
	"reflect"
)

// The parts of typed objects. Each function walks the content into own, and has choose pick the result.
// previous is nil, or a part of the same type that is not nil.

func (w *walker) pointer(p *plan, v reflect.Value, previous any, at place, own *summary) any {
	start, content, before := w.mark(), v.Elem(), reflect.Indirect(reflect.ValueOf(previous))
	own.size = p.elem.size
	w.scan(p.elem, content, before, at.inner(), own)
	result := w.choose(own, previous, func(candidate any) bool {
		other, t := valueOfType(candidate, p), w.since(start)
		return other.IsValid() && t.equal(p.elem, content, other.Elem())
	}, func() any {
		built, t := pointerToCopy(content), w.since(start)
		w.fill(p.elem, built.Elem(), before, &t)
		if built.Type() != p.typ { // a named pointer type
			built = built.Convert(p.typ)
		}
		return built.Interface()
	})
	w.cut(start)
	return result
}

func (w *walker) slice(p *plan, v reflect.Value, previous any, at place, own *summary) any {
	start, length, before := w.mark(), v.Len(), reflect.ValueOf(previous)
	own.size = length * p.elem.size
	for i := range length {
		w.scan(p.elem, v.Index(i), elementOf(before, i), at.inner(), own)
	}
	result := w.choose(own, previous, func(candidate any) bool {
		other, t := valueOfType(candidate, p), w.since(start)
		return isFull(other, length) && t.equalElements(p.elem, v, other)
	}, func() any {
		built, t := copySlice(v), w.since(start)
		w.fillElements(p.elem, built, before, &t)
		return built.Interface()
	})
	w.cut(start)
	return result
}

func (w *walker) bytes(p *plan, v reflect.Value, previous any, own *summary) any {
	content := v.Bytes()
	own.size = len(content)
	own.add(maphash.Bytes(seed, content))
	return w.choose(own, previous, func(candidate any) bool {
		other := valueOfType(candidate, p)
		return isFull(other, len(content)) && bytes.Equal(content, other.Bytes())
	}, func() any { return copySlice(v).Interface() })
}

// isFull reports whether slice has that length and no room to append in, where two objects would collide.
func isFull(slice reflect.Value, length int) bool {
	return slice.IsValid() && slice.Len() == length && slice.Cap() == length
}

func copySlice(v reflect.Value) reflect.Value {
	built := reflect.MakeSlice(v.Type(), v.Len(), v.Len())
	reflect.Copy(built, v)
	return built
}

func (w *walker) typedMap(p *plan, v reflect.Value, previous any, at place, own *summary) any {
	type typedEntry struct{ key, value, before reflect.Value }
	start, before, keyKind := w.mark(), reflect.ValueOf(previous), kindOf(p.typ.Key())
	entries := make([]typedEntry, 0, 8)
	own.size = mapSize(v.Len(), int(p.typ.Key().Size())+p.elem.size)
	for iter := v.MapRange(); iter.Next(); {
		e, sum := typedEntry{key: iter.Key(), value: iter.Value()}, summary{}
		if before.IsValid() {
			e.before = before.MapIndex(e.key)
		}
		if keyKind == stringKind {
			sum.addString(e.key.String())
		} else {
			sum.add(scalarBits(keyKind, e.key))
		}
		w.scan(p.elem, e.value, e.before, at.inner(), &sum)
		own.addEntry(&sum)
		entries = append(entries, e)
	}
	result := w.choose(own, previous, func(candidate any) bool {
		other, t := valueOfType(candidate, p), w.since(start)
		if !other.IsValid() || other.Len() != len(entries) {
			return false
		}
		for _, e := range entries {
			if value := other.MapIndex(e.key); !value.IsValid() || !t.equal(p.elem, e.value, value) {
				return false
			}
		}
		return true
	}, func() any {
		built, t := reflect.MakeMapWithSize(p.typ, len(entries)), w.since(start)
		key, value := reflect.New(p.typ.Key()).Elem(), reflect.New(p.elem.typ).Elem()
		for _, e := range entries {
			if key.Set(e.key); keyKind == stringKind {
				key.SetString(w.recent.intern(key.String()))
			}
			value.Set(e.value)
			w.fill(p.elem, value, e.before, &t)
			built.SetMapIndex(key, value)
		}
		return built.Interface()
	})
	w.cut(start)
	return result
}

// stringMap does for labels and annotations what typedMap would, without allocating for each entry.
func (w *walker) stringMap(m map[string]string, previous any, own *summary) any {
	own.size = mapSize(len(m), 32)
	for key, value := range m {
		own.hash += mix(mix(0, hashString(key)), hashString(value))
		own.size += len(key) + len(value)
	}
	return w.choose(own, previous, func(candidate any) bool {
		other, ok := candidate.(map[string]string)
		return ok && maps.Equal(m, other)
	}, func() any {
		before, _ := previous.(map[string]string)
		built := make(map[string]string, len(m))
		for key, value := range m {
			built[w.recent.intern(key)] = w.text(value, before[key])
		}
		return built
	})
}
