package ops

import (
	"flag"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/go-logr/logr/funcr"
	"go.uber.org/goleak"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"

	"example.com/reinform/test/differential/internal/subject"
)

// acting is the side whose call is under way, and so owns what is logged.
var acting atomic.Pointer[side]

// sinceV36 says that the release has metrics, checkers, store versions and atomic events.
const sinceV36 = subject.Release >= 36

// varyingInTraces matches a trace's random number and its times of day.
var varyingInTraces = regexp.MustCompile(`Trace\[\d+\]|\(\d\d-\w+-\d{4} [\d:.]+\)`)

func TestMain(m *testing.M) {
	klog.InitFlags(nil)
	// These are defaults: the command line is parsed later.
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "40", "rapid.nofailfile": "true", "v": "4"} {
		must(flag.Set(name, value))
	}
	klog.SetLoggerWithOptions(funcr.New(func(prefix, line string) {
		if s := acting.Load(); s != nil {
			s.note("log", prefix, varyingInTraces.ReplaceAllString(line, ""))
		}
	}, funcr.Options{Verbosity: 4}), klog.ContextualLogger(true))
	// The second handler sleeps by a clock that all tests would share.
	utilruntime.ErrorHandlers = utilruntime.ErrorHandlers[:1]

	// TestDiffersFakeSourceAfterShutdown leaves a call stuck in client-go.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("k8s.io/client-go/tools/cache/testing.(*FakeControllerSource).List"))
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
