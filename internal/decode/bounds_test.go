package decode

import (
	"bytes"
	"flag"
	"fmt"
	"hash/maphash"
	goruntime "runtime"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

var largeFrames = flag.Bool("large-frames", false, "also test frames at the stock limit of 16 MiB, which is slow under -race")

func nested(opener, closer string, depth int) string {
	return strings.Repeat(opener, depth) + "null" + strings.Repeat(closer, depth)
}

func TestDepthLimits(t *testing.T) {
	const stockLimit = 10000
	for _, limit := range []int{maxDepth, stockLimit} {
		// The event, the object and its spec are three levels.
		for depth := limit - 3; depth <= limit; depth++ {
			for _, spec := range []string{`{"any":` + nested("[", "]", depth) + `}`, `{"unknown":` + nested(`{"a":`, "}", depth) + `}`} {
				compareWatch(t, typedClient, reply{body: jsonWatch(widget(spec), podJSON)})
				compareList(t, typedClient, reply{body: []byte(widget(spec))}, nil)
			}
		}
	}
	for depth, want := range map[int]counts{maxDepth/2 - 2: {taken: 1}, maxDepth / 2: {declined: 1}} {
		r := reply{body: jsonWatch(widget(nested(`{"children":[`, "]}", depth)))}
		if typed, dynamic := compareWatch(t, typedClient, r), compareWatch(t, dynamicClient, r); typed != want || dynamic != want {
			t.Errorf("%d levels of children: typed %+v, dynamic %+v", depth, typed, dynamic)
		}
	}
}

func TestFrameSizes(t *testing.T) {
	const stockLimit = 16 << 20
	sizes := []int{1023, 1024, 1025, 2048, 2049}
	if *largeFrames {
		sizes = append(sizes, stockLimit, stockLimit+1)
	}
	for _, size := range sizes {
		const before, after = `{"type":"ADDED","object":{"kind":"Pod","apiVersion":"v1","padding":"`, `"}}`
		frame := before + strings.Repeat("x", size-len(before+after)) + after
		got := compareWatch(t, typedClient, reply{body: append([]byte(frame), jsonWatch(podJSON)...), readSize: 30000})
		if (got.taken == 2) != (size <= stockLimit) {
			t.Errorf("%+v for a frame of %d bytes", got, size)
		}
	}
}

// hostileSpecs make inputs that grow with n.
var hostileSpecs = map[string]func(n int) string{
	"map keys":     func(n int) string { return `{"data":` + manyKeys(n) + `}` },
	"any keys":     func(n int) string { return `{"any":` + manyKeys(n) + `}` },
	"unknown keys": manyKeys,
	"elements":     func(n int) string { return `{"texts":[` + strings.Repeat(`"",`, n) + `""]}` },
	"escapes":      func(n int) string { return `{"text":"` + strings.Repeat(`\né`, n) + `"}` },
	"digits":       func(n int) string { return `{"unknown":` + strings.Repeat("1", n) + `}` },
	"spaces":       func(n int) string { return `{` + strings.Repeat(" ", n) + `}` },
	"deep and wide": func(n int) string {
		return strings.Repeat(`{"children":[`, 90) + `{"any":[` + strings.Repeat(nested("[", "]", 10)+",", n/10) + `1]}` + strings.Repeat("]}", 90)
	},
}

func manyKeys(n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, `"k%06d":"",`, i)
	}
	return "{" + text.String() + `"":""}`
}

