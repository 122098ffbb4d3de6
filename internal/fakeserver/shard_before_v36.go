//go:build before_v36

package fakeserver

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func ShardOf(metav1.ListOptions) string { return "" }

func markSharded(*metav1.ListMeta, string) {}
