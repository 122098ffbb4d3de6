package swap

import (
	"os"
	"testing"
)

func (u user) link(target, name string) {
	u.t.Helper()
	if err := os.Symlink(target, u.Path(name)); err != nil {
		u.t.Skip("this system does not allow links:", err)
	}
}

func TestNothingOutsideTheCopyIsTouched(t *testing.T) {
	u := newProgram(t, current)
	u.Write(map[string]string{"notes.txt": "mine"})
	u.reinform("swap")
	manifest := u.Read(copyDir + "/REINFORM.json")
	u.edit(copyDir+"/REINFORM.json", `"LICENSE"`, `"../../notes.txt"`)
	for _, command := range []string{"swap", "check", "undo", "compose"} {
		u.refused(command, "is damaged", `"../../notes.txt" is not a path inside the copy`)
	}

	u.Write(map[string]string{copyDir + "/REINFORM.json": manifest})
	must(t, os.Remove(u.Path(copyDir+"/LICENSE")))
	u.link("../../notes.txt", copyDir+"/LICENSE")
	for _, command := range []string{"swap", "undo", "compose"} {
		u.refused(command, "holds links", "LICENSE")
	}
}

func TestOtherNamesForTheCopy(t *testing.T) {
	u := newProgram(t, current)
	u.link("third_party", "deps")
	u.link(copyDir, "alias")
	u.reinform("swap")
	for _, dir := range []string{copyDir + "/inner", "alias/rest/inner", "third_party", "deps"} {
		u.refused("swap -dir "+dir, "one inside the other")
	}
	u.refused("compose -dir alias/inner", "lies inside the copy")
	for _, dir := range []string{"deps/client-go", "alias", copyDir} {
		u.reinform("swap", "-interfaces", "extended", "-dir", dir)
		u.reinform("check")
	}
}

func TestSharedCopy(t *testing.T) {
	for name, other := range map[string]string{"beside": "a/../b", "nested": "a/cmd/b", "far away": "x/y/b"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t, "user")
			a, b := u.in("a"), u.in(other)
			a.writeProgram(current)
			b.writeProgram(current)
			original := u.snapshot()
			a.reinform("swap", "-interfaces", "upstream")
			wantText(t, b.reinform("swap", "-dir", a.Path(copyDir)), "upstream interfaces")

			a.refused("swap -decoder stock", "others build with it as it is", "b/go.mod")
			wantText(t, a.reinform("undo"), "still used by", "b/go.mod")
			b.reinform("check")
			b.reinform("undo")
			// The folder above the copy is not b's to remove.
			must(t, os.Remove(a.Path("third_party")))
			u.wantContents(original)
		})
	}
}

func TestCopyThatSomebodyElseNamed(t *testing.T) {
	u := newProgram(t, current)
	u.reinform("swap")
	u.Write(map[string]string{"e2e/go.mod": "module e2e\n\nreplace k8s.io/client-go => ../" + copyDir + "\n"})
	wantText(t, u.reinform("swap", "-dir", "elsewhere"), "still used by", "e2e/go.mod")
	wantText(t, u.Read(copyDir+"/LICENSE"), "Apache")
}
