package invariants

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// writerClockSlack is how far off Sluice may be about the time of another writer's change, which is stored in whole seconds.
const writerClockSlack = 2 * time.Second

// placeObserver checks Never lose the place. Steps must follow the plan one by one. Each must be in force for its whole time, unless a
// proof shortens it, pass a check, and have its gate's yes. A step with a match gets no other requests. No release may begin without an
// edit or a request, no failure count twice, and no post-rollout call be lost. Status and route must agree. With only crashes, conflicts,
// timeouts, stale caches and closed gates, a good revision must succeed and a bad one fail, unless a gate's deadline ends it.
type placeObserver struct {
	judgeOf
	// held is how long the current step's traffic has been in force, up to heldAt. Holding says that it is now.
	held, heldAt time.Duration
	holding      bool
	// checked is the last round of checks, and checkedAfter what had been held when it ended.
	checked      string
	checkedAfter time.Duration
	// meddledAt is when someone else changed the weights, if no check has been made since, and meddledAfter what had been held by then.
	meddledAt, meddledAfter time.Duration
	// edits counts the edits of the target that no release has answered.
	edits int
	holds world.Code
	// hurried counts the steps of this release that an operator ended.
	hurried int
	// owed lists the releases whose post-rollout call is still to be made.
	owed []v1beta1.Release
}

func (o *placeObserver) Wrote(change world.Write) {
	if o.holds != o.seen.Holds {
		o.holds = o.seen.Holds
		o.edits++
	}
	switch {
	case change.Ref == o.App.Route && !change.Status:
		o.routeChanged(change)
	case change.Ref == o.App.Canary && change.Status && o.Status.Release != nil:
		o.Stepped()
		o.moved(o.Earlier.Release, o.Status.Release)
	}
}

// routeChanged takes the time for which someone else's weights stood off the step.
func (o *placeObserver) routeChanged(change world.Write) {
	switch {
	case change.BySluice():
		if o.meddledAt > 0 && o.holding {
			o.Stepped()
			o.held = min(o.held, o.meddledAfter+writerClockSlack)
		}
		o.meddledAt = 0
	case (o.meddledAt > 0 || o.Stored().Routed != o.seen.Is.Routed) && change.After != nil:
		o.Stepped()
		o.meddledAt, o.meddledAfter = o.Now, o.held
	}
}

func (o *placeObserver) Answered(a world.Answer) {
	if a.Type == v1beta1.HookRollout {
		if o.meddledAt = 0; a.Key != o.checked && o.Status.Release != nil && a.Step == o.Status.Release.Step {
			o.Stepped()
			o.checked, o.checkedAfter = a.Key, o.held
		}
	}
	if a.Notice != nil && !a.Notice.Alert {
		if i := slices.IndexFunc(o.owed, func(r v1beta1.Release) bool { return r.Revision.ID == a.Notice.Revision }); i >= 0 {
			o.owed = slices.Delete(o.owed, i, i+1)
		}
	}
}

func (o *placeObserver) moved(was, is *v1beta1.Release) {
	t := o.seen.Trial()
	same := was != nil && was.Number == is.Number
	if is.FinishedAt != nil && (!same || was.FinishedAt == nil) && faults.Needs(t.Specs[0], v1beta1.HookPostRollout) {
		o.owed = append(o.owed, *is)
	}
	if !same {
		o.hurried, was = 0, &v1beta1.Release{}
		switch {
		case o.Operator.Began(is.Number):
		case o.edits == 0:
			o.broken("release %d began, though the target has not changed since the one before", is.Number)
		case o.Target.Written(world.Canary) == o.seen.Holds || o.HasPods():
			o.edits = min(o.edits, len(o.seen.Codes)) - 1
		default:
			o.edits--
		}
	}
	promoted := world.ActivityOf(o.Earlier) == world.Analysing && o.In(world.Covering, world.Promoting)
	switch {
	case o.Status.FailedChecks > len(t.Refused):
		o.broken("%d failed checks are counted, but %d failed", o.Status.FailedChecks, len(t.Refused))
	case was.Strategy != is.Strategy && same:
		if len(t.Specs) == 1 || is.Step > 1 {
			o.broken("the release changed from %s to step %d of %s", was.Strategy, is.Step, is.Strategy)
		}
		o.held, o.checkedAfter, o.meddledAt = 0, 0, 0
	case is.Step == was.Step+1:
		o.mustHaveFinished(t, was)
		o.mustBeNext(t, was, is)
		// An iteration, which leaves the traffic as it is, runs from the check that ended the one before, or else from the decision.
		switch o.held -= o.checkedAfter; {
		case was.Step == 0 && !o.Status.State.Traffic.ReachesCanary():
			o.held = o.Now - o.DecidedAt
		case was.Step == 0 || faults.IsPlanned(o.User.Scenario) || was.Weight != is.Weight && o.Gateway.Dialect != nil:
			o.held = 0
		case o.checkedAfter == 0:
			o.held = min(o.held, o.Now-o.DecidedAt)
		}
		o.checkedAfter, o.meddledAt = 0, 0
	case is.Step != was.Step || is.Weight != was.Weight && (is.Weight > was.Weight || len(t.Specs) == 1):
		o.broken("the release went from step %d at weight %d to step %d at weight %d", was.Step, was.Weight, is.Step, is.Weight)
	case promoted && !o.Forced(t):
		o.mustHaveFinished(t, was)
	case same && was.FinishedAt == nil && world.ActivityOf(o.Earlier) == world.Analysing && o.In(world.Starting, world.Pending):
		o.broken("the release went back from its analysis to %s", world.ActivityOf(o.Status))
	}
}

