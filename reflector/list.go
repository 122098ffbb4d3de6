package reflector

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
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
func (s *session) list() error {
	steps := trace.New("Reflector ListAndWatch", trace.Field{Key: "name", Value: s.Name()})
	defer steps.LogIfLong(slowList)
	l := listing{session: s}
	err := l.fetchPatiently()
	if errors.Is(err, errStopped) {
		return err
	}
	steps.Step("Objects listed", compat.ListedFields(err, l.progress.Objects)...)
	if err != nil {
		return fmt.Errorf("failed to list %v: %w", s.TypeDescription(), err)
	}
	s.setUnavailable(false)
	if l.unusable != nil {
		return l.unusable
	}
	steps.Step("Resource version extracted")
	steps.Step("Objects extracted")
	if err := s.commit(l.items, l.version, l.skipped); err != nil {
		return notSynced(err)
	}
	steps.Step("SyncWith done")
	steps.Step("Resource version updated")
	return nil
}

func notSynced(err error) error {
	return fmt.Errorf("unable to sync list result: %v", err) //nolint:errorlint // Upstream does not wrap it.
}

// A listing passes the pages of a list to the sink as they come.
type listing struct {
	*session
	shrank       bool // the page size was halved
	tokenExpired bool // the last request failed for that reason

	// These start again with each first page.
	items    List
	version  string
	progress ListProgress
	skipped  *refusals
	unusable error // why the list cannot be committed, though the server sends all of it
}

// fetchPatiently starts again, after a backoff, for as long as tokens expire.
// That is not reported as a failure, since an expired token is none in client-go.
func (l *listing) fetchPatiently() error {
	for {
		err := l.fetch()
		if l.ctx.Err() != nil {
			return errStopped
		}
		if err == nil || !l.tokenExpired {
			return err
		}
		l.items, l.shrank = nil, false
		// Smaller pages take longer, and may be why it expired.
		l.move(func(p *position) { p.pageSize = l.options.PagePolicy.Size })
		l.monitor.setError(err)
		l.logger.Info("Warning: a continue token expired, so the list will start again", l.fields("err", err)...)
		if err := l.pause(l.options.Clock); errors.Is(err, errStopped) {
			return err
		}
	}
}

func (l *listing) fetch() error {
	if err := l.awaitServer(); err != nil {
		return err
	}
	l.answerRelist()
	policy := l.options.PagePolicy
	if err := policy.Validate(); err != nil {
		return err
	}
	version, limit := l.where().listRequest(l.WatchListPageSize, l.listsForStream)
	pages := pager.ListPager{PageFn: l.page, PageSize: limit, FullListIfExpired: policy.Size == 0}
	_, split, err := pages.List(l.ctx, metav1.ListOptions{ResourceVersion: version})
	if policy.Size == 0 && isVersionUnavailable(err) {
		l.setUnavailable(true)
		_, split, err = pages.List(l.ctx, metav1.ListOptions{})
	}
	if err == nil {
		l.move(func(p *position) {
			p.serverPages = p.serverPages || split && version == "0"
			if !l.shrank {
				p.pageSize = policy.largerPage(p.pageSize)
			}
		})
	} else {
		l.move(func(p *position) { p.listFailed(err, version, limit) })
	}
	return err
}

// page fetches one page and takes its items. The pager gets only its metadata.
func (l *listing) page(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	first := options.Continue == ""
	if first {
		l.items, l.unusable, l.progress = l.sink.NewList(false), nil, ListProgress{Began: l.now()}
		l.skipped = new(refusals)
		l.monitor.beginList(PhaseListing, l.progress.Began)
	}
	page, err := l.request(&options)
	l.tokenExpired = !first && (apierrors.IsResourceExpired(err) || l.options.PagePolicy.Size > 0 && isExpired(err))
	if err != nil {
		return nil, err
	}
	if isNilPointer(page) {
		page = nil
	}
	header, err := meta.ListAccessor(page)
	if err != nil {
		return page, nil // for the pager to reject
	}
	if u, ok := page.(*unstructured.UnstructuredList); ok && isTable(u.GroupVersionKind()) {
		return nil, fmt.Errorf("unsupported list gvk: %v, type: %v", u.GroupVersionKind(), l.TypeDescription())
	}
	if first {
		l.version = header.GetResourceVersion()
	}
	stub := &metav1.List{ListMeta: metav1.ListMeta{Continue: header.GetContinue()}}
	l.progress.Remaining = ptr.Deref(header.GetRemainingItemCount(), 0)
	count, err := l.take(page, first && stub.Continue == "")
	if l.options.PagePolicy.Size > 0 && int64(count) > options.Limit {
		l.limitIgnored.Do(func() {
			l.logger.Info("Warning: the server ignored the page size", l.fields("limit", options.Limit, "items", count)...)
		})
	}
	l.progress.Pages++
	l.progress.Objects += count
	l.monitor.update(func(s *Status) { s.List, s.LastContact = l.progress, l.now() })
	return stub, err
}

// request fetches a page. Under a policy it sets the limit, as low as it must and may.
func (l *listing) request(options *metav1.ListOptions) (runtime.Object, error) {
	for retries, waits := 0, l.backoff.initial; ; {
		if size := l.where().pageSize; size > 0 {
			options.Limit = size
		}
		sent := *options
		q := request[runtime.Object]{call: func(ctx context.Context) (runtime.Object, error) {
			return l.source.ListWithContext(l.decorate(ctx, sent), sent)
		}}
		page, err := q.do(l.session)
		if err == nil {
			return page, nil
		}
		size, ok := l.options.PagePolicy.smallerPage(options.Limit, err)
		if !ok {
			if !l.options.PagePolicy.retriesPage(options.Continue == "", retries, err) {
				return nil, err
			}
			retries++
			l.monitor.setError(err)
			l.logger.Info("Warning: a page failed, and will be asked for again", l.fields("err", err)...)
			if err := l.sleep(l.options.Clock, waits.Step()); err != nil {
				return nil, err
			}
			l.monitor.update(func(s *Status) { s.Phase, s.List = PhaseListing, l.progress })
			continue
		}
		l.shrank = true
		l.move(func(p *position) { p.pageSize = size })
		l.monitor.setError(err)
		l.logger.Info("Warning: a page failed, so a smaller one is tried", l.fields("limit", size, "err", err)...)
	}
}

// take puts a copy of each item into the list, so that none keeps its page alive.
func (l *listing) take(page runtime.Object, whole bool) (count int, err error) {
	put := func(item runtime.Object) error {
		if count++; l.unusable == nil {
			l.put(item)
		}
		return nil
	}
	if !whole {
		err = meta.EachListItemWithAlloc(page, put)
		return count, err
	}
	items, err := meta.ExtractListWithAlloc(page)
	if err != nil {
		l.unusable = fmt.Errorf("unable to understand list result %#v (%v)", page, err) //nolint:errorlint // Upstream does not wrap it.
	}
	for i, item := range items {
		items[i] = nil
		_ = put(item)
	}
	return count, nil
}

func (l *listing) put(item runtime.Object) {
	err := l.items.Put(item)
	if err == nil {
		return
	}
	if !errors.As(err, new(skipped)) {
		l.items, l.unusable = nil, notSynced(err)
		return
	}
	var id objectID
	if object, notObject := meta.Accessor(item); notObject == nil && !isNilPointer(item) {
		id = idOf(object)
	}
	l.skipped.note(id, err)
	utilruntime.HandleErrorWithContext(l.ctx, err, "Unable to add listed object to store", "reflector", l.Name(), "object", item)
}
