// Package report is what the example controller tells the demo.
package report

// Report holds one run's measurements.
type Report struct {
	Controllers    int64
	GoroutinesLeft int               // at the end, less those before the first controller
	StoppedCalls   int64             // callbacks after a handler's context ended, beyond the one that may have been under way
	Lists          int64             // lists and streaming lists that ran to their end
	LargestReply   int64             // objects in one list reply, or in one stream's initial events
	Streamed       bool              // whether any list was a stream
	PeakHeap       uint64            // bytes, garbage included
	Cached         map[string]string // resourceVersion by key
}
