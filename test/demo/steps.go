package main

import (
	"context"
	"fmt"
	"io"
	"time"
)

type step struct {
	title string
	do    func(context.Context) error
}

// runSteps gives each step a line, with a dot for every few seconds that it takes.
func runSteps(ctx context.Context, out io.Writer, steps []step) error {
	for i, s := range steps {
		fmt.Fprintf(out, "[%d/%d] %s ", i+1, len(steps), s.title)
		began, done := time.Now(), make(chan error)
		go func() { done <- s.do(ctx) }()
		for running := true; running; {
			select {
			case <-time.After(5 * time.Second):
				fmt.Fprint(out, ".")
			case err := <-done:
				if err != nil {
					fmt.Fprintln(out)
					return fmt.Errorf("%s: %w", s.title, err)
				}
				running = false
			}
		}
		fmt.Fprintf(out, " %.0fs\n", time.Since(began).Seconds())
	}
	return nil
}
