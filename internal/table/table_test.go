package table

import (
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type item struct {
	key  string
	tags []string
}

var testIndexers = []Indexer{
	{Name: "tags", Values: func(obj any) ([]string, error) { return obj.(*item).tags, nil }},
	{Name: "key", Single: func(obj any) (string, bool) { return obj.(*item).key, true }},
}

// oracle is what a table should hold.
type oracle map[string]*item

func (o oracle) keysWith(tags ...string) (keys []string) {
	for key, it := range o {
		if slices.ContainsFunc(it.tags, func(tag string) bool { return slices.Contains(tags, tag) }) {
			keys = append(keys, key)
		}
	}
	return keys
}

func sameSet(t *testing.T, what string, got, want []string) {
	t.Helper()
	slices.Sort(got)
	slices.Sort(want)
	if !slices.Equal(got, want) {
		t.Fatalf("%s: got %q, want %q", what, got, want)
	}
}

func (o oracle) keysOf(t *testing.T, objects []any) (keys []string) {
	t.Helper()
	for _, obj := range objects {
		if it := obj.(*item); o[it.key] != it {
			t.Fatalf("got a stale object for %q", it.key)
		}
		keys = append(keys, obj.(*item).key)
	}
	return keys
}

func (o oracle) check(t *testing.T, table *Table) {
	t.Helper()
	keys := slices.Collect(maps.Keys(o))
	sameSet(t, "Keys", table.Keys(), keys)
	sameSet(t, "Objects", o.keysOf(t, table.Objects()), keys)
	sameSet(t, "unique values", table.Values(1), keys)
	byTag := map[string][]string{}
	for key, it := range o {
		if got, _ := table.Get(key); got != it {
			t.Fatalf("Get(%q) = %v, want %v", key, got, it)
		}
		sameSet(t, "unique index", table.KeysWith(1, key), []string{key})
		tags := slices.Compact(slices.Sorted(slices.Values(it.tags)))
		if got := table.contents.AppendValues(nil, 0, key); !slices.Equal(got, tags) {
			t.Fatalf("the index remembers %q for %q, want %q", got, key, tags)
		}
		for _, tag := range tags {
			byTag[tag] = append(byTag[tag], key)
		}
	}
	sameSet(t, "tag values", table.Values(0), slices.Collect(maps.Keys(byTag)))
	for tag, want := range byTag {
		sameSet(t, "tag "+tag, o.keysOf(t, table.ObjectsWith(0, tag)), want)
		scoped := table.contents.SnapshotWith(0, tag)
		sameSet(t, "snapshot of "+tag, o.keysOf(t, occupied(&scoped, &scoped.objects)), want)
		sameSet(t, "keys in the snapshot of "+tag, occupied(&scoped, &scoped.keys), want)
		if got := table.CountWith(0, tag, "none"); got != len(want) {
			t.Fatalf("CountWith(%q) = %d, want %d", tag, got, len(want))
		}
	}
	sameSet(t, "long union", o.keysOf(t, table.ObjectsWith(0, "0", "common", "1")), o.keysWith("0", "common", "1"))
	sameSet(t, "union", o.keysOf(t, table.ObjectsWith(0, "0", "1", "0", "none")), o.keysWith("0", "1"))
}

// The table grows to several pages and shrinks to nothing, twice, while
// snapshots taken on the way must stay as they were.
func TestTableMatchesAMap(t *testing.T) {
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 0))
			newItem := func() *item {
				it := &item{key: strconv.Itoa(random.IntN(900))}
				for range random.IntN(4) {
					it.tags = append(it.tags, strconv.Itoa(random.IntN(1+random.IntN(1000))))
				}
				if random.IntN(2) == 0 {
					it.tags = append(it.tags, "common")
				}
				return it
			}
			var table Table
			want := oracle{}
			w := table.Lock()
			defer w.Unlock()
			snapshots := map[*Snapshot]oracle{}
			for step := range 12000 {
				deleting := step/3000%2 == 1 && random.IntN(30) > 0 || random.IntN(10) == 0
				it := newItem()
				old, existed, err := w.Apply(Change{Key: it.key, Object: it, Delete: deleting}, Version{})
				if before := want[it.key]; err != nil || existed != (before != nil) || existed && old != before {
					t.Fatalf("step %d: Apply returned %v, %v, %v; the map had %v", step, old, existed, err, before)
				}
				if want[it.key] = it; deleting {
					delete(want, it.key)
				}
				switch {
				case step == 200:
					must(t, w.AddIndexers(testIndexers))
				case step == 7000:
					rows := new(Rows)
					clear(want)
					for range 400 {
						it := newItem()
						rows.Put(it.key, it)
						want[it.key] = it
					}
					_, err := w.Replace(rows, Version{})
					must(t, err)
				case step%499 == 498:
					want.check(t, &table)
					snapshots[new(table.Snapshot())] = maps.Clone(want)
				}
			}
			for snapshot, then := range snapshots {
				sameSet(t, "snapshot", then.keysOf(t, occupied(snapshot, &snapshot.objects)), slices.Collect(maps.Keys(then)))
				for key, obj := range snapshot.All() {
					if obj.(*item).key != key {
						t.Fatalf("snapshot pairs %q with %v", key, obj)
					}
				}
			}
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestReadersSeeWholeTransactions(t *testing.T) {
	const size = 5 * pageLen
	var table Table
	writeAll := func(generation int) {
		changes := make([]Change, size)
		for i := range changes {
			changes[i] = Change{Key: strconv.Itoa(i), Object: generation}
		}
		w := table.Lock()
		defer w.Unlock()
		must(t, w.ApplyAll(changes, Version{}))
	}
	writeAll(0)
	var readers sync.WaitGroup
	for range 3 {
		readers.Go(func() {
			for range 200 {
				if generations := slices.Compact(table.Objects()); len(generations) != 1 {
					t.Errorf("one List saw generations %v", generations)
					return
				}
			}
		})
	}
	for generation := range 100 {
		writeAll(generation)
	}
	readers.Wait()
}

