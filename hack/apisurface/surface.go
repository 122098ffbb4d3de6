// Package apisurface lists what a client of some Go packages can rely on, in a
// form that can be compared between two implementations. A type goes by the
// name under which the packages export it, wherever it is declared, so moving
// it behind an alias changes nothing.
package apisurface

import (
	"fmt"
	"go/types"
	"slices"
	"strings"
)

// Kind is a sort of fact.
type Kind string

// The kinds of fact. The last four have no text: they are present or absent.
const (
	Name            Kind = "name"
	Field           Kind = "field"
	FieldOrder      Kind = "field order"
	Method          Kind = "method"
	InterfaceMethod Kind = "interface method"
	OnValues        Kind = "callable on a value"
	Comparable      Kind = "comparable"
	Unkeyed         Kind = "all fields exported"
	Deprecated      Kind = "deprecated"
)

// Key says what a fact is about. Subject is as in "cache.Store.Add".
type Key struct {
	Subject string
	Kind    Kind
}

// Surface holds the text of each fact.
type Surface map[Key]string

// Describe returns the exported API of packages.
func Describe(packages ...*types.Package) Surface {
	s, p := Surface{}, newPrinter(packages)
	for name, object := range exported(packages) {
		switch object := object.(type) {
		case *types.Const:
			s[Key{name, Name}] = fmt.Sprintf("const %s = %s", p.print(object.Type()), object.Val().ExactString())
		case *types.Var:
			s[Key{name, Name}] = "var " + p.print(object.Type())
		case *types.Func:
			s[Key{name, Name}] = p.print(object.Type())
		case *types.TypeName:
			if named := denoted(object); named != nil && p.names[named.Obj()] == name {
				s.addType(p, name, named)
			} else {
				s[Key{name, Name}] = "alias of " + p.print(object.Type())
			}
		}
	}
	return s
}

func (s Surface) addType(p *printer, name string, named *types.Named) {
	head := "type" + p.typeParams(named.TypeParams()) + " "
	switch underlying := named.Underlying().(type) {
	case *types.Interface:
		s[Key{name, Name}] = head + "interface" + p.typeSet(underlying)
		for method := range underlying.Methods() {
			s[Key{name + "." + method.Name(), InterfaceMethod}] = p.print(method.Type())
		}
		return
	case *types.Struct:
		s[Key{name, Name}] = head + "struct"
		s.addFields(p, name, named, underlying)
	default:
		s[Key{name, Name}] = head + p.print(underlying)
	}
	onValues := types.NewMethodSet(named)
	for method := range types.NewMethodSet(types.NewPointer(named)).Methods() {
		if object := method.Obj(); object.Exported() {
			s[Key{name + "." + object.Name(), Method}] = p.print(method.Type())
			if onValues.Lookup(nil, object.Name()) != nil {
				s[Key{name + "." + object.Name(), OnValues}] = ""
			}
		}
	}
}

func (s Surface) addFields(p *printer, name string, named *types.Named, fields *types.Struct) {
	var order []string
	for i, field := range slices.Collect(fields.Fields()) {
		if field.Exported() {
			order = append(order, field.Name())
			s[Key{name + "." + field.Name(), Field}] = p.field(field, fields.Tag(i))
		}
	}
	for _, candidate := range fieldNames(fields, map[*types.Struct]bool{}) {
		object, route, _ := types.LookupFieldOrMethod(named, true, nil, candidate)
		if field, ok := object.(*types.Var); ok && len(route) > 1 {
			s[Key{name + "." + candidate, Field}] = "promoted " + p.print(field.Type())
		}
	}
	if len(order) > 1 {
		s[Key{name, FieldOrder}] = strings.Join(order, " ")
	}
	if len(order) == fields.NumFields() {
		s[Key{name, Unkeyed}] = ""
	}
	if types.Comparable(named) {
		s[Key{name, Comparable}] = ""
	}
}

// fieldNames returns the exported fields of a struct and of those it embeds.
func fieldNames(fields *types.Struct, seen map[*types.Struct]bool) []string {
	seen[fields] = true
	var names []string
	for field := range fields.Fields() {
		if field.Exported() {
			names = append(names, field.Name())
		}
		t := field.Type()
		if pointer, ok := t.Underlying().(*types.Pointer); ok {
			t = pointer.Elem()
		}
		if inner, ok := t.Underlying().(*types.Struct); ok && field.Embedded() && !seen[inner] {
			names = append(names, fieldNames(inner, seen)...)
		}
	}
	return names
}
