package cachetest_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"

	"example.com/reinform/cache"
	"example.com/reinform/cache/cachetest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// failures stands in for a test, and keeps what would have failed it.
type failures struct {
	testing.TB
	text string
}

func (*failures) Helper()                             {}
func (f *failures) Errorf(format string, args ...any) { f.text += fmt.Sprintf(format, args...) }

func ExampleVerifyNoHandlers() {
	t := new(failures) // in a test, the *testing.T
	informer := cache.NewSharedInformer(nil, &corev1.Pod{}, 0)
	ctx, stopController := context.WithCancel(context.Background())
	if _, err := cache.AddContextEventHandlerWithOptions(ctx, informer, cache.ResourceEventHandlerFuncs{}, cache.HandlerOptions{}); err != nil {
		panic(err)
	}
	stopController()

	cachetest.VerifyNoHandlers(t, informer)
	fmt.Printf("failures: %q\n", t.text)
	// Output: failures: ""
}

func TestLeftHandlerIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		informer := cache.NewSharedInformer(nil, &corev1.Pod{}, 0)
		if _, err := informer.AddEventHandler(cache.FilteringResourceEventHandler{}); err != nil {
			t.Fatal(err)
		}
		var got failures
		cachetest.VerifyNoHandlers(&got, informer)
		for _, want := range []string{"FilteringResourceEventHandler on *v1.Pod", "cachetest_test.go:"} {
			if !strings.Contains(got.text, want) {
				t.Errorf("the failure %q lacks %q", got.text, want)
			}
		}
	})
}

func TestForeignInformerFails(t *testing.T) {
	var got failures
	cachetest.VerifyNoHandlers(&got, struct{ cache.SharedInformer }{})
	if !strings.Contains(got.text, "not a reinform informer") {
		t.Errorf("got %q", got.text)
	}
}
