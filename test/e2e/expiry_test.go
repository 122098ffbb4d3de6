package e2e

import (
	"context"
	"maps"
	"slices"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// A slowList is a list function whose second page comes after its token has really expired.
type slowList struct {
	// forceLimit puts the limit back on a request that has none, as some users' functions do.
	forceLimit bool
	// onRelist lets the first list pass, fails the first watch, and is slow on the relist.
	onRelist bool
}

func (l slowList) newSource(c *cluster, v variant) *source {
	s := v.newSource(c)
	armed, relistDue := !l.onRelist, l.onRelist // requests come one at a time
	s.before = func(ctx context.Context, options *metav1.ListOptions) error {
		if options.Watch {
			if relistDue {
				armed, relistDue = true, false
				return apierrors.NewResourceExpired("time to relist")
			}
			return nil
		}
		options.ResourceVersion = "" // the server does not page at "0"
		if l.forceLimit {
			options.Limit = pageSize
		}
		if armed && options.Continue != "" {
			armed = false
			return c.awaitExpiry(ctx, options.Continue)
		}
		return nil
	}
	return s
}

func TestExpiredToken(t *testing.T) {
	t.Parallel()
	c := startCluster(t, quickCompaction)
	c.fill(t)
	all := c.contents(t)
	truncated := maps.Clone(all)
	maps.DeleteFunc(truncated, func(name, _ string) bool { return name >= objectName(pageSize) })

	var (
		plain        = slowList{}
		forced       = slowList{forceLimit: true}
		forcedRelist = slowList{forceLimit: true, onRelist: true}

		whole   = []string{"list: 1500 items"}
		onePage = []string{firstPage}
		pages   = []string{firstPage, middlePage, lastPage}

		complete = calls{initial: objectCount}
		relisted = calls{initial: objectCount, unchanged: objectCount}
	)
	cases := []struct {
		name        string
		list        slowList
		variant     variant
		afterExpiry []string
		store       contents
		calls       calls
	}{
		{"one whole reply", plain, upstreamListing, whole, all, complete},
		{"one whole reply", plain, oursListing, whole, all, complete},
		{"the limit stays", plain, oursPaging, pages, all, complete},

		{"truncated cache", forced, upstreamListing, onePage, truncated, calls{initial: pageSize}},
		{"no truncated cache", forced, oursListing, pages, all, complete},
		{"no truncated cache", forced, oursPaging, pages, all, complete},

		{"false deletes", forcedRelist, upstreamListing, onePage, truncated, calls{initial: objectCount, unchanged: pageSize, tombstone: objectCount - pageSize}},
		{"no false deletes", forcedRelist, oursListing, pages, all, relisted},
		{"no false deletes", forcedRelist, oursPaging, pages, all, relisted},
	}
	for _, tc := range cases {
		t.Run(tc.name+"/"+tc.variant.String(), func(t *testing.T) {
			t.Parallel()
			i := tc.variant.startInformer(t, tc.list.newSource(c, tc.variant))
			i.await(t, tc.store, tc.calls)

			want := slices.Concat([]string{firstPage, "continue limit 500: 410"}, tc.afterExpiry, []string{"watch at N"})
			if tc.list.onRelist {
				want = slices.Concat(pages, []string{"watch at N: 410"}, want)
			}
			expect(t, "requests", transcript(i.exchanges()), want)
		})
	}
}
