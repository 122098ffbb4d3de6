package share

import (
	"math"
	"reflect"
)

// The three walks over a value that lies within a part: scan, and then equal and fill, which read the
// trace that scan has left. Most fields of an API object are not set, and are looked at only once.

// trace is what scans have found, in the order in which they met it.
type trace struct {
	children []any   // the result for each part and interface that is not nil
	set      []int32 // for each struct, the positions in its plan of the fields that are set, and then endOfStruct
}

const endOfStruct = -1

// mark is the length of a trace.
type mark struct{ children, set int }

func (t *trace) mark() mark { return mark{len(t.children), len(t.set)} }

func (t *trace) since(m mark) trace { return trace{t.children[m.children:], t.set[m.set:]} }

func (t *trace) cut(m mark) { t.children, t.set = pop(t.children, m.children), t.set[:m.set] }

func (t *trace) nextChild() any {
	child := t.children[0]
	t.children = t.children[1:]
	return child
}

func (t *trace) nextSet() int {
	position := t.set[0]
	t.set = t.set[1:]
	return int(position)
}

// scan adds v to own. previous is the same value in the previous version, or the zero Value.
func (w *walker) scan(p *plan, v, previous reflect.Value, at place, own *summary) {
	switch p.kind {
	case ignoredKind:
	case stringKind:
		own.addString(v.String())
	case structKind:
		w.scanFields(p.fields, v, previous, own)
	case arrayKind:
		for i := range v.Len() {
			w.scan(p.elem, v.Index(i), elementOf(previous, i), at, own)
		}
	case boolKind, intKind, uintKind, floatKind, complexKind, addressKind:
		own.add(scalarBits(p.kind, v))
	default:
		if v.IsNil() {
			own.add(0)
			return
		}
		var child any
		if p.kind == interfaceKind {
			child = w.dynamic(v.Interface(), interfaceOf(previous), at, own)
		} else {
			child = w.part(p, v, previous, at, own)
		}
		w.children = append(w.children, child)
	}
}

// scanFields is where most time goes, so it makes no call for a string or for what is not set.
func (w *walker) scanFields(fields []field, v, previous reflect.Value, own *summary) {
	for i := range fields {
		f := &fields[i]
		value := v.Field(f.index)
		if f.kind.isPart() && value.IsNil() || f.kind == stringKind && value.String() == "" {
			continue
		}
		w.set = append(w.set, int32(i))
		own.hash += uint64(f.place)
		if f.kind == stringKind {
			own.addString(value.String())
		} else {
			w.scan(f.plan, value, fieldOf(previous, f.index), f.place, own)
		}
	}
	w.set = append(w.set, endOfStruct)
}

// equal reports whether other is what fill would make of v. It follows no pointer.
func (t *trace) equal(p *plan, v, other reflect.Value) bool {
	switch p.kind {
	case ignoredKind:
		return v.IsZero() && other.IsZero()
	case stringKind:
		return v.String() == other.String()
	case structKind:
		return t.equalFields(p.fields, v, other)
	case arrayKind:
		return t.equalElements(p.elem, v, other)
	case boolKind, intKind, uintKind, floatKind, complexKind, addressKind:
		return sameScalar(p.kind, v, other)
	}
	switch {
	case v.IsNil() || other.IsNil():
		return v.IsNil() && other.IsNil()
	case p.kind == interfaceKind:
		return sameDynamic(t.nextChild(), other.Interface())
	}
	return sameReference(reflect.ValueOf(t.nextChild()), other)
}

func (t *trace) equalFields(fields []field, v, other reflect.Value) bool {
	set := t.nextSet()
	for i := range fields {
		f := &fields[i]
		switch value := other.Field(f.index); {
		case i == set:
			if !t.equal(f.plan, v.Field(f.index), value) {
				return false
			}
			set = t.nextSet()
		case f.kind.isPart() && !value.IsNil() || f.kind == stringKind && value.String() != "":
			return false
		}
	}
	return true
}

func (t *trace) equalElements(elem *plan, v, other reflect.Value) bool {
	for i := range v.Len() {
		if !t.equal(elem, v.Index(i), other.Index(i)) {
			return false
		}
	}
	return true
}

// fill puts the children and shared strings into v, a new copy of the value that was scanned.
func (w *walker) fill(p *plan, v, previous reflect.Value, t *trace) {
	switch {
	case p.kind == stringKind:
		if v.CanSet() {
			var before string
			if previous.IsValid() {
				before = previous.String()
			}
			v.SetString(w.text(v.String(), before))
		}
	case p.kind == structKind:
		if p == typeMetaPlan { // encoders write to it, so the previous version's is not read
			previous = reflect.Value{}
		}
		for i := t.nextSet(); i != endOfStruct; i = t.nextSet() {
			if f := &p.fields[i]; !f.kind.isScalar() {
				w.fill(f.plan, v.Field(f.index), fieldOf(previous, f.index), t)
			}
		}
	case p.kind == arrayKind:
		w.fillElements(p.elem, v, previous, t)
	case p.kind == interfaceKind && !v.IsNil():
		v.Set(reflect.ValueOf(w.boxedText(t.nextChild(), interfaceOf(previous))))
	case p.kind.isPart() && !v.IsNil():
		v.Set(reflect.ValueOf(t.nextChild()))
	}
}

func (w *walker) fillElements(elem *plan, v, previous reflect.Value, t *trace) {
	for i := range v.Len() {
		w.fill(elem, v.Index(i), elementOf(previous, i), t)
	}
}

// scalarBits tells any two values of a kind apart, also 0 and -0. Of a complex number it has the real part.
func scalarBits(k kind, v reflect.Value) uint64 {
	switch k {
	case intKind:
		return uint64(v.Int())
	case uintKind:
		return v.Uint()
	case floatKind:
		return math.Float64bits(v.Float())
	case complexKind:
		return math.Float64bits(real(v.Complex()))
	case addressKind:
		return uint64(v.Pointer())
	}
	if v.Bool() {
		return 1
	}
	return 0
}

func sameScalar(k kind, a, b reflect.Value) bool {
	return scalarBits(k, a) == scalarBits(k, b) &&
		(k != complexKind || math.Float64bits(imag(a.Complex())) == math.Float64bits(imag(b.Complex())))
}

// fieldOf, elementOf and interfaceOf step into the previous version, which may have nothing there.

func fieldOf(previous reflect.Value, index int) reflect.Value {
	if !previous.IsValid() {
		return previous
	}
	return previous.Field(index)
}

func elementOf(previous reflect.Value, index int) reflect.Value {
	if !previous.IsValid() || index >= previous.Len() {
		return reflect.Value{}
	}
	return previous.Index(index)
}

func interfaceOf(previous reflect.Value) any {
	if !previous.IsValid() {
		return nil
	}
	return previous.Interface()
}
