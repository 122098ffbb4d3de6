//go:build since_v38

package differential

import (
	"fmt"
	"testing"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/sharding"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/client-go/features"
	upstreamcache "k8s.io/client-go/tools/cache"

	ourcache "example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/test/differential/internal/subject"
)

func shardBetween(start, end string) sharding.Selector {
	return sharding.NewSelector(sharding.ShardRangeRequirement{Key: "object.metadata.uid", Start: start, End: end})
}

var (
	lowShard  = shardBetween("0x0000000000000000", "0x8000000000000000")
	highShard = shardBetween("0x8000000000000000", "0x10000000000000000")
)

// Sharded histories cover the informers. This covers what they never send or get.
func TestShardedListWatchEdges(t *testing.T) {
	badKey := sharding.NewSelector(sharding.ShardRangeRequirement{Key: "object.spec", Start: "0x0", End: "0x1"})
	for name, test := range map[string]struct {
		selector sharding.Selector
		options  metav1.ListOptions
		reply    runtime.Object // in place of the server's
	}{
		"no selector":           {},
		"empty selector":        {selector: sharding.Everything()},
		"the same in options":   {selector: lowShard, options: metav1.ListOptions{ShardSelector: lowShard.String()}},
		"another in options":    {selector: lowShard, options: metav1.ListOptions{ShardSelector: highShard.String()}},
		"filtered page":         {selector: highShard, options: metav1.ListOptions{Limit: 2}},
		"unknown key":           {selector: badKey},
		"server applies other":  {selector: lowShard, reply: &metav1.List{ListMeta: metav1.ListMeta{ShardInfo: &metav1.ShardInfo{Selector: "other"}}}},
		"reply is not a list":   {selector: lowShard, reply: &metav1.APIGroup{}},
		"reply without items":   {selector: lowShard, reply: &metav1.Status{}},
		"server refuses a list": {selector: lowShard, options: metav1.ListOptions{ResourceVersion: "99"}},
	} {
		t.Run(name, func(t *testing.T) {
			outcome := func(wrap func(subject.Source) subject.Source) string {
				s := newScene(t, nil)
				defer s.cancel()
				source := s.options.Source
				if test.reply != nil {
					source = cannedList{source, test.reply}
				}
				sharded := wrap(source)
				list, listErr := sharded.List(test.options)
				w, watchErr := sharded.Watch(metav1.ListOptions{ResourceVersion: s.server.ResourceVersion(), ShardSelector: test.options.ShardSelector})
				if watchErr == nil {
					w.Stop()
				}
				text := fmt.Sprintf("unwrapped=%t list=%v, %v watch=%v", sharded == source, list, listErr, watchErr)
				for _, request := range s.server.Requests() {
					text += "\n" + request.Options.String()
				}
				return text
			}
			want := outcome(func(s subject.Source) subject.Source { return upstreamcache.NewShardedListWatch(s, test.selector) })
			got := outcome(func(s subject.Source) subject.Source { return ourcache.NewShardedListWatch(s, test.selector) })
			if got != want {
				t.Errorf("\n    ours: %s\nupstream: %s", got, want)
			}
		})
	}
}

type cannedList struct {
	subject.Source
	reply runtime.Object
}

func (c cannedList) List(metav1.ListOptions) (runtime.Object, error) {
	return c.reply.DeepCopyObject(), nil
}

// Two shards hold every object once, also when the client filters and some pages come out empty.
func TestShardsWithPagePolicyCoverEverything(t *testing.T) {
	for name, applied := range map[string][]fakeserver.ShardSelector{"server shards": {lowShard, highShard}, "client filters": nil} {
		t.Run(name, func(t *testing.T) {
			want := outcomes{upstream: "300 objects, 0 in both, paged=false", ours: "300 objects, 0 in both, paged=true"}
			onBoth(t, want, func(s *scene) string {
				s.turnOff(features.WatchListClient)
				s.serve(fakeserver.Config{Shards: applied})
				for i := range 297 {
					s.server.Put("", fmt.Sprint("n", i), nil)
				}
				s.options.Policy = subject.PagePolicy{Size: 4}
				s.options.Shard = lowShard
				lowStore := s.informer().Indexer()
				s.options.Shard, s.options.UseSetters = highShard, true
				highStore := s.informer().Indexer()
				s.relist()

				low, high := sets.New(lowStore.ListKeys()...), sets.New(highStore.ListKeys()...)
				if low.Len() == 0 || high.Len() == 0 {
					return "an empty shard"
				}
				paged := true
				for _, request := range s.server.Requests() {
					paged = paged && request.Items <= 4
				}
				return fmt.Sprintf("%d objects, %d in both, paged=%t", low.Union(high).Len(), low.Intersection(high).Len(), paged)
			})
		})
	}
}
