//go:build !clientgo_v36

package pager

import "context"

// crashContext returns the context whose logger reports a panic of the page function.
func crashContext(ctx context.Context) context.Context { return ctx }
