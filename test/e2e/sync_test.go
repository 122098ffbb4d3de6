package e2e

import (
	"slices"
	"testing"
)

// requestsByVariant returns what each variant sends to fill its store, given the request for a
// stream and the requests for a list without a policy.
func requestsByVariant(c *cluster, stream string, whole ...string) map[variant][]string {
	paged := []string{firstPage, middlePage, lastPage, "watch at N"}
	streamOr := func(fallback []string) []string {
		if c.streams() {
			return []string{stream}
		}
		return slices.Concat([]string{stream + ": 422"}, fallback)
	}
	return map[variant][]string{
		upstreamListing:   whole,
		oursListing:       whole,
		upstreamStreaming: streamOr(whole),
		oursStreaming:     streamOr(whole),
		oursPaging:        paged,
		oursStreamFirst:   streamOr(paged),
	}
}

// changeThree adds one object, edits one and deletes one.
func changeThree(t *testing.T, c *cluster) {
	t.Helper()
	c.put(t, "new", "first")
	c.put(t, objectName(700), "second")
	c.remove(t, objectName(1400))
}

// Each variant syncs by list, by pages or by stream, falls back where streams are refused, and
// then follows the watch.
func TestSync(t *testing.T) {
	t.Parallel()
	c := startCluster(t)
	c.fill(t)
	before := c.contents(t)
	expect(t, "objects on the server", len(before), objectCount)

	want := requestsByVariant(c, "stream", "list at 0 limit 500: 1500 items", "watch at N")
	informers := map[variant]*informer{}
	for v := range want {
		informers[v] = v.startInformer(t, v.newSource(c))
	}
	for _, i := range informers {
		i.await(t, before, calls{initial: objectCount})
	}

	changeThree(t, c)
	after := c.contents(t)
	for v, i := range informers {
		t.Run(v.String(), func(t *testing.T) {
			i.await(t, after, calls{initial: objectCount, added: 1, changed: 1, deleted: 1})
			expect(t, "requests", transcript(i.exchanges()), want[v])
		})
	}

	paging := informers[oursPaging].exchanges()
	expect(t, "the version that a policy watches from", paging[len(paging)-1].options.ResourceVersion, paging[0].reply.ResourceVersion)
}
