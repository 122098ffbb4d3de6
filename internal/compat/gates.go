package compat

import "k8s.io/client-go/features"

// These gates go by name, since not every release declares them.
const (
	// AtomicGate has an informer's queue take a list as one delta. See HasAtomicGate.
	AtomicGate features.Feature = "AtomicFIFO"
	unlockGate features.Feature = "UnlockWhileProcessingFIFO"
)

// Gates are read at each call, since tests switch them.
func enabled(gate features.Feature) bool { return features.FeatureGates().Enabled(gate) }

// Queueing says which queue client-go would give an informer. A shared informer
// here has no queue, but its handlers, store and metrics see the same effects.
type Queueing struct {
	// InOrder means a RealFIFO, and not a DeltaFIFO.
	InOrder bool
	// Atomic means that the queue takes a list or a resync as one delta, and takes bookmarks.
	Atomic bool
	// Unlocked means that the queue takes new deltas while one is being processed.
	Unlocked bool
}

// InformerQueueing returns what the gates choose now.
func InformerQueueing() Queueing {
	q := Queueing{InOrder: enabled(features.InOrderInformers)}
	q.Atomic = q.InOrder && StoreShowsResourceVersion()
	q.Unlocked = q.Atomic && enabled(unlockGate)
	return q
}

// StoreShowsResourceVersion reports whether a store tells its resourceVersion.
// Without AtomicFIFO it does not, as a queue may then apply a list out of order.
func StoreShowsResourceVersion() bool { return HasAtomicGate && enabled(AtomicGate) }

// ControllerShowsResourceVersion reports whether a shared informer's Controller tells its resourceVersion.
func ControllerShowsResourceVersion() bool { return enabled(features.InformerResourceVersion) }

// ProcessesBatches reports whether a controller may pop several deltas at once.
func ProcessesBatches() bool { return enabled(features.InOrderInformersBatchProcess) }

// StreamingGate names the gate that StreamsLists reads, for logs.
const StreamingGate = features.WatchListClient

// StreamsLists reports whether a reflector tries a streaming list first.
func StreamsLists() bool { return enabled(StreamingGate) }
