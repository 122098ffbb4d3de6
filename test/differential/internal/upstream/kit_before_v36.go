//go:build before_v36

package upstream

import (
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// Loggers, backoffs, metrics and checkers came with v0.36.

func laterReflectorOptions(*cache.ReflectorOptions, subject.Options)        {}
func laterSharedOptions(*cache.SharedIndexInformerOptions, subject.Options) {}
func laterInformerOptions(*cache.InformerOptions, subject.Options)          {}
func checkerOf(cache.Controller) (string, <-chan struct{})                  { return "", nil }
