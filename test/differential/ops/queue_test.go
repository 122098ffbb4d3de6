package ops

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"
)

// known is a KeyListerGetter with a fixed order. It lists the keys whose value is
// an error or nil too, and then fails or finds nothing.
type known map[string]any

func (k known) ListKeys() []string { return slices.Sorted(maps.Keys(k)) }

func (k known) GetByKey(key string) (any, bool, error) {
	if err, ok := k[key].(error); ok {
		return "ignore me", true, err
	}
	return k[key], k[key] != nil, nil
}

func (p *pair) changeKnown(k known) {
	o := p.thing()
	key := path.Join(o.Namespace, o.Name)
	switch oneOf(p, "known", "object", "object", "gone", "missing", "error", "misfiled", "keyless") {
	case "object":
		k[key] = o
	case "gone":
		delete(k, key)
	case "missing":
		k[key] = nil
	case "error":
		k[key] = errors.New("lookup failed")
	case "misfiled":
		k[p.key()] = o
	case "keyless":
		k[key] = "no object"
	}
}

// process draws a function for Pop, which may be slow, fail or panic.
func (p *pair) process(name string) callback {
	takes := oneOf(p, "takes", 0, 99*time.Millisecond, 250*time.Millisecond, time.Second)
	outcome := oneOf(p, "outcome", "ok", "ok", "error", "panic", "ok")
	return func(s *side, args []any) []any {
		s.note(name, args...)
		time.Sleep(takes)
		switch outcome {
		case "error":
			return []any{errors.New("process failed")}
		case "panic":
			panic("process panicked")
		}
		return nil
	}
}

// outwaitProcess lets any function from pair.process finish.
func outwaitProcess() {
	time.Sleep(time.Minute)
	synctest.Wait()
}

// queueSteps are the methods of Queue. A Pop that finds nothing stays waiting.
func (p *pair) queueSteps(queue twin, c *consumer) steps {
	if p.flip("list first") {
		p.call(queue, "Replace", []any{p.thing()}, "1")
	}
	pop := func() { c.start(queue, "Pop", p.process("process")) }
	return steps{
		"Add":       func() { p.call(queue, "Add", p.object()) },
		"Update":    func() { p.call(queue, "Update", p.object()) },
		"Delete":    func() { p.call(queue, "Delete", p.object()) },
		"Replace":   func() { p.call(queue, "Replace", p.objects(), p.version()) },
		"Resync":    func() { p.call(queue, "Resync") },
		"Pop":       pop,
		"Pop again": pop,
		"Close": func() {
			if p.rarely("now") {
				p.call(queue, "Close")
			}
		},
		"": func() {
			p.compare("state", func(s *side) string {
				state := []any{s.get(queue, "HasSynced"), s.get(queue, "IsClosed")}
				if sinceV36 {
					checker := s.get(queue, "HasSyncedChecker")
					state = append(state, checker == queue[s.index], s.get(checker, "Name"), s.get(checker, "Done"))
				}
				return showAll(state, false)
			})
		},
	}
}

// drain closes the queue and compares all that is left in it.
func (p *pair) drain(queue twin) {
	p.call(queue, "Close")
	p.compare("drain", func(s *side) string {
		for s.do(queue, "Pop", noting("process"))[1] == nil {
		}
		return show(s.get(queue, "HasSynced"), false)
	})
}

// burst returns enough objects to make a queue trace its pops.
func burst(n int) (list []any) {
	for i := range n {
		list = append(list, newThing(fmt.Sprint("burst", i), i))
	}
	return list
}

func (p *pair) deltaQueueOptions(k known) fields {
	options := fields{"Transformer": p.transform()}
	if sinceV36 {
		options["Name"] = oneOf(p, "name", "", "custom")
	}
	if p.flip("key function") {
		options["KeyFunction"] = p.keyFunc()
	}
	if p.flip("logger") {
		logger := klog.Background().WithName("mine")
		options["Logger"] = &logger
	}
	if k != nil {
		options["KnownObjects"] = k
	}
	return options
}

