package history

import (
	"fmt"
	"testing/synctest"
	"time"

	"k8s.io/klog/v2"

	"example.com/reinform/internal/fakeserver"
)

func (r *replay) step(step Step) {
	switch step.Op {
	case Write:
		r.write(step.Changes)
	case Connect, Answer, Stall:
		r.serve(step)
	case Fail:
		r.fail(step.Fault)
	case Close:
		r.closeWatch()
	case Sleep:
		r.sleep(step.Time)
	case Bookmark:
		r.do("bookmark", func() { r.server.Advance(); r.server.Bookmark() })
	case Compact:
		r.do("compact", r.compact)
	case Garbage:
		if _, w := r.connection(); w != nil {
			event := garbage(step.N, r.server.ResourceVersion())
			r.do(fmt.Sprintf("send %s of a %T", event.Type, event.Object), func() { w.Send(event) })
		}
	case Meddle:
		r.meddle(step.Changes)
	case Release:
		r.releaseAll()
	default:
		if r.shared != nil {
			r.stepShared(step)
		} else if step.Op == Panic && r.sink != nil {
			r.failResync()
		}
	}
}

func (r *replay) write(changes []Change) {
	changes = r.withoutFailingDeletes(changes)
	r.do(fmt.Sprint("write ", changes), func() { r.apply(changes) })
}

func (r *replay) apply(changes []Change) {
	for _, change := range changes {
		if object := change.object(); change.Value == "" {
			r.server.Delete(object.Namespace, object.Name)
		} else {
			r.server.Apply(object)
		}
	}
}

func (r *replay) compact() {
	r.server.Advance()
	r.server.Compact()
}

// meddle writes to the store behind the informer's back, as tests of controllers do.
func (r *replay) meddle(changes []Change) {
	if r.informer == nil {
		return
	}
	change := changes[0]
	r.do(fmt.Sprint("in the store itself, ", change), func() {
		r.mayGoBack.Store(true)
		r.prefilled = r.prefilled || !r.informer.HasSynced()
		object, write := change.object(), r.informer.Indexer().Add
		object.ResourceVersion = "1"
		if change.Value == "" {
			write = r.informer.Indexer().Delete
		}
		if err := write(object); err != nil {
			r.out.add(err.Error())
		}
	})
}

func (r *replay) serve(step Step) {
	r.finishBackoff()
	if r.setup.paged() {
		r.connectPaged(step)
		return
	}
	stallAfter := -1
	if step.Op == Stall {
		stallAfter = step.N
	}
	for range maxRequests {
		request, _ := r.connection()
		switch {
		case request != nil:
			r.do("answer the "+string(request.Verb), func() { r.answer(request, nil, stallAfter) })
		case r.link.stalled:
			r.do("let the stream flow", func() { r.link.stalled = false; r.shuffle() })
		default:
			return
		}
		if step.Op != Connect {
			return
		}
	}
}

// maxRequests is more than a client needs to get from any state to an open watch or a backoff.
const maxRequests = 4 * len(identities)

func (r *replay) fail(fault Fault) {
	if !r.setup.paged() {
		r.finishBackoff()
	}
	request, w := r.connection()
	switch {
	case w != nil && r.mayEndWatch(fault):
		r.do("end the watch with "+string(fault), func() {
			r.link.touched = r.now()
			r.beforeWatchIsRefused(fault)
			w.Fail(faults[fault])
		})
	case request != nil && !r.setup.paged() && r.mayFailRequest(request.Request, fault):
		r.do("fail the "+string(request.Verb)+" with "+string(fault), func() {
			if request.Verb == fakeserver.VerbWatch {
				r.beforeWatchIsRefused(fault)
			}
			r.answer(request, faults[fault], -1)
		})
	}
}

func (r *replay) closeWatch() {
	if _, w := r.connection(); w != nil && r.mayEndWatch("") {
		r.do("close the watch", func() { r.link.touched = r.now(); w.Close() })
	}
}

func (r *replay) sleep(d time.Duration) {
	r.finishBackoff()
	if d = r.beforeSilenceCounts(d); d > 0 {
		r.pass("sleep", d, func() {})
	}
}

// pass lets time pass, and then calls after.
func (r *replay) pass(title string, d time.Duration, after func()) {
	r.releaseBeforeSecondResync(d)
	r.do(title+" "+d.String(), func() {
		r.shuffle()
		time.Sleep(d)
		synctest.Wait()
		after()
	})
}

// failResync has a reflector's store fail its next Resync, which ends the watch.
func (r *replay) failResync() {
	if _, w := r.connection(); w == nil || r.link.stalled || r.setup.Resync == 0 || r.setup.SkipResyncs {
		return
	}
	r.sink.failResync.Store(true)
	r.do("have the next resync fail", func() {
		// In short sleeps, so as to stop before the shortest backoff can end.
		for limit := r.now() + r.setup.Resync; r.sink.failResync.Load() && r.now() < limit; {
			time.Sleep(700 * time.Millisecond)
			synctest.Wait()
		}
		if !r.sink.failResync.Swap(false) {
			failedAt := time.Duration(r.resyncFailedAt.Load())
			r.link.watching = false
			r.backoff.sawWatch(failedAt - r.link.watchingSince)
			r.backoff.begin(failedAt)
		}
	})
	r.finishBackoff()
}

func (r *replay) stepShared(step Step) {
	switch {
	case step.Op == AddHandler:
		r.addHandler(step)
	case step.Op == AddIndexer:
		name := indexNames[step.N]
		r.do("add the index "+name, func() {
			if err := r.shared.AddIndexers(indexer(name)); err != nil {
				r.out.add(err.Error())
			} else {
				r.indexes = append(r.indexes, name)
			}
		})
	case len(r.handlers) > 0:
		r.stepHandler(step.Op, r.handlers[step.N%len(r.handlers)])
	}
}

func (r *replay) addHandler(step Step) {
	h := r.newHandler()
	h.shuffled, h.resync = true, r.setup.Resync
	title := "add " + h.name
	var resync *time.Duration
	if step.Time >= 0 {
		title, resync = title+" with resync "+step.Time.String(), &step.Time
		if h.resync != 0 {
			h.resync = step.Time
		}
	}
	var logger *klog.Logger
	if step.N == 1 {
		logger = new(r.log.Logger(h.name))
	}
	r.do(title, func() {
		var err error
		if h.registration, err = r.shared.AddHandler(h, resync, logger); err != nil {
			r.out.add(err.Error())
		}
	})
}

func (r *replay) stepHandler(op Op, h *handler) {
	blocked, recovering := h.state()
	switch {
	case op == Remove && h.registration != nil:
		r.do("remove "+h.name, func() {
			h.end()
			if err := r.shared.RemoveHandler(h.registration); err != nil {
				r.out.add(err.Error())
			}
		})
	case h.ended || !h.mayLag():
	case op == Block && !blocked && !recovering:
		h.lagged, h.blockedAt = true, time.Now()
		r.do("block "+h.name, func() { h.edit(func() { h.gate = make(chan struct{}) }) })
	case op == Panic:
		h.lagged = true
		r.do("have "+h.name+" panic", func() { h.edit(func() { h.willPanic = true }) })
	}
}

func (r *replay) releaseAll() {
	for _, h := range r.handlers {
		if blocked, _ := h.state(); blocked {
			r.do("release "+h.name, h.release)
		}
	}
}
