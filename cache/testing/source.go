// Package framework has in-memory sources to list and watch, for tests of
// informers and controllers.
package framework

import (
	"math/rand"
	"strconv"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
)

// FakeControllerSource is a cache.ListerWatcher that a test writes to. Each write
// stamps the next resource version on the object that it is given, and keeps
// that object. Its Broadcaster has a goroutine, so end with Shutdown.
type FakeControllerSource struct {
	// Items are the objects that exist.
	Items map[nnu]runtime.Object
	// Broadcaster feeds the open watches.
	Broadcaster *watch.Broadcaster
	// ListError, if set, is what List returns.
	ListError error

	mu       sync.RWMutex // guards all fields
	version  int
	history  []watch.Event // the latest writes, one for each version
	shutDown bool
}

// FakePVControllerSource is a source that lists a PersistentVolumeList.
type FakePVControllerSource struct {
	FakeControllerSource
}

// FakePVCControllerSource is a source that lists a PersistentVolumeClaimList.
type FakePVCControllerSource struct {
	FakeControllerSource
}

// nnu identifies an item.
type nnu struct {
	namespace, name string
	uid             types.UID
}

// NewFakeControllerSource returns an empty source.
func NewFakeControllerSource() *FakeControllerSource {
	f := new(FakeControllerSource)
	f.init()
	return f
}

// NewFakePVControllerSource returns an empty source of PersistentVolumes.
func NewFakePVControllerSource() *FakePVControllerSource {
	f := new(FakePVControllerSource)
	f.init()
	return f
}

// NewFakePVCControllerSource returns an empty source of PersistentVolumeClaims.
func NewFakePVCControllerSource() *FakePVCControllerSource {
	f := new(FakePVCControllerSource)
	f.init()
	return f
}

func (f *FakeControllerSource) init() {
	f.Items, f.Broadcaster = map[nnu]runtime.Object{}, newBroadcaster()
}

func newBroadcaster() *watch.Broadcaster {
	return watch.NewBroadcaster(100, watch.WaitIfChannelFull)
}

// Add stores obj and tells the watches.
func (f *FakeControllerSource) Add(obj runtime.Object) { f.write(watch.Added, obj, 1) }

// Modify stores a new state of obj and tells the watches.
func (f *FakeControllerSource) Modify(obj runtime.Object) { f.write(watch.Modified, obj, 1) }

// Delete removes an object and tells the watches.
func (f *FakeControllerSource) Delete(lastValue runtime.Object) { f.write(watch.Deleted, lastValue, 1) }

// AddDropWatch is an Add that the open watches miss.
func (f *FakeControllerSource) AddDropWatch(obj runtime.Object) { f.write(watch.Added, obj, 0) }

// ModifyDropWatch is a Modify that the open watches miss.
func (f *FakeControllerSource) ModifyDropWatch(obj runtime.Object) { f.write(watch.Modified, obj, 0) }

// DeleteDropWatch is a Delete that the open watches miss.
func (f *FakeControllerSource) DeleteDropWatch(lastValue runtime.Object) {
	f.write(watch.Deleted, lastValue, 0)
}

// Change applies e, and tells the open watches with the given probability. It
// panics if the object has no metadata.
func (f *FakeControllerSource) Change(e watch.Event, watchProbability float64) {
	f.write(e.Type, e.Object, watchProbability)
}

func (f *FakeControllerSource) write(change watch.EventType, obj runtime.Object, watchProbability float64) {
	object := mustAccess(obj)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.shutDown {
		return
	}
	f.version++
	object.SetResourceVersion(strconv.Itoa(f.version))
	f.history = append(f.history, watch.Event{Type: change, Object: obj})

	id := nnu{namespace: object.GetNamespace(), name: object.GetName(), uid: object.GetUID()}
	switch change {
	case watch.Deleted:
		delete(f.Items, id)
	case watch.Added, watch.Modified:
		f.Items[id] = obj
	}
	if watchProbability > rand.Float64() {
		// This fails only if the test has stopped the broadcaster, and then no watch is open.
		_ = f.Broadcaster.Action(change, obj)
	}
}

// ResetWatch closes the open watches and forgets the history, so that a client
// that is behind has to list again.
func (f *FakeControllerSource) ResetWatch() {
	f.mu.Lock()
	defer f.mu.Unlock()
	if !f.shutDown {
		f.Broadcaster.Shutdown()
		f.Broadcaster, f.history = newBroadcaster(), nil
	}
}

// Shutdown waits until the open watches have been given every event, and closes
// them. After that, List and Watch fail and the other methods do nothing.
func (f *FakeControllerSource) Shutdown() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.shutDown, f.history = true, nil
	f.Broadcaster.Shutdown()
}

func mustAccess(obj runtime.Object) metav1.Object {
	object, err := meta.Accessor(obj)
	if err != nil {
		panic(err)
	}
	return object
}
