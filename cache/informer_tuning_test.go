package cache_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/rest"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"

	"example.com/reinform/cache"
	"example.com/reinform/internal/fakeserver"
)

func tuningOf(t *testing.T, informer cache.SharedInformer) cache.Tuning {
	t.Helper()
	status, err := cache.StatusOf(informer)
	if err != nil {
		t.Fatal(err)
	}
	return status.Tuning
}

func idle(example runtime.Object, options cache.SharedIndexInformerOptions) cache.SharedIndexInformer {
	return cache.NewSharedIndexInformerWithOptions(&cache.ListWatch{}, example, options)
}

// globalLog returns what has been logged without a context since the call.
func globalLog(t *testing.T) fmt.Stringer {
	logger := ktesting.NewLogger(ktesting.NopTL{}, ktesting.NewConfig(ktesting.BufferLogs(true)))
	klog.SetLoggerWithOptions(logger, klog.ContextualLogger(true))
	t.Cleanup(func() { klog.SetLogger(klog.Logger{}) })
	return logger.GetSink().(ktesting.Underlier).GetBuffer()
}

func TestTuningIsLayered(t *testing.T) {
	t.Setenv("REINFORM_PAGE_SIZE", "10")
	t.Setenv("REINFORM_RESUME_WATCHES", "true")
	expect := func(informer cache.SharedInformer, want cache.Tuning) {
		t.Helper()
		if got := tuningOf(t, informer); !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, want %+v", got, want)
		}
	}
	paged := func(size int64) cache.PagePolicy { return cache.PagePolicy{Size: size} }
	restoreFirst := cache.SetDefaultTuning(func(runtime.Object, *cache.Tuning) { t.Error("a replaced default was asked") })
	restore := cache.SetDefaultTuning(func(example runtime.Object, tuning *cache.Tuning) {
		if _, isPod := example.(*corev1.Pod); isPod {
			tuning.PagePolicy.Size *= 2
			tuning.ResumeWatches = false
		}
	})
	restoreFirst()
	expect(idle(&corev1.Node{}, cache.SharedIndexInformerOptions{}), cache.Tuning{PagePolicy: paged(10), ResumeWatches: true})
	expect(idle(&corev1.Pod{}, cache.SharedIndexInformerOptions{}), cache.Tuning{PagePolicy: paged(20)})
	own := idle(&corev1.Pod{}, cache.SharedIndexInformerOptions{PagePolicy: paged(30)})
	restore()
	restore()
	expect(own, cache.Tuning{PagePolicy: paged(30)})
	keys := []string{"app"}
	if err := cache.Tune(wrapTwice(own), func(tuning *cache.Tuning) { tuning.PagePolicy.Size++; tuning.IndexLabels = keys }); err != nil {
		t.Fatal(err)
	}
	keys[0], tuningOf(t, own).IndexLabels[0] = "edited", "edited"
	expect(own, cache.Tuning{PagePolicy: paged(31), IndexLabels: []string{"app"}})
	expect(idle(&corev1.Pod{}, cache.SharedIndexInformerOptions{}), cache.Tuning{PagePolicy: paged(10), ResumeWatches: true})
}

func TestWrongTuningIsNamedAndChangesNothing(t *testing.T) {
	inMode(t, false, fakeserver.Config{}, func(r *rig) {
		informer := r.informer(cache.SharedIndexInformerOptions{})
		for want, change := range map[string]func(*cache.Tuning){
			"Size is -1":   func(tuning *cache.Tuning) { tuning.ShareMemory, tuning.PagePolicy.Size = true, -1 },
			"Duration 0s":  func(tuning *cache.Tuning) { tuning.Backoff = &wait.Backoff{} },
			"Factor 0.5":   func(tuning *cache.Tuning) { tuning.Backoff = &wait.Backoff{Duration: time.Second, Factor: 0.5} },
			`"app=web" in`: func(tuning *cache.Tuning) { tuning.IndexLabels = []string{"app", "app=web"} },
			"is nil":       nil,
		} {
			if err := cache.Tune(informer, change); err == nil || !strings.Contains(err.Error(), want) {
				r.Errorf("got %v, want %q", err, want)
			}
		}
		r.start(informer)
		if err := cache.Tune(informer, func(tuning *cache.Tuning) { tuning.ShareMemory = true }); err == nil {
			r.Error("a running informer was tuned")
		}
		if got := tuningOf(r.T, informer); !reflect.DeepEqual(got, cache.Tuning{}) {
			r.Errorf("the tuning is %+v", got)
		}
	})
}

