package swap

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestFolderAsBase(t *testing.T) {
	u := newProgram(t, current)
	u.copyUpstream(current, "my fork")
	u.Write(map[string]string{"my fork/ours.txt": "kept"})
	u.appendTo("go.mod", "\nreplace k8s.io/client-go "+current+" => \"./my fork\" // ours\n")
	u.cycle(".")

	u.appendTo("my fork/tools/cache/store.go", "\n// changed\n")
	must(t, os.Remove(u.Path("my fork/tools/cache/heap.go")))
	u.refused("swap", "tools/cache/heap.go\n\ttools/cache/store.go\n", "-discard-base-changes")
	u.reinform("swap", "-discard-base-changes")
	wantText(t, u.reinform("swap"), "up to date")
	wantText(t, u.Read(copyDir+"/ours.txt"), "kept")
	u.appendTo("my fork/tools/cache/store.go", "// and again\n")
	u.refused("check", "holds now", "reinform swap")
	u.refused("swap", "tools/cache/store.go")
}

func TestFilesThatAForkAdds(t *testing.T) {
	u := newProgram(t, current)
	u.copyUpstream(current, "fork")
	u.appendTo("go.mod", "\nreplace k8s.io/client-go => ./fork\n")
	u.Write(map[string]string{
		// reinform has a file of this name too.
		"fork/tools/cache/tuning.go":   "package cache\n\nfunc ClusterKey(obj any) (string, error) { return MetaNamespaceKeyFunc(obj) }\n",
		"fork/tools/cache/informer.go": "package cache\n\nconst Cluster = \"root\"\n",
		"use.go":                       "package main\n\nimport \"k8s.io/client-go/tools/cache\"\n\nvar _, _ = cache.ClusterKey(cache.ExplicitKey(cache.Cluster))\n",
	})
	wantText(t, u.reinform("swap"), "keeping the files", "tools/cache/informer.go\n\ttools/cache/tuning.go")
	u.wantSwappedBuild()
	u.reinform("undo")

	// The first file needs upstream's internals, the second the first, and the third takes a name of ours.
	u.Write(map[string]string{
		"fork/tools/cache/peek.go":   "package cache\n\nfunc Peek(ThreadSafeStore) int { return len(new(sharedProcessor).listeners) }\n",
		"fork/tools/cache/twice.go":  "package cache\n\nfunc Twice(s ThreadSafeStore) int { return 2 * Peek(s) }\n",
		"fork/tools/cache/a_name.go": "package cache\n\ntype PagePolicy int\n",
	})
	u.refused("swap", "a_name.go (line 3: PagePolicy redeclared", "peek.go (line 3: undefined: sharedProcessor)", "twice.go (line 3: undefined: Peek)", "-discard-base-changes")

	// No flag gets past a name that the build uses, from an added or an edited file.
	u.appendTo("fork/tools/cache/fifo.go", "\nfunc (*FIFO) Drain() {}\n")
	u.Write(map[string]string{"use_test.go": "package main\n\nimport \"k8s.io/client-go/tools/cache\"\n\nfunc use() {\n\tcache.Twice(nil)\n\tcache.NewFIFO(nil).Drain()\n}\n"})
	u.refused("swap -discard-base-changes -interfaces upstream", "would no longer compile", "use_test.go:6: undefined: cache.Twice", "use_test.go:7:", "Drain undefined")
	must(t, os.Remove(u.Path("use_test.go")))
	wantText(t, u.reinform("swap", "-discard-base-changes"), "keeping the files", "leaving out")
	u.wantSwappedBuild()
}

