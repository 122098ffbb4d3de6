package cache

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"net/url"
	"path"
	"reflect"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilruntime "k8s.io/apimachinery/pkg/util/runtime"
)

// An informerKind is what an informer knows of the kind of its objects. It is
// zero for a dynamic or metadata informer that was told nothing.
type informerKind struct {
	kind     string // as in Pod
	resource string // as in pods
}

// kindOf goes by what an informer's constructor was given. example may be nil.
func kindOf(example runtime.Object, description string) (k informerKind) {
	// A dynamic informer describes its objects with GroupVersionResource.String.
	_, k.resource, _ = strings.Cut(description, ", Resource=")
	switch value := reflect.Indirect(reflect.ValueOf(example)); example.(type) {
	case nil:
	case runtime.Unstructured, *metav1.PartialObjectMetadata:
		if value.IsValid() {
			k.kind = example.GetObjectKind().GroupVersionKind().Kind
		}
	default:
		if value.IsValid() {
			k.kind = value.Type().Name()
		}
	}
	if k.kind == "PartialObjectMetadata" {
		k.kind = ""
	}
	return k
}

func (k informerKind) is(kind string) bool {
	plural, singular := meta.UnsafeGuessKindToResource(schema.GroupVersionKind{Kind: kind})
	return strings.EqualFold(k.kind, kind) ||
		k.resource != "" && (k.resource == plural.Resource || k.resource == singular.Resource || k.resource == singular.Resource+"s")
}

// kindDiscoveryTimeout bounds what discoverKind can add to an informer's start.
const kindDiscoveryTimeout = 30 * time.Second

// discoverKind learns what lw lists. It begins a list of one item, and cancels
// that when a connection is asked for: the error then has the URL, so no server
// need be up. If lw does not pass its context on, the reply has the kind.
func discoverKind(ctx context.Context, lw ListerWatcher) (informerKind, error) {
	patience, giveUp := context.WithTimeout(ctx, kindDiscoveryTimeout)
	defer giveUp()
	request, cancel := context.WithCancel(patience)
	defer cancel()
	request = httptrace.WithClientTrace(request, &httptrace.ClientTrace{GetConn: func(string) { cancel() }})
	var list runtime.Object
	returned := make(chan error, 1)
	go func() {
		err := errors.New("the list function panicked")
		defer func() { returned <- err }()
		defer utilruntime.HandleCrashWithContext(ctx)
		list, err = ToListerWithContext(lw).ListWithContext(request, metav1.ListOptions{Limit: 1})
	}()
	select {
	case <-patience.Done():
		return informerKind{}, context.Cause(patience)
	case err := <-returned:
		return kindOfReply(list, err)
	}
}

func kindOfReply(list runtime.Object, err error) (informerKind, error) {
	if failed := (*url.Error)(nil); errors.As(err, &failed) {
		if address, parseErr := url.Parse(failed.URL); parseErr == nil {
			return informerKind{resource: path.Base(address.Path)}, nil
		}
	}
	if err != nil {
		return informerKind{}, err
	}
	if u, ok := list.(*unstructured.UnstructuredList); ok && u != nil {
		if len(u.Items) > 0 && u.Items[0].GetKind() != "" {
			return informerKind{kind: u.Items[0].GetKind()}, nil
		}
		if kind := strings.TrimSuffix(u.GetKind(), "List"); kind != "" {
			return informerKind{kind: kind}, nil
		}
	}
	return informerKind{}, fmt.Errorf("a reply of type %T does not name the kind of its items", list)
}
