package swap

import (
	"context"
	"fmt"
	"slices"

	"example.com/reinform/hack/internal/compose"
	"example.com/reinform/hack/internal/gocmd"
	"example.com/reinform/hack/internal/project"
	"example.com/reinform/hack/internal/scan"
)

// composeFor composes the plan's copy. If the base has changes of its own in
// the replaced packages, it keeps the added files that still compile, refuses
// if the build needs what is lost, and otherwise asks for consent to the loss.
func (t *Tool) composeFor(ctx context.Context, pl *plan, discard bool, options compose.Options) (err error) {
	changed, added := pl.from.Release.Changes(pl.from.Files)
	if len(changed) == 0 {
		pl.composed, err = compose.Module(t.Sources, pl.from, options)
		return err
	}
	trials, err := newTrials(ctx, pl)
	if err != nil {
		return fmt.Errorf("%s has changes in the packages that reinform replaces, and the build cannot be read to see whether it needs them: %w", pl.from.Source, err)
	}
	options.Carry = added
	reasons, err := t.carryWhatCompiles(pl, trials[0], &options)
	if err != nil {
		return err
	}
	lost := slices.DeleteFunc(slices.Clone(changed), func(name string) bool { return slices.Contains(options.Carry, name) })
	var losses []string
	for _, name := range lost {
		losses = append(losses, name+reasons[name])
	}

	var uses []string
	for _, trial := range trials {
		breaks, err := trial.Build(ctx, pl.composed.Files)
		if err != nil {
			return err
		}
		for _, b := range breaks {
			uses = append(uses, fmt.Sprintf("%s:%d: %s", t.show(b.Position.Filename), b.Position.Line, b.Message))
		}
	}
	if len(uses) > 0 {
		return fmt.Errorf("the build would no longer compile:%s\n%s has its own changes in:%s\nmove what the build needs into an added file that compiles with reinform's packages, or into another package",
			sample(uses), pl.from.Source, list(changed))
	}

	if len(options.Carry) > 0 {
		t.say("keeping the files that %s adds:%s", pl.from.Source, list(options.Carry))
	}
	switch {
	case len(lost) == 0:
	case pl.from.IsUpstream():
		t.say("this reinform does not know %s, and may lack what upstream changed there in:%s", pl.from.Source, list(losses))
	// Format 1 recorded the consent to all changes, added files included.
	case discard || pl.consented(pl.from.ChangeID(lost)) || pl.consented(pl.from.ChangeID(changed)):
		pl.record.Discard = pl.from.ChangeID(lost)
		t.say("leaving out the changes that %s has in:%s", pl.from.Source, list(losses))
	default:
		return fmt.Errorf("%s differs from upstream %s in files that reinform replaces:%s\nthese changes would be lost; to go on without them, pass -discard-base-changes",
			pl.from.Source, pl.from.Release.Name, list(losses))
	}
	return nil
}

func (pl *plan) consented(id string) bool {
	return slices.ContainsFunc(pl.projects, func(p *project.Project) bool {
		_, old := p.Swap()
		return old.Discard == id
	})
}

// carryWhatCompiles composes, and takes files out of options.Carry until the
// rest compile. It returns the reason for each.
func (t *Tool) carryWhatCompiles(pl *plan, trial *scan.Trial, options *compose.Options) (reasons map[string]string, err error) {
	reasons = map[string]string{}
	for {
		if pl.composed, err = compose.Module(t.Sources, pl.from, *options); err != nil {
			return nil, err
		}
		var names []string
		for name := range pl.composed.Carried {
			names = append(names, name)
		}
		slices.Sort(names)
		breaks := trial.Replaced(pl.composed.Files, names)
		if len(breaks) == 0 {
			return reasons, nil
		}
		for _, b := range slices.Backward(breaks) {
			reasons[pl.composed.Carried[b.Position.Filename]] = fmt.Sprintf(" (line %d: %s)", b.Position.Line, b.Message)
		}
		options.Carry = slices.DeleteFunc(slices.Clone(options.Carry), func(name string) bool { return reasons[name] != "" })
	}
}

// newTrials loads the build of each project, or with none the base's own.
func newTrials(ctx context.Context, pl *plan) ([]*scan.Trial, error) {
	if len(pl.projects) == 0 {
		run := gocmd.Go{Dir: pl.from.Dir, Env: []string{"GOWORK=off"}, Flags: []string{"-mod=readonly"}}
		trial, err := scan.NewTrial(ctx, run, nil, pl.from.Files)
		return []*scan.Trial{trial}, err
	}
	var trials []*scan.Trial
	for _, p := range pl.projects {
		err := onBase(p, pl.from, func(run gocmd.Go) error {
			trial, err := scan.NewTrial(ctx, run, mainModules(p), pl.from.Files)
			trials = append(trials, trial)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return trials, nil
}
