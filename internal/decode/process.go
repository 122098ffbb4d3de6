package decode

import (
	"os"
	"strconv"
	"sync"
	"sync/atomic"

	"k8s.io/klog/v2"
)

const enabledVariable = "REINFORM_FAST_DECODE"

var (
	logMalformed sync.Once

	takenObjects, declinedObjects atomic.Uint64
)

// Enabled reports whether new requests may use the fast path, which they do unless
// REINFORM_FAST_DECODE is false. A malformed value is logged once and ignored.
func Enabled() bool {
	value := os.Getenv(enabledVariable)
	if value == "" {
		return true
	}
	enabled, err := strconv.ParseBool(value)
	if err != nil {
		logMalformed.Do(func() {
			klog.Background().Error(nil, "Ignoring a malformed environment variable", "name", enabledVariable, "value", value, "want", "true or false")
		})
		return true
	}
	return enabled
}

// Counts returns how many objects the fast path has decoded in this process, and how many it has
// left to a stock serializer. A list counts as its items, or as one if it cannot be decoded.
// Responses that the fast path is never offered are in neither count.
func Counts() (taken, declined uint64) {
	return takenObjects.Load(), declinedObjects.Load()
}
