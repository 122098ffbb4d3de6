package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"example.com/reinform/cache"
	"example.com/reinform/test/internal/embedded"
)

const faultsPerRound = 4

// faults disturbs the server and the informers' connections.
type faults struct {
	server       *embedded.Server
	subjects     []*subject
	restartEvery time.Duration
	random       *rand.Rand
	lastRestart  time.Time

	drops, compactions, restarts, relists int
}

// strike takes about roundLength. It begins with a restart if one is due, or
// else with a forced relist, then drops connections and compacts.
func (f *faults) strike(ctx context.Context, round int) error {
	next := time.NewTicker(roundLength / (faultsPerRound + 1))
	defer next.Stop()
	for i := range faultsPerRound + 1 {
		var err error
		switch {
		case i == 0 && round == 0:
			// The informers have yet to sync.
		case i == 0 && time.Since(f.lastRestart) >= f.restartEvery:
			f.restarts++
			f.lastRestart = time.Now()
			err = f.server.Restart(ctx)
		case i == 0:
			f.relists++
			err = cache.ForceRelist(f.subjects[round%len(f.subjects)].informer)
		case i == 1:
			f.compactions++
			err = f.server.Compact(ctx)
		default:
			f.drops++
			f.subjects[f.random.IntN(len(f.subjects))].dialer.CloseAll()
		}
		if err != nil {
			return err
		}
		select {
		case <-next.C:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

func (f *faults) String() string {
	return fmt.Sprintf("faults: %d dropped connections, %d compactions, %d server restarts, %d forced relists", f.drops, f.compactions, f.restarts, f.relists)
}
