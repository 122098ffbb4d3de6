package decode

import (
	"hash/maphash"
	"sync/atomic"
)

const (
	internSlots       = 1 << 13
	maxInternedLength = 256
)

// internTable lets equal strings of different objects share their bytes. One table serves the whole
// process, without a lock. A string has one slot, chosen by its hash, and takes it from the string
// that is there when it is seen for the second time: values that never repeat, such as
// resourceVersions, are neither kept nor push others out.
type internTable struct {
	seed maphash.Seed
	// strings hold them in an interface, which unstructured content then shares too.
	strings [internSlots]atomic.Value
	// candidates hold part of the hash of the last string that missed each slot.
	candidates [internSlots]atomic.Uint32
}

var interned internTable

func init() { interned.seed = maphash.MakeSeed() }

// find returns a shared string that equals text, or nil if the caller is to make its own.
func (t *internTable) find(text []byte) any {
	if len(text) > maxInternedLength {
		return nil
	}
	hash := maphash.Bytes(t.seed, text)
	slot := hash % internSlots
	held := t.strings[slot].Load()
	if s, ok := held.(string); ok && s == string(text) {
		return held
	}
	if mark := uint32(hash >> 32); t.candidates[slot].Swap(mark) != mark {
		return nil
	}
	held = string(text)
	t.strings[slot].Store(held)
	return held
}

// holdsSecrets reports whether a member of this name may hold a Secret's values. Going by the name
// also finds a Secret inside another object, and one whose kind comes after its data.
func holdsSecrets(name string) bool {
	return name == "data" || name == "stringData"
}

// shared is the intern table's find for a string that p has read. A string with escapes is mostly an
// embedded document, such as a Secret's last applied configuration, and is left out.
func (p *parser) shared(text []byte, escaped bool) any {
	if escaped || p.secret > 0 {
		return nil
	}
	return interned.find(text)
}

// makeString turns the results of text into a string that does not point into the input.
func (p *parser) makeString(text []byte, escaped bool) string {
	if len(text) > 1 { // shorter strings cost no memory
		if s, ok := p.shared(text, escaped).(string); ok {
			return s
		}
	}
	return string(text)
}
