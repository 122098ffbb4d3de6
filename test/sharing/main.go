// Command sharing prints what Tuning.ShareMemory saves and what it costs, on generated objects or on
// your own:
//
//	go run -C test ./sharing
//	kubectl get pods -A -o json --show-managed-fields | go run -C test ./sharing -f -
//
// Each figure comes from a process of its own, which decodes the objects one by one and holds them as
// an informer would. Objects reach it through a pipe, and are written nowhere.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
)

func main() {
	var err error
	if job := os.Getenv(jobVariable); job != "" {
		err = work(job, os.Stdin, os.Stdout)
	} else {
		err = run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	}
	if err != nil && !errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(os.Stderr, "sharing:", err)
		os.Exit(1)
	}
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) error {
	flags := flag.NewFlagSet("sharing", flag.ContinueOnError)
	flags.SetOutput(stderr)
	file := flags.String("f", "", "measure the output of kubectl get -o json in this `file`, or - for standard input")
	names := flags.String("sets", "pods,workflows,unrelated", "the generated sets to measure")
	objects := flags.Int("objects", 0, "the size of each generated set, which is also measured at ten times that (default 1000, and 300 workflows)")
	if err := flags.Parse(args); err != nil {
		return err
	}
	switch {
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q: name a file with -f", flags.Arg(0))
	case *objects < 0:
		return fmt.Errorf("-objects is %d, and must be positive", *objects)
	case *file != "" && flags.NFlag() > 1:
		return errors.New("-sets and -objects are for generated objects, and do not go with -f")
	}

	var sets []set
	var err error
	if *file == "" {
		sets, err = generatedSets(*names, *objects)
	} else {
		sets, err = readFile(*file, stdin)
	}
	if err != nil {
		return err
	}
	return report(sets, stdout, stderr)
}
