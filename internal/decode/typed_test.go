package decode

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/intstr"
	utiljson "k8s.io/apimachinery/pkg/util/json"
)

// Types that reflect cannot make.
type (
	namedString  string
	namedByte    byte
	namedAny     any
	namedLabels  map[string]string
	namedPointer *keeper
	countingList []int
	valueMethod  map[string]int
	recursive    struct {
		A *recursive
		B []recursive
	}
	unexported       struct{ A, B int }
	Exported         struct{ A, C string }
	Rival            struct{ A bool }
	embedsUnexported struct {
		unexported
		B string
	}
	embedsUnexportedPointer struct{ *unexported }
	namesUnexported         struct {
		unexported `json:"a"`
	}
	embedsRivals struct {
		Exported
		Rival
	}
	embedsNonStructs struct {
		namedString //nolint:unused // the decoder must pass it over
		time.Month
	}
	EmbedsItself struct {
		*EmbedsItself
		A int
	}
	embedsTime struct{ metav1.Time }
	// embedsTwoUnmarshalers has no UnmarshalJSON, since the two are ambiguous.
	embedsTwoUnmarshalers struct {
		keeper
		selfPointer
	}
)

func (l *countingList) UnmarshalJSON(data []byte) error { *l = append(*l, len(data)); return nil }
func (m valueMethod) UnmarshalJSON([]byte) error        { return nil }

// leaves gives each type a few values that fit it.
var leaves = []struct {
	pointer any
	values  string // separated by |
}{
	{new(string), `""|"a"|"é\n\u0041"|"some more than eight"`}, {new(namedString), `"n"`}, {new(bool), `true|false`},
	{new(int), `0|-7`}, {new(int8), `127|-128|128`}, {new(int64), `-9223372036854775808`}, {new(uint8), `255`},
	{new(uint64), `18446744073709551615`}, {new(uintptr), `1`}, {new(float32), `0.1|16777217|3.4e38`}, {new(float64), `-0|1E-400|1.5`},
	{new([]byte), `""|"AQ=="|[1]`}, {new([]namedByte), `"AQID"|[]`}, {new(json.Number), `1.0|"2"|"x"`}, {new(json.RawMessage), `[ 1 ]`},
	{new(any), `1|1.0|"s"|{"a":[]}|-9223372036854775809`}, {new(namedAny), `[1]`}, {new(fmt.Stringer), `null`}, {new(chan int), `null`},
	{new(namedLabels), `{}|{"a":"b","c":null}`}, {new(map[string]any), `{"a":null}`}, {new(corev1.ResourceList), `{"a":"1","b":null}`},
	{new(metav1.Time), `"2024-01-02T03:04:05Z"|"2024-01-02T03:04:05.5-07:00"`}, {new(metav1.MicroTime), `"2024-01-02T03:04:05.000006Z"`},
	{new(metav1.Duration), `"1h"`}, {new(time.Time), `"2024-01-02T03:04:05Z"`}, {new(intstr.IntOrString), `1|"1"|""`},
	{new(resource.Quantity), `"1Ki"|1e3|"0.0000000001"`}, {new(metav1.FieldsV1), `{"f:a":{}}`}, {new(runtime.RawExtension), `{ }|1`},
	{new(unstructured.Unstructured), `{"kind":"K"}`}, {new(keeper), `1|"k"|[{}]`}, {new([]selfPointer), `[1,2,3]`}, {new([][1]selfPointer), `[[1],[2]]`},
	{new([]struct{ A selfPointer }), `[{"A":1},{"A":2}]`}, {new(map[string]selfPointer), `{"a":1,"b":2}`},
	{new(upperText), `"u"`}, {new(namedPointer), `{"Bytes":"AQ=="}`}, {new(countingList), `[]|null`}, {new(valueMethod), `{"a":1}`},
	{new(recursive), `{"A":{"B":[{"B":[{},{"A":{}}]},{}]}}`}, {new(embedsUnexported), `{"A":1,"B":"b"}`},
	{new(embedsUnexportedPointer), `{}|{"A":1}`}, {new(namesUnexported), `{"a":{"A":1}}`}, {new(embedsRivals), `{"A":"a","C":"c"}`},
	{new(embedsNonStructs), `{"namedString":"n","Month":2}`}, {new(EmbedsItself), `{"A":1}`}, {new(embedsTime), `"2024-01-02T03:04:05Z"`},
	{new(embedsTwoUnmarshalers), `{"Text":"t"}`}, {new(struct{ keeper }), `{"Bytes":"AQ=="}`}, {new(struct{ *Exported }), `{}|{"A":null}`},
}