// withDeltaSteps adds what DeltaFIFO and RealFIFO share.
func (p *pair) withDeltaSteps(queue twin, k known, all steps) steps {
	all["burst"] = func() {
		if p.flip("now") {
			p.call(queue, "Replace", burst(13), "9")
		}
	}
	all["Add deltas"] = func() { p.call(queue, "Add", p.deltas()) }
	all["Transformer"] = func() { p.call(queue, "Transformer") }
	if k != nil {
		all["known"] = func() { p.changeKnown(k) }
	}
	return all
}

func (p *pair) deltas() any {
	delta := func() any { return fields{"Type": "Added", "Object": p.object()} }
	if p.flip("single") {
		return named{"Delta", delta()}
	}
	return named{"Deltas", listOf(p, delta)}
}

func (p *pair) someKnown() known {
	k := known{}
	for range p.upTo("known objects", 3) {
		p.changeKnown(k)
	}
	return k
}

func TestFIFO(t *testing.T) {
	check(t, func(p *pair) {
		queue := p.construct(nil, "NewFIFO", p.keyFunc())
		c, stop := p.newConsumer(queue, outwaitProcess)
		defer stop()
		all := p.queueSteps(queue, c)
		// client-go queues a list in map order, so these lists have one key.
		all["Replace"] = func() {
			o := p.object()
			p.call(queue, "Replace", oneOf(p, "list", []any{o}, []any{o, o}, nil), "")
		}
		// Never wait before the sync: TestDiffersFIFOSyncsWhenInitialListVanishes.
		for _, name := range []string{"Pop", "Pop again"} {
			pop := all[name]
			all[name] = func() {
				if p.call(queue, "HasSynced")[0] == false {
					p.call(queue, "Add", p.thing())
					p.call(queue, "Add", newThing("filler", 1))
					p.call(queue, "Pop", noting("process"))
					return
				}
				pop()
			}
		}
		p.repeat(all)
		p.drain(queue)
	})
}

func TestFIFOListInAnyOrder(t *testing.T) {
	check(t, func(p *pair) {
		queue := p.construct(nil, "NewFIFO", p.keyFunc())
		p.call(queue, "Close")
		for range 3 {
			p.call(queue, "Replace", p.objects(), "")
			p.compare("drain", func(s *side) string {
				var popped []any
				collect := callback(func(s *side, args []any) []any {
					popped = append(popped, args[0])
					s.note("in initial list", args[1])
					return nil
				})
				for s.do(queue, "Pop", collect)[1] == nil {
					s.note("synced", s.get(queue, "HasSynced"))
				}
				return show(popped, true)
			})
		}
	})
}

func TestDeltaFIFO(t *testing.T) {
	check(t, func(p *pair) {
		var k known
		if p.flip("has known objects") {
			k = p.someKnown()
		}
		options := p.deltaQueueOptions(k)
		options["EmitDeltaTypeReplaced"] = p.flip("replaced")
		queue := p.construct(nil, "NewDeltaFIFOWithOptions", options)
		if p.rarely("deprecated constructor") {
			queue = p.construct(nil, "NewDeltaFIFO", options["KeyFunction"], options["KnownObjects"])
		}
		c, stop := p.newConsumer(queue, outwaitProcess)
		defer stop()
		all := p.withDeltaSteps(queue, k, p.queueSteps(queue, c))
		all["KeyOf"] = func() { p.call(queue, "KeyOf", oneOf(p, "of", p.object(), p.deltas())) }
		p.repeat(all)
		p.drain(queue)
	})
}

