package history

import (
	"slices"
	"time"

	"pgregory.net/rapid"

	"example.com/reinform/test/differential/internal/subject"
)

// Plain generates histories of clients without a page policy.
func Plain() *rapid.Generator[History] { return histories(false) }

// Paged generates histories in which ours has a page policy.
func Paged() *rapid.Generator[History] { return histories(true) }

func histories(paged bool) *rapid.Generator[History] {
	before := rapid.SliceOfN(steps(Write, Write, Write, AddHandler, AddHandler, AddHandler, Block, Panic, Remove, AddIndexer, Meddle), 0, 12)
	// Lists of lists are longer than rapid makes a flat one, and shrink as well.
	rounds := rapid.SliceOfN(rapid.SliceOfN(steps(
		Connect, Connect, Connect, Connect, Connect, Write, Write, Write, Write, Write, Write,
		Answer, Answer, Answer, Stall, Fail, Fail, Fail, Fail, Fail, Close, Close, Sleep, Sleep, Sleep,
		Bookmark, Compact, Garbage, AddHandler, AddHandler, Remove, Block, Release, Panic, AddIndexer, Meddle,
	), 0, 20), 1, 20)
	return rapid.Custom(func(t *rapid.T) History {
		return History{Setup: setup(t, paged), Before: before.Draw(t, "before"), Steps: slices.Concat(rounds.Draw(t, "steps")...)}
	})
}

// pick draws one of the values, each about as often as the others, and shrinks to the first.
// rapid.SampledFrom favours the first few.
func pick[T any](t *rapid.T, values ...T) T {
	n := 0
	for span := 1; span < len(values); span *= 2 {
		n *= 2
		if coin.Draw(t, "bit") {
			n++
		}
	}
	return values[n%len(values)]
}

var coin = rapid.Bool()

func often(t *rapid.T) bool  { return coin.Draw(t, "often") }
func seldom(t *rapid.T) bool { return pick(t, false, false, false, true) }

func setup(t *rapid.T, paged bool) Setup {
	s := Setup{Client: pick(t, Shared, Shared, Shared, Shared, Unshared, RealFIFO, Reflector, Reflector)}
	if s.Client == RealFIFO && often(t) {
		s.Client = DeltaFIFO
	}
	for _, gate := range gates {
		if seldom(t) {
			s.GatesOff = append(s.GatesOff, gate)
		}
	}
	s.Server.NoStreaming = seldom(t)
	s.Server.IgnoreLimit = seldom(t) && often(t)
	s.Server.MaxPage = pick[int64](t, 0, 0, 1, 2)
	s.Resync = pick(t, 0, 0, 20*time.Second, 90*time.Second)
	s.Transform, s.Described, s.Paced = often(t), often(t), seldom(t)
	if s.Client == Shared || s.Client == Unshared {
		s.Metrics = often(t) && subject.Release >= 36
	} else {
		s.SkipResyncs = seldom(t)
	}
	if s.Client == Shared {
		s.UseSetters = often(t)
	} else {
		s.MinWatchTimeout = pick(t, 0, 0, time.Minute, time.Hour)
	}
	if s.Client == Reflector {
		s.RetryInternal, s.OwnBackoff, s.PlainSink = often(t), seldom(t) && subject.Release >= 36, seldom(t)
	} else if s.Client != Unshared {
		s.ErrorHandler = often(t)
	}
	if subject.Release >= 38 && often(t) {
		s.Sharded, s.ServerShards = true, often(t)
	}

	if paged {
		s.Policy = subject.PagePolicy{Size: pick[int64](t, 1, 2, 4, 500), MinSize: pick[int64](t, 0, 1), PreferStream: seldom(t)}
		return s
	}
	// These two make upstream relist at an old version, which a policy is meant not to do.
	s.Server.NoWatchCache = often(t)
	if s.Client != Shared && s.Client != Unshared {
		s.WatchListPageSize = pick[int64](t, 0, 0, 1, 3)
	}
	return s
}

func steps(ops ...Op) *rapid.Generator[Step] {
	changes := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) Change {
		return Change{Object: pick(t, 0, 1, 2, 3, 4, 5), Value: pick(t, "x", "y", "", "z", "", "x", "", poison)}
	}), 1, 4)
	return rapid.Custom(func(t *rapid.T) Step {
		step := Step{Op: pick(t, ops...)}
		switch step.Op {
		case Write, Meddle:
			step.Changes = changes.Draw(t, "changes")
		case Connect, Answer:
			// Only a paged history reads these: see connectPaged.
			if seldom(t) {
				step.N, step.Fault = pick(t, 0, 1, 2, 3), pick(t, Internal, Expired, Timeout, TooMany)
			}
			if seldom(t) {
				step.Changes = changes.Draw(t, "changes")
			}
		case Fail:
			step.Fault = pick(t, Internal, Expired, TooMany, TooLarge, Refused, Expired, Internal, Gone, Forbidden, Timeout, EOF, UnexpectedEOF)
		case Sleep:
			step.Time = pick(t, time.Second, 500*time.Millisecond, 10*time.Second, 20*time.Second, 25*time.Second, 45*time.Second, 130*time.Second, 25*time.Minute)
		case AddHandler:
			step.N, step.Time = pick(t, 0, 1), pick(t, -1, -1, -1, 0, 0, 10*time.Second, 45*time.Second, 45*time.Second)
			if step.Time == 10*time.Second && seldom(t) {
				step.Time = 500 * time.Millisecond
			}
		case Stall, Garbage, Remove, Block, Panic, AddIndexer:
			step.N = pick(t, 0, 1, 2, 3)
		}
		return step
	})
}
