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

// Download fetches a module version unless it is cached, and touches no file
// of the user's. sums is the text of a go.sum: a version listed there is
// verified against it, which needs no network.
func Download(ctx context.Context, mod module.Version, sums []byte) (Downloaded, error) {
	scratch, err := os.MkdirTemp("", "reinform-download-")
	if err != nil {
		return Downloaded{}, err
	}
	defer os.RemoveAll(scratch)
	if err := errors.Join(
		os.WriteFile(filepath.Join(scratch, "go.mod"), []byte("module scratch\n"), 0o600),
		os.WriteFile(filepath.Join(scratch, "go.sum"), sums, 0o600),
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
