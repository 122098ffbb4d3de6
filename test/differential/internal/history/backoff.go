package history

import (
	"fmt"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/reinform/test/differential/internal/subject"
)

var (
	defaultBackoff = wait.Backoff{Duration: 800 * time.Millisecond, Factor: 2, Jitter: 1, Steps: 38, Cap: 30 * time.Second}
	ownBackoff     = wait.Backoff{Duration: 3 * time.Second, Factor: 3, Steps: 10, Cap: 20 * time.Second}
)

const backoffReset = 2 * time.Minute

// backoff models how long a client may wait after a failure.
type backoff struct {
	shape wait.Backoff
	ours  bool

	// Upstream is in one known state. Whether ours resets depends on how long a watch lasted, counted
	// from a jittered request, so it may be in one of several.
	states  []backoffState
	health  health
	ceiling time.Duration // the least length of the next wait, had there never been a reset

	waiting      bool
	since, bound time.Duration // when this wait began, and a length that neither implementation reaches
}

type backoffState struct{ least, next, lastReset time.Duration }

// health is what watches have shown since the last wait. Ours resets only after a healthy one:
// TestDiffersBackoffStaysHighDuringOutage.
type health int

const (
	noWatch health = iota
	briefWatch
	healthyWatch
)

func newBackoff(setup Setup, ours bool) backoff {
	b := backoff{shape: defaultBackoff, ours: ours}
	if setup.OwnBackoff {
		b.shape = ownBackoff
	}
	b.states, b.health, b.ceiling = []backoffState{{next: b.shape.Duration}}, healthyWatch, b.shape.Duration
	if setup.paged() {
		// The two sides fail a different number of times.
		b.ceiling = b.shape.Cap
	}
	return b
}

func (b *backoff) sawWatch(lasting time.Duration) {
	b.health = max(b.health, briefWatch)
	if lasting >= 10*time.Second {
		b.health = healthyWatch
	}
}

func (b *backoff) begin(now time.Duration) {
	var states []backoffState
	for _, state := range b.states {
		due := now-state.lastReset > backoffReset
		if due && (!b.ours || b.health != noWatch) {
			states = append(states, backoffState{b.shape.Duration, b.grown(b.shape.Duration), now})
		}
		if !due || b.ours && b.health != healthyWatch {
			if subject.Release < 36 {
				state.lastReset = now // it resets only after a quiet spell
			}
			states = append(states, backoffState{state.next, b.grown(state.next), state.lastReset})
		}
	}
	b.states, b.health, b.waiting, b.since = states, noWatch, true, now
	// The extra second keeps the next watch from counting as very short on one side only.
	b.bound, b.ceiling = b.jittered(b.ceiling)+time.Second, b.grown(b.ceiling)
}

// allows reports whether a wait fits a state, and drops the states that it does not fit.
func (b *backoff) allows(waited time.Duration) bool {
	b.states = slices.DeleteFunc(b.states, func(s backoffState) bool { return waited < s.least || waited > b.jittered(s.least) })
	return len(b.states) > 0
}

func (b *backoff) grown(d time.Duration) time.Duration {
	return min(time.Duration(float64(d)*b.shape.Factor), b.shape.Cap)
}

func (b *backoff) jittered(d time.Duration) time.Duration {
	return time.Duration(float64(d) * (1 + b.shape.Jitter))
}

// finishBackoff lets time pass until a client that is backing off has sent its next request.
func (r *replay) finishBackoff() {
	b := &r.backoff
	if !b.waiting {
		return
	}
	r.pass("wait for the retry", max(0, b.since+b.bound-r.now()), func() {
		b.waiting, r.link.touched = false, b.since
		request, _ := r.connection()
		if request == nil {
			r.out.add(violation + "no retry")
			return
		}
		waited := request.At.Sub(r.epoch) - b.since
		if expected := slices.Clone(b.states); !r.setup.paged() && !b.allows(waited) {
			r.out.add(violation + fmt.Sprintf("waited %v, which fits none of %v", waited, expected))
		}
	})
}

func (s backoffState) String() string { return s.least.String() + " plus jitter" }
