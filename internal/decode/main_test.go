package decode

import (
	"testing"

	"go.uber.org/goleak"
	"k8s.io/klog/v2"
)

// No test here runs in parallel, because they read the process's counts.
func TestMain(m *testing.M) {
	klog.SetLogger(klog.Logger{}) // rest logs every failing body
	goleak.VerifyTestMain(m)
}