func TestWrongDefaultIsLoggedAndLeftOut(t *testing.T) {
	log := globalLog(t)
	defer cache.SetDefaultTuning(func(_ runtime.Object, tuning *cache.Tuning) {
		tuning.Backoff, tuning.IndexLabels = &wait.Backoff{}, []string{"", "app"}
	})()
	got := tuningOf(t, idle(&corev1.Pod{}, cache.SharedIndexInformerOptions{}))
	if !reflect.DeepEqual(got, cache.Tuning{IndexLabels: []string{"app"}}) || !strings.Contains(log.String(), "Backoff has Duration 0s") {
		t.Errorf("got %+v, and logged %s", got, log)
	}
}

func TestVariablesMatchKinds(t *testing.T) {
	t.Setenv("REINFORM_PAGE_SIZE", " Pod = 500, 50,NetworkPolicy=7,Gateway=8,Endpoints=9,Secret=0,")
	t.Setenv("REINFORM_SHARE_MEMORY", "Pod, Workflow")
	t.Setenv("REINFORM_SKIP_UNDECODABLE", "false")
	kinded := func(kind string) metav1.TypeMeta { return metav1.TypeMeta{APIVersion: "v1", Kind: kind} }
	for _, c := range []struct {
		example  runtime.Object
		resource string
		size     int64
		shares   bool
	}{
		{&corev1.Pod{}, "", 500, true},
		{&corev1.PodTemplate{}, "", 50, false},
		{&corev1.Secret{}, "", 0, false},
		{&metav1.PartialObjectMetadata{TypeMeta: kinded("Pod")}, "", 500, true},
		{&unstructured.Unstructured{Object: map[string]any{"apiVersion": "a/v1", "kind": "Workflow"}}, "", 50, true},
		{&unstructured.Unstructured{}, "workflows", 50, true},
		{&unstructured.Unstructured{}, "networkpolicies", 7, false},
		{&unstructured.Unstructured{}, "gateways", 8, false},
		{&unstructured.Unstructured{}, "endpoints", 9, false},
		{(*corev1.Pod)(nil), "", 50, false},
		{nil, "", 50, false},
	} {
		var options cache.SharedIndexInformerOptions
		if c.resource != "" {
			options.ObjectDescription = schema.GroupVersionResource{Group: "a", Version: "v1", Resource: c.resource}.String()
		}
		if got := tuningOf(t, idle(c.example, options)); got.PagePolicy.Size != c.size || got.ShareMemory != c.shares || got.SkipUndecodable {
			t.Errorf("%T %s: got %+v", c.example, c.resource, got)
		}
	}
}

func TestMalformedVariableIsLoggedOnceAndIgnored(t *testing.T) {
	for i, variable := range []string{
		"REINFORM_PAGE_SIZE=many", "REINFORM_PAGE_SIZE=-1", "REINFORM_PAGE_SIZE=5,Pod", "REINFORM_PAGE_SIZE==5", "REINFORM_PAGE_SIZE=pods=5",
		"REINFORM_SHARE_MEMORY=yes", "REINFORM_RESUME_WATCHES=Pod;Node", "REINFORM_SKIP_UNDECODABLE=Pod,Widget.example.com",
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			name, value, _ := strings.Cut(variable, "=")
			t.Setenv(name, value+strings.Repeat(" ", int(malformedValues.Add(1)))) // new to the process, also with -count
			log := globalLog(t)
			for range 2 {
				if got := tuningOf(t, idle(&corev1.Pod{}, cache.SharedIndexInformerOptions{})); !reflect.DeepEqual(got, cache.Tuning{}) {
					t.Errorf("%s gave %+v", variable, got)
				}
			}
			if strings.Count(log.String(), name) != 1 {
				t.Errorf("for %s the log has: %s", variable, log)
			}
		})
	}
}

var malformedValues atomic.Int32

func TestVariablesReachInformersAndNothingElse(t *testing.T) {
	t.Setenv("REINFORM_PAGE_SIZE", "ConfigMap=2")
	defer cache.SetDefaultTuning(func(_ runtime.Object, tuning *cache.Tuning) { tuning.PagePolicy.Size++ })()
	bothModes(t, func(r *rig) {
		r.set("a", "b", "c", "d")
		r.running()
		_, unshared := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Handler: new(recorder)})
		r.start(unshared)
		r.start(cache.NewReflector(r, &corev1.ConfigMap{}, cache.NewStore(cache.MetaNamespaceKeyFunc), 0))
		r.start(cache.New(&cache.Config{
			Queue: cache.NewFIFO(cache.MetaNamespaceKeyFunc), ListerWatcher: r, ObjectType: &corev1.ConfigMap{}, Process: func(any, bool) error { return nil },
		}))
		untuned := `list 500 from "0"`
		if r.streams {
			untuned = `stream from ""`
		}
		r.expect("requests", r.lists(0), `list 3 from ""`, "next 3", `list 3 from ""`, "next 3", untuned, untuned)
	})
}

