package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/connrotation"

	"example.com/reinform/cache"
	"example.com/reinform/test/internal/embedded"
)

// mode is a way to fill a cache.
type mode struct {
	name     string
	streams  bool
	pageSize int64
	shares   bool // memory between objects
}

var modes = []mode{
	{name: "list"},
	{name: "list, pages, shared", pageSize: 50, shares: true},
	{name: "stream, shared", streams: true, shares: true},
	{name: "stream, pages", streams: true, pageSize: 50},
}

// subject is an informer under test, and the source that it reads through
// connections of its own.
type subject struct {
	cache.ListWatch
	mode
	informer cache.SharedIndexInformer
	dialer   *connrotation.Dialer

	pages, streamed, watches, oversized atomic.Int64
}

func newSubject(config *rest.Config, m mode) (*subject, error) {
	s := &subject{mode: m, dialer: connrotation.NewDialer(new(net.Dialer).DialContext)}
	tlsConfig, err := rest.TLSConfigFor(config)
	if err != nil {
		return nil, err
	}
	// No idle timeout: its timer would hold each dropped connection's buffers until it fired.
	config.Transport = &http.Transport{DialContext: s.dialer.DialContext, TLSClientConfig: tlsConfig, ForceAttemptHTTP2: true}
	config.TLSClientConfig = rest.TLSClientConfig{}
	client, err := dynamic.NewForConfig(config)
	if err != nil {
		return nil, err
	}
	widgets := client.Resource(embedded.Widgets)
	s.ListWithContextFunc = func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		list, err := widgets.List(ctx, options)
		if err != nil {
			return nil, err
		}
		s.pages.Add(1)
		if m.pageSize > 0 && int64(len(list.Items)) > m.pageSize {
			s.oversized.Add(1)
		}
		return list, nil
	}
	s.WatchFuncWithContext = func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
		if options.SendInitialEvents != nil {
			s.streamed.Add(1)
		} else {
			s.watches.Add(1)
		}
		return widgets.Watch(ctx, options)
	}
	s.informer = cache.NewSharedIndexInformerWithOptions(s, &unstructured.Unstructured{}, cache.SharedIndexInformerOptions{
		ResyncPeriod: 2 * time.Second,
		Indexers: cache.Indexers{
			cache.NamespaceIndex: cache.MetaNamespaceIndexFunc,
			tenantLabel:          func(obj any) ([]string, error) { return []string{tenantOf(obj)}, nil },
		},
		PagePolicy: cache.PagePolicy{Size: m.pageSize, PreferStream: m.streams && m.pageSize > 0},
	})
	return s, cache.Tune(s.informer, func(tuning *cache.Tuning) { tuning.ShareMemory = m.shares })
}

func (s *subject) IsWatchListSemanticsUnSupported() bool { return !s.streams }

// checkRequests fails if the informer did not keep to its mode.
func (s *subject) checkRequests() error {
	switch {
	case s.oversized.Load() > 0:
		return fmt.Errorf("%s: %d replies above the page size", s.name, s.oversized.Load())
	case s.streams != (s.streamed.Load() > 0):
		return fmt.Errorf("%s: asked for %d streaming lists", s.name, s.streamed.Load())
	}
	return nil
}

func (s *subject) String() string {
	status, _ := cache.StatusOf(s.informer)
	return fmt.Sprintf("%-20s %d relists; %d list replies, %d streams and %d watches asked for",
		s.name+":", status.Relists, s.pages.Load(), s.streamed.Load(), s.watches.Load())
}
