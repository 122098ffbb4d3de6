package ops

import (
	"strings"
	"testing"
)

// handler draws one of the adapters, or a filter around one. prefix is "" or "Typed".
func (p *pair) handler(prefix string) named {
	if p.flip("filter") {
		return named{prefix + "FilteringResourceEventHandler", fields{
			"Handler": p.handler(prefix),
			"FilterFunc": callback(func(s *side, args []any) []any {
				s.note("filter", args...)
				return []any{strings.Contains(show(args[0], false), "tags:r")}
			}),
		}}
	}
	funcs := fields{}
	for _, name := range []string{"AddFunc", "UpdateFunc", "DeleteFunc"} {
		if !p.rarely("no " + name) {
			funcs[name] = noting(name)
		}
	}
	return named{prefix + oneOf(p, "adapter", "ResourceEventHandlerFuncs", "ResourceEventHandlerDetailedFuncs"), funcs}
}

func TestHandlerAdapters(t *testing.T) {
	check(t, func(p *pair) {
		handler := p.value(p.handler(""))
		p.repeat(steps{
			"OnAdd":    func() { p.call(handler, "OnAdd", p.object(), p.flip("initial")) },
			"OnUpdate": func() { p.call(handler, "OnUpdate", p.object(), p.object()) },
			"OnDelete": func() { p.call(handler, "OnDelete", p.object()) },
		})
	})
}

type idleHandler struct{}

func (*idleHandler) OnAdd(any, bool)   {}
func (*idleHandler) OnUpdate(any, any) {}
func (*idleHandler) OnDelete(any)      {}

func ignoreOne(any)      {}
func ignoreTwo(any, any) {}

// compareHandlerName compares the name that a registration gives its handler.
func (p *pair) compareHandlerName(informer twin, add string, handler any) {
	p.compare("name of "+show(handler, false), func(s *side) string {
		checker := s.get(s.get(informer, add, handler), "HasSyncedChecker")
		return strings.ReplaceAll(s.get(checker, "Name").(string), "example.com/reinform/cache", "k8s.io/client-go/tools/cache")
	})
}

func (p *pair) idleInformer() twin {
	return p.construct(nil, "NewSharedIndexInformer", nil, &thing{}, 0, map[string]any{})
}

func TestHandlerNames(t *testing.T) {
	check(t, func(p *pair) {
		idle := &idleHandler{}
		funcs := fields{
			"AddFunc":    oneOf[any](p, "add", nil, ignoreOne, idle.OnDelete, func(any) {}),
			"UpdateFunc": oneOf[any](p, "update", nil, ignoreTwo, idle.OnUpdate, func(any, any) {}),
			"DeleteFunc": oneOf[any](p, "delete", nil, ignoreOne, idle.OnDelete),
		}
		for _, handler := range []any{
			named{"ResourceEventHandlerFuncs", funcs}, pointerTo{"ResourceEventHandlerFuncs", funcs},
			p.handler(""), idle, (*idleHandler)(nil), struct{ *idleHandler }{}, &struct{ idleHandler }{}, nil,
		} {
			p.compareHandlerName(p.idleInformer(), "AddEventHandler", handler)
		}
	})
}
