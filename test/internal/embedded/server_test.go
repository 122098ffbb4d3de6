package embedded

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestServer(t *testing.T) {
	ctx, temp := t.Context(), t.TempDir()
	t.Setenv("TMPDIR", temp)
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	server := StartForTest(t)
	widgets := server.Client().Resource(Widgets)
	must(server.Load(ctx, 25, func(i int) *unstructured.Unstructured { return NewWidget("default", fmt.Sprint("w", i), 10) }))

	page, err := widgets.List(ctx, metav1.ListOptions{Limit: 10})
	must(err)
	if len(page.Items) != 10 || page.GetContinue() == "" {
		t.Fatalf("first page: %d widgets and token %q, want 10 and a token", len(page.Items), page.GetContinue())
	}
	if err := server.Load(ctx, 1, func(int) *unstructured.Unstructured { return NewWidget("default", "w0", 0) }); !apierrors.IsAlreadyExists(err) {
		t.Errorf("loading a widget twice: %v, want AlreadyExists", err)
	}
	if err := server.send(ctx, "dance"); err == nil || !strings.Contains(err.Error(), `unknown command "dance"`) {
		t.Errorf("an unknown command: %v, want an error that names it", err)
	}

	must(server.Compact(ctx))
	must(server.Compact(ctx))
	must(server.Restart(ctx))

	all, err := widgets.List(ctx, metav1.ListOptions{})
	must(err)
	if len(all.Items) != 25 {
		t.Errorf("%d widgets after the restart, want 25", len(all.Items))
	}
	if _, err := widgets.List(ctx, metav1.ListOptions{Limit: 10, Continue: page.GetContinue()}); !apierrors.IsResourceExpired(err) {
		t.Errorf("a token from before the compaction: %v, want Expired", err)
	}
	watcher, err := widgets.Watch(ctx, metav1.ListOptions{ResourceVersion: page.GetResourceVersion()})
	must(err)
	if err := apierrors.FromObject((<-watcher.ResultChan()).Object); !apierrors.IsResourceExpired(err) {
		t.Errorf("a watch from before the restart: %v, want Expired", err)
	}
	watcher.Stop()

	// Stop only closes the server's input, which is also all that the death of this process would do.
	must(server.Stop())
	left, err := os.ReadDir(temp)
	must(err)
	if len(left) != 0 {
		t.Errorf("files left behind: %v", left)
	}
	if err := server.Restart(ctx); err == nil {
		t.Error("Restart succeeded on a stopped server")
	}
}