var (
	fieldNames = []string{"A", "B", "C", "Data", "Ab", "Éa"}
	fieldTags  = []string{"", "", "", "a", "a", "b,omitempty", "A", "data", ",inline", ",omitzero", "-", "-,", "c,string", "a b", "a'b", "é", "$c.d/e"}
	keys       = []string{"A", "B", "C", "a", "b", "c", "Data", "data", "Ab", "AB", "-", "a b", "a'b", "é", "Éa", "$c.d/e", "", `\u0061`, "1"}
)

// shape is a random Go type with a way to write JSON that mostly fits it.
type shape struct {
	goType  reflect.Type
	write   func(*rand.Rand) string
	members func(*rand.Rand) []string // of a struct
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }

func (s shape) value(random *rand.Rand) string {
	switch random.IntN(60) {
	case 0, 1, 2, 3:
		return "null"
	case 4:
		return pick(random, strings.Split(pick(random, leaves).values, "|"))
	case 5:
		return "\n " + s.write(random) + "\t"
	}
	return s.write(random)
}

func randomShape(random *rand.Rand, depth int) shape {
	if depth == 0 || random.IntN(3) == 0 {
		leaf := pick(random, leaves)
		return shape{goType: reflect.TypeOf(leaf.pointer).Elem(), write: func(r *rand.Rand) string { return pick(r, strings.Split(leaf.values, "|")) }}
	}
	elem := randomShape(random, depth-1)
	several := func(r *rand.Rand, prefix func() string) string {
		parts := make([]string, r.IntN(4))
		for i := range parts {
			parts[i] = prefix() + elem.value(r)
		}
		return strings.Join(parts, ",")
	}
	array := func(r *rand.Rand) string { return "[" + several(r, func() string { return "" }) + "]" }
	switch random.IntN(9) {
	case 0, 1:
		return shape{goType: reflect.PointerTo(elem.goType), write: elem.write}
	case 2, 3:
		return shape{goType: reflect.SliceOf(elem.goType), write: array}
	case 4:
		return shape{goType: reflect.ArrayOf(2, elem.goType), write: array}
	case 5:
		key := pick(random, []any{"", "", namedString(""), upperText(""), json.Number(""), 0})
		return shape{goType: reflect.MapOf(reflect.TypeOf(key), elem.goType), write: func(r *rand.Rand) string {
			return "{" + several(r, func() string { return `"` + pick(r, keys) + `":` }) + "}"
		}}
	}
	return randomStruct(random, depth)
}

func randomStruct(random *rand.Rand, depth int) shape {
	var (
		fields  []reflect.StructField
		writers []func(*rand.Rand) []string
	)
	for _, i := range random.Perm(len(fieldNames))[:1+random.IntN(4)] {
		tag := pick(random, fieldTags)
		f := reflect.StructField{Name: fieldNames[i], Tag: reflect.StructTag(`json:"` + tag + `"`), Anonymous: depth > 1 && random.IntN(4) == 0}
		s := randomShape(random, depth-1)
		if f.Anonymous {
			if s = randomStruct(random, depth-1); random.IntN(2) == 0 {
				s.goType = reflect.PointerTo(s.goType)
			}
		}
		f.Type = s.goType
		name, _, _ := strings.Cut(tag, ",")
		fields, writers = append(fields, f), append(writers, func(r *rand.Rand) []string {
			switch {
			case r.IntN(10) == 0:
				return []string{`"` + pick(r, keys) + `":` + s.value(r)}
			case name != "" && r.IntN(8) > 0:
				return []string{`"` + name + `":` + s.value(r)}
			case f.Anonymous:
				return s.members(r)
			}
			return []string{`"` + f.Name + `":` + s.value(r)}
		})
	}
	members := func(r *rand.Rand) (all []string) {
		for _, i := range r.Perm(len(writers))[r.IntN(2):] {
			all = append(all, writers[i](r)...)
		}
		return all
	}
	return shape{reflect.StructOf(fields), func(r *rand.Rand) string { return "{" + strings.Join(members(r), ",") + "}" }, members}
}

