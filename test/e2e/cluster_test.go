package e2e

import (
	"context"
	"errors"
	"fmt"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"

	"example.com/reinform/test/internal/kubeserver"
)

const (
	namespace   = metav1.NamespaceDefault
	objectCount = 1500
	pageSize    = 500

	// quickCompaction makes a version or token expire 10 to 20 s after it was the newest.
	quickCompaction = "--etcd-compaction-interval=10s"
)

// A cluster is a real server, and a client for the ConfigMaps of one namespace.
type cluster struct {
	*kubeserver.Server
	client *rest.RESTClient
}

func startCluster(t *testing.T, flags ...string) *cluster {
	t.Helper()
	server := kubeserver.Start(t, flags...)
	scheme := runtime.NewScheme()
	if err := corev1.AddToScheme(scheme); err != nil {
		t.Fatal(err)
	}
	config := server.Config()
	config.APIPath, config.GroupVersion = "/api", &corev1.SchemeGroupVersion
	config.ContentType = runtime.ContentTypeProtobuf
	config.NegotiatedSerializer = serializer.NewCodecFactory(scheme).WithoutConversion()
	client, err := rest.RESTClientFor(config)
	if err != nil {
		t.Fatal(err)
	}
	c := &cluster{server, client}
	eventually(t, func() error { return client.Get().Resource("namespaces").Name(namespace).Do(t.Context()).Error() })
	return c
}

// streams reports whether this release has streaming lists on by default.
func (c *cluster) streams() bool { return c.Version.Minor() == 32 || c.Version.Minor() >= 34 }

func objectName(i int) string { return fmt.Sprintf("cm-%04d", i) }

func configMap(name, value string) *corev1.ConfigMap {
	return &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: name}, Data: map[string]string{"value": value}}
}

func configMaps(request *rest.Request) *rest.Request {
	return request.Namespace(namespace).Resource("configmaps")
}

// fill creates objectCount objects, and returns once the watch cache has them all.
func (c *cluster) fill(t *testing.T) {
	t.Helper()
	errs := make([]error, objectCount)
	workqueue.ParallelizeUntil(t.Context(), 16, objectCount, func(i int) {
		errs[i] = configMaps(c.client.Post()).Body(configMap(objectName(i), "first")).Do(t.Context()).Error()
	})
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	c.settle(t)
}

// settle waits until the watch cache is as new as etcd.
func (c *cluster) settle(t *testing.T) {
	t.Helper()
	want := c.contents(t)
	eventually(t, func() error {
		cached, err := c.list(t.Context(), metav1.ListOptions{ResourceVersion: "0"})
		if err != nil {
			return err
		}
		return contentsOf(cached).differenceFrom(want)
	})
}

func (c *cluster) put(t *testing.T, name, value string) {
	t.Helper()
	err := configMaps(c.client.Put()).Name(name).Body(configMap(name, value)).Do(t.Context()).Error()
	if apierrors.IsNotFound(err) {
		err = configMaps(c.client.Post()).Body(configMap(name, value)).Do(t.Context()).Error()
	}
	if err != nil {
		t.Fatal(err)
	}
}

func (c *cluster) remove(t *testing.T, name string) {
	t.Helper()
	if err := configMaps(c.client.Delete()).Name(name).Do(t.Context()).Error(); err != nil {
		t.Fatal(err)
	}
}

// advance raises the server's version by a write that no watch of the namespace sees.
func (c *cluster) advance(t *testing.T) {
	t.Helper()
	object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{GenerateName: "unseen-"}}
	err := c.client.Post().Namespace(metav1.NamespaceSystem).Resource("configmaps").Body(object).Do(t.Context()).Error()
	if err != nil {
		t.Fatal(err)
	}
}

// list and watch send exactly one request each.
func (c *cluster) list(ctx context.Context, options metav1.ListOptions) (*corev1.ConfigMapList, error) {
	list := &corev1.ConfigMapList{}
	return list, c.get(options).Do(ctx).Into(list)
}

func (c *cluster) watch(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	options.Watch = true
	return c.get(options).Watch(ctx)
}

func (c *cluster) get(options metav1.ListOptions) *rest.Request {
	return configMaps(c.client.Get()).VersionedParams(&options, metav1.ParameterCodec).MaxRetries(0)
}

// awaitExpiry returns once the server refuses the token.
func (c *cluster) awaitExpiry(ctx context.Context, token string) error {
	return poll(ctx, func() error {
		_, err := c.list(ctx, metav1.ListOptions{Continue: token, Limit: 1})
		if apierrors.IsResourceExpired(err) {
			return nil
		}
		return errors.Join(errors.New("the token has not expired"), err)
	})
}

func (c *cluster) contents(t *testing.T) contents {
	t.Helper()
	var list *corev1.ConfigMapList
	eventually(t, func() (err error) { // a watch cache that is starting answers 429
		list, err = c.list(t.Context(), metav1.ListOptions{})
		return err
	})
	return contentsOf(list)
}
