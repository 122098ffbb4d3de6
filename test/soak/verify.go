package main

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/reinform/cache"
	"example.com/reinform/test/internal/embedded"
)

// awaitRecovery returns once every informer has caught up with the present. It
// needs the writer running, to move their versions on.
func (s *soak) awaitRecovery(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	now, err := s.server.Client().Resource(embedded.Widgets).List(ctx, metav1.ListOptions{Limit: 1})
	if err != nil {
		return err
	}
	for _, subject := range s.subjects {
		if err := cache.WaitForResourceVersion(ctx, subject.informer, now.GetResourceVersion()); err != nil {
			status, _ := cache.StatusOf(subject.informer)
			return fmt.Errorf("%s did not recover: %w (its last error: %w)", subject.name, err, status.LastError)
		}
	}
	return nil
}

// verify waits, with the load paused, for every cache, index and live handler to
// agree with the server: first while some tenants still block, and then those
// too. It returns the number of objects.
func (s *soak) verify(ctx context.Context) (int, error) {
	list, err := s.server.Client().Resource(embedded.Widgets).List(ctx, metav1.ListOptions{})
	if err != nil {
		return 0, err
	}
	server := map[string]versions{"": {}} // by tenant, and all of them
	for i := range tenants {
		server[tenantName(i)] = versions{}
	}
	for i := range list.Items {
		server[""].add(&list.Items[i])
		server[tenantOf(&list.Items[i])].add(&list.Items[i])
	}
	if err := s.awaitAgreement(ctx, server, true); err != nil {
		return 0, err
	}
	for _, subject := range s.subjects {
		if err := sameContents(subject.informer.GetStore(), list.Items); err != nil {
			return 0, fmt.Errorf("%s: %w", subject.name, err)
		}
	}
	s.pool.unblock()
	return len(list.Items), s.awaitAgreement(ctx, server, false)
}

// sameContents finds an object that has its version but not its fields, as
// would follow from a fault in decoding or in sharing memory.
func sameContents(store cache.Store, server []unstructured.Unstructured) error {
	for i := range server {
		want := &server[i]
		if got, _, err := store.Get(want); err != nil || !reflect.DeepEqual(got, want) {
			return errors.Join(err, fmt.Errorf("the cache has %v, and the server %v", got, want))
		}
	}
	return nil
}

// awaitAgreement waits far less than a watch's timeout, so no relist comes to hide a difference.
func (s *soak) awaitAgreement(ctx context.Context, server map[string]versions, someBlock bool) error {
	var difference error
	err := wait.PollUntilContextTimeout(ctx, 20*time.Millisecond, 20*time.Second, true, func(context.Context) (bool, error) {
		difference = s.differsFrom(server, someBlock)
		return difference == nil, nil
	})
	return errors.Join(difference, err)
}

func (s *soak) differsFrom(server map[string]versions, someBlock bool) error {
	live := map[*subject]int{}
	for _, c := range s.pool.live {
		live[c.subject]++
	}
	for _, subject := range s.subjects {
		if err := subject.differsFrom(server[""], live[subject]); err != nil {
			return fmt.Errorf("%s: %w", subject.name, err)
		}
	}
	for _, c := range s.pool.live {
		if err := c.view.differsFrom(server[c.view.tenant]); err != nil && (!someBlock || !c.style.Blocks) {
			return fmt.Errorf("%s %w", c.name, err)
		}
	}
	return nil
}

func (s *subject) differsFrom(server versions, controllers int) error {
	indexer, stored, indexed := s.informer.GetIndexer(), versions{}, versions{}
	for _, obj := range indexer.List() {
		stored.add(obj)
	}
	if err := stored.differsFrom(server); err != nil {
		return fmt.Errorf("the cache %w", err)
	}
	for _, namespace := range indexer.ListIndexFuncValues(cache.NamespaceIndex) {
		objects, err := indexer.ByIndex(cache.NamespaceIndex, namespace)
		if err != nil {
			return err
		}
		for _, obj := range objects {
			indexed.add(obj)
		}
	}
	if err := indexed.differsFrom(server); err != nil {
		return fmt.Errorf("the index %w", err)
	}
	status, err := cache.StatusOf(s.informer)
	if err == nil && len(status.Handlers) != controllers {
		return fmt.Errorf("%d handlers for %d live controllers", len(status.Handlers), controllers)
	}
	return err
}
