package main

import (
	"fmt"
	"io"
	"runtime"
	"runtime/debug"

	"example.com/reinform"
	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/directive"
	"example.com/reinform/hack/internal/release"
)

const help = `reinform swaps client-go's tools/cache and tools/pager for its own. It writes a
copy of your client-go with those packages exchanged, and adds one replace
directive to go.mod. Your imports stay as they are.

Usage, from anywhere in your module:

  reinform swap [-all] [-dir D] [-interfaces SET] [-decoder KIND] [-keep-tests]
                [-discard-base-changes] [-skip-vendor]
        Compose the copy and add the directive. Run it again after changing
        client-go's version, and in a clone that lacks the copy.
  reinform check [-all]
        Fail if the build has fallen back to upstream, or if the copy is
        missing, edited, or behind go.mod or this tool.
  reinform audit [-all] [-db URL]
        Fail if there is an advisory against the client-go in the copy, which
        govulncheck cannot see, or if the database cannot be read.
  reinform undo [-all] [-skip-vendor]
        Restore go.mod and go.work, keeping later edits, and remove the copy.
  reinform compose [-base B] [-dir D] [-interfaces SET] [-decoder KIND]
                   [-keep-tests] [-discard-base-changes]
        Write the copy alone, to publish it as a fork. D may be a git checkout.
  reinform version
        Print this tool's version and the client-go releases it supports.

Flags (swap remembers the first five in go.mod):

  -dir D
        Where the copy goes. The default is third_party/client-go.
  -interfaces auto|extended|upstream
        extended adds AddContextEventHandlerWithOptions to SharedIndexInformer.
        upstream leaves every interface as it is; the function of that name in
        package cache works with both. auto, the default, picks extended unless
        the build has a type that the method would break or go around.
  -decoder fast|stock
        fast, the default, patches package rest to use reinform's decoder.
        stock leaves it as it is.
  -keep-tests
        Keep client-go's tests, testdata and examples. -keep-tests=false drops
        them again.
  -discard-base-changes
        Go on although your fork of client-go has its own changes in tools/cache
        or tools/pager, which the copy will lack.
  -all
        Include every nested module that requires client-go. Those with the same
        client-go share one copy.
  -except D
        With -all, leave out the modules in and below D. It may be repeated.
  -db URL
        The vulnerability database. The default is https://vuln.go.dev.
  -skip-vendor
        Leave the vendor folder for you to update.
  -base B
        The client-go to start from: a version, a module@version or a folder.
        The default is the one that the current module uses.

Supported client-go releases: %s.
Exit status: 0 on success, 1 on a failure or refusal, 2 on a wrong command line.
`

func printHelp(out io.Writer) { fmt.Fprintf(out, help, release.List()) }

func printVersion(out io.Writer) error {
	version := "(devel)"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		version = info.Main.Version
	}
	// The digest tells two builds apart that have no version.
	sources, err := compose.Version(reinform.Sources)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "reinform %s, sources %s, built with %s\nclient-go releases: %s\nrecord format: %d\n",
		version, sources, runtime.Version(), release.List(), directive.Format)
	return err
}
