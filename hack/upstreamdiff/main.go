// Command upstreamdiff shows a maintainer what a release of client-go changed in
// the packages that reinform replaces. See docs/maintaining.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"

	"golang.org/x/mod/module"

	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/release"
	"example.com/reinform/hack/internal/tree"
)

const usage = `usage: upstreamdiff [-patch] OLD NEW     compare two versions of client-go
       upstreamdiff -fingerprints VERSION...   print lines for fingerprints.txt`

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx, os.Args[1:], os.Stdout)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func run(ctx context.Context, args []string, out io.Writer) error {
	flags := flag.NewFlagSet("upstreamdiff", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	patch := flags.Bool("patch", false, "")
	fingerprints := flags.Bool("fingerprints", false, "")
	if err := flags.Parse(args); err != nil {
		return fmt.Errorf("%w\n%s", err, usage)
	}
	if flags.NArg() == 0 || (!*fingerprints && flags.NArg() != 2) {
		return errors.New(usage)
	}
	var versions []upstream
	for _, version := range flags.Args() {
		u, err := fetch(ctx, version)
		if err != nil {
			return err
		}
		versions = append(versions, u)
	}
	if !*fingerprints {
		return report(ctx, out, versions[0], versions[1], *patch)
	}
	for _, u := range versions {
		fmt.Fprint(out, release.Fingerprint(u.Version, u.files))
	}
	return nil
}

// upstream is a version of client-go in the module cache.
type upstream struct {
	gocmd.Downloaded
	files tree.Tree
}

func fetch(ctx context.Context, version string) (upstream, error) {
	got, err := gocmd.Download(ctx, module.Version{Path: release.ClientGo, Version: version}, gocmd.Borrowed{})
	if err != nil {
		return upstream{}, err
	}
	files, err := tree.Read(got.Dir)
	return upstream{got, files}, err
}
