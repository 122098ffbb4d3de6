package main

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/predicate"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

const switchName = "switch"

// supervisor starts and stops each namespace's controller.
type supervisor struct {
	mgr       manager.Manager
	newSource sourceFunc
	running   map[string]context.CancelFunc // by namespace; only the one worker uses it
}

func addSupervisor(mgr manager.Manager, newSource sourceFunc) error {
	s := &supervisor{mgr: mgr, newSource: newSource, running: map[string]context.CancelFunc{}}
	isSwitch := predicate.NewPredicateFuncs(func(widget client.Object) bool { return widget.GetName() == switchName })
	return builder.ControllerManagedBy(mgr).Named("supervisor").For(newWidget(), builder.WithPredicates(isSwitch)).Complete(s)
}

func (s *supervisor) Reconcile(ctx context.Context, request reconcile.Request) (reconcile.Result, error) {
	err := s.mgr.GetCache().Get(ctx, request.NamespacedName, newWidget())
	if client.IgnoreNotFound(err) != nil {
		return reconcile.Result{}, err
	}
	wanted := err == nil
	stop, running := s.running[request.Namespace]
	switch {
	case wanted && !running:
		return reconcile.Result{}, s.start(ctx, request.Namespace)
	case running && !wanted:
		stop()
		delete(s.running, request.Namespace)
	}
	return reconcile.Result{}, nil
}

// start runs a controller until the namespace's switch goes or ctx ends. With no
// ReconciliationTimeout set, a reconciler's context lasts as long as the manager.
func (s *supervisor) start(ctx context.Context, namespace string) error {
	c, err := controller.NewUnmanaged("widgets-"+namespace, controller.Options{
		Reconciler:         annotator(s.mgr.GetCache(), s.mgr.GetClient()),
		Logger:             s.mgr.GetLogger(),
		SkipNameValidation: new(true), // a namespace may come back
	})
	if err != nil {
		return err
	}
	if err := c.Watch(s.newSource(s.mgr.GetCache(), namespace)); err != nil {
		return err
	}
	ctx, s.running[namespace] = context.WithCancel(ctx)
	go func() {
		if err := c.Start(ctx); err != nil && ctx.Err() == nil {
			c.GetLogger().Error(err, "The controller failed")
		}
	}()
	return nil
}
