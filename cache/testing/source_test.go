package framework_test

import (
	"slices"
	"testing"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	framework "example.com/reinform/cache/testing"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func pod(name string) *corev1.Pod { return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: name}} }

func TestWatchReplaysHistoryAndThenFollows(t *testing.T) {
	source := framework.NewFakeControllerSource()
	source.Add(pod("a"))
	source.AddDropWatch(pod("b"))
	w, err := source.Watch(metav1.ListOptions{ResourceVersion: "1"})
	if err != nil {
		t.Fatal(err)
	}
	source.ModifyDropWatch(pod("a"))
	source.Delete(pod("b"))
	source.Shutdown()

	var got []string
	for event := range w.ResultChan() {
		p := event.Object.(*corev1.Pod)
		got = append(got, string(event.Type)+" "+p.Name+"@"+p.ResourceVersion)
	}
	if want := []string{"ADDED b@2", "DELETED b@4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestResetWatchExpiresOldVersions(t *testing.T) {
	source := framework.NewFakeControllerSource()
	defer source.Shutdown()
	source.Add(pod("a"))
	source.Add(pod("b"))
	source.ResetWatch()
	if _, err := source.Watch(metav1.ListOptions{ResourceVersion: "1"}); !apierrors.IsResourceExpired(err) {
		t.Errorf("Watch failed with %v", err)
	}
}

func TestNothingBlocksOrRestartsAfterShutdown(t *testing.T) {
	source := framework.NewFakePVControllerSource()
	source.Shutdown()
	source.Shutdown()
	source.ResetWatch()
	source.Add(&corev1.PersistentVolume{})
	_, listErr := source.List(metav1.ListOptions{})
	_, watchErr := source.Watch(metav1.ListOptions{ResourceVersion: "0"})
	if listErr == nil || watchErr == nil || len(source.Items) > 0 {
		t.Errorf("List: %v, Watch: %v, items: %v", listErr, watchErr, source.Items)
	}
}
