package table

import (
	"runtime"
	"slices"
	"strconv"
	"sync"
	"testing"
)

func allocatedBy(f func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	f()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func filled(t *testing.T, n int, tags ...string) *Table {
	table := new(Table)
	w := table.Lock()
	defer w.Unlock()
	must(t, w.AddIndexers(testIndexers))
	for i := range n {
		it := &item{strconv.Itoa(i), tags}
		_, _, err := w.Apply(Change{Key: it.key, Object: it}, Version{})
		must(t, err)
	}
	return table
}

// A query that is copied outside the lock leaves its source frozen.
func TestLongResultsAreCopiedOutsideTheLock(t *testing.T) {
	for name, query := range map[string]func(*Table) (int, bool){
		"Objects": func(x *Table) (int, bool) { return len(x.Objects()), x.contents.rows.objects.frozen.Load() },
		"Keys":    func(x *Table) (int, bool) { return len(x.Keys()), x.contents.rows.keys.frozen.Load() },
		"one":     func(x *Table) (int, bool) { return len(x.ObjectsWith(0, "a")), x.contents.rows.objects.frozen.Load() },
		"union": func(x *Table) (int, bool) {
			return len(x.ObjectsWith(0, "a", "b")), x.contents.rows.objects.frozen.Load()
		},
		"keys of": func(x *Table) (int, bool) { return len(x.KeysWith(0, "a")), x.contents.rows.keys.frozen.Load() },
	} {
		for _, n := range []int{10, shortResult + 1} {
			if got, frozen := query(filled(t, n, "a", "b")); got != n || frozen != (n > shortResult) {
				t.Errorf("%s of %d objects: %d results, frozen %v", name, n, got, frozen)
			}
		}
	}
}

func TestQueriesBesideWritesSeeOneMoment(t *testing.T) {
	const size = 5 * pageLen
	table := filled(t, size, "a")
	var readers sync.WaitGroup
	for _, values := range [][]string{{"a"}, {"b"}, {"a", "b"}} {
		readers.Go(func() {
			for range 200 {
				var keys []string
				for _, obj := range table.ObjectsWith(0, values...) {
					if it := obj.(*item); slices.Contains(values, it.tags[0]) {
						keys = append(keys, it.key)
					} else {
						t.Errorf("a query for %q found %v", values, it)
					}
				}
				n := len(keys)
				if slices.Sort(keys); len(slices.Compact(keys)) != n || len(values) == 2 && n < size-1 {
					t.Errorf("a query for %q found %d objects, or one twice", values, n)
				}
			}
		})
	}
	w := table.Lock()
	for i := range 8 * size {
		it := &item{strconv.Itoa(i / 2 % size), []string{"ab"[i%3%2:][:1]}}
		_, _, err := w.Apply(Change{Key: it.key, Object: it, Delete: i%2 == 0}, Version{})
		must(t, err)
	}
	w.Unlock()
	readers.Wait()
}

func TestOverlappingValuesCostOnlyTheResult(t *testing.T) {
	tags := make([]string, 200)
	for i := range tags {
		tags[i] = strconv.Itoa(i)
	}
	table, found := filled(t, 1000, tags...), 0
	if bytes := allocatedBy(func() { found = len(table.ObjectsWith(0, tags...)) }); found != 1000 || bytes > 100<<10 {
		t.Errorf("%d results took %d bytes", found, bytes)
	}
}

// What a write allocates bounds what it moves while readers wait.
func TestNoWriteMovesTheWholeTable(t *testing.T) {
	const batch = 16
	table := filled(t, 0)
	w := table.Lock()
	defer w.Unlock()
	for first := 0; first < 30_000; first += batch {
		if bytes := allocatedBy(func() {
			for i := range batch {
				it := &item{strconv.Itoa(first + i), []string{"all"}}
				_, _, err := w.Apply(Change{Key: it.key, Object: it}, Version{})
				must(t, err)
			}
		}); bytes > 1<<20 {
			t.Fatalf("%d writes to %d objects allocated %d bytes", batch, first, bytes)
		}
	}
}

func TestSmallTableIsSmall(t *testing.T) {
	if bytes := allocatedBy(func() {
		for range 100 {
			w := new(Table).Lock()
			_, _, _ = w.Apply(Change{Key: "a", Object: t}, Version{})
		}
	}); bytes/100 > 500 {
		t.Errorf("a table of one object takes %d bytes", bytes/100)
	}
}
