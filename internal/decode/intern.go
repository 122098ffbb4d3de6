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
	seed  maphash.Seed
	slots [internSlots]internSlot
}

// internSlot holds one string. Its marks are parts of hashes, and only hints: the fields are not
// written together, so each hit is verified.
type internSlot struct {
	held          atomic.Value  // in an interface, which unstructured content then shares too
	heldMark      atomic.Uint32 // spares a miss the trip to the string's memory
	candidateMark atomic.Uint32 // of the last string that missed
}

var interned internTable

func init() { interned.seed = maphash.MakeSeed() }

// find returns a shared string that equals text, or nil if the caller is to make its own.
func (t *internTable) find(text []byte) any {
	if len(text) > maxInternedLength {
		return nil
	}
	hash := maphash.Bytes(t.seed, text)
	slot, mark := &t.slots[hash%internSlots], uint32(hash>>32)
	if slot.heldMark.Load() == mark {
		held := slot.held.Load()
		if s, ok := held.(string); ok && s == string(text) {
			return held
		}
	}
	if slot.candidateMark.Swap(mark) != mark {
		return nil
	}
	var held any = string(text)
	slot.held.Store(held)
	slot.heldMark.Store(mark)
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
