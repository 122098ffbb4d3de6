//go:build !before_v36

package synctrack_test

import (
	"sync"
	"testing"

	"example.com/reinform/cache/synctrack"
)

func TestTrackersSyncOnlyAfterTheLastItem(t *testing.T) {
	const items = 20
	for range 200 {
		async, single := synctrack.NewAsyncTracker[int]("async"), synctrack.NewSingleFileTracker("single")
		work := make(chan int, items)
		var workers sync.WaitGroup
		for range 3 {
			workers.Go(func() {
				for item := range work {
					if async.HasSynced() || single.HasSynced() {
						t.Errorf("with item %d unfinished: async=%v, single=%v", item, async.HasSynced(), single.HasSynced())
					}
					async.Finished(item)
					single.Finished()
				}
			})
		}
		for item := range items {
			async.Start(item)
			single.Start()
			work <- item
		}
		async.UpstreamHasSynced()
		single.UpstreamHasSynced()
		close(work)
		workers.Wait()
		if !async.HasSynced() || !single.HasSynced() {
			t.Fatalf("with all finished: async=%v, single=%v", async.HasSynced(), single.HasSynced())
		}
	}
}
