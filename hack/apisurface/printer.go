package apisurface

import (
	"fmt"
	"go/types"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"
)

// printer spells types so that two get the same text if a client cannot tell
// them apart: without aliases, and without the names of parameters.
type printer struct {
	// names has the first exported name, in sorted order, of each defined type.
	names map[*types.TypeName]string
	// open has the unexported types that are being spelled out.
	open map[*types.TypeName]bool
}

func newPrinter(packages []*types.Package) *printer {
	p := &printer{names: map[*types.TypeName]string{}, open: map[*types.TypeName]bool{}}
	for name, object := range exported(packages) {
		typeName, ok := object.(*types.TypeName)
		if !ok {
			continue
		}
		named := denoted(typeName)
		if named != nil && p.names[named.Obj()] == "" && sameModule(named.Obj().Pkg(), typeName.Pkg()) {
			p.names[named.Obj()] = name
		}
	}
	return p
}

// sameModule goes by the first two elements of the import paths.
func sameModule(a, b *types.Package) bool {
	prefix := func(pkg *types.Package) []string {
		elements := strings.Split(pkg.Path(), "/")
		return elements[:min(2, len(elements))]
	}
	return a != nil && slices.Equal(prefix(a), prefix(b))
}

// exported yields the packages' exported objects in order, as "cache.Store".
func exported(packages []*types.Package) iter.Seq2[string, types.Object] {
	objects := map[string]types.Object{}
	for _, pkg := range packages {
		for _, name := range pkg.Scope().Names() {
			if object := pkg.Scope().Lookup(name); object.Exported() {
				objects[path.Base(pkg.Path())+"."+name] = object
			}
		}
	}
	return func(yield func(string, types.Object) bool) {
		for _, name := range slices.Sorted(maps.Keys(objects)) {
			if !yield(name, objects[name]) {
				return
			}
		}
	}
}

// denoted returns the defined type that a name stands for in full, or nil for
// an alias of a type literal or of an instance.
func denoted(name *types.TypeName) *types.Named {
	named, ok := types.Unalias(name.Type()).(*types.Named)
	if !ok {
		return nil
	}
	for i, argument := range slices.Collect(named.TypeArgs().Types()) {
		if param, ok := argument.(*types.TypeParam); !ok || param.Index() != i {
			return nil
		}
	}
	return named.Origin()
}

func (p *printer) print(t types.Type) string {
	switch t := types.Unalias(t).(type) {
	case *types.Basic:
		return types.Typ[t.Kind()].String()
	case *types.TypeParam:
		return fmt.Sprintf("T%d", t.Index())
	case *types.Pointer:
		return "*" + p.print(t.Elem())
	case *types.Slice:
		return "[]" + p.print(t.Elem())
	case *types.Array:
		return fmt.Sprintf("[%d]%s", t.Len(), p.print(t.Elem()))
	case *types.Map:
		return "map[" + p.print(t.Key()) + "]" + p.print(t.Elem())
	case *types.Chan:
		arrows := map[types.ChanDir]string{types.SendRecv: "chan", types.SendOnly: "chan<-", types.RecvOnly: "<-chan"}
		return arrows[t.Dir()] + " (" + p.print(t.Elem()) + ")"
	case *types.Signature:
		return p.signature(t)
	case *types.Union:
		return join(t.Terms(), func(term *types.Term) string {
			if term.Tilde() {
				return "~" + p.print(term.Type())
			}
			return p.print(term.Type())
		})
	case *types.Struct:
		var fields []string
		for i := range t.NumFields() {
			fields = append(fields, t.Field(i).Name()+" "+p.field(t.Field(i), t.Tag(i)))
		}
		return "struct{" + strings.Join(fields, "; ") + "}"
	case *types.Interface:
		return "interface" + p.typeSet(t) + "{" + join(t.Methods(), func(m *types.Func) string { return m.Name() + " " + p.print(m.Type()) }) + "}"
	case *types.Named:
		return p.named(t)
	default:
		return t.String()
	}
}

func (p *printer) named(t *types.Named) string {
	object := t.Origin().Obj()
	name := p.names[object]
	switch {
	case name != "":
	case object.Pkg() == nil:
		name = object.Name()
	case object.Exported():
		name = object.Pkg().Path() + "." + object.Name()
	case p.open[object]:
		return "unexported"
	default:
		// A client cannot name the type, but can use its exported members.
		p.open[object] = true
		defer delete(p.open, object)
		members := Surface{}
		members.addType(p, "", t)
		return "unexported{" + join(slices.Values(Compare(nil, members)), Difference.String) + "}"
	}
	if t.TypeArgs().Len() > 0 {
		name += "[" + join(t.TypeArgs().Types(), p.print) + "]"
	}
	return name
}

func (p *printer) signature(t *types.Signature) string {
	typeOf := func(v *types.Var) string { return p.print(v.Type()) }
	text := "func" + p.typeParams(t.TypeParams()) + "(" + join(t.Params().Variables(), typeOf)
	if t.Variadic() {
		text += "..."
	}
	if t.Results().Len() == 0 {
		return text + ")"
	}
	return text + ") (" + join(t.Results().Variables(), typeOf) + ")"
}

func (p *printer) typeParams(params *types.TypeParamList) string {
	if params.Len() == 0 {
		return ""
	}
	return "[" + join(params.TypeParams(), func(param *types.TypeParam) string { return p.print(param.Constraint()) }) + "]"
}

// typeSet spells what a constraint demands besides methods.
func (p *printer) typeSet(t *types.Interface) string {
	if t.IsMethodSet() {
		return ""
	}
	return "(" + join(t.EmbeddedTypes(), p.print) + ")"
}

func (p *printer) field(field *types.Var, tag string) string {
	text := p.print(field.Type())
	if field.Embedded() {
		text = "embedded " + text
	}
	if tag != "" {
		text += " `" + tag + "`"
	}
	return text
}

func join[T any](items iter.Seq[T], spell func(T) string) string {
	var texts []string
	for item := range items {
		texts = append(texts, spell(item))
	}
	return strings.Join(texts, ", ")
}
