package history

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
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

	next      time.Duration // the least length of the next wait
	ceiling   time.Duration // what next would be had it never been reset
	lastReset time.Duration

	waiting      bool
	since        time.Duration // when this wait began
	least, bound time.Duration // its least length, and a length that neither implementation reaches
}

func newBackoff(setup Setup, ours bool) backoff {
	b := backoff{shape: defaultBackoff, ours: ours}
	if setup.OwnBackoff {
		b.shape = ownBackoff
	}
	b.next, b.ceiling = b.shape.Duration, b.shape.Duration
	if setup.paged() {
		// The two sides fail a different number of times.
		b.ceiling = b.shape.Cap
	}
	return b
}

func (b *backoff) begin(now time.Duration) {
	if now-b.lastReset > backoffReset {
		b.next, b.lastReset = b.shape.Duration, now
	}
	b.waiting, b.since = true, now
	// The extra second keeps the next watch from counting as very short on one side only.
	b.least, b.bound = b.next, b.jittered(b.ceiling)+time.Second
	b.next, b.ceiling = b.grown(b.next), b.grown(b.ceiling)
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
		if most := b.jittered(b.least); !r.setup.paged() && (waited < b.least || waited > most) {
			r.out.add(violation + fmt.Sprintf("waited %v, outside [%v, %v]", waited, b.least, most))
		}
	})
}
