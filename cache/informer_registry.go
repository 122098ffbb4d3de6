package cache

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"k8s.io/klog/v2"

	"example.com/reinform/internal/compat"
	"example.com/reinform/internal/shrink"
)

// Statuses returns the state of every running informer, controller and reflector
// that this package's constructors made, oldest first. It never waits for a
// handler, a list or the server, and keeps nothing alive that has stopped.
func Statuses() []InformerStatus {
	running.mu.Lock()
	entries := slices.Collect(maps.Values(running.byID.Entries))
	running.mu.Unlock()
	slices.SortFunc(entries, func(a, b *runEntry) int { return cmp.Compare(a.id, b.id) })
	statuses := make([]InformerStatus, len(entries))
	for i, entry := range entries {
		statuses[i] = entry.status()
	}
	return statuses
}

// running is the process's list of reflectors at work. It is shared by all
// testing/synctest bubbles, so reading a status must touch no channel and no timer.
var running struct {
	mu     sync.Mutex // guards the rest
	byID   shrink.Map[uint64, *runEntry]
	lastID uint64
}

// A runEntry is one run of a reflector, and of whatever owns it.
type runEntry struct {
	id        uint64
	startedAt time.Time
	reflector *Reflector
	owner     statusSource
}

// A statusSource gives the parts of an InformerStatus that a runEntry does not have.
type statusSource interface{ status() InformerStatus }

func (e *runEntry) status() InformerStatus {
	status := e.owner.status()
	status.ID, status.StartedAt = e.id, e.startedAt
	status.Name, status.Reflector = e.reflector.TypeDescription(), e.reflector.Name()
	return status
}

// enterRunning adds a run to Statuses, until leave.
func enterRunning(r *Reflector, owner statusSource) *runEntry {
	versionsLogged.Do(logVersions)
	running.mu.Lock()
	defer running.mu.Unlock()
	running.lastID++
	entry := &runEntry{running.lastID, time.Now(), r, owner}
	running.byID.Set(entry.id, entry)
	return entry
}

func (e *runEntry) leave() {
	running.mu.Lock()
	defer running.mu.Unlock()
	running.byID.Take(e.id)
}

// listedAs returns a reflector's OnRun.
func listedAs(owner statusSource) func(*Reflector) (stopped func()) {
	return func(r *Reflector) func() { return enterRunning(r, owner).leave }
}

var versionsLogged sync.Once

func logVersions() {
	klog.Background().V(1).Info("Informers are reinform's",
		"version", compat.Version, "base", compat.Base, "fastDecoder", decoderOn())
}
