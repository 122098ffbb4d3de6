package decode

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
)

// maxDepth is the deepest nesting that the fast path follows. The stock limit is 10,000.
const maxDepth = 200

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' }

func isDigit(c byte) bool { return c-'0' < 10 }

// skipSpace returns the index of the first byte from i on that is not white space.
func skipSpace(data []byte, i int) int {
	for i < len(data) && isSpace(data[i]) {
		i++
	}
	return i
}

// skipPlain returns the index of the first byte from i on that needs attention inside a string: a
// quote, a backslash, a control character or a byte that is not ASCII.
func skipPlain(data []byte, i int) int {
	const ones = 0x0101010101010101
	for ; i+8 <= len(data); i += 8 {
		// A subtraction sets the top bit of a byte that it takes below zero. Its borrow disturbs
		// only later bytes, so the first top bit is exact.
		word := binary.LittleEndian.Uint64(data[i : i+8])
		marks := ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones) | (word - ones*' ') | word
		if marks &= ones * 0x80; marks != 0 {
			return i + bits.TrailingZeros64(marks)/8
		}
	}
	for i < len(data) && data[i] >= ' ' && data[i] < utf8.RuneSelf && data[i] != '"' && data[i] != '\\' {
		i++
	}
	return i
}

// verdict is the result of looking at a token or a value.
type verdict uint8

const (
	complete   verdict = iota
	incomplete         // valid so far, and the data ends
	unusual            // invalid, or beyond the fast path's limits
)

// scanNumber returns the end of the number at i, and whether it has neither fraction nor exponent.
func scanNumber(data []byte, i int) (end int, isInteger bool, v verdict) {
	if i < len(data) && data[i] == '-' {
		i++
	}
	if i+1 < len(data) && data[i] == '0' {
		i++
	} else if i, v = scanDigits(data, i); v != complete {
		return i, false, v
	}
	isInteger = true
	if data[i] == '.' {
		isInteger = false
		if i, v = scanDigits(data, i+1); v != complete {
			return i, false, v
		}
	}
	if data[i] == 'e' || data[i] == 'E' {
		if i++; i < len(data) && (data[i] == '+' || data[i] == '-') {
			i++
		}
		i, v = scanDigits(data, i)
		return i, false, v
	}
	return i, isInteger, complete
}

// scanDigits returns the end of a run of digits at i. A complete run has a byte after it.
func scanDigits(data []byte, i int) (end int, v verdict) {
	for end = i; end < len(data); end++ {
		if !isDigit(data[end]) {
			if end == i {
				return end, unusual
			}
			return end, complete
		}
	}
	return end, incomplete
}

// scanWord returns the end of word, which is expected at i.
func scanWord(data []byte, i int, word string) (end int, v verdict) {
	end = min(i+len(word), len(data))
	switch {
	case string(data[i:end]) != word[:end-i]:
		return i, unusual
	case end-i < len(word):
		return i, incomplete
	}
	return end, complete
}

// unescaped maps the byte after a backslash to the byte that the two stand for.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// scanEscape returns the end of the escape at i, and the UTF-16 code unit that it stands for.
func scanEscape(data []byte, i int) (end int, unit rune, v verdict) {
	switch {
	case i+1 == len(data):
		return i, 0, incomplete
	case unescaped[data[i+1]] != 0:
		return i + 2, rune(unescaped[data[i+1]]), complete
	case data[i+1] != 'u':
		return i, 0, unusual
	}
	for end = i + 2; end < i+6; end++ {
		if end == len(data) {
			return i, 0, incomplete
		}
		switch c := data[end]; {
		case isDigit(c):
			unit = unit<<4 | rune(c-'0')
		case (c|0x20)-'a' < 6:
			unit = unit<<4 | rune((c|0x20)-'a'+10)
		default:
			return i, 0, unusual
		}
	}
	return end, unit, complete
}
