package swap

import (
	"context"
	"os/exec"
	"slices"
	"strings"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
)

// nameUnswapped names the modules of a project that its swap does not reach.
func (t *Tool) nameUnswapped(p *project.Project) {
	var alone, nested []string
	for _, mod := range p.UnswappedAlone() {
		alone = append(alone, t.show(mod.Path))
	}
	if len(alone) > 0 {
		t.say("only go.work has the directive: with GOWORK=off these modules have another client-go, which is not swapped:%s", list(alone))
	}
	if p.Whole {
		return
	}
	// A module that cannot be read cannot be built either.
	below, _ := project.Below(p.Root(), nil)
	for _, other := range slices.DeleteFunc(below, p.Is) {
		if !other.InEffect() {
			nested = append(nested, t.show(other.Files()[0].Path))
		}
	}
	if len(nested) > 0 {
		t.say("these nested modules are not swapped; pass -all to include them:%s", list(nested))
	}
}

// warnOfCopy says what a user would not expect of a copy that is in place.
func (t *Tool) warnOfCopy(ctx context.Context, pl *plan) {
	if mismatch := pl.composed.Mismatch; mismatch != nil {
		t.say("composed with the stock decoder, because the patch to rest does not fit %s: %v\npass -decoder stock to accept that", pl.from.Source, mismatch)
	}
	t.warnOfIgnored(ctx, pl.dir, pl.composed.Files)
}

// warnOfIgnored speaks up if git would commit a copy in part. Ignoring all of it
// is a choice. Without git or a repository there is nothing to say.
func (t *Tool) warnOfIgnored(ctx context.Context, dir string, files tree.Tree) {
	cmd := exec.CommandContext(ctx, "git", "check-ignore", "--stdin", "-z")
	cmd.Dir, cmd.Stdin = dir, strings.NewReader(strings.Join(files.Names(), "\x00")+"\x00")
	out, err := cmd.Output()
	if err != nil {
		return
	}
	ignored := strings.Split(strings.TrimSuffix(string(out), "\x00"), "\x00")
	if len(ignored) < len(files) {
		t.say("git ignores a part of %s, so a clone would lack:%s\nadd those with `git add -f`, or ignore the whole folder", t.show(dir), sample(ignored))
	}
}
