package listwatch_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest/fake"
	"k8s.io/client-go/util/watchlist"

	"example.com/reinform/listwatch"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type key struct{}

// called returns an error that says which function got which context and options.
func called(ctx context.Context, options metav1.ListOptions) error {
	return fmt.Errorf("context:%v:%d", ctx.Value(key{}), options.Limit)
}

func calledPlain(options metav1.ListOptions) error { return fmt.Errorf("plain:%d", options.Limit) }

func functions(plain, withContext bool) *listwatch.ListWatch {
	lw := new(listwatch.ListWatch)
	if plain {
		lw.ListFunc = func(o metav1.ListOptions) (runtime.Object, error) { return nil, calledPlain(o) }
		lw.WatchFunc = func(o metav1.ListOptions) (watch.Interface, error) { return nil, calledPlain(o) }
	}
	if withContext {
		lw.ListWithContextFunc = func(ctx context.Context, o metav1.ListOptions) (runtime.Object, error) { return nil, called(ctx, o) }
		lw.WatchFuncWithContext = func(ctx context.Context, o metav1.ListOptions) (watch.Interface, error) { return nil, called(ctx, o) }
	}
	return lw
}

func errorOf[T any](_ T, err error) error { return err }

func TestEachCallFindsTheBestFunction(t *testing.T) {
	both := functions(true, true)
	for name, c := range map[string]struct {
		source listwatch.ListerWatcher
		want   string // for List, Watch, ListWithContext and WatchWithContext
	}{
		"both forms":   {both, "[plain:7 plain:7 context:mine:7 context:mine:7]"},
		"plain":        {functions(true, false), "[plain:7 plain:7 plain:7 plain:7]"},
		"with context": {functions(false, true), "[context:<nil>:7 context:<nil>:7 context:mine:7 context:mine:7]"},
		"with a hint":  {listwatch.WithStreamingOf(both, nil), "[plain:7 plain:7 context:mine:7 context:mine:7]"},
		"older type":   {struct{ listwatch.ListerWatcher }{both}, "[plain:7 plain:7 plain:7 plain:7]"},
		"only its lists take contexts": {struct {
			listwatch.ListerWatcher
			listwatch.ListerWithContext
		}{both, both}, "[plain:7 plain:7 context:mine:7 plain:7]"},
		"only its watches take contexts": {struct {
			listwatch.ListerWatcher
			listwatch.WatcherWithContext
		}{both, both}, "[plain:7 plain:7 plain:7 context:mine:7]"},
	} {
		ctx, options := context.WithValue(t.Context(), key{}, "mine"), metav1.ListOptions{Limit: 7}
		aware := listwatch.ToListerWatcherWithContext(c.source)
		got := fmt.Sprint([]error{
			errorOf(c.source.List(options)), errorOf(c.source.Watch(options)),
			errorOf(aware.ListWithContext(ctx, options)), errorOf(aware.WatchWithContext(ctx, options)),
		})
		if got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

type cannotStream bool

func (c cannotStream) IsWatchListSemanticsUnSupported() bool { return bool(c) }

func TestWithStreamingOfFollowsTheClient(t *testing.T) {
	for client, want := range map[any]bool{"any client": false, cannotStream(false): false, cannotStream(true): true} {
		if got := watchlist.DoesClientNotSupportWatchListSemantics(listwatch.WithStreamingOf(nil, client)); got != want {
			t.Errorf("%v: unsupported is %t", client, got)
		}
	}
}

func TestFromClient(t *testing.T) {
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	var requests []string
	client := &fake.RESTClient{
		GroupVersion: corev1.SchemeGroupVersion, NegotiatedSerializer: serializer.NewCodecFactory(scheme).WithoutConversion(),
		Client: fake.CreateHTTPClient(func(r *http.Request) (*http.Response, error) {
			requests = append(requests, fmt.Sprint(r.URL.RequestURI(), " ", r.Context().Value(key{})))
			body := io.NopCloser(strings.NewReader(`{"apiVersion":"v1","kind":"PodList"}`))
			if r.URL.Query().Has("watch") {
				body = http.NoBody
			}
			return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {runtime.ContentTypeJSON}}, Body: body}, nil
		}),
	}
	tweak := func(o *metav1.ListOptions) { o.LabelSelector = "app" }
	ctx, options := context.WithValue(t.Context(), key{}, "mine"), metav1.ListOptions{Limit: 7}
	stop := func(w watch.Interface, err error) error {
		if err == nil {
			w.Stop()
		}
		return err
	}
	one, all := listwatch.FromClient(client, "pods", "ns", tweak), listwatch.FromClient(client, "pods", "", tweak)
	list, err := one.ListWithContextFunc(ctx, options)
	if _, ok := list.(*corev1.PodList); !ok {
		t.Errorf("listed a %T", list)
	}
	if err := errors.Join(err, stop(one.WatchFuncWithContext(ctx, options)), errorOf(all.ListFunc(options)), stop(all.WatchFunc(options))); err != nil {
		t.Fatal(err)
	}
	if want := []string{
		"/namespaces/ns/pods?labelSelector=app&limit=7 mine", "/namespaces/ns/pods?labelSelector=app&limit=7&watch=true mine",
		"/pods?labelSelector=app&limit=7 <nil>", "/pods?labelSelector=app&limit=7&watch=true <nil>",
	}; !slices.Equal(requests, want) {
		t.Errorf("\n got %q\nwant %q", requests, want)
	}
}