func (o *placeObserver) mustHaveFinished(t *faults.Trial, step *v1beta1.Release) {
	unfinished := o.unfinished(t, step)
	if unfinished == "" {
		return
	}
	if o.hurried++; o.hurried > o.Operator.Times(v1beta1.VerbPromote, t.Number) {
		o.broken("step %d ended %s", step.Step, unfinished)
	}
}

func (o *placeObserver) unfinished(t *faults.Trial, step *v1beta1.Release) string {
	length, approval := faults.Shortest(t.Specs, faults.IntervalOf), false
	if t.Proven {
		length = min(length, faults.MinDwell)
	}
	if plan := t.Specs[0].Analysis.Steps; step.Step > 0 && plan != nil {
		planned, _ := time.ParseDuration(plan[step.Step-1].Duration) // 0 if it has none
		length, approval = cmp.Or(planned, length), plan[step.Step-1].Approval
	}
	switch {
	case step.Paused && o.Operator.Times(v1beta1.VerbResume, t.Number) == 0:
		return "though it was paused"
	case step.Step == 0:
	case o.held < length:
		return fmt.Sprintf("after %s in force; its length is %s", o.held, length)
	case faults.Needs(t.Specs[0], v1beta1.HookRollout) && t.Passed[faults.Check{Hook: v1beta1.HookRollout, Step: step.Step}] == nil:
		return "with no check passed"
	case approval && o.Operator.Times(v1beta1.VerbApprove, t.Number) == 0:
		return "with no approval"
	}
	return ""
}

func (o *placeObserver) mustBeNext(t *faults.Trial, was, is *v1beta1.Release) {
	follows := func(spec *v1beta1.CanarySpec) bool {
		steps := faults.StepsOf(spec)
		if spec.Analysis.Iterations > 0 || spec.Analysis.Steps != nil || was.Step == 0 {
			return is.Weight == steps[min(was.Step, len(steps)-1)]
		}
		next := slices.IndexFunc(steps, func(weight int) bool { return weight > was.Weight })
		return next >= 0 && steps[next] == is.Weight
	}
	if !slices.ContainsFunc(t.Specs, follows) {
		o.broken("step %d has weight %d, which does not follow %d in %v", is.Step, is.Weight, was.Weight, faults.StepsOf(t.Specs[0]))
	}
	gate := v1beta1.HookConfirmTrafficIncrease
	if is.Strategy == v1beta1.StrategyWeighted && faults.Needs(t.Specs[0], gate) && t.Passed[faults.Check{Hook: gate, Step: was.Step}] == nil && !o.Waived(t) {
		o.broken("step %d began with its gate closed", is.Step)
	}
}

// carries reports whether a flow is that of the current step.
func (o *placeObserver) carries(f world.Flow) bool {
	switch step := o.Status.Release; {
	case o.Gateway.Dialect == nil:
		return true
	case step.Strategy == v1beta1.StrategyAB:
		return f.Reached[world.Canary]
	case faults.IsPlanned(o.User.Scenario) && step.Step > 0 && step.Weight == 0:
		return f.Reached[world.Canary] && f.Routed[world.Canary] == 0
	default:
		return f.Routed[world.Canary] == step.Weight
	}
}

func (o *placeObserver) Stepped() {
	if o.holding {
		o.held += o.Now - o.heldAt
	}
	o.heldAt = o.Now
	o.holding = o.In(world.Analysing) && o.carries(o.seen.Is) &&
		(o.Gateway.Author != object.Manager || o.seen.Unanswered || !o.Acknowledged() || o.carries(o.FlowOf(o.Gateway.InForce, o.seen.Apex)))
}

func (o *placeObserver) CaughtUp() {
	if !o.Managed() || o.seen.Suspended() || o.In("", world.Creating) || o.Gateway.Dialect == nil || o.seen.Holds == "" {
		return
	}
	stored := o.Stored()
	if stored != o.seen.Is && !object.Deleting(o.API.Get(o.App.Route)) {
		o.broken("someone else's change stands: the objects ask for %+v, not %+v", stored, o.seen.Is)
	}
	if stored.Routed[world.Canary] != o.Status.CanaryWeight && !object.Deleting(o.API.Get(o.App.Route)) {
		o.broken("status says weight %d, and the route %d", o.Status.CanaryWeight, stored.Routed[world.Canary])
	}
	// A step that was interrupted is not taken up again by a release that is about to skip it.
	skipping := o.WaitsFor("CallingHooks") && !stored.Reached[world.Canary] && o.seen.Trial() != nil && o.Forced(o.seen.Trial())
	if o.In(world.Analysing) && o.Status.Release.Step > 0 && !o.carries(stored) && !skipping &&
		!o.WaitsFor("CanaryNotReady") && (!o.WaitsFor("PrimaryNotReady") || o.Target.Endpoints(world.Primary) > 0) {
		o.broken("step %d has weight %d, but the route asks for %+v", o.Status.Release.Step, o.Status.Release.Weight, stored)
	}
}

func (o *placeObserver) Rested() {
	if len(o.owed) > 0 && o.Protected() {
		o.broken("the post-rollout call of release %d was lost", o.owed[0].Number)
	}
	o.owed = nil
	// With only harmless faults, the code alone decides.
	t, holds := o.seen.Trial(), o.seen.Holds
	if t == nil || !o.Managed() || o.Worst != faults.Harmless || t.Began < o.Began || t.MissedGate() {
		return
	}
	bad := holds.Is(world.Broken) || holds.Is(world.Faulty) && len(o.seen.Spec.Analysis.Metrics) > 0
	if want := map[bool]v1beta1.Phase{true: v1beta1.PhaseFailed, false: v1beta1.PhaseSucceeded}[bad]; o.Status.Phase != want {
		o.broken("the release of %s ended as %s, not %s: %s", holds, o.Status.Phase, want, o.Status.Message)
	}
}