func TestMetadataInformerLearnsItsKind(t *testing.T) {
	t.Setenv("REINFORM_PAGE_SIZE", "Widget=7")
	t.Setenv("REINFORM_RESUME_WATCHES", "Widget")
	limits := make(chan string, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		select {
		case limits <- request.URL.Query().Get("limit"):
		default:
		}
		w.WriteHeader(http.StatusForbidden)
	}))
	defer server.Close()
	client := metadata.NewForConfigOrDie(&rest.Config{Host: server.URL}).Resource(schema.GroupVersionResource{Group: "a", Version: "v1", Resource: "widgets"})
	informer := cache.NewSharedInformer(&cache.ListWatch{ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return client.Namespace("pods").List(ctx, options)
	}}, &metav1.PartialObjectMetadata{}, 0)
	if err := cache.Tune(informer, func(tuning *cache.Tuning) { tuning.ResumeWatches = false }); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	_ = informer.SetWatchErrorHandler(func(*cache.Reflector, error) { cancel() })
	informer.RunWithContext(ctx)
	limit := <-limits
	if limit == "1" { // the cancelled request got out
		limit = <-limits
	}
	if got := tuningOf(t, informer); limit != "7" || !reflect.DeepEqual(got, cache.Tuning{PagePolicy: cache.PagePolicy{Size: 7}}) {
		t.Errorf("the limit was %q, and the tuning is %+v", limit, got)
	}
}

func TestUnstructuredInformerLearnsItsKindFromAReply(t *testing.T) {
	t.Setenv("REINFORM_SHARE_MEMORY", "Workflow")
	for name, c := range map[string]struct {
		list   func() (runtime.Object, error)
		shares bool
		note   string
	}{
		"empty list": {shares: true, list: func() (runtime.Object, error) {
			return &unstructured.UnstructuredList{Object: map[string]any{"kind": "WorkflowList"}}, nil
		}},
		"other kind": {list: func() (runtime.Object, error) {
			return &unstructured.UnstructuredList{Items: []unstructured.Unstructured{{Object: map[string]any{"kind": "Pod"}}}}, nil
		}},
		"failure": {note: "forbidden", list: func() (runtime.Object, error) { return nil, errors.New("forbidden") }},
		"no answer": {note: "deadline exceeded", list: func() (runtime.Object, error) {
			time.Sleep(40 * time.Second)
			return nil, errors.New("late")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inMode(t, false, fakeserver.Config{}, func(r *rig) {
				informer := cache.NewSharedInformer(cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
					ListFunc:  func(metav1.ListOptions) (runtime.Object, error) { return c.list() },
					WatchFunc: func(metav1.ListOptions) (watch.Interface, error) { return watch.NewFake(), nil },
				}, r), &unstructured.Unstructured{}, 0)
				stop := r.start(informer)
				advance(time.Minute)
				status := r.status(informer)
				if notes := strings.Join(status.Notes, ""); status.Tuning.ShareMemory != c.shares || !strings.Contains(notes, c.note) || c.note == "" && notes != "" {
					r.Errorf("got %+v", status)
				}
				stop()
				advance(time.Minute)
			})
		})
	}
}

func TestTunedBackoffReplacesTheWaits(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.Intercept(func(context.Context, fakeserver.Request) error { return errors.New("down") })
		informer := r.informer(cache.SharedIndexInformerOptions{})
		r.must(cache.Tune(informer, func(tuning *cache.Tuning) {
			tuning.Backoff = &wait.Backoff{Duration: 3 * time.Second, Factor: 3, Steps: 2}
		}))
		began := time.Now()
		r.start(informer)
		advance(70 * time.Second)
		var times []string
		for _, request := range r.Requests() {
			if request.Verb == fakeserver.VerbList {
				times = append(times, request.At.Sub(began).String())
			}
		}
		r.expect("lists", times, "0s", "3s", "12s", "39s", "1m6s")
	})
}

func TestResumeWatchesSavesARelist(t *testing.T) {
	for resumes, relists := range map[bool]int{false: 1, true: 0} {
		bothModes(t, func(r *rig) {
			informer := r.informer(cache.SharedIndexInformerOptions{})
			r.must(cache.Tune(informer, func(tuning *cache.Tuning) { tuning.ResumeWatches = resumes }))
			r.start(informer)
			advance(time.Minute)
			r.FailNext(fakeserver.VerbWatch, apierrors.NewServiceUnavailable("restarting"))
			r.CloseWatches()
			r.set("a")
			advance(time.Minute)
			if status := r.status(informer); status.Relists != relists || status.Objects != 1 || status.LastError != nil {
				r.Errorf("resuming=%v: %+v", resumes, status)
			}
		})
	}
}
