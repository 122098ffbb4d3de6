package decode

import (
	"bytes"
	"sync"
	"unicode/utf16"
	"unicode/utf8"
)

// maxSpareBytes bounds each piece of working memory that is kept for the next input.
const maxSpareBytes = 64 << 10

// parser reads the tokens of one complete JSON object, checking their syntax as it goes. Every method
// declines what it does not expect. A parser that has declined is dropped, so nothing is cleaned up.
type parser struct {
	data  []byte
	pos   int
	depth int

	// The values of these members of the outermost object, once they have been passed.
	apiVersion, kind rootMember

	// secret counts the enclosing members whose strings must stay out of the intern table.
	secret int

	// Working memory. The stacks hold the children of all open containers, and are zero above that.
	unquoted []byte
	members  []member[any]
	pairs    []member[string]
	elements []any
}

type rootMember struct {
	seen  bool
	value []byte
}

type member[V any] struct {
	key   string
	value V
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(data []byte) *parser {
	p := parsers.Get().(*parser)
	p.data = data
	return p
}

// rewind goes back to the start of the input.
func (p *parser) rewind() {
	p.pos, p.depth, p.apiVersion, p.kind = 0, 0, rootMember{}, rootMember{}
}

// release ends the use of p.
func (p *parser) release() {
	const largestEntry = 32
	if cap(p.unquoted) > maxSpareBytes {
		p.unquoted = nil
	}
	if max(cap(p.members), cap(p.pairs), cap(p.elements))*largestEntry > maxSpareBytes {
		p.members, p.pairs, p.elements = nil, nil, nil
	}
	p.data = nil
	p.rewind()
	parsers.Put(p)
}

// end expects nothing but white space.
func (p *parser) end() {
	if skipSpace(p.data, p.pos) != len(p.data) {
		decline()
	}
}

// peek moves to the next token and returns its first byte. At the end of the data it declines,
// through the index out of range: a check of its own would keep it from being inlined.
func (p *parser) peek() byte {
	for {
		if c := p.data[p.pos]; c > ' ' || !isSpace(c) {
			return c
		}
		p.pos++
	}
}

func (p *parser) expect(c byte) {
	if p.peek() != c {
		decline()
	}
	p.pos++
}

// open enters a container and reports whether it has a first child. If not, it leaves it again.
func (p *parser) open(opener, closer byte) bool {
	p.expect(opener)
	if p.peek() == closer {
		p.pos++
		return false
	}
	if p.depth++; p.depth > maxDepth {
		decline()
	}
	return true
}

// more reports whether the container has another child. If not, it leaves it.
func (p *parser) more(closer byte) bool {
	c := p.peek()
	p.pos++
	if c == ',' {
		return true
	}
	if c != closer {
		decline()
	}
	p.depth--
	return false
}

// key reads a member's name and the colon. The result lasts until the next string is read.
func (p *parser) key() []byte {
	key, escaped := p.text()
	p.expect(':')
	if p.depth == 1 {
		if escaped {
			key = bytes.Clone(key)
		}
		p.noteRootMember(key, "kind", &p.kind)
		p.noteRootMember(key, "apiVersion", &p.apiVersion)
	}
	return key
}

// noteRootMember keeps the value ahead if key is name. The stock serializer picks the Go type by the
// last member that matches in any case, so only a single exact match is safe.
func (p *parser) noteRootMember(key []byte, name string, into *rootMember) {
	if len(key) < len(name) || !bytes.EqualFold(key, []byte(name)) {
		return
	}
	start := p.pos
	value, escaped := p.text()
	if into.seen || string(key) != name {
		decline()
	}
	if escaped {
		value = bytes.Clone(value)
	}
	*into, p.pos = rootMember{true, value}, start
}

// text reads a string. The result is part of the input, or if escaped, lasts until the next string.
func (p *parser) text() (text []byte, escaped bool) {
	p.expect('"')
	start := p.pos
	end := skipPlain(p.data, start)
	if p.data[end] != '"' {
		return p.restOfText(start, end)
	}
	p.pos = end + 1
	return p.data[start:end], false
}

// restOfText goes on at i with a string that began at start and is not plain ASCII. It declines
// whatever the stock serializer would have to replace or combine.
func (p *parser) restOfText(start, i int) (text []byte, escaped bool) {
	data, text := p.data, p.unquoted[:0]
	for ; data[i] != '"'; i = skipPlain(data, i) {
		if data[i] == '\\' {
			end, unit, v := scanEscape(data, i)
			if v != complete || utf16.IsSurrogate(unit) {
				decline()
			}
			text = utf8.AppendRune(append(text, data[start:i]...), unit)
			start, i, escaped = end, end, true
			continue
		}
		_, size := utf8.DecodeRune(data[i:])
		if size == 1 { // a control character, or invalid UTF-8
			decline()
		}
		i += size
	}
	p.pos = i + 1
	if !escaped {
		return data[start:i], false
	}
	p.unquoted = append(text, data[start:i]...)
	return p.unquoted, true
}

// number reads a number, and reports whether it has neither fraction nor exponent.
func (p *parser) number() (text []byte, isInteger bool) {
	p.peek()
	start := p.pos
	end, isInteger, v := scanNumber(p.data, start)
	if v != complete {
		decline()
	}
	p.pos = end
	return p.data[start:end], isInteger
}

func (p *parser) boolean() bool {
	if p.peek() == 't' {
		p.word("true")
		return true
	}
	p.word("false")
	return false
}

func (p *parser) word(word string) {
	end, v := scanWord(p.data, p.pos, word)
	if v != complete {
		decline()
	}
	p.pos = end
}

// raw passes over a value and returns its bytes, which are part of the input.
func (p *parser) raw() []byte {
	p.peek()
	var s scanner
	start := p.pos
	end, v := s.scan(p.data, start)
	if v != complete {
		decline()
	}
	p.pos = end
	return p.data[start:end:end]
}
