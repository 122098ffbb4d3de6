package ops

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

func ignoreItem(runtime.Object) error { return nil }

// client-go follows tokens that go round in a circle until memory runs out.
func TestDiffersPagerStopsOnRepeatedToken(t *testing.T) {
	for method, extra := range map[string][]any{"List": nil, "EachListItem": {ignoreItem}} {
		differs(t, "100 requests: cut off", `3 requests: the list would never end: continue token "1" was returned twice`, func(s *side) string {
			server := &podServer{side: s, instead: func(n int, _ metav1.ListOptions) (runtime.Object, error) {
				if n == 100 {
					return nil, errors.New("cut off")
				}
				return &corev1.PodList{ListMeta: metav1.ListMeta{Continue: fmt.Sprint(n % 2)}}, nil
			}}
			results := s.do(server.newPager(nil), method, append([]any{t.Context(), metav1.ListOptions{}}, extra...)...)
			return fmt.Sprintf("%d requests: %v", len(server.requests), results[len(results)-1])
		})
	}
}

// After a token expires, client-go takes the next reply for the whole list. If the
// page function imposes a limit, that loses every object past the first page.
func TestDiffersPagerFollowsTokenOfFullList(t *testing.T) {
	differs(t, "2 items, <nil>", "5 items, <nil>", func(s *side) string {
		server := &podServer{side: s, pods: 5}
		server.instead = func(n int, options metav1.ListOptions) (runtime.Object, error) {
			if n == 2 {
				return nil, apierrors.NewResourceExpired("token too old")
			}
			options.Limit = 2
			return server.page(options), nil
		}
		results := s.do(server.newPager(nil), "List", t.Context(), metav1.ListOptions{})
		return fmt.Sprintf("%d items, %v", meta.LenList(results[0].(runtime.Object)), results[2])
	})
}

// client-go's EachListItem sends the version again with the token, which servers refuse.
func TestDiffersPagerSendsNoVersionWithToken(t *testing.T) {
	differs(t,
		`ListOptions{ResourceVersion:"7" ResourceVersionMatch:ResourceVersionMatch"Exact" Limit:1 Continue:"1"}`,
		`ListOptions{Limit:1 Continue:"1"}`,
		func(s *side) string {
			server := &podServer{side: s, pods: 2}
			options := metav1.ListOptions{ResourceVersion: "7", ResourceVersionMatch: metav1.ResourceVersionMatchExact, Limit: 1}
			s.do(server.newPager(nil), "EachListItem", t.Context(), options, ignoreItem)
			return show(server.requests[1], false)
		})
}

// client-go asks for the full list without looking at the context.
func TestDiffersPagerNoRequestAfterCancel(t *testing.T) {
	differs(t, "3 requests: <nil>", "2 requests: context canceled", func(s *side) string {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		server := &podServer{side: s, pods: 2, instead: func(n int, _ metav1.ListOptions) (runtime.Object, error) {
			if n != 2 {
				return nil, nil
			}
			cancel()
			return nil, apierrors.NewResourceExpired("token too old")
		}}
		err := s.do(server.newPager(nil), "List", ctx, metav1.ListOptions{Limit: 1})[2]
		return fmt.Sprintf("%d requests: %v", len(server.requests), err)
	})
}

// eachWithSlowRequest runs EachListItem, whose second request takes a while and ignores
// its context, and tells how long the call lasted. onItem is given the first item.
func eachWithSlowRequest(s *side, takes time.Duration, onItem func(cancel func()) error) string {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	defer time.Sleep(2 * takes)
	server := &podServer{side: s, pods: 2, instead: func(n int, _ metav1.ListOptions) (runtime.Object, error) {
		time.Sleep(time.Duration(n-1) * takes)
		return nil, nil
	}}
	start := time.Now()
	s.do(server.newPager(nil), "EachListItem", ctx, metav1.ListOptions{Limit: 1}, func(runtime.Object) error {
		synctest.Wait()
		return onItem(cancel)
	})
	return time.Since(start).String()
}

// When the callback fails, client-go returns with its request still running.
func TestDiffersPagerWaitsForItsRequest(t *testing.T) {
	differsOnFakeTime(t, "0s", "10ms", func(s *side) string {
		return eachWithSlowRequest(s, 10*time.Millisecond, func(func()) error { return errors.New("enough") })
	})
}

// Once cancelled, client-go waits without end for a request that ignores its context.
func TestDiffersPagerAbandonsStuckRequest(t *testing.T) {
	differsOnFakeTime(t, "1h0m0s", "1s", func(s *side) string {
		return eachWithSlowRequest(s, time.Hour, func(cancel func()) error {
			cancel()
			return nil
		})
	})
}

// If the page function panics and the process is set to survive that, client-go
// reports the part of the list that it had as a success.
func TestDiffersPagerReportsPanickedRequest(t *testing.T) {
	defer func(crash bool) { utilruntime.ReallyCrash = crash }(utilruntime.ReallyCrash)
	utilruntime.ReallyCrash = false
	differsOnFakeTime(t, "<nil>", "the list is incomplete", func(s *side) string {
		defer synctest.Wait()
		server := &podServer{side: s, instead: func(int, metav1.ListOptions) (runtime.Object, error) { panic("broken") }}
		err := s.get(server.newPager(nil), "EachListItem", context.Background(), metav1.ListOptions{}, ignoreItem)
		summary, _, _ := strings.Cut(fmt.Sprint(err), ":")
		return summary
	})
}

// client-go sizes its result by the limit, so a huge one panics if the server splits the list anyway.
func TestDiffersPagerSurvivesHugeLimit(t *testing.T) {
	differs(t, `panic: error "runtime error: makeslice: cap out of range"`, "2 items", func(s *side) string {
		server := &podServer{side: s, pods: 2}
		server.instead = func(_ int, options metav1.ListOptions) (runtime.Object, error) {
			options.Limit = 1
			return server.page(options), nil
		}
		list := s.get(server.newPager(nil), "List", t.Context(), metav1.ListOptions{Limit: 1 << 62})
		return fmt.Sprint(meta.LenList(list.(runtime.Object)), " items")
	})
}

// client-go passes on whatever answers its request for the full list, even
// something that is not a list, or that came with an error. Ours treats it as any page.
func TestDiffersPagerChecksFullList(t *testing.T) {
	answeredWith := func(obj runtime.Object, err error) func(s *side) string {
		return func(s *side) string {
			server := &podServer{side: s, instead: func(n int, _ metav1.ListOptions) (runtime.Object, error) {
				if n == 1 {
					return nil, apierrors.NewResourceExpired("token too old")
				}
				return obj, err
			}}
			results := s.do(server.newPager(nil), "List", t.Context(), metav1.ListOptions{Continue: "1"})
			return fmt.Sprintf("%T, %v", results[0], results[2])
		}
	}
	differs(t, "*v1.PodList, failed", "<nil>, failed", answeredWith(&corev1.PodList{}, errors.New("failed")))
	differs(t, "*v1.Pod, <nil>", "<nil>, returned object must be a list: object does not implement the List interfaces", answeredWith(&corev1.Pod{}, nil))
}
