package upstream

import (
	"k8s.io/client-go/tools/cache"

	"example.com/reinform/test/differential/internal/subject"
)

// Ours reports which implementation this is.
func (Kit) Ours() bool { return false }

// Upstream has no page policy.

func sharedPolicy(*cache.SharedIndexInformerOptions, subject.PagePolicy) {}
func informerPolicy(*cache.InformerOptions, subject.PagePolicy)          {}
func configPolicy(*cache.Config, subject.PagePolicy)                     {}
func reflectorPolicy(*cache.ReflectorOptions, subject.PagePolicy)        {}
func setPolicy(cache.SharedInformer, subject.PagePolicy) error           { return nil }
