package ops

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metainternalversion "k8s.io/apimachinery/pkg/apis/meta/internalversion"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// podServer serves a list of pods in pages, and notes each request.
type podServer struct {
	side *side
	pods int
	// instead replaces the answer to the nth request, unless it returns two nils.
	instead func(n int, options metav1.ListOptions) (runtime.Object, error)

	requests []metav1.ListOptions
	served   map[*corev1.Pod]bool // the addresses of items in the pages
}

func (server *podServer) list(_ context.Context, options metav1.ListOptions) (runtime.Object, error) {
	server.requests = append(server.requests, options)
	if server.instead != nil {
		if obj, err := server.instead(len(server.requests), options); obj != nil || err != nil {
			return obj, err
		}
	}
	return server.page(options), nil
}

func (server *podServer) page(options metav1.ListOptions) *corev1.PodList {
	from, _ := strconv.Atoi(options.Continue)
	to := server.pods
	page := &corev1.PodList{ListMeta: metav1.ListMeta{ResourceVersion: fmt.Sprint(100 + from), SelfLink: fmt.Sprint("/", from)}}
	if options.Limit > 0 && from+int(options.Limit) < to {
		to = from + int(options.Limit)
		page.Continue, page.RemainingItemCount = strconv.Itoa(to), new(int64(server.pods-to))
	}
	for i := from; i < to; i++ {
		page.Items = append(page.Items, corev1.Pod{ObjectMeta: newThing(fmt.Sprint("pod", i), i).ObjectMeta})
	}
	if server.served == nil {
		server.served = map[*corev1.Pod]bool{}
	}
	for i := range page.Items {
		server.served[&page.Items[i]] = true
	}
	return page
}

func (server *podServer) newPager(settings fields) any {
	pager := server.side.get(nil, "New", server.list)
	server.side.setFields(reflect.ValueOf(pager).Elem(), settings)
	return pager
}

// pagerCase is one call of a pager, and the fault that it meets.
type pagerCase struct {
	pods     int
	settings fields
	options  metav1.ListOptions
	faults   map[int]string // by the number of the request
}

func (p *pair) pagerCase(faults ...string) pagerCase {
	c := pagerCase{pods: p.upTo("pods", 9), settings: fields{}, faults: map[int]string{}}
	if !p.rarely("defaults") {
		c.settings = fields{
			"PageSize":          oneOf(p, "page size", 2, 1, 3, 0),
			"FullListIfExpired": !p.rarely("no full list"),
			"PageBufferSize":    oneOf(p, "buffer", 10, 0, 1, -1, 2),
		}
	}
	c.options = metav1.ListOptions{Limit: oneOf[int64](p, "limit", 0, 0, 4), LabelSelector: oneOf(p, "selector", "", "a=b")}
	if p.rarely("resumed") {
		c.options.Continue = "1"
	}
	for range p.upTo("faults", 2) {
		c.faults[1+p.upTo("request", 3)] = oneOf(p, "fault", faults...)
	}
	p.Logf("%+v", c)
	return c
}

func (c pagerCase) server(s *side, cancel func()) *podServer {
	server := &podServer{side: s, pods: c.pods}
	server.instead = func(n int, options metav1.ListOptions) (runtime.Object, error) {
		// The full list after an expired token is well formed: TestDiffersPagerChecksFullList.
		fullList := n > 1 && options.Continue == ""
		switch fault := c.faults[n]; {
		case fault == "expired":
			return nil, apierrors.NewResourceExpired("token too old")
		case fault == "error":
			return nil, apierrors.NewInternalError(errors.New("failed"))
		case fault == "cancel":
			cancel()
		case fullList:
		case fault == "no list":
			return &corev1.Pod{}, nil
		case fault == "no items":
			return &metav1.Status{ListMeta: server.page(options).ListMeta}, nil
		case fault == "empty page":
			return &corev1.PodList{ListMeta: server.page(options).ListMeta}, nil
		}
		return nil, nil
	}
	return server
}

func TestPagerList(t *testing.T) {
	check(t, func(p *pair) {
		for range 10 {
			c := p.pagerCase("expired", "error", "cancel", "no list", "no items", "empty page", "expired")
			if c.options.Continue == "" && p.flip("at a version") {
				c.options.ResourceVersion = oneOf(p, "version", "0", "7")
				c.options.ResourceVersionMatch = oneOf(p, "match", "", metav1.ResourceVersionMatchNotOlderThan)
			}
			method, cancelled := oneOf(p, "method", "List", "ListWithAlloc"), p.rarely("cancelled")
			p.compare(method, func(s *side) string {
				ctx, cancel := context.WithCancel(context.Background())
				defer cancel()
				if cancelled {
					cancel()
				}
				server := c.server(s, cancel)
				results := s.do(server.newPager(c.settings), method, ctx, c.options)
				if list, ok := results[0].(*metainternalversion.List); ok {
					for _, item := range list.Items {
						s.note("item is in its page", server.served[item.(*corev1.Pod)])
					}
				}
				s.note("requests", server.requests)
				return showAll(results, false)
			})
		}
	})
}

func TestPagerEachListItem(t *testing.T) {
	check(t, func(p *pair) {
		p.settle = synctest.Wait
		for range 10 {
			c := p.pagerCase("expired", "error", "no list", "no items", "empty page")
			c.options.ResourceVersion = oneOf(p, "version", "", "0") // others: TestDiffersPagerSendsNoVersionWithToken
			method := oneOf(p, "method", "EachListItem", "EachListItemWithAlloc")
			stopAt, stopBy := 1+p.upTo("stop at", 12), oneOf(p, "stop by", "error", "cancel")
			p.compare(method, func(s *side) string {
				ctx, cancel := context.WithCancel(context.Background())
				defer cancel()
				server := c.server(s, cancel)
				var seen []runtime.Object
				var ahead []int
				err := s.get(server.newPager(c.settings), method, ctx, c.options, func(obj runtime.Object) error {
					synctest.Wait() // for the pager to fetch as far ahead as it will
					seen, ahead = append(seen, obj), append(ahead, len(server.requests))
					s.note("item", obj, server.served[obj.(*corev1.Pod)])
					if len(seen) == stopAt && stopBy == "error" {
						return errors.New("enough")
					} else if len(seen) == stopAt {
						cancel()
					}
					return nil
				})
				synctest.Wait()
				// How far client-go has got after a failure that it did not wait for is a race.
				if len(seen) >= stopAt || !slices.Contains(slices.Collect(maps.Values(c.faults)), "no items") {
					s.note("requests", server.requests, ahead)
				}
				return show(err, false)
			})
		}
	})
}

func TestSimplePageFunc(t *testing.T) {
	check(t, func(p *pair) {
		pageFn := p.construct(nil, "SimplePageFunc", noting("list", &corev1.PodList{}, oneOf(p, "error", nil, errors.New("failed"))))
		p.call(p.call(nil, "New", pageFn), "List", context.Background(), metav1.ListOptions{Limit: int64(p.upTo("limit", 2))})
	})
}
