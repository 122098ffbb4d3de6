package compat

import (
	"errors"
	"fmt"
	"strings"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/klog/v2"
)

// LogNoStreaming says that a reflector will not try streaming lists, as its ListerWatcher has none.
func LogNoStreaming(logger klog.Logger, reflector string, listerWatcher any) {
	if sinceV36 {
		klog.LoggerWithName(logger, reflector).V(2).Info(
			"The client used to build this informer/reflector doesn't support WatchList semantics. The feature will be disabled. "+
				"This is expected in unit tests but not in production. "+
				"For details, see the documentation of watchlist.DoesClientNotSupportWatchListSemantics().",
			"feature", StreamingGate)
		return
	}
	klog.TODO().V(2).Info(
		"The provided ListWatcher doesn't support WatchList semantics. The feature will be disabled. "+
			"If you are using a custom client, check the documentation of watchlist.DoesClientNotSupportWatchListSemantics() method",
		"listWatcherType", fmt.Sprintf("%T", listerWatcher), "feature", StreamingGate)
}

// ReportDeltaFIFOLookup reports that a DeltaFIFO failed to get a known object.
func ReportDeltaFIFOLookup(logger klog.Logger, err error, message, key string) {
	if sinceV36 {
		utilruntime.HandleErrorWithLogger(logger, err, message, "key", key)
	} else {
		logger.Error(err, message, "key", key)
	}
}

// ReportRealFIFOLookup reports that a RealFIFO did not get a known object. err is nil if that was only missing.
func ReportRealFIFOLookup(logger klog.Logger, err error, message, key string) {
	text := fmt.Sprintf("%s%s: key=%q", strings.ToLower(message[:1]), message[1:], key)
	switch {
	case sinceV36:
		utilruntime.HandleErrorWithLogger(logger, err, message, "key", key)
	case err == nil:
		utilruntime.HandleError(errors.New(text))
	default:
		utilruntime.HandleError(fmt.Errorf("%s, err=%w", text, err))
	}
}
