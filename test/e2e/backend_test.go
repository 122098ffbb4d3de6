package e2e

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"

	"example.com/reinform/internal/fakeserver"
)

// A backend is a server under the contract test: a cluster or a fake.
type backend interface {
	streams() bool
	put(t *testing.T, name, value string)
	remove(t *testing.T, name string)
	list(context.Context, metav1.ListOptions) (*corev1.ConfigMapList, error)
	watch(context.Context, metav1.ListOptions) (watch.Interface, error)
	// settle waits until a read at version "0" sees every write.
	settle(t *testing.T)
	// forget drops the history of the token's version and all before it.
	forget(t *testing.T, token string)
}

// forget restarts the server too, because its watch cache outlasts a compaction.
func (c *cluster) forget(t *testing.T, token string) {
	t.Helper()
	if err := c.awaitExpiry(t.Context(), token); err != nil {
		t.Fatal(err)
	}
	c.Stop()
	c.Resume(t)
	c.settle(t)
}

type fake struct {
	server *fakeserver.Server
	config fakeserver.Config
}

func (f fake) streams() bool { return !f.config.NoStreaming }

func (f fake) put(_ *testing.T, name, value string) {
	f.server.Put(namespace, name, configMap(name, value).Data)
}

func (f fake) remove(t *testing.T, name string) {
	if !f.server.Delete(namespace, name) {
		t.Fatalf("%s does not exist", name)
	}
}

func (f fake) list(ctx context.Context, options metav1.ListOptions) (*corev1.ConfigMapList, error) {
	reply, err := f.server.ListWithContext(ctx, options)
	list, _ := reply.(*corev1.ConfigMapList)
	return list, err
}

func (f fake) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	return f.server.WatchWithContext(ctx, options)
}

func (f fake) settle(*testing.T) {}

func (f fake) forget(*testing.T, string) {
	f.server.Advance()
	f.server.Compact()
}
