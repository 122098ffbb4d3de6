package cache_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/klog/v2"
	"k8s.io/klog/v2/ktesting"

	"example.com/reinform/cache"
	"example.com/reinform/internal/decode"
)

var coreNegotiator = sync.OnceValue(func() runtime.ClientNegotiator {
	scheme := runtime.NewScheme()
	check(corev1.AddToScheme(scheme))
	return decode.NewClientNegotiator(serializer.NewCodecFactory(scheme).WithoutConversion(), corev1.SchemeGroupVersion)
})

// decodeJSON does what a patched REST client does with a list, or with the object of a watch event.
func decodeJSON(ctx context.Context, data []byte, isList bool) (runtime.Object, error) {
	decoder, err := decode.Decoder(ctx, coreNegotiator(), runtime.ContentTypeJSON, nil)
	if !isList {
		decoder, _, _, err = decode.StreamDecoder(ctx, coreNegotiator(), runtime.ContentTypeJSON, nil)
	}
	if err != nil {
		return nil, err
	}
	return runtime.Decode(decoder, data)
}

// servedAsJSON returns a ListerWatcher that decodes each list from reply.
func servedAsJSON(reply string) cache.ListerWatcher {
	return cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			return decodeJSON(ctx, []byte(reply), true)
		},
		WatchFunc: func(metav1.ListOptions) (watch.Interface, error) { return watch.NewFake(), nil },
	}, listOnly(nil))
}

// overJSON sends a rig's objects through the decoder.
// On the way, the value "bad" becomes a number, which no ConfigMap can hold.
func (r *rig) overJSON() cache.ListerWatcher {
	transfer := func(ctx context.Context, kind string, obj runtime.Object) (runtime.Object, error) {
		obj.GetObjectKind().SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind(kind))
		data, _ := json.Marshal(obj)
		return decodeJSON(ctx, bytes.ReplaceAll(data, []byte(`"bad"`), []byte("5")), kind == "ConfigMapList")
	}
	return cache.ToListWatcherWithWatchListSemantics(&cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			list, err := r.ListWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			return transfer(ctx, "ConfigMapList", list)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			events, err := r.WatchWithContext(ctx, options)
			if err != nil {
				return nil, err
			}
			decoded := make(chan watch.Event)
			proxy := watch.NewProxyWatcher(decoded)
			go func() {
				<-proxy.StopChan()
				events.Stop()
			}()
			go func() {
				defer close(decoded)
				for event := range events.ResultChan() {
					if event.Type != watch.Error {
						var err error
						if event.Object, err = transfer(ctx, "ConfigMap", event.Object); err != nil {
							event = watch.Event{Type: watch.Error, Object: &metav1.Status{Status: metav1.StatusFailure, Message: err.Error(), Code: 500}}
						}
					}
					select {
					case decoded <- event:
					case <-proxy.StopChan():
					}
				}
			}()
			return proxy, nil
		},
	}, r)
}

// eachSkippingInformer gives test each form of informer, not yet running, with SkipUndecodable on.
func eachSkippingInformer(t *testing.T, test func(r *rig, informer runner, store cache.Store, h *recorder)) {
	t.Setenv("REINFORM_SKIP_UNDECODABLE", "ConfigMap")
	shared := func(options cache.SharedIndexInformerOptions) func(*rig) {
		return func(r *rig) {
			informer := cache.NewSharedIndexInformerWithOptions(r.overJSON(), &corev1.ConfigMap{}, options)
			h, _ := r.listen(informer, nil, cache.HandlerOptions{})
			test(r, informer, informer.GetStore(), h)
		}
	}
	t.Run("shared", func(t *testing.T) { bothModes(t, shared(cache.SharedIndexInformerOptions{})) })
	t.Run("keyed by contents", func(t *testing.T) {
		bothModes(t, shared(cache.SharedIndexInformerOptions{KeyFunc: func(obj any) (string, error) {
			return fmt.Sprint(obj.(*corev1.ConfigMap).Name, len(obj.(*corev1.ConfigMap).Data)), nil
		}}))
	})
	t.Run("unshared", func(t *testing.T) {
		bothModes(t, func(r *rig) {
			h := new(recorder)
			store, controller := cache.NewInformerWithOptions(cache.InformerOptions{ListerWatcher: r.overJSON(), ObjectType: &corev1.ConfigMap{}, Handler: h})
			test(r, controller, store, h)
		})
	})
}

