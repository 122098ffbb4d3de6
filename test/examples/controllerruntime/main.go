// Command controllerruntime is a controller-runtime manager that lists in pages,
// and whose controllers come and go without leaving handlers behind.
//
// A namespace has a controller of its own for as long as it holds a widget named
// "switch". That controller annotates the namespace's widgets.
//
// Its metrics server has gauges for all informers at /metrics, and a page of them
// at /debug/informers.
//
// The module builds after `reinform swap`.
package main

import (
	"flag"
	"fmt"
	"net/http"
	"os"
	"time"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/cache/cachedebug"
	"k8s.io/klog/v2"
	"sigs.k8s.io/controller-runtime/pkg/client/config"
	"sigs.k8s.io/controller-runtime/pkg/log"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/manager/signals"
	"sigs.k8s.io/controller-runtime/pkg/metrics"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

const pageSize = 100

var metricsAddress = flag.String("metrics-bind-address", "127.0.0.1:8080", "where to serve metrics and the page of informers, or 0 for nowhere")

func init() { metrics.Registry.MustRegister(newCollector(toolscache.Statuses)) }

func main() {
	flag.Parse()
	log.SetLogger(klog.Background())
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run() error {
	restConfig, err := config.GetConfig()
	if err != nil {
		return err
	}
	mgr, err := newManager(restConfig, manager.Options{Metrics: metricsserver.Options{BindAddress: *metricsAddress}})
	if err != nil {
		return err
	}
	if err := addSupervisor(mgr, scopedSource); err != nil {
		return err
	}
	return mgr.Start(signals.SetupSignalHandler())
}

// newManager returns a manager whose informers all list in pages, and whose metrics server shows them.
func newManager(restConfig *rest.Config, options manager.Options) (manager.Manager, error) {
	options.Metrics.ExtraHandlers = map[string]http.Handler{"/debug/informers": cachedebug.Handler()}
	options.Cache.NewInformer = func(source toolscache.ListerWatcher, example runtime.Object, resync time.Duration, indexers toolscache.Indexers) toolscache.SharedIndexInformer {
		return toolscache.NewSharedIndexInformerWithOptions(source, example, toolscache.SharedIndexInformerOptions{
			ResyncPeriod: resync,
			Indexers:     indexers,
			PagePolicy:   toolscache.PagePolicy{Size: pageSize},
		})
	}
	return manager.New(restConfig, options)
}
