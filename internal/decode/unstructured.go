package decode

import (
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

// anyValue reads a value as unstructured content.
func (p *parser) anyValue() any {
	switch p.peek() {
	case '"':
		text, escaped := p.text()
		if shared := p.shared(text, escaped); shared != nil {
			return shared
		}
		return string(text)
	case '{':
		return p.anyObject()
	case '[':
		return p.anyArray()
	case 't', 'f':
		return p.boolean()
	case 'n':
		p.word("null")
		return nil
	}
	text, isInteger := p.number()
	if isInteger {
		if n, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			return n
		}
	}
	return parseFloat(text, 64)
}

func parseFloat(text []byte, bits int) float64 {
	f, err := strconv.ParseFloat(string(text), bits)
	if err != nil {
		decline()
	}
	return f
}

func (p *parser) anyObject() map[string]any {
	base := len(p.members)
	for more := p.open('{', '}'); more; more = p.more('}') {
		p.pushMember(p.makeString(p.key(), false))
	}
	return popMap(&p.members, base)
}

func (p *parser) pushMember(key string) {
	outer := p.secret
	if holdsSecrets(key) {
		p.secret++
	}
	value := p.anyValue()
	p.members, p.secret = append(p.members, member[any]{key, value}), outer
}

// popMap moves the members from base on into a map, which so has its final size from the start.
func popMap[V any](stack *[]member[V], base int) map[string]V {
	members := (*stack)[base:]
	m := make(map[string]V, len(members))
	for i := range members {
		m[members[i].key] = members[i].value
	}
	if len(m) != len(members) {
		decline() // a key is repeated
	}
	clear(members)
	*stack = (*stack)[:base]
	return m
}

func (p *parser) anyArray() []any {
	base := len(p.elements)
	for more := p.open('[', ']'); more; more = p.more(']') {
		element := p.anyValue()
		p.elements = append(p.elements, element)
	}
	array := make([]any, len(p.elements)-base)
	copy(array, p.elements[base:])
	clear(p.elements[base:])
	p.elements = p.elements[:base]
	return array
}

// unstructuredList reads a list as its UnmarshalJSON does: the items leave the content, and those
// that name neither kind nor apiVersion get them from the list.
func (p *parser) unstructuredList(list *unstructured.UnstructuredList) {
	list.Object = p.anyObject()
	items, isArray := list.Object["items"].([]any)
	if !isArray && list.Object["items"] != nil {
		decline()
	}
	delete(list.Object, "items")
	kind, apiVersion := strings.TrimSuffix(list.GetKind(), "List"), list.GetAPIVersion()
	list.Items = make([]unstructured.Unstructured, len(items))
	for i, content := range items {
		item := &list.Items[i]
		if item.Object, _ = content.(map[string]any); item.Object == nil {
			decline()
		}
		if item.GetKind() == "" && item.GetAPIVersion() == "" {
			item.SetKind(kind)
			item.SetAPIVersion(apiVersion)
		}
	}
}
