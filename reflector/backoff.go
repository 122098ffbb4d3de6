package reflector

import (
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
)

// defaultBackoff doubles from 0.8 s to 30 s, and each wait is up to twice that.
var defaultBackoff = wait.Backoff{Duration: 800 * time.Millisecond, Factor: 2, Jitter: 1, Cap: 30 * time.Second, Steps: 38}

const backoffResetInterval = 2 * time.Minute

// A backoff starts again from its shortest wait at most every
// backoffResetInterval, and only if the server has worked since the last wait.
type backoff struct {
	mu               sync.Mutex // guards the rest
	initial, current wait.Backoff
	resetAt          time.Time
	failing          bool
}

func (b *backoff) next(now time.Time) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !b.failing && now.Sub(b.resetAt) > backoffResetInterval {
		b.current, b.resetAt = b.initial, now
	}
	b.failing = true
	return b.current.Step()
}

func (b *backoff) serverWorked() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failing = false
}
