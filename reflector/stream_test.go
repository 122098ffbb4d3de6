package reflector

import (
	"context"
	"strings"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/util/consistencydetector"

	"example.com/reinform/internal/fakeserver"
)

func event(kind watch.EventType, name, resourceVersion string) watch.Event {
	return watch.Event{Type: kind, Object: &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name, ResourceVersion: resourceVersion}}}
}

// scripted makes the next watch or stream a channel that the test feeds.
func (r *rig) scripted() chan<- watch.Event {
	events := make(chan watch.Event)
	r.onWatch = func(context.Context, metav1.ListOptions) (watch.Interface, error) {
		r.onWatch = nil
		return watch.NewProxyWatcher(events), nil
	}
	return events
}

func TestStreamIsCommittedAtTheEndOfItsInitialEvents(t *testing.T) {
	withStreams(t, func(r *rig) {
		events := r.scripted()
		r.start()
		events <- event(watch.Added, "x", "3")
		events <- event(watch.Added, "y", "2")
		events <- event(watch.Bookmark, "", "4")
		events <- event(watch.Modified, "x", "5")
		events <- event(watch.Deleted, "y", "6")
		status := r.status()
		r.expect("status", []any{status.Phase, status.List, status.CurrentAt}, []any{PhaseStreaming, ListProgress{Began: time.Now(), Objects: 1}, time.Time{}})
		r.expect("resourceVersion", r.reflector.LastSyncResourceVersion(), "")
		end := event(watch.Bookmark, "", "7")
		end.Object.(metav1.Object).SetAnnotations(map[string]string{metav1.InitialEventsAnnotationKey: "true"})
		events <- end
		events <- event(watch.Added, "z", "8")
		r.expect("calls", r.sink.calls.take(), "[put x put y put x remove y commit 7 add z reached 8 flush]")
		r.expectObjects("x z")
	})
}

func TestStreamOfARefusedResourceVersionIsFollowedByAConsistentOne(t *testing.T) {
	withStreams(t, func(r *rig) {
		r.start()
		r.requests()
		r.FailNext(fakeserver.VerbStream, errExpired)
		for _, want := range []string{"stream@7 stream", "stream@8"} {
			r.expire()
			pass(time.Minute)
			r.expectRequests(want)
		}
	})
}

func TestStreamThatTheSinkRefusesIsFollowedByAList(t *testing.T) {
	withStreams(t, func(r *rig) {
		r.sink.refuse(errExpired, "commit 6") // not the server's, whatever it looks like
		r.start()
		r.expectRequests("stream list@0/500")
	})
}

func TestConsistencyDetectorComparesAStreamWithAList(t *testing.T) {
	defer consistencydetector.SetDataConsistencyDetectionForWatchListEnabledForTest(true)()
	for _, differs := range []bool{false, true} {
		withStreams(t, func(r *rig) {
			r.onList = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
				list, err := r.Server.ListWithContext(ctx, options)
				if differs {
					list.(*corev1.ConfigMapList).Items[0].Data = map[string]string{"only": "listed"}
				}
				return list, err
			}
			ctx, cancel := context.WithTimeout(r.Context(), time.Second)
			defer cancel()
			defer func() {
				r.expect("panicked", recover() != nil, differs)
				r.expectRequests("stream list@6")
			}()
			_ = r.build().ListAndWatchWithContext(ctx)
		})
	}
}

func TestSlowStreamIsNotOverdueWhileObjectsCome(t *testing.T) {
	for kind, want := range map[watch.EventType]int{watch.Added: 0, watch.Bookmark: 1} {
		withStreams(t, func(r *rig) {
			events := r.scripted()
			r.start()
			for range 30 {
				select {
				case events <- event(kind, "x", "1"):
				default:
				}
				pass(time.Minute)
			}
			r.expect("lists", strings.Count(r.requests(), "list"), want)
		})
	}
}
