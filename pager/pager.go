package pager

import (
	"context"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// ListPageFunc fetches one page.
type ListPageFunc func(ctx context.Context, opts metav1.ListOptions) (runtime.Object, error)

// SimplePageFunc adapts a function that takes no context.
func SimplePageFunc(fn func(opts metav1.ListOptions) (runtime.Object, error)) ListPageFunc {
	return func(_ context.Context, opts metav1.ListOptions) (runtime.Object, error) { return fn(opts) }
}

// A ListPager splits a large list into requests for PageSize items, which costs the server less
// at one time. It keeps no state between calls, and leaves the selectors of the options alone.
type ListPager struct {
	// PageSize is the limit for options that have none.
	PageSize int64
	// PageFn must pass the limit and the continue token on to the server.
	PageFn ListPageFunc

	// FullListIfExpired makes List start again, once and with no limit, when a
	// continue token has expired.
	FullListIfExpired bool

	// PageBufferSize is how many pages EachListItem fetches ahead.
	PageBufferSize int32
}

// New returns a pager with pages of 500 items, that fetches 10 pages ahead and
// falls back to a full list.
func New(fn ListPageFunc) *ListPager {
	return &ListPager{PageFn: fn, PageSize: 500, PageBufferSize: 10, FullListIfExpired: true}
}

// List returns the whole list, and whether the server split it. A list that
// came in one reply is returned as it came. Any other is an internalversion.List
// whose items point into the pages, so keeping one keeps its page.
// If options has no limit, PageSize is used.
func (p *ListPager) List(ctx context.Context, options metav1.ListOptions) (runtime.Object, bool, error) {
	return p.collect(ctx, options, meta.EachListItem)
}

// ListWithAlloc is List with a shallow copy of each item of a split list, so
// that keeping one does not keep its page. If all items are kept equally long,
// List needs less memory.
func (p *ListPager) ListWithAlloc(ctx context.Context, options metav1.ListOptions) (runtime.Object, bool, error) {
	return p.collect(ctx, options, meta.EachListItemWithAlloc)
}

// visitor is meta.EachListItem or meta.EachListItemWithAlloc.
type visitor func(list runtime.Object, visit func(runtime.Object) error) error

func (p *ListPager) collect(ctx context.Context, options metav1.ListOptions, each visitor) (runtime.Object, bool, error) {
	first := p.begin(options)
	list, err := first.join(ctx, each)
	if !p.FullListIfExpired || first.options.Continue == "" || !apierrors.IsResourceExpired(err) {
		return list, first.continued, err
	}
	options.Limit, options.Continue = 0, ""
	second := walk{fetch: p.PageFn, options: options}
	list, err = second.join(ctx, each)
	return list, first.continued || second.continued, err
}

// join fetches every page and returns their items as one list.
func (w *walk) join(ctx context.Context, each visitor) (runtime.Object, error) {
	var joined *internalversion.List
	keep := func(item runtime.Object) error {
		joined.Items = append(joined.Items, item)
		return nil
	}
	for more := true; more; {
		page, header, err := w.page(ctx)
		if err != nil {
			return nil, err
		}
		if joined == nil {
			if header.GetContinue() == "" {
				return page, nil
			}
			joined = &internalversion.List{
				ListMeta: metav1.ListMeta{ResourceVersion: header.GetResourceVersion(), SelfLink: header.GetSelfLink()},
				Items:    []runtime.Object{},
			}
		}
		// Doubling copies far less than append does on a long list.
		if n := meta.LenList(page); cap(joined.Items)-len(joined.Items) < n {
			joined.Items = slices.Grow(joined.Items, max(n, len(joined.Items)))
		}
		if err := each(page, keep); err != nil {
			return nil, err
		}
		if more, err = w.follow(header.GetContinue(), ""); err != nil {
			return nil, err
		}
	}
	return joined, nil
}
