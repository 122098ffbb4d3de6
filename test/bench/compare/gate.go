package main

import (
	"errors"
	"fmt"
	"math"
)

// A target is a least gain over upstream or, if gain is 0, a limit on our figure.
type target struct {
	gain, limit float64
	// gainOnV38, if set, replaces gain on client-go v0.38, whose own decoder is faster.
	gainOnV38 float64
	// unsteady marks a count that moves a little with scheduling. The table still
	// shows a miss, but the gate fails only on one that is beyond noise.
	unsteady bool
}

func times(gain float64) target   { return target{gain: gain} }
func atMost(limit float64) target { return target{limit: limit} }

func (t target) onV38(gain float64) target {
	t.gainOnV38 = gain
	return t
}

var (
	noWorse = times(1)
	// noTarget is for a figure that is given only so that a user can weigh it.
	noTarget = atMost(math.Inf(1))
)

// noise is the share by which a "no worse" time or an unsteady count may fall short.
const noise = 0.1

func (t target) format(k kind) string {
	switch {
	case t == noWorse:
		return "no worse"
	case t == noTarget:
		return "–"
	case t.gain > 0:
		return formatGain(t.gain)
	case t.limit == 0:
		return "none"
	}
	return "at most " + k.format(t.limit)
}

type verdict string

const (
	met           verdict = "yes"
	withinNoise   verdict = "within noise"
	missed        verdict = "NO"
	notJudged     verdict = "not judged"
	nothingToMeet verdict = "–"
	noResult      verdict = "NO RESULT"
)

// An outcome is a row with its figures, unless its verdict is noResult.
type outcome struct {
	row
	kind                 kind
	upstream, ours, gain float64
	verdict              verdict
}

// judge compares a row's figures with its target. The short form's times come
// from one brief round at another size, and are not judged.
func judge(r row, all results, short bool) outcome {
	o := outcome{row: r, kind: kindOf(r.metric), verdict: noResult}
	var haveUpstream, haveOurs bool
	o.upstream, haveUpstream = all.upstream.median(r.bench, r.metric)
	o.ours, haveOurs = all.ours.median(r.bench, r.metric)
	if !haveUpstream || !haveOurs {
		return o
	}
	o.gain = o.kind.gain(o.upstream, o.ours)
	switch {
	case r.target == noTarget:
		o.verdict = nothingToMeet
	case short && o.kind.timed():
		o.verdict = notJudged
	case r.target.gain > 0 && o.gain >= r.target.gain, r.target.gain == 0 && o.ours <= r.target.limit:
		o.verdict = met
	case r.target == noWorse && o.kind.timed() && o.gain >= 1-noise:
		o.verdict = withinNoise
	default:
		o.verdict = missed
	}
	return o
}

// gate returns an error for each row that has no result or misses a target on
// a count. It never fails on a time.
func gate(sections []section, all results) error {
	var errs []error
	for _, s := range sections {
		for _, r := range s.rows {
			switch o := judge(r, all, false); {
			case o.verdict == noResult:
				errs = append(errs, fmt.Errorf("%s: Benchmark%s did not report %s for both implementations", r.work, r.bench, r.metric))
			case r.target.unsteady && o.gain >= r.target.gain*(1-noise):
			case o.verdict == missed && !o.kind.timed():
				errs = append(errs, fmt.Errorf("%s: %s against upstream's %s, and the target is %s",
					r.work, o.kind.format(o.ours), o.kind.format(o.upstream), r.target.format(o.kind)))
			}
		}
	}
	return errors.Join(errs...)
}
