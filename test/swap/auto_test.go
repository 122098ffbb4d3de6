package swap

import (
	"os"
	"testing"
)

const (
	wrapper = `package main

import "k8s.io/client-go/tools/cache"

type tenant struct{ cache.SharedIndexInformer }

func (tenant) AddEventHandler(cache.ResourceEventHandler) (cache.ResourceEventHandlerRegistration, error) {
	return nil, nil
}
`
	caller = `package main

import "k8s.io/client-go/tools/cache"

func register(informer cache.SharedIndexInformer) {
	informer.AddContextEventHandlerWithOptions(nil, nil, cache.HandlerOptions{})
}
`
)

func TestAutoFollowsTheBuild(t *testing.T) {
	u := newProgram(t, current)
	u.Write(map[string]string{"caller.go": caller})
	wantText(t, u.reinform("swap"), "extended interfaces")

	u.Write(map[string]string{"tenant_test.go": wrapper})
	u.refused("check", "tenant_test.go:5: main.tenant overrides AddEventHandler")
	both := []string{"caller.go:6", "tenant_test.go:5", "cache.AddContextEventHandlerWithOptions(ctx, informer"}
	u.refused("swap", both...)
	must(t, os.RemoveAll(u.Path(copyDir)))
	u.refused("swap", both...)

	must(t, os.Remove(u.Path("caller.go")))
	wantText(t, u.reinform("swap"), "tenant_test.go:5", "upstream interfaces")
	u.wantSwappedBuild()

	// A set that the user chose stays, and is not questioned.
	u.reinform("swap", "-interfaces", "extended")
	wantText(t, u.reinform("swap"), "up to date", "extended interfaces")
	u.reinform("check")
}

func TestAutoSeesTools(t *testing.T) {
	u := newProgram(t, current)
	u.Write(map[string]string{"gen/go.mod": "module example.com/gen\n\ngo 1.26.0\n", "gen/tenant.go": wrapper})
	u.appendTo("go.mod", "\ntool example.com/gen\n\nrequire example.com/gen v0.0.0\n\nreplace example.com/gen => ./gen\n")
	wantText(t, u.reinform("swap"), "tenant.go:5", "upstream interfaces")
}

func TestAutoSeesTheWorkspace(t *testing.T) {
	u := newWorkspace(t)
	u.Write(map[string]string{"lib/cmd/tenant.go": wrapper})
	wantText(t, u.in("app").reinform("swap"), "tenant.go:5", "upstream interfaces")
}
