package invariants

import (
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/policy"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// abortObserver checks Abort always wins. Once the controller has a failing verdict, a rollback hook's yes or an abort, the release must
// fail and the route send the canary nothing before any time is spent waiting. It also checks the exception, for a primary with no ready
// pod.
type abortObserver struct {
	world.Blind
	judgeOf
	// verdict is an answer that must end its release.
	verdict *world.Answer
	// requests counts those of the operator's that were looked at.
	requests int
}

// Stepped takes an abort as a verdict, if the release can still be stopped.
func (o *abortObserver) Stepped() {
	asked := o.Operator.Asked
	if o.requests == len(asked) {
		return
	}
	o.requests, o.verdict = len(asked), nil
	if len(asked) > 0 && asked[len(asked)-1].Verb == v1beta1.VerbAbort && len(o.Processes) == 1 && !o.seen.Suspended() &&
		o.In(world.Pending, world.Starting, world.Analysing) {
		o.verdict = &world.Answer{Call: policy.Call{Type: "abort"}, By: o.Processes[0], Release: asked[len(asked)-1].Release}
	}
}

func (o *abortObserver) Answered(a world.Answer) {
	// Only an answer that the one controller is waiting for is certain to be heard.
	if a.Notice != nil || a.Primary || len(o.Processes) != 1 || !o.World.CaughtUp() {
		return
	}
	if a.Type == v1beta1.HookRollback && len(a.Result.Passed) > 0 || o.isLastStraw(a) {
		o.verdict = &a
	}
}

// isLastStraw reports whether an answer is the failed check that reaches a limit.
func (o *abortObserver) isLastStraw(a world.Answer) bool {
	if a.Type != v1beta1.HookRollout && a.Type != v1beta1.HookPreRollout || a.Result.Refused == nil && o.WarmingUp() {
		return false
	}
	analysis, failures := &o.seen.Spec.Analysis, 0
	if t := o.seen.Trial(); t != nil {
		analysis = o.seen.AnalysisOf(t)
	}
	if len(o.Status.Metrics) > 0 {
		failures = o.Status.Metrics[0].Failures
	}
	meaning := faults.MeaningOf(a, analysis)
	return meaning == faults.Fails && o.Status.FailedChecks+1 >= analysis.Threshold || meaning == faults.Spends && failures+1 >= analysis.Metrics[0].FailureLimit
}

func (o *abortObserver) Wrote(change world.Write) {
	if !change.BySluice() {
		// What the controller sees at the same moment may come first: an edit, a deletion, a primary that got ready.
		if change.Ref == o.App.Canary || o.In(world.Promoting, world.Stranded) {
			o.verdict = nil
		}
		return
	}
	if o.seen.ClearsAway(change) {
		return
	}
	was, is := o.seen.Was, o.seen.Is
	if o.seen.Trial().Aborted() && is.Load(world.Primary) > was.Load(world.Primary) && o.seen.Most[world.Primary] == 0 && o.seen.Fewest[world.Canary] > 0 {
		o.broken("traffic moved to a primary with no ready pod, from a canary with %d", o.seen.Fewest[world.Canary])
	}
}

func (o *abortObserver) CaughtUp() {
	verdict, t := o.verdict, o.seen.Trial()
	o.verdict = nil
	if t == nil || !o.Managed() || object.Deleting(o.API.Get(o.App.Workloads[world.Canary])) || o.seen.Suspended() {
		return
	}
	if verdict != nil && o.Started == verdict.By.ID && slices.Contains(o.Processes, verdict.By) && t.Number == verdict.Release &&
		(t.Failure == nil || o.In(world.Stranded)) {
		o.broken("the %s call ended release %d, but it goes on", verdict.Type, t.Number)
	}
	standsIn := o.Target.Endpoints(world.Canary) > 0 && (o.Target.Endpoints(world.Primary) == 0 || o.BeingRecreated())
	if t.Aborted() && !o.In(world.Stranded, world.Shielding, world.Undoing) && o.Stored().Reached[world.Canary] && !standsIn {
		o.broken("release %d has failed, but the canary still has traffic: %+v", t.Number, o.Stored())
	}
}
