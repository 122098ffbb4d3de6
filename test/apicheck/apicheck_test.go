// Package apicheck compares the API of a composed client-go with upstream's,
// for each supported release and both interface sets.
package apicheck

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"example.com/reinform/hack/apisurface"
	"example.com/reinform/test/internal/swapped"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const oldest = "v0.35.12"

// The first of the versions is the one whose additions all others must have.
var versions = []string{"v0.37.4", oldest, "v0.36.6", "v0.38.0"}

// toolchain gives the oldest release the Go that its go.mod names. A later one would let newer library calls pass.
func toolchain(version string) []string {
	if version == oldest {
		return []string{"GOTOOLCHAIN=go1.25.8"}
	}
	return swapped.Toolchain(version)
}

// widened are the only methods that an interface may gain, and only under the
// extended set. The second interface embeds the first.
var widened = []string{
	"cache.SharedIndexInformer.AddContextEventHandlerWithOptions",
	"cache.TypedSharedIndexInformer.AddContextEventHandlerWithOptions",
}

func TestComposedAPIIsUpstreams(t *testing.T) {
	scratch := swapped.New(t, "apicheck/upstream")
	scratch.Write(map[string]string{"go.mod": "module scratch\n\ngo 1.25.0\n"})
	upstreams, surfaces := map[string]*swapped.Module{}, map[string]apisurface.Surface{}
	for _, version := range versions {
		m := scratch.With(toolchain(version)...).With("GOWORK=off")
		m.Go("mod", "download", "k8s.io/client-go@"+version)
		m.Dir = strings.TrimSpace(m.Go("list", "-m", "-f", "{{.Dir}}", "k8s.io/client-go@"+version))
		upstreams[version], surfaces[version] = m, load(t, m)
		if _, found := surfaces[version][apisurface.Key{Subject: "cache.ListWatch.List", Kind: apisurface.Deprecated}]; !found {
			t.Errorf("a marker of upstream's %s was not read", version)
		}
	}

	var additions []apisurface.Difference
	for _, version := range versions {
		for _, set := range []string{"extended", "upstream"} {
			t.Run(version+"/"+set, func(t *testing.T) {
				m := swapped.New(t, "apicheck/"+version).With(toolchain(version)...).With("GOWORK=off")
				m.Reinform("compose", "-base", version, "-interfaces", set, "-dir", "client-go")
				m = m.In("client-go")
				if !m.IsSwapped() {
					t.Fatal("the composed module has upstream's tools/cache")
				}
				ours := load(t, m)
				if version == versions[0] {
					additions = apisurface.Compare(surfaces[version], ours)
				}
				for _, fault := range append(faults(ours, version, surfaces, set == "extended"), lacking(ours, additions)...) {
					t.Error(fault)
				}
				checkGodoc(t, m, upstreams[version], set == "extended")
				if version == oldest && set == "extended" {
					checkOldest(t, m)
				}
				t.Logf("%d facts of upstream's compared", len(surfaces[version]))

				// A user's tidy go.mod lists only the modules that upstream's packages need.
				for _, pkg := range apisurface.Replaced {
					have := modulesOf(upstreams[version], pkg)
					for _, needed := range modulesOf(m, pkg) {
						if !slices.Contains(have, needed) {
							t.Errorf("%s needs the module %s, and upstream's does not", pkg, needed)
						}
					}
				}
			})
		}
	}
}

// checkOldest builds all that a swap changes with the oldest Go, and runs a program on it.
func checkOldest(t *testing.T, m *swapped.Module) {
	if version := m.Go("env", "GOVERSION"); !strings.HasPrefix(version, "go1.25.") {
		t.Fatalf("the toolchain is %s", version)
	}
	if !strings.Contains(m.Go("list", "-f", "{{.Imports}}", "./rest"), "internal/reinform/decode") {
		t.Error("package rest was not patched")
	}
	m.Go("build", "./rest", "./tools/cache/...", "./tools/pager", "./internal/reinform/...")
	program, err := os.ReadFile("testdata/v0.35/main.go")
	if err != nil {
		t.Fatal(err)
	}
	m.Write(map[string]string{"program/main.go": string(program)})
	if got, want := m.Go("run", "./program"), "true listed injected 2 <nil>\n"; got != want {
		t.Errorf("the program prints %q, want %q", got, want)
	}
}

// lacking lists the names, fields and methods that another release adds to upstream's, and ours does not have.
func lacking(ours apisurface.Surface, additions []apisurface.Difference) (found []string) {
	for _, d := range additions {
		_, has := ours[d.Key]
		isMember := d.Kind == apisurface.Field || d.Kind == apisurface.Method
		if !has && d.Change == apisurface.Added && (d.Kind == apisurface.Name || isMember && hasOwner(ours, d.Subject)) {
			found = append(found, "missing from this release: "+d.String())
		}
	}
	return found
}

func load(t *testing.T, m *swapped.Module) apisurface.Surface {
	t.Helper()
	surface, err := apisurface.Load(t.Context(), m.Dir, m.Env, apisurface.Replaced...)
	if err != nil {
		t.Fatal(err)
	}
	return surface
}

func modulesOf(m *swapped.Module, pkg string) []string {
	paths := strings.Fields(m.Go("list", "-deps", "-f", "{{with .Module}}{{.Path}}{{end}}", pkg))
	slices.Sort(paths)
	return slices.Compact(paths)
}

// faults lists where ours is not the API of upstream's version.
func faults(ours apisurface.Surface, version string, upstreams map[string]apisurface.Surface, extended bool) []string {
	upstream := upstreams[version]
	var found []string
	for _, d := range apisurface.Compare(upstream, ours) {
		switch {
		case d.Change != apisurface.Added:
			found = append(found, d.String())
		case d.Kind == apisurface.InterfaceMethod && hasOwner(upstream, d.Subject):
			if !extended || !slices.Contains(widened, d.Subject) {
				found = append(found, "wider than upstream: "+d.String())
			}
		case d.Kind == apisurface.Deprecated && hasSubject(upstream, d.Subject):
			found = append(found, d.String())
		case d.Kind == apisurface.Name || d.Kind == apisurface.Field || d.Kind == apisurface.Method:
			for other, surface := range upstreams {
				if _, theirs := surface[d.Key]; theirs {
					found = append(found, fmt.Sprintf("belongs to %s: %s", other, d))
				}
			}
		}
	}
	for _, method := range widened {
		_, has := ours[apisurface.Key{Subject: method, Kind: apisurface.InterfaceMethod}]
		if extended && !has && hasOwner(upstream, method) {
			found = append(found, "the extended set lacks "+method)
		}
	}
	return found
}

// hasOwner reports whether a surface has the type that a member belongs to.
func hasOwner(surface apisurface.Surface, member string) bool {
	_, has := surface[apisurface.Key{Subject: member[:strings.LastIndex(member, ".")], Kind: apisurface.Name}]
	return has
}

func hasSubject(surface apisurface.Surface, subject string) bool {
	for key := range surface {
		if key.Subject == subject {
			return true
		}
	}
	return false
}
