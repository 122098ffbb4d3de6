package framework

import (
	"errors"
	"fmt"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
)

var errShutDown = errors.New("the fake controller source has been shut down")

// List returns copies of the items as a v1.List, or ListError. It ignores options.
func (f *FakeControllerSource) List(options metav1.ListOptions) (runtime.Object, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if f.ListError == nil {
		return f.fill(&corev1.List{})
	}
	return nil, f.ListError
}

// List returns copies of the items. It ignores options and ListError.
func (f *FakePVControllerSource) List(options metav1.ListOptions) (runtime.Object, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.fill(&corev1.PersistentVolumeList{})
}

// List returns copies of the items. It ignores options and ListError.
func (f *FakePVCControllerSource) List(options metav1.ListOptions) (runtime.Object, error) {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.fill(&corev1.PersistentVolumeClaimList{})
}

type listObject interface {
	runtime.Object
	metav1.ListInterface
}

func (f *FakeControllerSource) fill(list listObject) (runtime.Object, error) {
	if f.shutDown {
		return nil, errShutDown
	}
	var copies []runtime.Object
	for _, item := range f.Items {
		copies = append(copies, item.DeepCopyObject())
	}
	if err := meta.SetList(list, copies); err != nil {
		return nil, err
	}
	list.SetResourceVersion(strconv.Itoa(f.version))
	return list, nil
}

// Watch starts with copies of the writes after options.ResourceVersion, which
// must be a number. A version from before the history is reported as expired.
func (f *FakeControllerSource) Watch(options metav1.ListOptions) (watch.Interface, error) {
	from, err := strconv.Atoi(options.ResourceVersion)
	if err != nil {
		return nil, err
	}
	f.mu.RLock()
	defer f.mu.RUnlock()
	switch {
	case f.shutDown:
		return nil, errShutDown
	case from > f.version:
		return nil, errors.New("resource version in the future not supported by this fake")
	case from == f.version:
		return f.Broadcaster.Watch()
	}

	oldest := f.oldestVersion()
	if from < oldest {
		return nil, apierrors.NewResourceExpired(fmt.Sprintf("too old resource version: %d (%d)", from, oldest))
	}
	var missed []watch.Event
	for _, event := range f.history[from+1-oldest:] {
		missed = append(missed, *event.DeepCopy())
	}
	return f.Broadcaster.WatchWithPrefix(missed)
}

// oldestVersion returns the earliest version that a watch can start from.
func (f *FakeControllerSource) oldestVersion() int {
	if len(f.history) == 0 {
		return f.version
	}
	version, err := strconv.Atoi(mustAccess(f.history[0].Object).GetResourceVersion())
	if err != nil {
		panic(err)
	}
	return version
}
