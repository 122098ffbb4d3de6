//go:build since_v38

package listwatch

import (
	"context"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/sharding"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/watchlist"
	"k8s.io/klog/v2"
)

// Sharded returns the part of whole that selector picks. It asks the server to
// select, and does so itself where the server has not.
func Sharded(whole ListerWatcher, selector sharding.Selector) ListerWatcher {
	if selector == nil || selector.Empty() {
		return whole
	}
	return &shard{whole: whole, selector: selector}
}

type shard struct {
	whole    ListerWatcher
	selector sharding.Selector
	warning  sync.Once
}

func (s *shard) IsWatchListSemanticsUnSupported() bool {
	return watchlist.DoesClientNotSupportWatchListSemantics(s.whole)
}

func (s *shard) List(options metav1.ListOptions) (runtime.Object, error) {
	return s.ListWithContext(context.Background(), options)
}

func (s *shard) Watch(options metav1.ListOptions) (watch.Interface, error) {
	return s.WatchWithContext(context.Background(), options)
}

func (s *shard) restrict(options *metav1.ListOptions) error {
	given := options.ShardSelector
	options.ShardSelector = s.selector.String()
	if given != "" && given != options.ShardSelector {
		return fmt.Errorf("conflicting shard selector %q, expected %q", given, options.ShardSelector)
	}
	return nil
}

func (s *shard) warnOnce(ctx context.Context) {
	s.warning.Do(func() {
		const message = "Server did not apply shard selector; falling back to client-side filtering"
		klog.FromContext(ctx).V(2).Info(message, "selector", s.selector.String())
	})
}

func (s *shard) ListWithContext(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
	if err := s.restrict(&options); err != nil {
		return nil, err
	}
	page, err := ToListerWithContext(s.whole).ListWithContext(ctx, options)
	if err == nil {
		err = s.narrow(ctx, page, options.ShardSelector)
	}
	if err != nil {
		return nil, err
	}
	return page, nil
}

// narrow leaves only this shard's items in page.
func (s *shard) narrow(ctx context.Context, page runtime.Object, asked string) error {
	header, err := meta.ListAccessor(page)
	if err != nil {
		return err
	}
	switch sharded, ok := header.(metav1.ShardedListInterface); {
	case !ok:
		return fmt.Errorf("object %T does not implement metav1.ShardedListInterface", page)
	case sharded.GetShardInfo() == nil:
	case sharded.GetShardInfo().Selector == asked:
		return nil
	default:
		return fmt.Errorf("server applied shard selector %q, expected %q", sharded.GetShardInfo().Selector, asked)
	}
	s.warnOnce(ctx)
	items, err := meta.ExtractList(page)
	if err != nil {
		return err
	}
	kept := items[:0]
	for _, item := range items {
		if ours, err := s.selector.Matches(item); err != nil {
			return err
		} else if ours {
			kept = append(kept, item)
		}
	}
	header.SetRemainingItemCount(nil)
	return meta.SetList(page, kept)
}

func (s *shard) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	if err := s.restrict(&options); err != nil {
		return nil, err
	}
	whole, err := ToWatcherWithContext(s.whole).WatchWithContext(ctx, options)
	if err != nil || whole == nil {
		return whole, err
	}
	return filter(whole, func(e watch.Event) bool { return s.admits(ctx, e) }), nil
}

func (s *shard) admits(ctx context.Context, e watch.Event) bool {
	if e.Type == watch.Error || e.Type == watch.Bookmark {
		return true
	}
	ours, err := s.selector.Matches(e.Object)
	switch {
	case err != nil:
		utilruntime.HandleErrorWithContext(ctx, err, "Unable to match watch event against shard selector")
	case !ours:
		s.warnOnce(ctx)
	}
	return ours && err == nil
}
