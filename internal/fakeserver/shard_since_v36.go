//go:build !before_v36

package fakeserver

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// ShardOf returns the shard selector of a request. Before client-go v0.36 there is none.
func ShardOf(options metav1.ListOptions) string { return options.ShardSelector }

func markSharded(list *metav1.ListMeta, selector string) {
	list.ShardInfo = &metav1.ShardInfo{Selector: selector}
}