func (p *pair) realFIFO() (twin, known) {
	var k known
	atomic := sinceV36 && p.flip("atomic")
	if !atomic {
		k = p.someKnown()
	}
	options := p.deltaQueueOptions(k)
	if !atomic && p.rarely("deprecated constructor") {
		return p.construct(nil, "NewRealFIFO", options["KeyFunction"], k, options["Transformer"]), k
	}
	if !sinceV36 {
		delete(options, "Logger")
		return p.construct(nil, "NewRealFIFOWithOptions", options), k
	}
	maps.Copy(options, fields{
		"AtomicEvents":          atomic,
		"UnlockWhileProcessing": atomic && p.flip("unlock"),
		"EmitDeltaTypeBookmark": atomic && p.flip("bookmarks"),
		"Identifier":            p.identity(),
		"MetricsProvider":       oneOf[any](p, "provider", metrics, nil),
	})
	return p.construct(nil, "NewRealFIFOWithOptions", options), k
}

func popBatchArgs(batch, single callback) []any {
	if sinceV36 {
		return []any{batch, single}
	}
	return []any{batch}
}

func TestRealFIFO(t *testing.T) {
	check(t, func(p *pair) {
		queue, k := p.realFIFO()
		c, stop := p.newConsumer(queue, outwaitProcess)
		defer stop()
		all := p.withDeltaSteps(queue, k, p.queueSteps(queue, c))
		if sinceV36 {
			all["Bookmark"] = func() { p.call(queue, "Bookmark", p.version()) }
		}
		all["PopBatch"] = func() { c.start(queue, "PopBatch", popBatchArgs(p.process("batch"), p.process("single"))...) }
		all["Pop again"] = all["PopBatch"]
		p.repeat(all)
		p.drain(queue)
	})
}

func TestRealFIFOLongBatches(t *testing.T) {
	var sizes [2][]any
	for i := range sizes {
		s := &side{index: i}
		queue := s.get(nil, "NewRealFIFO", nil, known{}, nil)
		s.do(queue, "Replace", burst(1200), "1")
		s.do(queue, "Replace", burst(2300), "2")
		s.do(queue, "Close")
		measure := callback(func(_ *side, args []any) []any {
			sizes[i] = append(sizes[i], len(show(args[0], false)), args[1])
			return nil
		})
		for s.get(queue, "PopBatch", popBatchArgs(measure, measure)...) == nil {
		}
	}
	if !slices.Equal(sizes[0], sizes[1]) || len(sizes[0]) != 2*5 {
		t.Errorf("want the same five batches; client-go %v, ours %v", sizes[0], sizes[1])
	}
}

func TestHeap(t *testing.T) {
	check(t, func(p *pair) {
		// Many objects tie, and they must still come out in the same order.
		less := func(a, b any) bool {
			x, _ := byVersion(a)
			y, _ := byVersion(b)
			return slices.Compare(x, y) < 0
		}
		keyFunc := oneOf[any](p, "keys", p.keyFunc(), func(obj any) (string, error) { return fmt.Sprint(obj), nil })
		heap := p.construct(nil, "NewHeap", keyFunc, less)
		c, stop := p.newConsumer(heap, synctest.Wait)
		defer stop()
		all := steps{
			"GetByKey": func() { p.call(heap, "GetByKey", p.key()) },
			"Pop":      func() { c.start(heap, "Pop") },
			"BulkAdd": func() {
				if list := p.objects(); !c.waiting() { // TestDiffersHeapBulkAddWakes
					p.call(heap, "BulkAdd", list)
				} else {
					p.call(heap, "BulkAdd", []any{p.thing(), p.thing()})
				}
			},
			"Close": func() {
				if p.rarely("now") {
					p.call(heap, "Close")
				}
			},
			"": func() {
				p.callAnyOrder(heap, "List")
				p.callAnyOrder(heap, "ListKeys")
				p.call(heap, "IsClosed")
			},
		}
		for _, method := range []string{"Add", "Update", "AddIfNotPresent", "Delete", "Get"} {
			all[method] = func() { p.call(heap, method, p.object()) }
		}
		p.repeat(all)
		p.call(heap, "Close")
		for range p.callAnyOrder(heap, "ListKeys")[0].([]string) {
			p.call(heap, "Pop")
		}
		p.call(heap, "Pop")
	})
}
