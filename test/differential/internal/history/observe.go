package history

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/reinform/test/differential/internal/subject"
)

// observe writes what has happened and changed since it last ran. All goroutines must be idle.
func (r *replay) observe() {
	r.mu.Lock()
	notes := r.notes
	r.notes = nil
	r.mu.Unlock()
	for _, line := range notes {
		if !r.reportsCancellation(line) {
			r.out.add(line)
		}
	}

	verbosity := math.MaxInt
	if r.stopping {
		// Upstream goes on to list after a cancelled stream, and says so at higher levels.
		verbosity = 0
	}
	for _, line := range r.log.Take(verbosity) {
		if !r.setup.paged() && !r.reportsCancellation(line) {
			r.out.add(line)
		}
	}

	for _, h := range r.handlers {
		h.report(&r.out, r.link.listed)
		if r.stateIsDetermined(h) {
			state := "synced=" + strconv.FormatBool(h.registration.HasSynced())
			if since37, ok := h.registration.(interface{ ShutdownChan() <-chan struct{} }); ok {
				state += " finished=" + closed(since37.ShutdownChan())
			}
			r.show(h.name, state)
		}
	}
	r.show("LastSyncResourceVersion", r.client.LastSyncResourceVersion())
	r.show("Run returned", strconv.FormatBool(r.returned.Load()))
	if r.informer != nil {
		r.observeInformer()
	}
}

// stateIsDetermined is false where a registration's state depends on which call of an unordered group
// came first, on whether a removed handler still waits out a panic, or on a race with a DeltaFIFO that
// reports synced before its last entry is processed: TestDiffersDeltaFIFODoneAfterProcessing.
func (r *replay) stateIsDetermined(h *handler) bool {
	_, recovering := h.state()
	return h.registration != nil && (!h.ended || !recovering) && (!h.lagged || !r.prefilled && !r.setup.onDeltaFIFO())
}

func (r *replay) observeInformer() {
	name, done := r.informer.Checker()
	r.show("HasSynced", strconv.FormatBool(r.informer.HasSynced())+", checker "+name+" done="+closed(done))
	if r.shared != nil {
		synced, version := r.shared.ControllerState()
		r.show("informer", fmt.Sprintf("started=%t stopped=%t, controller synced=%t at %q", r.shared.HasStarted(), r.shared.IsStopped(), synced, version))
	}

	store := r.informer.Indexer()
	r.show("store", describeAll(store.List(), true))
	r.show("keys", sorted(store.ListKeys()))
	for _, index := range r.indexes {
		var buckets []string
		for _, value := range store.ListIndexFuncValues(index) {
			keys, err := store.IndexKeys(index, value)
			if err != nil {
				r.out.add(violation + err.Error())
			}
			buckets = append(buckets, value+":"+sorted(keys))
		}
		r.show("index "+index, sorted(buckets))
	}
	// Without atomic events the store's version is that of whichever object came last out of a map.
	if r.setup.atomic() {
		r.show("store version", subject.VersionOf(store))
	}
	if r.setup.Metrics {
		r.show("metrics", r.meters.take(r.setup.atomic()))
	}
}

// show writes a piece of state if it has changed.
func (r *replay) show(name, value string) {
	if last, known := r.shown[name]; known && last == value {
		return
	}
	r.shown[name] = value
	r.out.add(name + ": " + value)
}

func sorted(texts []string) string {
	slices.Sort(texts)
	return "[" + strings.Join(texts, " ") + "]"
}

func closed(channel <-chan struct{}) string {
	select {
	case <-channel:
		return "true"
	default:
		return "false"
	}
}