func TestMemoryIsLinear(t *testing.T) {
	for name, spec := range hostileSpecs {
		allocated := func(n int) uint64 {
			r := reply{body: jsonWatch(widget(spec(n))), readSize: 16}
			var before, after goruntime.MemStats
			goruntime.ReadMemStats(&before)
			events := r.watch(t, fast(typedClient))
			goruntime.ReadMemStats(&after)
			if _, ok := events[0].Object.(*Widget); !ok {
				t.Fatalf("%s: %+v", name, events[0].Object)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := allocated(2000), allocated(20000); large > 25*small {
			t.Errorf("%s: ten times the input takes %d bytes in place of %d", name, large, small)
		}
	}
}

// Time is linear as long as the scanner does not go back over what came with earlier reads.
func TestScannerNeverGoesFarBack(t *testing.T) {
	for name, spec := range hostileSpecs {
		data := []byte(widget(spec(1000)))
		var s scanner
		for arrived, at, v := 1, 0, incomplete; v == incomplete; arrived++ {
			if at, v = s.scan(data[:arrived], at); v == incomplete && arrived-at > maxPendingNumber {
				t.Fatalf("%s: with %d bytes, the scanner goes on at %d", name, arrived, at)
			}
		}
	}
}

// BenchmarkHostile shows that the time for each byte does not grow with the input.
func BenchmarkHostile(b *testing.B) {
	for name, spec := range hostileSpecs {
		for _, n := range []int{1e4, 1e6} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				r := reply{body: jsonWatch(widget(spec(n))), readSize: 16}
				b.SetBytes(int64(len(r.body)))
				for b.Loop() {
					r.watch(b, fast(typedClient))
				}
			})
		}
	}
}

// internedStrings returns what the table holds.
func internedStrings() (held []string) {
	for i := range interned.slots {
		if s, ok := interned.slots[i].held.Load().(string); ok {
			held = append(held, s)
		}
	}
	return held
}

func TestRepeatedStringsAreShared(t *testing.T) {
	text := []byte("a repeated value")
	interned.find(text)
	interned.find(text)
	p := &parser{}
	if allocs := testing.AllocsPerRun(10, func() { sink = p.makeString(text, false) }); allocs != 0 || sink != string(text) {
		t.Errorf("%v allocations for %q", allocs, sink)
	}
}

var sink string

func TestEqualHashesAreNotEnough(t *testing.T) {
	text := []byte("wanted")
	hash := maphash.Bytes(interned.seed, text)
	slot := &interned.slots[hash%internSlots]
	slot.held.Store("another")
	slot.heldMark.Store(uint32(hash >> 32))
	mustEqual(t, text, string(text), new(parser).makeString(text, false))
}

func TestUniqueStringsAreNotKept(t *testing.T) {
	for i := range 20 * internSlots {
		interned.find(fmt.Append(nil, "unique ", i))
	}
	if kept := strings.Count(strings.Join(internedStrings(), "\n"), "unique "); kept > 2 { // a collision is possible
		t.Errorf("%d unique strings are kept", kept)
	}
}

func TestLargeValuesAndSecretsAreNotKept(t *testing.T) {
	secret := string(encode(t, runtime.ContentTypeJSON, &corev1.Secret{Data: map[string][]byte{"key": []byte("hidden")}, StringData: map[string]string{"key": "hidden"}}))
	for _, object := range []string{
		secret,
		`{"apiVersion":"v1","data":{"key":"aGlkZGVu"},"kind":"Secret"}`,
		widget(`{"any":[` + secret + `]}`),
		widget(`{"byName":{"data":{"text":"hidden"}}}`),
		widget(fmt.Sprintf(`{"text":%q}`, secret)),
		widget(`{"text":"hidden` + strings.Repeat("x", maxInternedLength) + `"}`),
	} {
		for _, client := range []runtime.NegotiatedSerializer{typedClient, dynamicClient} {
			if got := compareWatch(t, client, reply{body: bytes.Repeat(jsonWatch(object), 3)}); got.taken != 3 {
				t.Fatalf("%+v for %s", got, object)
			}
			if held := strings.Join(internedStrings(), "\n"); strings.Contains(held, "hidden") || strings.Contains(held, "aGlkZGVu") {
				t.Fatalf("the table keeps a value of %s", object)
			}
		}
	}
}
