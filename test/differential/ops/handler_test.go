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
