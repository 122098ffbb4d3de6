//go:build clientgo_v36

package cache

// A store that is given no metrics provider publishes nothing.
const storeMetricsDefaultToGlobal = false
