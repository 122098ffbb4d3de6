package ours

import (
	"example.com/reinform/cache"
	"example.com/reinform/test/differential/internal/subject"
)

// Ours reports which implementation this is.
func (Kit) Ours() bool { return true }

func sharedPolicy(o *cache.SharedIndexInformerOptions, p subject.PagePolicy) {
	o.PagePolicy = policy(p)
}
func informerPolicy(o *cache.InformerOptions, p subject.PagePolicy)   { o.PagePolicy = policy(p) }
func configPolicy(c *cache.Config, p subject.PagePolicy)              { c.PagePolicy = policy(p) }
func reflectorPolicy(o *cache.ReflectorOptions, p subject.PagePolicy) { o.PagePolicy = policy(p) }

func setPolicy(informer cache.SharedInformer, p subject.PagePolicy) error {
	return cache.SetPagePolicy(informer, policy(p))
}

func policy(p subject.PagePolicy) cache.PagePolicy {
	return cache.PagePolicy{Size: p.Size, MinSize: p.MinSize, PreferStream: p.PreferStream}
}
