package reflector

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/utils/ptr"
	"k8s.io/utils/trace"

	"example.com/reinform/internal/compat"
	"example.com/reinform/pager"
)

// list gives the sink a whole list.
func (s *run) list() error {
	steps := trace.New("Reflector ListAndWatch", trace.Field{Key: "name", Value: s.Name()})
	defer steps.LogIfLong(slowList)
	l := pagedList{run: s}
	err := l.fetch()
	if errors.Is(err, errStopped) {
		return err
	}
	steps.Step("Objects listed", compat.ListedFields(err, l.progress.Objects)...)
	if err != nil {
		return fmt.Errorf("failed to list %v: %w", s.TypeDescription(), err)
	}
	if l.unusable != nil {
		return l.unusable
	}
	steps.Step("Resource version extracted")
	steps.Step("Objects extracted")
	kind := listed
	if l.tries.readOldVersion(l.resourceVersion) {
		kind = listedOld
	}
	if err := s.commit(l.items, kind, l.resourceVersion, l.skipped); err != nil {
		return notSynced(err)
	}
	steps.Step("SyncWith done")
	steps.Step("Resource version updated")
	return nil
}

func notSynced(err error) error {
	return fmt.Errorf("unable to sync list result: %v", err) //nolint:errorlint // Upstream does not wrap it.
}

// A pagedList passes the pages of a list to the sink as they come, and keeps none. It lives until
// the list is complete or has failed.
type pagedList struct {
	*run
	tries listTries

	// These start again with each first page.
	items           List
	resourceVersion string
	progress        ListProgress
	skipped         *storeErrors
	unusable        error // why the list cannot be committed, though the server sends all of it
}

// fetch starts again, after a backoff, for as long as continue tokens expire. That is not reported
// as a failure, since it is none in client-go.
func (l *pagedList) fetch() error {
	if err := l.options.PagePolicy.Validate(); err != nil {
		return err
	}
	for next := againLater; ; {
		if next == againLater {
			if err := l.beforeList(); err != nil {
				return err
			}
			l.tries = l.planNow().beginList(l.WatchListPageSize, l.listsForStream)
		}
		pages := pager.ListPager{PageFn: l.page, PageSize: l.tries.limit, FullListIfExpired: l.tries.fullIfExpired}
		_, split, err := pages.List(l.ctx, l.tries.firstPage())
		if l.ctx.Err() != nil {
			return errStopped
		}
		l.updatePlan(func(p *plan) { next = p.afterList(&l.tries, split, err) })
		switch next {
		case moveOn:
			return err
		case againLater:
			l.items = nil
			l.warn("a continue token expired, so the list will start again", err)
			if err := l.backOff(l.options.Clock); err != nil {
				return err
			}
		}
	}
}

func (l *pagedList) warn(message string, err error, fields ...any) {
	l.monitor.failed(err)
	l.logger.Info("Warning: "+message, l.fields(append(fields, "err", err)...)...)
}

// page fetches one page and takes its items. The pager gets only its continue token.
func (l *pagedList) page(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	first := options.Continue == ""
	if first {
		l.items, l.skipped, l.unusable, l.progress = l.sink.NewList(false), new(storeErrors), nil, ListProgress{Began: l.now()}
	}
	page, err := l.request(options)
	if err != nil || isNilPointer(page) {
		return nil, err
	}
	header, err := meta.ListAccessor(page)
	if err != nil {
		return page, nil // for the pager to reject
	}
	if u, ok := page.(*unstructured.UnstructuredList); ok && compat.TablesAlwaysRefused && isTable(u.GroupVersionKind()) {
		return nil, fmt.Errorf("unsupported list gvk: %v, type: %v", u.GroupVersionKind(), l.TypeDescription())
	}
	if first {
		l.resourceVersion = header.GetResourceVersion()
	}
	stub := &metav1.List{ListMeta: metav1.ListMeta{Continue: header.GetContinue()}}
	l.progress.Remaining = ptr.Deref(header.GetRemainingItemCount(), 0)
	count, err := l.putAll(page, first && stub.Continue == "")
	if l.options.PagePolicy.Size > 0 && int64(count) > l.tries.limit {
		l.limitIgnored.Do(func() {
			l.logger.Info("Warning: the server ignored the page size", l.fields("limit", l.tries.limit, "items", count)...)
		})
	}
	l.progress.Pages++
	l.progress.Objects += count
	now := l.now()
	l.monitor.update(func(s *Status) { s.List, s.LastContact = l.progress, now })
	return stub, err
}

// request asks for one page until it comes or the plan gives up. Each page has a backoff of its
// own: one that grew with every fault would make a long list outlast its continue token.
func (l *pagedList) request(options metav1.ListOptions) (runtime.Object, error) {
	for waits := l.planNow().backoff.initial; ; {
		if l.options.PagePolicy.Size > 0 {
			options.Limit = l.tries.limit
		}
		l.monitor.enter(PhaseListing, l.progress)
		page, err := call(l.run, l.source.ListWithContext, options, nil, nil)
		var next step
		l.updatePlan(func(p *plan) { next = p.afterPage(&l.tries, options.Continue == "", err) })
		switch next {
		case moveOn:
			return page, err
		case again:
			l.warn("a page failed, so a smaller one is tried", err, "limit", l.tries.limit)
		case againLater:
			l.warn("a page failed, and will be asked for again", err)
			if err := l.sleep(l.options.Clock, waits.Step()); err != nil {
				return nil, err
			}
		}
	}
}

// putAll puts a copy of each item into the list, so that none keeps its page alive. A page that is
// the whole list is copied first, so that it can be freed while the sink works.
func (l *pagedList) putAll(page runtime.Object, whole bool) (count int, err error) {
	if !whole {
		err = meta.EachListItemWithAlloc(page, func(item runtime.Object) error {
			count++
			l.put(item)
			return nil
		})
		return count, err
	}
	items, err := meta.ExtractListWithAlloc(page)
	if err != nil {
		l.unusable = fmt.Errorf("unable to understand list result %#v (%v)", page, err) //nolint:errorlint // Upstream does not wrap it.
	}
	for i, item := range items {
		items[i] = nil
		l.put(item)
	}
	return len(items), nil
}

func (l *pagedList) put(item runtime.Object) {
	if l.unusable != nil {
		return
	}
	switch err := l.items.Put(item); {
	case err == nil:
	case !errors.As(err, new(skipped)):
		l.items, l.unusable = nil, notSynced(err)
	default:
		var id objectID
		if object, notObject := meta.Accessor(item); notObject == nil && !isNilPointer(item) {
			id = idOf(object)
		}
		l.skipped.set(id, err)
		utilruntime.HandleErrorWithContext(l.ctx, err, "Unable to add listed object to store", "reflector", l.Name(), "object", item)
	}
}
