//go:build since_v38

package listwatch_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/sharding"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/fakeserver"
	"example.com/reinform/listwatch"
)

var lowerHalf = sharding.NewSelector(sharding.ShardRangeRequirement{
	Key: "object.metadata.uid", Start: "0x0000000000000000", End: "0x8000000000000000",
})

func TestShardedGivesItsPartWhetherOrNotTheServerSelects(t *testing.T) {
	for _, shards := range [][]fakeserver.ShardSelector{nil, {lowerHalf}} {
		synctest.Test(t, func(t *testing.T) {
			server := fakeserver.New(fakeserver.Config{Shards: shards})
			source := listwatch.Sharded(server, lowerHalf)
			w, err := source.Watch(metav1.ListOptions{ResourceVersion: "1", AllowWatchBookmarks: true})
			if err != nil {
				t.Fatal(err)
			}
			var want, watched, listed []string
			for _, name := range strings.Split("abcdefghijklmnop", "") {
				if ours, _ := lowerHalf.Matches(server.Put("", name, nil)); ours {
					want = append(want, name)
				}
			}
			server.Bookmark()
			server.Bookmark() // left unread, which must not keep a goroutine
			for event := <-w.ResultChan(); event.Type != watch.Bookmark; event = <-w.ResultChan() {
				watched = append(watched, event.Object.(*corev1.ConfigMap).Name)
			}
			synctest.Wait()
			w.Stop()
			list, err := source.List(metav1.ListOptions{})
			if err != nil {
				t.Fatal(err)
			}
			for _, item := range list.(*corev1.ConfigMapList).Items {
				listed = append(listed, item.Name)
			}
			if len(want)%16 == 0 || !slices.Equal(watched, want) || !slices.Equal(listed, want) || len(server.Watches()) > 0 {
				t.Errorf("watched %q and listed %q, want %q; %d watches are open", watched, listed, want, len(server.Watches()))
			}
			if _, err := source.List(metav1.ListOptions{ShardSelector: "another"}); err == nil {
				t.Error("took a conflicting selector")
			}
		})
	}
}
