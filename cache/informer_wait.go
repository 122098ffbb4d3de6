package cache

import (
	"context"
	"slices"
	"time"

	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/klog/v2"
)

// InformerSynced reports whether something has synced.
type InformerSynced func() bool

// WaitForCacheSync asks cacheSyncs at once and then every 100 ms until all are
// true. It reports false if stopCh is closed first, and a controller should then
// stop. [WaitForNamedCacheSync] also logs, and [WaitForSync] does not poll and says
// why an informer has not synced.
func WaitForCacheSync(stopCh <-chan struct{}, cacheSyncs ...InformerSynced) bool {
	// Tests on fake clients count on this pause, in which the fake's watch opens.
	return wait.PollImmediateUntil(100*time.Millisecond, func() (bool, error) {
		return !slices.ContainsFunc(cacheSyncs, func(synced InformerSynced) bool { return !synced() }), nil
	}, stopCh) == nil
}

// WaitForNamedCacheSync is WaitForCacheSync that logs its start and its outcome.
func WaitForNamedCacheSync(controllerName string, stopCh <-chan struct{}, cacheSyncs ...InformerSynced) bool {
	return waitAndLog(wait.ContextForChannel(stopCh), cacheSyncs, "controller", controllerName)
}

// WaitForNamedCacheSyncWithContext is WaitForNamedCacheSync with the end and the
// logger of ctx. It logs at level 0; for less, put logger.V(n) into ctx.
func WaitForNamedCacheSyncWithContext(ctx context.Context, cacheSyncs ...InformerSynced) bool {
	return waitAndLog(ctx, cacheSyncs)
}

func waitAndLog(ctx context.Context, cacheSyncs []InformerSynced, fields ...any) bool {
	klog.FromContext(ctx).Info("Waiting for caches to sync", fields...)
	synced := WaitForCacheSync(ctx.Done(), cacheSyncs...)
	if synced {
		klog.FromContext(ctx).Info("Caches are synced", fields...)
	} else {
		utilruntime.HandleErrorWithContext(ctx, nil, "Unable to sync caches", fields...)
	}
	return synced
}

func isClosed(ch <-chan struct{}) (closed bool) {
	select {
	case <-ch:
		closed = true
	default:
	}
	return closed
}
