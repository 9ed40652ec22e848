package invariants

import (
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// codeObserver checks Only judged code. Each simulated pod runs the image and config that it read when it started, and metrics are read off
// those pods. The primary may get only code whose release took all of its steps, passed its last checks on pods of that code, and had its
// gate's yes. Once the controller has caught up, the canary's traffic must belong to the code that earned it.
type codeObserver struct {
	world.Blind
	judgeOf
	// first lists what the target held before there was a primary to protect.
	first []world.Code
	// primary is what the primary is set to run, and promoted what it ran when a promotion last ended well.
	primary, promoted world.Code
	// left is what the primary was set to run when a hand-back ran out of time, and left it to serve.
	left world.Code
	// exposed is the release that last gave the canary more traffic.
	exposed *faults.Trial
	// pruned says that someone has deleted the primary since the last rest, which scales it in to nothing.
	pruned bool
}

func (o *codeObserver) Wrote(change world.Write) {
	if change.Ref == o.App.Canary && change.Before == nil {
		// A primary that an earlier Canary left is adopted as it stands.
		o.first, o.promoted, o.left, o.exposed = []world.Code{o.Target.Written(world.Primary)}, "", "", nil
	}
	if o.In("", world.Creating) {
		o.first = append(o.first, o.seen.Holds)
	}
	if !change.BySluice() {
		o.pruned = o.pruned || change.Ref == o.App.Workloads[world.Primary] && change.After == nil
		return
	}
	if change.Status {
		if now, was := o.Status.Promoted, o.Earlier.Promoted; now != nil && (was == nil || was.ID != now.ID) {
			o.promoted = ""
		}
		// Only a release that had reached the primary can have left it on another revision than the promoted one.
		if t := o.seen.Trial(); o.Status.State.Successor == v1beta1.SuccessorPrimary && t != nil && t.Failure != nil && slices.Contains(t.Codes, o.primary) {
			o.left = o.primary
		}
		// A canary that kept its traffic for want of a primary earns it with a step of its own.
		if t := o.seen.Trial(); o.In(world.Analysing) && t.Step > 0 && o.exposed != nil && o.exposed != t && o.seen.Is.Reached[world.Canary] {
			o.exposedMore()
		}
		return
	}
	if written := o.Target.Written(world.Primary); written != o.primary {
		if o.primary = written; written != "" && !o.judged(written) {
			o.broken("the primary was set to run %s, which has not passed", written)
		}
	}
	was, is := o.seen.Was, o.seen.Is
	if is.Load(world.Canary) > was.Load(world.Canary) || is.Reached[world.Canary] && !was.Reached[world.Canary] {
		o.exposedMore()
	}
}

func (o *codeObserver) judged(c world.Code) bool {
	return slices.Contains(o.first, c) || slices.ContainsFunc(o.seen.Trials, func(t *faults.Trial) bool { return o.vouches(t, c) })
}

// vouches reports whether a release ran all of its steps, and passed its last checks on pods of some code.
func (o *codeObserver) vouches(t *faults.Trial, c world.Code) bool {
	if !slices.Contains(t.Codes, c) {
		return false
	}
	spec := t.Specs[0]
	passed := func(hook v1beta1.HookType, step int) bool {
		ran := t.Passed[faults.Check{Hook: hook, Step: step}]
		excused := o.Operator.Times(v1beta1.VerbPromote, t.Number) > 0 || hook.IsGate() && o.Waived(t)
		return !faults.Needs(spec, hook) || excused || slices.ContainsFunc(ran, func(other world.Code) bool { return other == c || o.unseen(other) })
	}
	finished := slices.ContainsFunc(t.Specs, func(spec *v1beta1.CanarySpec) bool {
		steps := faults.StepsOf(spec)
		return t.Weight >= steps[len(steps)-1] && (len(spec.Analysis.Match) == 0 || t.Step >= len(steps))
	})
	return o.Forced(t) || finished && len(t.Passed[faults.Check{Hook: v1beta1.HookPreRollout, Step: 0}]) > 0 == faults.Needs(spec, v1beta1.HookPreRollout) &&
		passed(v1beta1.HookRollout, t.Step) && passed(v1beta1.HookConfirmPromotion, t.Step)
}

// unseen reports whether the controller cannot be sure to have seen the target hold some code.
func (o *codeObserver) unseen(c world.Code) bool { return slices.Contains(o.seen.Fleeting, c) }

func (o *codeObserver) exposedMore() {
	t := o.seen.Trial()
	if o.exposed = t; t == nil || o.HandingBack() || !o.Managed() {
		o.exposed = nil
		return
	}
	if o.In(world.Shielding, world.Undoing) {
		o.mustRunJudgedCode()
		return
	}
	if !o.Forced(t) && faults.Needs(t.Specs[0], v1beta1.HookPreRollout) && t.Passed[faults.Check{Hook: v1beta1.HookPreRollout, Step: 0}] == nil {
		o.broken("the canary got traffic before the pre-rollout hook of release %d had passed", t.Number)
	}
	for _, p := range o.Target.Serving(world.Canary) {
		if !slices.Contains(t.Codes, p.Code) && !slices.Contains(o.seen.Codes, p.Code) && !o.unseen(p.Code) {
			o.broken("release %d of %v got traffic while a canary pod runs %s", t.Number, t.Codes, p.Code)
		}
	}
}

// mustRunJudgedCode is for a canary that stands in for the primary.
func (o *codeObserver) mustRunJudgedCode() {
	for _, p := range o.Target.Serving(world.Canary) {
		if !o.judged(p.Code) && !o.unseen(p.Code) && !slices.Contains(o.seen.Codes[1:], p.Code) {
			o.broken("%s stands in for the primary, and has not passed", p.Code)
		}
	}
}

func (o *codeObserver) CaughtUp() {
	if o.In(world.Idle, world.Draining) && o.promoted == "" && !o.seen.Suspended() {
		o.promoted = o.Target.Written(world.Primary)
	}
	runs := o.Target.Written(world.Canary)
	if o.exposed == nil || o.seen.Suspended() || !o.Managed() || !o.Stored().Reached[world.Canary] || slices.Contains(o.exposed.Codes, runs) || runs == "" {
		return
	}
	if o.primaryIsShort() || o.In(world.Shielding, world.Undoing) && o.judged(runs) {
		return
	}
	o.broken("%s has inherited the traffic of %v", runs, o.exposed.Codes)
}

// primaryIsShort reports whether the primary lacks pods to take traffic back: it has none, or was scaled in.
func (o *codeObserver) primaryIsShort() bool {
	scaledIn := (o.Autoscaled() || o.pruned) && o.WaitsFor("PrimaryNotReady")
	return o.Target.Endpoints(world.Primary) == 0 || o.BeingRecreated() || scaledIn
}

func (o *codeObserver) Rested() {
	o.pruned = false
	// Where the user runs the pods, a promoted revision that has none cannot be brought back.
	if !o.Protected() || !o.HasPods() && !o.Managed() && o.Hurt != (world.BySide[bool]{}) {
		return
	}
	served := o.Served()
	for _, s := range world.Sides {
		for _, p := range o.Target.Serving(s) {
			current := o.promoted == "" || p.Code == o.promoted || s == world.Primary && p.Code == o.left
			if served.Reached[s] && (!o.judged(p.Code) || !current) && !o.unseen(p.Code) {
				o.broken("at rest, the %s serves %s; the promoted revision is %s", s, p.Code, o.promoted)
			}
		}
	}
}
