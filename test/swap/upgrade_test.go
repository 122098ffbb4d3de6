package swap

import (
	"strings"
	"testing"

	"example.com/reinform/test/internal/swapped"
)

// firstRelease is the commit of the tool that wrote format 1.
const firstRelease = "cbdb7cf"

// installFirstRelease builds that tool from this repository's history.
func installFirstRelease(t *testing.T) string {
	m := swapped.New(t, "swap/first-release")
	if out, err := m.Command("git", "-C", swapped.Checkout(t), "archive", "-o", m.Path("source.tar"), firstRelease).CombinedOutput(); err != nil {
		t.Skipf("this checkout lacks the history, so only TestFormatOneStillOpens covers format 1: %v\n%s", err, out)
	}
	m.Run("tar", "xf", "source.tar")
	m.Go("build", "-buildvcs=false", "-o", "reinform", "./hack/reinform")
	return m.Path("reinform")
}

func TestModulesSwappedByTheFirstRelease(t *testing.T) {
	old := installFirstRelease(t)
	for name, prepare := range map[string]func(*testing.T) user{
		"vendored, with CRLF and no final line end": func(t *testing.T) user {
			u := newProgram(t, current)
			u.Go("mod", "vendor")
			u.Write(map[string]string{"go.mod": strings.ReplaceAll(strings.TrimSpace(u.Read("go.mod")), "\n", "\r\n")})
			return u
		},
		"a fork of one version, whose changes were discarded": func(t *testing.T) user {
			u := newProgram(t, current)
			u.copyUpstream(current, "fork")
			u.appendTo("fork/tools/cache/store.go", "\n// changed\n")
			u.Write(map[string]string{"fork/tools/pager/more.go": "package pager\n"})
			u.appendTo("go.mod", "\nreplace (\n\tk8s.io/client-go "+current+"  =>  ./fork // ours\n)\n")
			return u
		},
		"a workspace": func(t *testing.T) user { return newWorkspace(t).in("app") },
	} {
		t.Run(name, func(t *testing.T) {
			u := prepare(t)
			original := u.snapshot()
			for _, upgrade := range []bool{false, true} {
				u.Run(old, "swap", "-interfaces", "upstream", "-discard-base-changes")
				if upgrade {
					u.refused("check", "another version of reinform", "run `reinform swap`")
					if out := u.reinform("swap"); !strings.Contains(out, "upstream interfaces, fast decoder") || strings.Contains(out, "are saved in") {
						t.Fatal(out)
					}
					wantText(t, u.Read("go.mod"), "k8s.io/client-go "+current+" => ./"+copyDir+" // reinform/2")
					u.reinform("check")
					if out, err := u.Command(old, "undo").CombinedOutput(); err == nil || !strings.Contains(string(out), "install a newer reinform") {
						t.Fatalf("the first release's undo gave %v:\n%s", err, out)
					}
				}
				u.reinform("undo")
				u.wantContents(original)
			}
		})
	}
}
