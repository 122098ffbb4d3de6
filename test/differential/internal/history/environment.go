package history

import (
	"slices"
	"sync/atomic"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/client-go/features"
	"k8s.io/klog/v2"

	"example.com/reinform/test/differential/internal/subject"
)

// AtomicFIFO is a gate that client-go has from v0.36 on.
const AtomicFIFO features.Feature = "AtomicFIFO"

// gates are those that tools/cache reads. All are on by default.
var gates = []string{
	string(features.WatchListClient),
	string(AtomicFIFO),
	"UnlockWhileProcessingFIFO",
	string(features.InOrderInformersBatchProcess),
	string(features.InformerResourceVersion),
	string(features.InOrderInformers),
}

var (
	gatesOff  atomic.Pointer[[]string]
	globalLog atomic.Pointer[Log]
)

// Install sets up the process for replays, and must be called once before any. It takes over the
// feature gates and klog's global logger, so replays cannot run in parallel, and lets a program
// survive a panic in a handler.
func Install() {
	Use(&Log{})
	features.ReplaceFeatureGates(switchedGates{features.FeatureGates()})
	klog.SetLoggerWithOptions(klog.New(logSink{lane: "global"}), klog.ContextualLogger(true))
	utilruntime.ReallyCrash = false
	// The second handler sleeps until a time on the real clock, which is decades away on the fake one.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:1]
}

// Use directs klog's global logger to log, and turns off the named gates and no others.
func Use(log *Log, off ...string) {
	globalLog.Store(log)
	gatesOff.Store(&off)
}

type switchedGates struct{ defaults features.Gates }

func (g switchedGates) Enabled(feature features.Feature) bool {
	if slices.Contains(gates, string(feature)) {
		return !slices.Contains(*gatesOff.Load(), string(feature))
	}
	return g.defaults.Enabled(feature)
}

func (s Setup) gateOn(feature features.Feature) bool {
	return !slices.Contains(s.GatesOff, string(feature))
}

// atomic reports whether upstream's informer applies a list in one piece.
func (s Setup) atomic() bool {
	return (s.Client == Shared || s.Client == Unshared) && s.gateOn(features.InOrderInformers) &&
		subject.Release >= 36 && s.gateOn(AtomicFIFO)
}

// onDeltaFIFO reports whether upstream queues by key, so that the order within a burst is a race.
func (s Setup) onDeltaFIFO() bool {
	return s.Client == DeltaFIFO || (s.Client == Shared || s.Client == Unshared) && !s.gateOn(features.InOrderInformers)
}
