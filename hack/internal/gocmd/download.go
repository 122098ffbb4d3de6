package gocmd

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"golang.org/x/mod/module"
)

// Downloaded is a module version in the module cache.
type Downloaded struct {
	Version       string
	Dir           string
	Sum, GoModSum string
}

// Borrowed is what a scratch module takes over from the user's project, so that
// it needs the network no more than the project does. The zero value is nothing.
type Borrowed struct {
	// Sums is the text of a go.sum, to verify downloads against.
	Sums []byte
	// Toolchain is the go and toolchain lines of a go.mod.
	Toolchain string
}

// Download fetches a module version unless it is cached, and touches no file
// of the user's.
func Download(ctx context.Context, mod module.Version, from Borrowed) (Downloaded, error) {
	scratch, err := os.MkdirTemp("", "reinform-download-")
	if err != nil {
		return Downloaded{}, err
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(
		os.WriteFile(filepath.Join(scratch, "go.mod"), []byte("module scratch\n"+from.Toolchain), 0o600),
		os.WriteFile(filepath.Join(scratch, "go.sum"), from.Sums, 0o600),
	); err != nil {
		return Downloaded{}, err
	}

	out, err := Go{Dir: scratch, Env: []string{"GOWORK=off"}, Flags: []string{"-mod=mod"}}.
		Run(ctx, "mod", "download", "-json", mod.String())
	var reply struct {
		Downloaded
		Error string
	}
	decodeErr := json.Unmarshal(out, &reply)
	switch {
	case reply.Error != "":
		err = errors.New(reply.Error)
	case err != nil:
	case reply.Dir == "":
		err = errors.Join(errors.New("the go command named no folder"), decodeErr)
	default:
		return reply.Downloaded, nil
	}
	return Downloaded{}, fmt.Errorf("cannot download %s: %w", mod, err)
}
