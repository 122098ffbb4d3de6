package reflector

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"

	"example.com/reinform/internal/compat"
)

// defaultBackoff doubles from 0.8 s to 30 s, and each wait is up to twice that.
var defaultBackoff = wait.Backoff{Duration: 800 * time.Millisecond, Factor: 2, Jitter: 1, Cap: 30 * time.Second, Steps: 38}

const backoffResetInterval = 2 * time.Minute

// A backoff gives the waits between a reflector's failed attempts, for as long as the reflector
// lives. It starts again from its shortest wait at most every backoffResetInterval, and only if
// a watch has worked since the last wait.
type backoff struct {
	initial, current wait.Backoff
	resetAt          time.Time
	failing          bool // no watch has worked since the last wait
}

func (b *backoff) next(now time.Time) time.Duration {
	if !b.failing && now.Sub(b.resetAt) > backoffResetInterval {
		b.current, b.resetAt = b.initial, now
	}
	if !compat.BackoffResetsOnSchedule {
		b.resetAt = now
	}
	b.failing = true
	return b.current.Step()
}
