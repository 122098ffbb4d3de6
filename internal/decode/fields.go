package decode

import (
	"math/bits"
	"reflect"
	"slices"
	"strings"
)

// maxFields is the most fields that a struct with a plan may have.
const maxFields = 256

// field is a field of a struct, or of one that it embeds, as JSON names it.
type field struct {
	name    string
	through []int // the embedded fields that lead to it
	index   int
	number  uint8 // among the fields of the table
	secret  bool
	plan    planRef
}

// fieldTable finds the fields of one struct type by their exact names. It is a hash table with
// linear probing that is at most a quarter full, and never changes.
type fieldTable struct {
	fields []*field
	slots  []uint16 // an index into fields plus one, or zero
}

// newFieldTable returns nil for a struct that is better left to the stock decoder.
func newFieldTable(t reflect.Type) *fieldTable {
	all, ok := collectFields(t, nil, map[reflect.Type]bool{})
	if !ok || len(all) > maxFields {
		return nil
	}
	table := &fieldTable{slots: make([]uint16, 4<<bits.Len(uint(len(all))))}
	// A field hides those of its name that are embedded deeper.
	slices.SortStableFunc(all, func(a, b *field) int { return len(a.through) - len(b.through) })
	for _, f := range all {
		slot, rival := table.probe([]byte(f.name))
		if rival == nil {
			f.number = uint8(len(table.fields))
			table.fields = append(table.fields, f)
			table.slots[slot] = uint16(len(table.fields))
		} else if len(rival.through) == len(f.through) {
			return nil
		}
	}
	return table
}

// probe returns the field of that name, or else the slot that it would take.
func (t *fieldTable) probe(name []byte) (slot uint32, f *field) {
	if n := len(name); n > 0 {
		slot = (uint32(n) | uint32(name[0])<<8 | uint32(name[n/2])<<16 | uint32(name[n-1])<<24) * 0x9e3779b1 >> 20
	}
	for ; ; slot++ {
		slot &= uint32(len(t.slots) - 1)
		if t.slots[slot] == 0 {
			return slot, nil
		}
		if f := t.fields[t.slots[slot]-1]; f.name == string(name) {
			return slot, f
		}
	}
}

// collectFields lists the fields of t and of the structs that it embeds. It fails at the option
// "string", an odd name, a struct that is embedded twice, and an embedded field that cannot be set.
func collectFields(t reflect.Type, through []int, visited map[reflect.Type]bool) (fields []*field, ok bool) {
	if visited[t] {
		return nil, false
	}
	visited[t] = true
	for i := range t.NumField() {
		declared := t.Field(i)
		target := declared.Type
		if target.Kind() == reflect.Pointer {
			target = target.Elem()
		}
		embedsStruct := declared.Anonymous && target.Kind() == reflect.Struct
		tag := declared.Tag.Get("json")
		if tag == "-" || !declared.IsExported() && !embedsStruct {
			continue
		}
		options := strings.Split(tag, ",")
		name := options[0]
		if slices.Contains(options[1:], "string") || strings.ContainsFunc(name, isOddInName) {
			return nil, false
		}
		if !declared.IsExported() && (name != "" || target != declared.Type) {
			return nil, false
		}
		if embedsStruct && name == "" {
			promoted, ok := collectFields(target, append(slices.Clone(through), i), visited)
			if !ok {
				return nil, false
			}
			fields = append(fields, promoted...)
			continue
		}
		if name == "" {
			name = declared.Name
		}
		fields = append(fields, &field{name: name, through: through, index: i, secret: holdsSecrets(name), plan: planRef{goType: declared.Type}})
	}
	return fields, true
}

func isOddInName(r rune) bool {
	return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.$/:@", r)
}

// in returns the field of the struct v. It allocates the embedded structs on the way.
func (f *field) in(v reflect.Value) reflect.Value {
	for _, i := range f.through {
		if v = v.Field(i); v.Kind() == reflect.Pointer {
			if v.IsNil() {
				v.Set(reflect.New(v.Type().Elem()))
			}
			v = v.Elem()
		}
	}
	return v.Field(f.index)
}
