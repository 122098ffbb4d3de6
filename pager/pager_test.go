package pager_test

import (
	"context"
	"errors"
	"fmt"
	goruntime "runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/pager"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var errExpired = fakeserver.Expired(1, 2)

// newServer returns a server with the objects a to e at resourceVersion 6, and a pager with pages of two.
func newServer() (*fakeserver.Server, *pager.ListPager) {
	server := fakeserver.New(fakeserver.Config{NoWatchCache: true})
	for _, name := range "abcde" {
		server.Put("", string(name), nil)
	}
	p := pager.New(server.ListWithContext)
	p.PageSize = 2
	return server, p
}

// requests describes each as "list" or "next", @resourceVersion and /limit.
func requests(server *fakeserver.Server) string {
	var parts []string
	for _, request := range server.Requests() {
		o := request.Options
		parts = append(parts, fmt.Sprintf("%s@%s/%d", map[bool]string{true: "list", false: "next"}[o.Continue == ""], o.ResourceVersion, o.Limit))
	}
	return strings.Join(parts, " ")
}

// A way calls one of the pager's four methods, and gives each item to visit.
type way func(p *pager.ListPager, ctx context.Context, options metav1.ListOptions, visit func(runtime.Object) error) error

func joined(list func(*pager.ListPager, context.Context, metav1.ListOptions) (runtime.Object, bool, error)) way {
	return func(p *pager.ListPager, ctx context.Context, options metav1.ListOptions, visit func(runtime.Object) error) error {
		whole, _, err := list(p, ctx, options)
		if err != nil {
			return err
		}
		return meta.EachListItem(whole, visit)
	}
}

var ways = map[string]way{
	"List":                  joined((*pager.ListPager).List),
	"ListWithAlloc":         joined((*pager.ListPager).ListWithAlloc),
	"EachListItem":          (*pager.ListPager).EachListItem,
	"EachListItemWithAlloc": (*pager.ListPager).EachListItemWithAlloc,
}

func (w way) names(ctx context.Context, p *pager.ListPager, options metav1.ListOptions) (names string, err error) {
	err = w(p, ctx, options, func(item runtime.Object) error {
		names += item.(*corev1.ConfigMap).Name
		return nil
	})
	return names, err
}

func TestEveryWayFollowsThePages(t *testing.T) {
	for name, w := range ways {
		for _, c := range []struct {
			options metav1.ListOptions
			want    string
		}{
			{metav1.ListOptions{}, "list@/2 next@/2 next@/2"},
			{metav1.ListOptions{Limit: 4}, "list@/4 next@/4"},
			{metav1.ListOptions{ResourceVersion: "6", ResourceVersionMatch: metav1.ResourceVersionMatchExact}, "list@6/2 next@/2 next@/2"},
			{metav1.ListOptions{ResourceVersion: "0", Limit: 4}, map[bool]string{true: "list@0/4 next@0/4", false: "list@0/4 next@/4"}[name[0] == 'E']},
		} {
			server, p := newServer()
			if names, err := w.names(t.Context(), p, c.options); names != "abcde" || err != nil || requests(server) != c.want {
				t.Errorf("%s: %q, %v after %s, want %s", name, names, err, requests(server), c.want)
			}
		}
	}
}

// script answers with pages, each given as "names>continue token".
func script(pages ...string) *pager.ListPager {
	return pager.New(pager.SimplePageFunc(func(metav1.ListOptions) (runtime.Object, error) {
		if len(pages) == 0 {
			return &metav1.APIGroup{}, nil
		}
		names, token, _ := strings.Cut(pages[0], ">")
		pages = pages[1:]
		list := &corev1.ConfigMapList{ListMeta: metav1.ListMeta{Continue: token}}
		for _, name := range names {
			list.Items = append(list.Items, corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: string(name)}})
		}
		return list, nil
	}))
}

func TestOddPages(t *testing.T) {
	for name, w := range ways {
		if names, err := w.names(t.Context(), script(">1", "a>2", ">3", "b"), metav1.ListOptions{}); names != "ab" || err != nil {
			t.Errorf("%s with empty pages: %q, %v", name, names, err)
		}
		for _, c := range []struct {
			from  string
			pages []string
			want  string
		}{
			{"", []string{"a>1", "b>2", "c>1"}, `"1" was returned twice`},
			{"1", []string{"a>1"}, `"1" was returned twice`},
			{"", []string{"a>1"}, "must be a list"},
		} {
			if _, err := w.names(t.Context(), script(c.pages...), metav1.ListOptions{Continue: c.from}); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s with %q: %v", name, c.pages, err)
			}
		}
	}
}

func TestOnlyWithAllocCopiesItems(t *testing.T) {
	for name, w := range ways {
		server, p := newServer()
		var firstItem runtime.Object
		p.PageFn = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			page, err := server.ListWithContext(ctx, options)
			if options.Continue == "" {
				firstItem = &page.(*corev1.ConfigMapList).Items[0]
			}
			return page, err
		}
		inPage := false
		err := w(p, t.Context(), metav1.ListOptions{}, func(item runtime.Object) error {
			inPage = inPage || item == firstItem
			return nil
		})
		if err != nil || inPage == strings.HasSuffix(name, "WithAlloc") {
			t.Errorf("%s: an item points into its page: %t, %v", name, inPage, err)
		}
	}
}

