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

  reinform swap [-dir D] [-interfaces SET] [-discard-base-changes] [-skip-vendor]
        Compose the copy and add the directive. Run it again after changing
        client-go's version, and in a clone that lacks the copy.
  reinform check
        Fail if the copy is missing, edited, or behind go.mod or this tool.
  reinform undo [-skip-vendor]
        Restore go.mod and go.work, keeping later edits, and remove the copy.
  reinform compose [-dir D] [-base B] [-interfaces SET] [-discard-base-changes]
        Write the copy alone, to publish it as a fork. D may be a git checkout.
  reinform version
        Print this tool's version and the client-go releases it supports.

Flags (swap remembers the first three in go.mod):

  -dir D
        Where the copy goes. The default is third_party/client-go.
  -interfaces auto|extended|upstream
        extended adds AddContextEventHandlerWithOptions to SharedIndexInformer.
        upstream leaves every interface as it is; the function of that name in
        package cache works with both. auto, the default, picks extended unless
        the build has a type that the method would break or go around.
  -discard-base-changes
        Go on although your fork of client-go has its own changes in tools/cache
        or tools/pager, which the copy will lack.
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
