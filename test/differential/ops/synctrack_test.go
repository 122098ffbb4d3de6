package ops

import (
	"errors"
	"testing"
)

func TestLazy(t *testing.T) {
	check(t, func(p *pair) {
		evaluate := func() fields {
			return fields{"Evaluate": noting("evaluate", p.upTo("value", 9), oneOf(p, "error", nil, errors.New("failed")))}
		}
		lazy := p.value(named{"Lazy", evaluate()})
		p.repeat(steps{
			"Get":      func() { p.call(lazy, "Get") },
			"Notify":   func() { p.call(lazy, "Notify") },
			"Evaluate": func() { p.set(lazy, evaluate()) },
		})
	})
}
