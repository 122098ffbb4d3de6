// Package report is what the demo's two programs tell it.
package report

import (
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/cache"
)

// Operator holds the operator's measurements. A figure that the
// operating system does not give is zero.
type Operator struct {
	CPU                    time.Duration     // since its last report
	LiveHeap, PeakResident uint64            // bytes
	Cached                 map[string]string // resourceVersion by key
}

// Controller holds the measurements of one run of the controller.
type Controller struct {
	Controllers    int64
	GoroutinesLeft int               // at the end, less those before the first controller
	StoppedCalls   int64             // callbacks after a handler's context ended, beyond the one that may have been under way
	Lists          int64             // lists and streaming lists that ran to their end
	LargestReply   int64             // objects in one list reply, or in one stream's initial events
	Streamed       bool              // whether any list was a stream
	PeakHeap       uint64            // bytes, garbage included
	Cached         map[string]string // resourceVersion by key
}

// Versions returns the resourceVersion of each object in a store, by key.
func Versions(store cache.Store) map[string]string {
	versions := map[string]string{}
	for _, obj := range store.List() {
		object := obj.(metav1.Object)
		versions[cache.MetaObjectToName(object).String()] = object.GetResourceVersion()
	}
	return versions
}