// expectRefused checks which objects the status of the one running informer names.
func (r *rig) expectRefused(names ...string) {
	r.Helper()
	advance(0)
	status := cache.Statuses()[0]
	var got []string
	for _, err := range status.Refusals {
		name, cause, _ := strings.Cut(strings.TrimPrefix(err.Error(), "unable to store "), ":")
		if got = append(got, name); !strings.Contains(cause, "cannot unmarshal number") {
			r.Errorf("the error lacks its cause: %v", err)
		}
	}
	r.expect("refused", sorted(got), names...)
	if !status.Synced || status.Refused != len(names) || (status.LastError != nil) != (len(names) > 0) || status.Notes != nil {
		r.Errorf("the status is %+v", status)
	}
}

func TestUndecodableObjectCostsOnlyItself(t *testing.T) {
	eachSkippingInformer(t, func(r *rig, informer runner, store cache.Store, h *recorder) {
		r.set("a=1", "b=bad", "c=1", "d=1")
		r.start(informer)
		r.expect("first list", h.take(), "add a=1", "add c=1", "add d=1")
		r.expectRefused("b")

		r.set("a=bad", "c=bad", "d=2", "e=bad")
		r.expect("watch", h.take(), "update d=1 to d=2")
		r.expect("store", contents(store), "a=1", "c=1", "d=2")
		r.expectRefused("a", "b", "c", "e")

		r.gap(func() {})
		h.take()
		r.expect("store after a relist", contents(store), "a=1", "c=1", "d=2")
		r.expectRefused("a", "b", "c", "e")

		r.Delete("", "a")
		r.Delete("", "e")
		r.set("b=2", "c=2")
		r.expect("deletes and repairs", h.take(), "delete a=1", "add b=2", "update c=1 to c=2")
		r.expectRefused()
	})
}

func TestUndecodableSuccessorDoesNotKeepADeletedObject(t *testing.T) {
	eachSkippingInformer(t, func(r *rig, informer runner, store cache.Store, _ *recorder) {
		r.set("a=1")
		r.start(informer)
		r.gap(func() {
			r.Delete("", "a")
			r.set("a=bad")
		})
		r.expect("store", contents(store))
		r.expectRefused("a")
	})
}

func TestWithoutTheOptionAnUndecodableObjectBlocksTheInformer(t *testing.T) {
	bothModes(t, func(r *rig) {
		r.set("a=1", "b=bad")
		informer := cache.NewSharedInformer(r.overJSON(), &corev1.ConfigMap{}, 0)
		r.start(informer)
		advance(time.Minute)
		if status := r.status(informer); status.Synced || !strings.Contains(fmt.Sprint(status.LastError), "cannot unmarshal") {
			r.Errorf("the status is %+v", status)
		}
	})
}

func TestUndecodableObjectIsLogged(t *testing.T) {
	eachSkippingInformer(t, func(r *rig, informer runner, _ cache.Store, _ *recorder) {
		logger := ktesting.NewLogger(ktesting.NopTL{}, ktesting.NewConfig(ktesting.BufferLogs(true)))
		logErrors(r.T)
		r.set("listed-misfit=bad")
		r.startWith(klog.NewContext(context.Background(), logger), informer)
		r.set("watched-misfit=bad")
		advance(0)
		log := logger.GetSink().(ktesting.Underlier).GetBuffer().String()
		if !strings.Contains(log, "listed-misfit") || !strings.Contains(log, "watched-misfit") || !strings.Contains(log, "does not fit its Go type") {
			r.Errorf("the log has: %s", log)
		}
	})
}

// logErrors has handled errors logged, without the default handlers' throttle.
func logErrors(t *testing.T) {
	utilruntime.ErrorHandlers = []utilruntime.ErrorHandler{func(ctx context.Context, err error, message string, fields ...any) {
		klog.FromContext(ctx).Error(err, message, fields...)
	}}
	t.Cleanup(func() { utilruntime.ErrorHandlers = nil })
}

func TestStatusSaysWhenSkipUndecodableHasNoEffect(t *testing.T) {
	bothModes(t, func(r *rig) {
		informer := r.informer(cache.SharedIndexInformerOptions{})
		r.must(cache.Tune(informer, func(tuning *cache.Tuning) { tuning.SkipUndecodable = true }))
		r.start(informer)
		if notes := r.status(informer).Notes; len(notes) != 1 || !strings.HasPrefix(notes[0], "SkipUndecodable has no effect") {
			r.Errorf("the notes are %q", notes)
		}
	})
}
