//go:build !linux && !darwin

package tree

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
