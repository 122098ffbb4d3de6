package share

import (
	"math"
	"reflect"
)

// The three walks over a value that lies within a part. They meet the parts and interfaces that it
// holds in the same order: scan pushes a child for each that is not nil, and the others consume those.

// scan adds v to own. previous is the same value in the previous version, or the zero Value.
func (w *walker) scan(p *plan, v, previous reflect.Value, at place, own *summary) {
	switch p.kind {
	case ignoredKind:
	case stringKind:
		own.addString(v.String())
	case structKind:
		for i := range p.fields {
			f := &p.fields[i]
			if value := v.Field(f.index); !isUnset(f.plan.kind, value) {
				own.add(uint64(f.place))
				w.scan(f.plan, value, fieldOf(previous, f.index), f.place, own)
			}
		}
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

// children is the results of a scan that have not been consumed yet.
type children []any

func (c *children) next() any {
	child := (*c)[0]
	*c = (*c)[1:]
	return child
}

// equal reports whether other is what fill would make of v. It follows no pointer.
func (c *children) equal(p *plan, v, other reflect.Value) bool {
	switch p.kind {
	case ignoredKind:
		return v.IsZero() && other.IsZero()
	case stringKind:
		return v.String() == other.String()
	case structKind:
		for i := range p.fields {
			if f := &p.fields[i]; !c.equal(f.plan, v.Field(f.index), other.Field(f.index)) {
				return false
			}
		}
		return true
	case arrayKind:
		return c.equalElements(p.elem, v, other)
	case boolKind, intKind, uintKind, floatKind, complexKind, addressKind:
		return sameScalar(p.kind, v, other)
	}
	switch {
	case v.IsNil() || other.IsNil():
		return v.IsNil() && other.IsNil()
	case p.kind == interfaceKind:
		return sameDynamic(c.next(), other.Interface())
	}
	return sameReference(reflect.ValueOf(c.next()), other)
}

func (c *children) equalElements(elem *plan, v, other reflect.Value) bool {
	for i := range v.Len() {
		if !c.equal(elem, v.Index(i), other.Index(i)) {
			return false
		}
	}
	return true
}

// fill puts the children and shared strings into v, a new copy of the value that was scanned.
func (w *walker) fill(p *plan, v, previous reflect.Value, c *children) {
	switch {
	case p.kind == stringKind:
		if s := v.String(); s != "" && v.CanSet() {
			var before string
			if previous.IsValid() {
				before = previous.String()
			}
			v.SetString(w.text(s, before))
		}
	case p.kind == structKind:
		if p == typeMetaPlan { // encoders write to it, so the previous version's is not read
			previous = reflect.Value{}
		}
		for i := range p.fields {
			f := &p.fields[i]
			if value := v.Field(f.index); !isUnset(f.plan.kind, value) {
				w.fill(f.plan, value, fieldOf(previous, f.index), c)
			}
		}
	case p.kind == arrayKind:
		w.fillElements(p.elem, v, previous, c)
	case p.kind == interfaceKind && !v.IsNil():
		v.Set(reflect.ValueOf(w.boxedText(c.next(), interfaceOf(previous))))
	case p.kind.isPart() && !v.IsNil():
		v.Set(reflect.ValueOf(c.next()))
	}
}

func (w *walker) fillElements(elem *plan, v, previous reflect.Value, c *children) {
	for i := range v.Len() {
		w.fill(elem, v.Index(i), elementOf(previous, i), c)
	}
}

// isUnset is a quick test for most of an API object's fields: an empty string or a nil part.
func isUnset(k kind, v reflect.Value) bool {
	return k.isPart() && v.IsNil() || k == stringKind && v.String() == ""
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