func TestDirectivePointedElsewhereByHand(t *testing.T) {
	u := newProgram(t, current)
	u.reinform("swap")
	u.Go("mod", "edit", "-replace", "k8s.io/client-go=k8s.io/client-go@"+current)
	u.refused("check", "is not swapped")
	u.reinform("swap")
	wantText(t, u.Read("go.mod"), `was="k8s.io/client-go => k8s.io/client-go `+current+`"`)

	u.Write(map[string]string{"fork/go.mod": "module k8s.io/client-go\n"})
	u.Go("mod", "edit", "-replace", "k8s.io/client-go=./fork")
	for _, command := range []string{"swap -dir elsewhere", "undo"} {
		u.refused(command, "if you pointed it there")
	}
}

// TestPublishedForks uses a module cache of its own, filled from the usual one,
// so that it needs no network and the forks end up nowhere else.
func TestPublishedForks(t *testing.T) {
	const host = "fork.invalid"
	u := newUser(t, "forks")
	app := u.in("app")
	app.writeProgram(current)
	app.top = app.Dir
	u.copyUpstream(current, "platform.git/staging/client-go")

	u = u.with("GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_COUNT=1",
		"GIT_CONFIG_KEY_0=url.file://"+filepath.ToSlash(u.Dir)+"/.insteadOf", "GIT_CONFIG_VALUE_0=https://"+host+"/",
		"GIT_ALLOW_PROTOCOL=file:https", "GOPRIVATE="+host, "GOSUMDB=off", "GOFLAGS=-modcacherw -buildvcs=false "+u.goEnv("GOFLAGS"),
		"GOPROXY=file://"+filepath.ToSlash(u.goEnv("GOMODCACHE"))+"/cache/download", "GOMODCACHE="+u.Path("modcache"))
	// The build cache indexes a module version once, but ours differs from run to run.
	u = u.with("GODEBUG=goindex=0")
	app.Env = u.Env
	publish := func(repo, tag string) {
		git := u.in(repo)
		git.Run("git", "init", "-q")
		git.Run("git", "add", "-A")
		git.Run("git", "-c", "user.name=test", "-c", "user.email=test@"+host, "commit", "-qm", "Publish")
		git.Run("git", "tag", tag)
	}
	consume := func(fork string) {
		app.Write(tidied[current])
		app.appendTo("go.mod", "\nreplace k8s.io/client-go => "+fork+"\n")
		app.Go("mod", "download", "k8s.io/client-go")
	}

	// A composed module, consumed with nothing but a directive.
	u.Run("git", "init", "-q", "client-go.git")
	app.reinform("compose", "-dir", "../client-go.git", "-interfaces", "upstream")
	publish("client-go.git", "v0.37.4-reinform.1")
	consume(host + "/client-go.git v0.37.4-reinform.1")
	app.wantSwappedBuild()
	app.refused("swap", "was itself composed by reinform")

	// Composing again in the checkout keeps the set and changes nothing.
	u.in("client-go.git").reinform("compose", "-dir", ".", "-base", "k8s.io/client-go@"+current)
	if status := u.in("client-go.git").Run("git", "status", "--porcelain"); status != "" {
		t.Fatalf("composing again changed:\n%s", status)
	}

	// A fork in a subfolder of a larger repository, as the base of a swap, with
	// no network and a module cache that must not be written to.
	publish("platform.git", "staging/client-go/v1.37.4-platform1")
	consume(host + "/platform.git/staging/client-go v1.37.4-platform1")
	app.wantUpstreamBuild()
	for _, repo := range []string{"client-go.git", "platform.git"} {
		must(t, os.RemoveAll(u.Path(repo)))
	}
	modcache := user{u.Module, t, u.Path("modcache")}
	setFolderModes(t, modcache.top, 0o555)
	defer setFolderModes(t, modcache.top, 0o755)
	before := modcache.snapshot()
	wantText(t, app.with("GOPROXY=off", "GONOPROXY=none").cycle("."), "client-go@v1.37.4-platform1")
	modcache.wantUntouched(before)
}

func setFolderModes(t *testing.T, top string, mode fs.FileMode) {
	t.Helper()
	must(t, filepath.WalkDir(top, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.IsDir() {
			return err
		}
		return os.Chmod(path, mode)
	}))
}
