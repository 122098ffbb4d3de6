package decode

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"reflect"
	"strconv"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// value reads a value into v, which is addressable and zero. That it is zero is why null has nothing
// to do, and why a repeated key, which the stock decoder merges, is declined.
func (p *parser) value(plan *plan, v reflect.Value) {
	first := p.peek()
	if first == 'n' && plan.method < byKnownUnmarshaler {
		p.word("null")
		return
	}
	switch plan.method {
	case asString:
		v.SetString(p.makeString(p.text()))
	case asBool:
		v.SetBool(p.boolean())
	case asInt:
		n := p.integer(64)
		declineIf(v.OverflowInt(n))
		v.SetInt(n)
	case asUint:
		text, _ := p.number()
		n, err := strconv.ParseUint(string(text), 10, 64)
		declineIf(err != nil || v.OverflowUint(n))
		v.SetUint(n)
	case asFloat:
		text, _ := p.number()
		v.SetFloat(parseFloat(text, v.Type().Bits()))
	case asStruct:
		p.structValue(plan.fields, v)
	case asPointer:
		pointer := reflect.New(plan.elem.goType)
		v.Set(pointer)
		p.value(plan.elem.get(), pointer.Elem())
	case asSlice, asBytes:
		if plan.method == asBytes && first == '"' {
			v.SetBytes(p.base64())
		} else {
			p.sliceValue(plan, v)
		}
	case asMap:
		p.mapValue(plan, v)
	case asStringMap:
		v.Set(reflect.ValueOf(p.stringMap()))
	case asAny:
		v.Set(reflect.ValueOf(p.anyValue()))
	case asTime:
		addressOf[*metav1.Time](v).Time = p.time(time.RFC3339)
	case asMicroTime:
		addressOf[*metav1.MicroTime](v).Time = p.time(metav1.RFC3339Micro)
	case asIntOrString:
		if into := addressOf[*intstr.IntOrString](v); first == '"' {
			*into = intstr.FromString(p.makeString(p.text()))
		} else {
			*into = intstr.FromInt32(int32(p.integer(32)))
		}
	case byKnownUnmarshaler:
		declineIf(addressOf[json.Unmarshaler](v).UnmarshalJSON(p.raw()) != nil)
	case byUnmarshaler: // which may keep or change its argument
		declineIf(addressOf[json.Unmarshaler](v).UnmarshalJSON(bytes.Clone(p.raw())) != nil)
	case byStock:
		declineIf(utiljson.Unmarshal(bytes.Clone(p.raw()), v.Addr().Interface()) != nil)
	default:
		decline()
	}
}

func addressOf[Pointer any](v reflect.Value) Pointer {
	return v.Addr().Interface().(Pointer)
}

func (p *parser) integer(bits int) int64 {
	text, _ := p.number()
	n, err := strconv.ParseInt(string(text), 10, bits)
	declineIf(err != nil)
	return n
}

func (p *parser) time(layout string) time.Time {
	text, _ := p.text()
	t, err := time.Parse(layout, string(text))
	declineIf(err != nil)
	return t.Local()
}

func (p *parser) base64() []byte {
	text, _ := p.text()
	decoded := make([]byte, base64.StdEncoding.DecodedLen(len(text)))
	n, err := base64.StdEncoding.Decode(decoded, text)
	declineIf(err != nil)
	return decoded[:n]
}

func (p *parser) structValue(fields *fieldTable, v reflect.Value) {
	var seen [maxFields / 64]uint64
	outer := p.secret
	for more := p.open('{', '}'); more; more = p.more('}') {
		_, f := fields.probe(p.key())
		if f == nil {
			p.raw()
			continue
		}
		word, bit := &seen[f.number/64], uint64(1)<<(f.number%64)
		declineIf(*word&bit != 0)
		*word |= bit
		if f.secret {
			p.secret++
		}
		p.value(f.plan.get(), f.in(v))
		p.secret = outer
	}
}

func (p *parser) sliceValue(plan *plan, v reflect.Value) {
	if !p.open('[', ']') {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0))
		return
	}
	if plan.spares == nil {
		p.appendElements(plan.elem.get(), v)
		return
	}
	spare := plan.spares.Get().(*reflect.Value)
	p.appendElements(plan.elem.get(), *spare)
	v.Grow(spare.Len())
	v.SetLen(spare.Len())
	reflect.Copy(v, *spare)
	if uintptr(spare.Cap())*plan.elem.goType.Size() <= maxSpareBytes {
		spare.Clear()
		spare.SetLen(0)
		plan.spares.Put(spare)
	}
}

// appendElements reads the elements of an open array into an empty slice that is zero to its capacity.
func (p *parser) appendElements(elem *plan, slice reflect.Value) {
	for n, more := 0, true; more; n, more = n+1, p.more(']') {
		if n == slice.Cap() {
			slice.Grow(1)
		}
		slice.SetLen(n + 1)
		p.value(elem, slice.Index(n))
	}
}

func (p *parser) mapValue(plan *plan, v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	if !p.open('{', '}') {
		return
	}
	key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(plan.elem.goType).Elem()
	count, outer := 0, p.secret
	for more := true; more; more = p.more('}') {
		name := p.makeString(p.key(), false)
		if holdsSecrets(name) {
			p.secret++
		}
		key.SetString(name)
		elem.SetZero()
		p.value(plan.elem.get(), elem)
		v.SetMapIndex(key, elem)
		count, p.secret = count+1, outer
	}
	declineIf(v.Len() != count)
}

func (p *parser) stringMap() map[string]string {
	for more := p.open('{', '}'); more; more = p.more('}') {
		pair := member[string]{key: p.makeString(p.key(), false)}
		if p.peek() == 'n' {
			p.word("null")
		} else {
			pair.value = p.makeString(p.text())
		}
		p.pairs = append(p.pairs, pair)
	}
	return popMap(&p.pairs, 0)
}
