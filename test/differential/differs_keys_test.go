package differential

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/features"
)

// Upstream's queue fails on the object without a key, nobody looks at that error, and the informer
// reports synced with an empty cache.
func TestDiffersKeylessObjectIsSkipped(t *testing.T) {
	onBoth(t, outcomes{upstream: "[]", ours: "[a c]"}, func(s *scene) string {
		s.turnOff(features.WatchListClient)
		s.options.Transform = func(obj any) (any, error) {
			if obj.(*corev1.ConfigMap).Name == "b" {
				return nil, nil
			}
			return obj, nil
		}
		return keys(s.informer().Indexer())
	})
}