func TestFailingIndexFunction(t *testing.T) {
	var table Table
	w := table.Lock()
	defer w.Unlock()
	must(t, w.AddIndexers([]Indexer{{Name: "picky", Values: func(obj any) ([]string, error) {
		if obj == "panic" {
			panic("from the index function")
		}
		if obj == "error" {
			return nil, errors.New("refused")
		}
		return []string{"fine"}, nil
	}}}))
	_, _, err := w.Apply(Change{Key: "a", Object: "good"}, Version{"1", true})
	must(t, err)

	func() {
		defer func() { _ = recover() }()
		_, _, _ = w.Apply(Change{Key: "a", Object: "panic"}, Version{"2", true})
		t.Error("the panic was swallowed")
	}()
	if obj, _ := table.Get("a"); obj != "good" || table.Version() != "1" {
		t.Errorf("after a panic the table has %v at %s", obj, table.Version())
	}

	_, _, err = w.Apply(Change{Key: "a", Object: "error"}, Version{"3", true})
	if obj, _ := table.Get("a"); err == nil || obj != "error" || len(table.KeysWith(0, "fine")) != 0 {
		t.Errorf("after an error (%v) the table has %v, indexed as %v", err, obj, table.Values(0))
	}
}

func TestMemoryFollowsTheObjects(t *testing.T) {
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	var table Table
	w := table.Lock()
	defer w.Unlock()
	must(t, w.AddIndexers(testIndexers))
	before := heap()
	for _, deleting := range []bool{false, true} {
		for i := range 40000 {
			key := strconv.Itoa(i)
			_, _, err := w.Apply(Change{Key: key, Object: &item{key, []string{"all", key}}, Delete: deleting && i%10000 != 0}, Version{})
			must(t, err)
		}
	}
	if held := heap() - before; table.Len() != 4 || held > 64<<10 {
		t.Errorf("%d objects hold %d bytes", table.Len(), held)
	}
}

func TestVacantSlotIsNotFoundByItsKey(t *testing.T) {
	var rows Rows
	rows.Put("a", 1)
	rows.Delete("a")
	if obj, exists := rows.Get("a"); exists {
		t.Errorf("found %v", obj)
	}
}
