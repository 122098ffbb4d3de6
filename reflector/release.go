//go:build !clientgo_v36

package reflector

import "k8s.io/utils/trace"

// listedFields returns the fields of a list's first trace step.
func listedFields(err error, count int) []trace.Field {
	return []trace.Field{{Key: "error", Value: err}, {Key: "count", Value: count}}
}
