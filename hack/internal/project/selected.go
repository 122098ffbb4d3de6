package project

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/release"
)

// Go returns how to run the go command on this project and no other.
func (p *Project) Go(flags ...string) gocmd.Go {
	work := "off"
	if p.Work != nil {
		work = p.Work.Path
	}
	return gocmd.Go{Dir: p.Root(), Env: []string{"GOWORK=" + work}, Flags: flags}
}

// Lend returns what a scratch module needs in order to download as the project does.
func (p *Project) Lend() (gocmd.Borrowed, error) {
	sums, err := p.Sums()
	return gocmd.Borrowed{Sums: sums, Toolchain: p.Files()[0].Toolchain}, err
}

// Select asks the go command which version of client-go a workspace builds
// with. Unlike in a module, that can be higher than any go.mod says: one
// module's dependency may raise another's. It writes none of the user's files.
func (p *Project) Select(ctx context.Context, vendored bool) error {
	if p.Work == nil {
		return nil
	}
	if vendored && p.ask(ctx, p.Go("-mod=vendor")) == nil {
		return nil
	}
	if p.askInScratch(ctx, p) == nil {
		return nil
	}
	// The copy may be missing.
	restored, err := p.edit((*directive.File).Restore)
	if err != nil {
		return err
	}
	return p.askInScratch(ctx, restored)
}

// askInScratch asks about a state of the workspace through a copy of its go.work,
// beside which the go command is free to write go.work.sum.
func (p *Project) askInScratch(ctx context.Context, state *Project) error {
	work, err := modfile.ParseWork(state.Work.Path, state.Work.Text, nil)
	if err != nil {
		return err
	}
	absolute := func(line *modfile.Line, path string) {
		line.Token[len(line.Token)-1] = modfile.AutoQuote(filepath.ToSlash(state.Work.Abs(path)))
	}
	for _, use := range work.Use {
		absolute(use.Syntax, use.Path)
	}
	for _, replace := range work.Replace {
		if replace.New.Version == "" {
			absolute(replace.Syntax, replace.New.Path)
		}
	}
	sums, err := p.Sums()
	if err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "reinform-work-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	path := filepath.Join(scratch, "go.work")
	if err := errors.Join(os.WriteFile(path, modfile.Format(work.Syntax), 0o600), os.WriteFile(path+".sum", sums, 0o600)); err != nil {
		return err
	}
	return p.ask(ctx, gocmd.Go{Dir: p.Root(), Env: []string{"GOWORK=" + path}, Flags: []string{"-mod=readonly"}, Overlay: state.Overlay()})
}

func (p *Project) ask(ctx context.Context, run gocmd.Go) error {
	// With -e, the version is known even if the folder that replaces it is missing.
	out, err := run.Run(ctx, "list", "-m", "-e", "-f", "{{.Version}}|{{with .Error}}{{.Err}}{{end}}", release.ClientGo)
	version, problem, _ := strings.Cut(strings.TrimSpace(string(out)), "|")
	if err == nil && version == "" && problem != "" && p.UsesClientGo() {
		err = errors.New(problem)
	}
	if err == nil {
		p.selected = version
	}
	return err
}
