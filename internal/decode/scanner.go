package decode

import "unicode/utf8"

// maxPendingNumber bounds a number that the data ends in, because it is scanned again from its start.
const maxPendingNumber = 64

// expectation is where in the grammar a scanner stopped.
type expectation uint8

const (
	expectValue expectation = iota
	expectFirstElement
	expectFirstKey
	expectKey
	expectRestOfKey
	expectColon
	expectRestOfString
	expectSeparator
)

// scanner checks the syntax of one JSON value and finds its end. It can stop at the end of the data
// and go on when there is more, so a value that arrives in pieces costs no more than a whole one.
// It never calls data incomplete that encoding/json would already have rejected. The zero value
// is at the start of a value.
type scanner struct {
	expect expectation
	depth  int
	closer [maxDepth + 1]byte // the bracket that ends the container at each depth
	commas int                // those of the outermost container
}

// scan goes on at data[i]. It returns the end of a complete value, or the place at which to go on
// with an incomplete one. Each label is a state of the grammar.
func (s *scanner) scan(data []byte, i int) (int, verdict) {
	var (
		end int
		v   verdict
		// The expectation inside the current string.
		inString = s.expect
	)
	switch s.expect {
	case expectFirstElement:
		goto firstElement
	case expectFirstKey:
		goto firstKey
	case expectKey:
		goto key
	case expectRestOfKey, expectRestOfString:
		goto restOfString
	case expectColon:
		goto colon
	case expectSeparator:
		goto separator
	}

value:
	if i >= len(data) {
		return s.pause(i, expectValue)
	}
	switch c := data[i]; c {
	case '"':
		i, inString = i+1, expectRestOfString
		goto restOfString
	case '{', '[':
		if s.depth == maxDepth {
			return i, unusual
		}
		i++
		s.depth++
		if c == '{' {
			s.closer[s.depth] = '}'
			goto firstKey
		}
		s.closer[s.depth] = ']'
		goto firstElement
	case ' ', '\n', '\t', '\r':
		i++
		goto value
	case 't':
		end, v = scanWord(data, i, "true")
	case 'f':
		end, v = scanWord(data, i, "false")
	case 'n':
		end, v = scanWord(data, i, "null")
	default:
		end, _, v = scanNumber(data, i)
	}
	if v == incomplete && end-i <= maxPendingNumber {
		return s.pause(i, expectValue)
	}
	if v != complete {
		return i, unusual
	}
	i = end

separator:
	if s.depth == 0 {
		return i, complete
	}
	if i >= len(data) {
		return s.pause(i, expectSeparator)
	}
	switch c := data[i]; {
	case c == ',':
		i++
		if s.depth == 1 {
			s.commas++
		}
		if s.closer[s.depth] == '}' {
			goto key
		}
		goto value
	case c == s.closer[s.depth]:
		s.depth--
	case !isSpace(c):
		return i, unusual
	}
	i++
	goto separator

firstElement:
	if i = skipSpace(data, i); i >= len(data) {
		return s.pause(i, expectFirstElement)
	}
	if data[i] == ']' {
		goto separator
	}
	goto value

firstKey:
	if i >= len(data) {
		return s.pause(i, expectFirstKey)
	}
	if data[i] == '}' {
		goto separator
	}
	if isSpace(data[i]) {
		i++
		goto firstKey
	}

key:
	if i >= len(data) {
		return s.pause(i, expectKey)
	}
	if data[i] != '"' {
		if !isSpace(data[i]) {
			return i, unusual
		}
		i++
		goto key
	}
	i, inString = i+1, expectRestOfKey

restOfString:
	if i = skipPlain(data, i); i >= len(data) {
		return s.pause(i, inString)
	}
	if c := data[i]; c != '"' {
		switch {
		case c >= utf8.RuneSelf:
			i++
		case c != '\\':
			return i, unusual
		default:
			if i, _, v = scanEscape(data, i); v != complete {
				s.expect = inString
				return i, v
			}
		}
		goto restOfString
	}
	if i++; inString == expectRestOfString {
		goto separator
	}

colon:
	if i >= len(data) {
		return s.pause(i, expectColon)
	}
	if i++; data[i-1] == ':' {
		goto value
	}
	if !isSpace(data[i-1]) {
		return i, unusual
	}
	goto colon
}

func (s *scanner) pause(i int, expect expectation) (int, verdict) {
	s.expect = expect
	return i, incomplete
}
