package swap

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/tree"
	"example.com/reinform/hack/internal/vendoring"
)

// Undo takes the swap's directives out and removes the copy.
func (t *Tool) Undo(ctx context.Context, options Options) error {
	p, unlock, err := t.open(ctx)
	if err != nil {
		return err
	}
	defer unlock()

	dir, _ := p.Swap()
	if dir == "" {
		// An undo that was killed may have left part of the copy.
		dir = defaultDir(p)
		if err := tree.Sweep(dir); err != nil {
			return err
		}
		tree.RemoveEmptyParents(p.Root(), dir)
		t.say("nothing to undo: %s is not swapped", t.show(p.Files()[0].Path))
		return nil
	}
	if err := vouchFor(dir); err != nil {
		return err
	}
	if workspace := p.IgnoredWorkspace(); workspace != nil {
		if shared, _ := workspace.Work.Swap(); shared == dir {
			return fmt.Errorf("%s uses the same copy: run `reinform undo` without GOWORK=off", workspace.Work.Path)
		}
	}
	next, err := p.Restored()
	if err != nil {
		return err
	}
	tidied, err := restoreSums(p)
	if err != nil {
		return err
	}
	vendored := vendoring.Dir(p) != ""
	if err := t.commit(ctx, p, next, vendored && !options.SkipVendor); err != nil {
		return err
	}
	if err := t.remove(p, dir); err != nil {
		return err
	}

	for _, f := range next.ChangedFrom(p) {
		t.say("restored %s", t.show(f.Path))
	}
	if tidied {
		t.say("go.sum had lost client-go's checksums, which are back; run `go mod tidy` for any others")
	}
	if vendored && options.SkipVendor {
		t.say("the vendor folder is out of date: run `%s`", vendorCommand(p))
	}
	return nil
}

// restoreSums gives each swapped module the base's lines of go.sum back, and
// reports whether one had lost them. They do no harm if the undo then fails.
func restoreSums(p *project.Project) (lost bool, err error) {
	for _, mod := range p.Modules {
		_, record := mod.Swap()
		text, err := os.ReadFile(project.SumPath(mod))
		if os.IsNotExist(err) {
			continue
		}
		if err != nil {
			return false, err
		}
		if whole := project.WithSums(text, record); !bytes.Equal(whole, text) {
			lost = true
			if err := tree.WriteFile(project.SumPath(mod), whole); err != nil {
				return false, err
			}
		}
	}
	return lost, nil
}
