package cache_test

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"example.com/reinform/cache"
)

func ExampleTune_shareMemory() {
	replica := func(name string) corev1.Pod {
		return corev1.Pod{
			ObjectMeta: metav1.ObjectMeta{Name: name},
			Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "server", Image: "web:1"}}},
		}
	}
	informer := cache.NewSharedInformer(listOnly(func(metav1.ListOptions) (runtime.Object, error) {
		return &corev1.PodList{Items: []corev1.Pod{replica("web-1"), replica("web-2")}}, nil
	}), &corev1.Pod{}, 0)
	check(cache.Tune(informer, func(tuning *cache.Tuning) { tuning.ShareMemory = true }))
	defer run(informer)()
	check(cache.WaitForSync(context.Background(), informer))

	pods := informer.GetStore().List()
	first, second := pods[0].(*corev1.Pod), pods[1].(*corev1.Pod)
	fmt.Println("stored once:", &first.Spec.Containers[0] == &second.Spec.Containers[0])

	// Editing first would change second too. A deep copy shares nothing.
	edited := first.DeepCopy()
	edited.Spec.Containers[0].Image = "web:2"
	fmt.Println("still cached:", second.Spec.Containers[0].Image)
	// Output:
	// stored once: true
	// still cached: web:1
}