// shapeNumber returns one of a bounded number of types, since reflect never frees them.
func shapeNumber(n uint16) shape { return randomStruct(rand.New(rand.NewPCG(uint64(n%8192), 0)), 3) }

// compareValue fails if the plan takes data, unless the stock decoder makes the same of it. A type
// that reflect has made cannot be a runtime.Object, so this does not go through rest.
func compareValue(t testing.TB, goType reflect.Type, data []byte) (taken bool) {
	t.Helper()
	got, input := reflect.New(goType), []byte(string(data))
	func() {
		defer func() { _ = recover() }()
		p := newParser(input)
		p.value(planOf(goType), got.Elem())
		p.end()
		p.release()
		taken = true
	}()
	if !taken {
		return false
	}
	clear(input)
	want := reflect.New(goType)
	if err := utiljson.Unmarshal(data, want.Interface()); err != nil {
		t.Fatalf("%s: %s was taken into %v, but: %v", mismatch, data, goType, err)
	}
	mustEqual(t, fmt.Append(nil, goType, " ", string(data)), want.Interface(), got.Interface())
	return true
}

func TestRandomTypes(t *testing.T) {
	const types, each = 1500, 6
	random, taken, planned := rand.New(rand.NewPCG(3, 4)), 0, 0
	for n := range uint16(types) {
		s := shapeNumber(n)
		if planOf(s.goType).method == asStruct {
			planned++
		}
		for range each {
			if compareValue(t, s.goType, []byte(s.write(random))) {
				taken++
			}
		}
	}
	if taken < types*each/2 || planned < types/3 {
		t.Errorf("only %d values were taken, and %d types have a plan", taken, planned)
	}
}

func TestEveryValueIntoEveryLeaf(t *testing.T) {
	values := []string{"null"}
	for _, leaf := range leaves {
		values = append(values, strings.Split(leaf.values, "|")...)
	}
	for _, leaf := range leaves {
		pointer := reflect.TypeOf(leaf.pointer)
		for _, fieldType := range []reflect.Type{pointer.Elem(), pointer} {
			holder := reflect.StructOf([]reflect.StructField{{Name: "A", Type: fieldType}})
			for _, value := range values {
				compareValue(t, holder, []byte(`{"A":`+value+`}`))
			}
		}
	}
}

func TestWideStructs(t *testing.T) {
	for _, width := range []int{65, maxFields, maxFields + 1} {
		var fields []reflect.StructField
		var members []string
		for i := range width {
			fields = append(fields, reflect.StructField{Name: fmt.Sprintf("F%03dxxxxx", i), Type: reflect.TypeFor[[]int]()})
			members = append(members, fmt.Sprintf(`"%s":[%d]`, fields[i].Name, i))
		}
		wide, all := reflect.StructOf(fields), strings.Join(members, ",")
		if !compareValue(t, wide, []byte("{"+all+"}")) {
			t.Errorf("%d fields were declined", width)
		}
		compareValue(t, wide, []byte(`{`+all+`,"`+fields[width-1].Name+`":null}`))
	}
}

// FuzzTypes compares the plans of random struct types with the stock decoder.
func FuzzTypes(f *testing.F) {
	random := rand.New(rand.NewPCG(5, 6))
	for n := range uint16(200) {
		f.Add(n, uint64(n), []byte(shapeNumber(n).write(random)))
	}
	f.Fuzz(func(t *testing.T, n uint16, seed uint64, data []byte) {
		s := shapeNumber(n)
		compareValue(t, s.goType, data)
		compareValue(t, s.goType, []byte(s.write(rand.New(rand.NewPCG(seed, 0)))))
	})
}
