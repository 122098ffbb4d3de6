package pager

import (
	"context"
	"errors"
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"

	"example.com/reinform/internal/compat"
)

// unwindLimit is how long a cancelled request may take to return before it is abandoned.
const unwindLimit = time.Second

var errPageFuncExited = errors.New("the list is incomplete: the page function panicked or ended its goroutine")

// EachListItem calls fn for every item, in order and on the calling goroutine,
// while another fetches up to PageBufferSize pages ahead. It stops at the first
// error, from fn, the server or ctx, and returns it. An expired continue token is
// such an error: there is no second attempt.
//
// Items point into their page, so keeping one keeps the page.
func (p *ListPager) EachListItem(ctx context.Context, options metav1.ListOptions, fn func(obj runtime.Object) error) error {
	return p.stream(ctx, options, meta.EachListItem, fn)
}

// EachListItemWithAlloc is EachListItem with a shallow copy of each item, so
// that keeping one does not keep its page.
func (p *ListPager) EachListItemWithAlloc(ctx context.Context, options metav1.ListOptions, fn func(obj runtime.Object) error) error {
	return p.stream(ctx, options, meta.EachListItemWithAlloc, fn)
}

func (p *ListPager) stream(ctx context.Context, options metav1.ListOptions, each visitor, fn func(runtime.Object) error) error {
	if p.PageBufferSize < 0 {
		return fmt.Errorf("ListPager.PageBufferSize must be >= 0, got %d", p.PageBufferSize)
	}
	ctx, cancel := context.WithCancel(ctx)
	f := fetcher{pages: make(chan runtime.Object, p.PageBufferSize), done: make(chan struct{}), err: errPageFuncExited}
	go f.run(ctx, p.begin(options))
	abandoned := false
	defer func() {
		cancel()
		if !abandoned {
			f.unwound()
		}
	}()
	for {
		var page runtime.Object
		select {
		case page = <-f.pages:
		case <-ctx.Done():
			// The request's own error says more than the context's.
			if abandoned = !f.unwound(); abandoned {
				return ctx.Err()
			}
			page = <-f.pages
		}
		if page == nil {
			return f.err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := each(page, fn); err != nil {
			return err
		}
	}
}

// A fetcher reads pages ahead, on a goroutine that lives for one call of EachListItem.
type fetcher struct {
	pages chan runtime.Object // closed after err is final
	done  chan struct{}
	err   error
}

func (f *fetcher) run(ctx context.Context, w *walk) {
	defer close(f.done)
	defer close(f.pages)
	defer utilruntime.HandleCrashWithContext(compat.PagerCrashContext(ctx))
	f.err = f.fetchAll(ctx, w)
}

func (f *fetcher) fetchAll(ctx context.Context, w *walk) error {
	laterVersion := ""
	if w.options.ResourceVersion == "0" {
		laterVersion = "0"
	}
	for {
		page, header, err := w.page(ctx)
		if err != nil {
			return err
		}
		token := header.GetContinue()
		select {
		case f.pages <- page:
		case <-ctx.Done():
			return ctx.Err()
		}
		if more, err := w.follow(token, laterVersion); !more {
			return err
		}
	}
}

// unwound reports whether the fetcher, whose context has ended, returned in time.
func (f *fetcher) unwound() bool {
	limit := time.NewTimer(unwindLimit)
	defer limit.Stop()
	select {
	case <-f.done:
		return true
	case <-limit.C:
		return false
	}
}
