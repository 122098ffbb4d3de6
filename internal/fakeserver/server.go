package fakeserver

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
)

// Config picks the kind of server. The zero value is a current one with its watch cache on.
type Config struct {
	// NoStreaming refuses streaming lists with 422.
	NoStreaming bool
	// NoWatchCache honours the limit at resourceVersion "0".
	NoWatchCache bool
	// IgnoreLimit answers every list whole, as some aggregated servers do.
	IgnoreLimit bool
	// MaxPage, if set, cuts each page of a paged list to this many items, whatever its limit.
	MaxPage int64
	// IgnoreTimeouts keeps a watch open past its timeoutSeconds.
	IgnoreTimeouts bool
	// Shards are the shard selectors that the server applies. It ignores any other, as a server
	// without sharding does.
	Shards []ShardSelector
}

// ShardSelector is the part of apimachinery's sharding.Selector that the server needs.
type ShardSelector interface {
	Matches(runtime.Object) (bool, error)
	String() string
}

// Server holds ConfigMaps and their history. Its methods are safe for concurrent use.
type Server struct {
	config Config

	mu        sync.Mutex // guards the fields below, and those of each Watch
	revision  int64
	compacted int64                         // the oldest revision that can be read or watched from
	objects   map[string]*corev1.ConfigMap  // never edited once stored
	changes   []change                      // those after compacted, oldest first
	snapshots map[int64][]*corev1.ConfigMap // by revision, each in key order
	watches   []*Watch                      // those that the client has not stopped
	requests  []Request
	failures  map[Verb][]error
	intercept Interceptor
	onWatch   func(*Watch)
}

// change is one write. A creation has no before, a deletion no after.
type change struct {
	revision      int64
	key           string
	before, after *corev1.ConfigMap
}

// New returns an empty server at resourceVersion 1. It starts nothing.
func New(config Config) *Server {
	return &Server{
		config:    config,
		revision:  1,
		objects:   map[string]*corev1.ConfigMap{},
		snapshots: map[int64][]*corev1.ConfigMap{},
		failures:  map[Verb][]error{},
	}
}

// Put creates or replaces a ConfigMap that has only data. See [Server.Apply].
func (s *Server) Put(namespace, name string, data map[string]string) *corev1.ConfigMap {
	return s.Apply(&corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: name}, Data: data})
}

// Apply creates or replaces a ConfigMap, and returns a copy with its UID and new resourceVersion.
func (s *Server) Apply(object *corev1.ConfigMap) *corev1.ConfigMap {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revision++
	stored := object.DeepCopy()
	stored.ResourceVersion = version(s.revision)
	key := keyOf(stored)
	before := s.objects[key]
	if before != nil {
		stored.UID = before.UID
	} else {
		// Spread like real ones, for sharding, yet the same on every run.
		stored.UID = types.UID(fmt.Sprintf("%.16x", sha256.Sum256([]byte(stored.ResourceVersion))))
	}
	s.objects[key] = stored
	s.publish(change{s.revision, key, before, stored})
	return stored.DeepCopy()
}

// Delete removes a ConfigMap and reports whether it existed.
func (s *Server) Delete(namespace, name string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := namespace + "/" + name
	before := s.objects[key]
	if before == nil {
		return false
	}
	s.revision++
	delete(s.objects, key)
	s.publish(change{s.revision, key, before, nil})
	return true
}

func (s *Server) publish(c change) {
	s.changes = append(s.changes, c)
	for _, w := range s.watches {
		w.observe(c)
	}
}

// Advance raises the resourceVersion by one, as a write to another resource does.
func (s *Server) Advance() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.revision++
}

// Compact forgets every version but the newest. Tokens and watches of older ones then get 410; to
// expire those of the newest too, call [Server.Advance] first. Open watches go on.
func (s *Server) Compact() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.compacted = s.revision
	s.changes = nil
	clear(s.snapshots)
}

// ResourceVersion returns the newest version.
func (s *Server) ResourceVersion() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return version(s.revision)
}

// Objects returns a copy of every ConfigMap, ordered by namespace/name.
func (s *Server) Objects() []*corev1.ConfigMap {
	s.mu.Lock()
	defer s.mu.Unlock()
	objects := slices.Clone(s.snapshot(s.revision))
	for i, object := range objects {
		objects[i] = object.DeepCopy()
	}
	return objects
}

// snapshot returns the objects as they were at a revision that is not compacted.
func (s *Server) snapshot(revision int64) []*corev1.ConfigMap {
	if known, ok := s.snapshots[revision]; ok {
		return known
	}
	state := maps.Clone(s.objects)
	for _, c := range slices.Backward(s.changesAfter(revision)) {
		if c.before == nil {
			delete(state, c.key)
		} else {
			state[c.key] = c.before
		}
	}
	objects := make([]*corev1.ConfigMap, 0, len(state))
	for _, key := range slices.Sorted(maps.Keys(state)) {
		objects = append(objects, state[key])
	}
	const kept = 8
	if len(s.snapshots) >= kept {
		clear(s.snapshots)
	}
	s.snapshots[revision] = objects
	return objects
}

func (s *Server) changesAfter(revision int64) []change {
	first, _ := slices.BinarySearchFunc(s.changes, revision+1, func(c change, r int64) int { return int(c.revision - r) })
	return s.changes[first:]
}

func keyOf(object *corev1.ConfigMap) string { return object.Namespace + "/" + object.Name }

func compareKey(object *corev1.ConfigMap, key string) int { return strings.Compare(keyOf(object), key) }

func version(revision int64) string { return strconv.FormatInt(revision, 10) }
