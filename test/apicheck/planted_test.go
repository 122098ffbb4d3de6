package apicheck

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"testing"

	"example.com/reinform/hack/apisurface"
)

// A miniature upstream, and the same API with most types behind aliases.
const (
	miniUpstream = `package cache
type Store interface {
// Deprecated: upstream's method.
Add(obj interface{}) error; List() []interface{} }
type SharedIndexInformer interface { GetStore() Store }
type Options struct { Store; Name string; Size int }
type Box[T comparable] struct {
// Deprecated: upstream's field.
Item T }
// KeyFunc keys.
//
// Deprecated: upstream's type.
type KeyFunc func(obj interface{}) string
type IndexFunc func(obj interface{}) string
type handle struct{}
const Limit = 500
var Default KeyFunc
// Deprecated: upstream's function.
func (o Options) Valid() bool
func (h *handle) Done() <-chan struct{}
func New(o Options, keys ...KeyFunc) *handle
func Boxed[T comparable](item T) Box[T] { panic(0) }
`
	miniOurs = `package cache
import "k8s.io/client-go/tools/cache/inner"
type Store = inner.Sink
type SharedIndexInformer interface { GetStore() inner.Sink; AddContextEventHandlerWithOptions() }
type Options struct { Store; Name string; Policy int; Size int }
type Box[E comparable] = inner.Box[E]
// Deprecated: our alias.
type KeyFunc = inner.KeyFunc
type IndexFunc func(any) string
type Registry interface { Remove() }
type ticket struct{}
const Limit = 5 * 100
var Default inner.KeyFunc
// Deprecated: our function.
func (options Options) Valid() bool
func (t *ticket) Done() <-chan struct{}
func New(Options, ...KeyFunc) *ticket
func Boxed[E comparable](E) inner.Box[E] { panic(0) }
//--
package inner
type Sink interface {
// Deprecated: our method.
Add(any) error; List() []any }
type Box[V comparable] struct {
// Deprecated: our field.
Item V }
// Deprecated: which users of the alias do not see.
type KeyFunc func(any) string
type Other func(any) string
`
)

func TestPlantedDifferencesAreCaught(t *testing.T) {
	upstreams := map[string]apisurface.Surface{
		"this": describe(t, miniUpstream),
		"next": describe(t, miniUpstream+"func Sharded()\nfunc (*Options) Shard()"),
	}
	if found := faults(describe(t, miniOurs), "this", upstreams, true); len(found) > 0 {
		t.Fatalf("faults in an equal API: %q", found)
	}
	if found := faults(describe(t, miniOurs), "this", upstreams, false); len(found) != 1 || !strings.HasPrefix(found[0], "wider") {
		t.Errorf("the added method under the upstream set gives %q", found)
	}

	for _, plant := range []struct{ old, new, want string }{
		{"var Default inner.KeyFunc", "", "removed cache.Default (name)"},
		{"var Default inner.KeyFunc", "var Default inner.Other", "changed cache.Default (name)"},
		{"var Default inner.KeyFunc", "func Default(any) string", "changed cache.Default (name)"},
		{"5 * 100", "501", "changed cache.Limit (name)"},
		{"Limit =", "Limit int =", "changed cache.Limit (name)"},
		{"...KeyFunc", "[]KeyFunc", "changed cache.New (name)"},
		{"Done() <-chan", "Done() chan", "changed cache.New (name)"},
		{"IndexFunc func(any) string", "IndexFunc = KeyFunc", "changed cache.KeyFunc (name)"},
		{"IndexFunc func", "IndexFunc = func", "changed cache.IndexFunc (name)"},
		{"Box[V comparable]", "Box[V any]", "changed cache.Box (name)"},
		{"Item V", "Item *V", "changed cache.Box.Item (field)"},
		{"; Size int", "", "removed cache.Options.Size (field)"},
		{"{ Store; Name", "{ Store Store; Name", "changed cache.Options.Store (field)"},
		{"Name string; Policy int; Size int", "Size int; Name string", "changed cache.Options (field order)"},
		{"Policy int", "Policy func()", "removed cache.Options (comparable)"},
		{"Policy int", "policy int", "removed cache.Options (all fields exported)"},
		{"Valid() bool", "Valid() error", "changed cache.Options.Valid (method)"},
		{"options Options", "options *Options", "removed cache.Options.Valid (callable on a value)"},
		{"; List() []any", "", "removed cache.Store.List (interface method)"},
		{"List() []any", "List() []any; Len() int", "wider than upstream: added cache.Store.Len"},
		{"List() []any", "List() []any; sealed()", "wider than upstream: added cache.Store.sealed"},
		{"; AddContextEventHandlerWithOptions()", "", "the extended set lacks"},
		{"Deprecated: our alias", "", "removed cache.KeyFunc (deprecated)"},
		{"Deprecated: our method", "", "removed cache.Store.Add (deprecated)"},
		{"Deprecated: our field", "", "removed cache.Box.Item (deprecated)"},
		{"Deprecated: our function", "No paragraph begins with\n// Deprecated: here", "removed cache.Options.Valid (deprecated)"},
		{"const Limit", "// Deprecated: only here.\nconst Limit", "added cache.Limit (deprecated)"},
		{"type ticket", "func Sharded()\ntype ticket", "belongs to next: added cache.Sharded"},
		{"type ticket", "func (*Options) Shard()\ntype ticket", "belongs to next: added cache.Options.Shard"},
	} {
		found := faults(describe(t, strings.Replace(miniOurs, plant.old, plant.new, 1)), "this", upstreams, true)
		if !slices.ContainsFunc(found, func(fault string) bool { return strings.HasPrefix(fault, plant.want) }) {
			t.Errorf("with %q for %q: got %q, want %q", plant.new, plant.old, found, plant.want)
		}
	}
}

func TestMissingAdditionIsCaught(t *testing.T) {
	ours := describe(t, miniOurs)
	additions := apisurface.Compare(describe(t, miniUpstream), ours)
	if found := lacking(ours, additions); found != nil {
		t.Errorf("the same release lacks %q", found)
	}
	for _, addition := range []string{"Policy int; ", "type Registry interface { Remove() }"} {
		if found := lacking(describe(t, strings.Replace(miniOurs, addition, "", 1)), additions); len(found) != 1 {
			t.Errorf("without %q: got %q, want one fault", addition, found)
		}
	}
}

type onePackage struct{ *types.Package }

func (p onePackage) Import(string) (*types.Package, error) { return p.Package, nil }

// describe type-checks a package, and the one that follows it after "//--".
func describe(t *testing.T, source string) apisurface.Surface {
	t.Helper()
	var last *types.Package
	fset, deprecated := token.NewFileSet(), map[token.Pos]bool{}
	for _, text := range slices.Backward(strings.Split(source, "//--")) {
		file, err := parser.ParseFile(fset, "mini.go", text, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range apisurface.DeprecatedNames(file) {
			deprecated[name.Pos()] = true
		}
		path := strings.TrimSuffix("k8s.io/client-go/tools/cache/"+file.Name.Name, "/cache")
		config := types.Config{Importer: onePackage{last}, IgnoreFuncBodies: true}
		if last, err = config.Check(path, fset, []*ast.File{file}, nil); err != nil {
			t.Fatal(err)
		}
	}
	surface := apisurface.Describe(last)
	surface.MarkDeprecated(func(object types.Object) bool { return deprecated[object.Pos()] }, last)
	return surface
}
