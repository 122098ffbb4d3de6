package cache

import "fmt"

// A TransformFunc rewrites an object before anything else sees it, usually to
// drop fields and save memory. It may edit its argument in place, and return an
// object of another type. Events wait while it runs, so it should be quick. It
// must be idempotent if cached objects are ever passed to Replace again. It is
// never given a [DeletedFinalStateUnknown].
type TransformFunc func(any) (any, error)

// What goes before a transform's error depends on where client-go would have run it.
const (
	transformingPrefix = "transforming: "
	enqueuePrefix      = "couldn't enqueue object: "
)

// withErrorPrefix returns nil if f is nil.
func (f TransformFunc) withErrorPrefix(prefix string) TransformFunc {
	if f == nil {
		return nil
	}
	return func(obj any) (any, error) {
		obj, err := f(obj)
		if err != nil {
			err = fmt.Errorf("%s%w", prefix, err)
		}
		return obj, err
	}
}

// forList returns f as it fails in an informer's list. atomic is as in compat.Queueing.
func (f TransformFunc) forList(streamed, atomic bool) TransformFunc {
	switch {
	case streamed:
		return f.withErrorPrefix(transformingPrefix)
	case atomic:
		return f
	}
	return f.withErrorPrefix(enqueuePrefix)
}
