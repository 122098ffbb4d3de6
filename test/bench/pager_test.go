package bench

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/pager"

	"example.com/reinform/test/bench/internal/load"
)

// One operation reads a whole list, in pages of 500.
func BenchmarkPager(b *testing.B) {
	n := scaled(50_000)
	items := load.List(n, 1).Items
	pages := pager.New(pager.SimplePageFunc(load.Paged(n, func(first, end int) []corev1.ConfigMap { return items[first:end] })))
	b.Run("List", func(b *testing.B) {
		rounds(b, 10, func(int) {
			list, _, err := pages.List(b.Context(), metav1.ListOptions{})
			check(b, err)
			wantCount(b, "items", meta.LenList(list), n)
		})
	})
	b.Run("EachListItem", func(b *testing.B) {
		rounds(b, 10, func(int) {
			seen := 0
			check(b, pages.EachListItem(b.Context(), metav1.ListOptions{}, func(runtime.Object) error {
				seen++
				return nil
			}))
			wantCount(b, "items", seen, n)
		})
	})
}