func TestListKeepsAWholeReplyAndJoinsPages(t *testing.T) {
	for limit, want := range map[int64]string{5: "*v1.ConfigMapList at 6, split false", 2: "*internalversion.List at 6, split true"} {
		_, p := newServer()
		list, split, err := p.List(t.Context(), metav1.ListOptions{Limit: limit})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%T at %s, split %t", list, list.(metav1.ListInterface).GetResourceVersion(), split); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestListStartsAgainOnlyForAnExpiredToken(t *testing.T) {
	for name, c := range map[string]struct {
		failures []error
		fullList bool
		want     string
		fails    bool
	}{
		"second page":  {[]error{nil, errExpired}, true, "list@6/2 next@/2 list@6/0", false},
		"turned off":   {[]error{nil, errExpired}, false, "list@6/2 next@/2", true},
		"first page":   {[]error{errExpired}, true, "list@6/2", true},
		"other error":  {[]error{nil, apierrors.NewGone("gone")}, true, "list@6/2 next@/2", true},
		"full expires": {[]error{nil, errExpired, errExpired}, true, "list@6/2 next@/2 list@6/0", true},
	} {
		server, p := newServer()
		server.FailNext(fakeserver.VerbList, c.failures...)
		p.FullListIfExpired = c.fullList
		list, split, err := p.List(t.Context(), metav1.ListOptions{ResourceVersion: "6", Limit: 2})
		if requests(server) != c.want || (err != nil) != c.fails || (list == nil) != c.fails || split != (len(c.failures) > 1) {
			t.Errorf("%s: split %t and %v after %s", name, split, err, requests(server))
		}
	}
}

func TestFullListIsFollowedToItsEnd(t *testing.T) {
	server, p := newServer()
	server.FailNext(fakeserver.VerbList, nil, errExpired)
	p.PageFn = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		options.Limit = 2
		return server.ListWithContext(ctx, options)
	}
	if names, err := ways["List"].names(t.Context(), p, metav1.ListOptions{}); names != "abcde" || err != nil {
		t.Errorf("%q, %v", names, err)
	}
}

func TestNoRequestStartsAfterTheContextHasEnded(t *testing.T) {
	for name, w := range ways {
		server, p := newServer()
		ctx, cancel := context.WithCancel(t.Context())
		p.PageFn = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			defer cancel()
			return server.ListWithContext(ctx, options)
		}
		if names, err := w.names(ctx, p, metav1.ListOptions{}); names != "" || !errors.Is(err, context.Canceled) || requests(server) != "list@/2" {
			t.Errorf("%s: %q, %v after %s", name, names, err, requests(server))
		}
	}
}

func TestEachListItemFetchesAheadAndStopsAtAnError(t *testing.T) {
	for buffer, want := range map[int32]int{0: 2, 2: 4} {
		synctest.Test(t, func(t *testing.T) {
			server, p := newServer()
			p.PageSize, p.PageBufferSize = 1, buffer
			err := p.EachListItem(t.Context(), metav1.ListOptions{}, func(runtime.Object) error {
				synctest.Wait()
				return errExpired
			})
			if !errors.Is(err, errExpired) || len(server.Requests()) != want {
				t.Errorf("buffer %d: %v after %s", buffer, err, requests(server))
			}
		})
	}
}

func TestEachListItemReportsAnIncompleteList(t *testing.T) {
	for want, spoil := range map[string]func(*fakeserver.Server, *pager.ListPager){
		"too old":      func(s *fakeserver.Server, _ *pager.ListPager) { s.FailNext(fakeserver.VerbList, nil, errExpired) },
		"must be >= 0": func(_ *fakeserver.Server, p *pager.ListPager) { p.PageBufferSize = -1 },
		"incomplete": func(s *fakeserver.Server, _ *pager.ListPager) {
			s.Intercept(func(context.Context, fakeserver.Request) error { goruntime.Goexit(); return nil })
		},
	} {
		server, p := newServer()
		spoil(server, p)
		if _, err := ways["EachListItem"].names(t.Context(), p, metav1.ListOptions{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestEachListItemWaitsASecondForItsRequest(t *testing.T) {
	errLate, errVisit := errors.New("late"), errors.New("from the visitor")
	for _, c := range []struct {
		unwind, took time.Duration
		visit, want  error
	}{
		{time.Millisecond, time.Millisecond, nil, errLate},
		{time.Hour, time.Second, nil, context.Canceled},
		{time.Millisecond, time.Millisecond, errVisit, errVisit},
		{time.Hour, time.Second, errVisit, errVisit},
	} {
		synctest.Test(t, func(t *testing.T) {
			defer time.Sleep(time.Hour)
			server, p := newServer()
			server.Intercept(func(ctx context.Context, request fakeserver.Request) error {
				if request.Options.Continue == "" {
					return nil
				}
				<-ctx.Done()
				time.Sleep(c.unwind)
				return errLate
			})
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			began := time.Now()
			err := p.EachListItem(ctx, metav1.ListOptions{}, func(runtime.Object) error {
				if synctest.Wait(); c.visit == nil {
					cancel()
				}
				return c.visit
			})
			if !errors.Is(err, c.want) || time.Since(began) != c.took {
				t.Errorf("%+v: %v after %v", c, err, time.Since(began))
			}
		})
	}
}
