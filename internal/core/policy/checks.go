package policy

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/judge"
)

// call asks for the hooks of a type, and returns their result once it is there.
func (d *decision) call(hookType v1beta1.HookType) (result Result, done bool) {
	readsMetrics := hookType == v1beta1.HookRollout && len(d.analysis.Metrics) > 0
	skip := d.approvedHooks(hookType)
	if release := d.status.Release; hookType == v1beta1.HookRollout {
		skip = release.Plan.Omitted(release.Step)
	}
	if !readsMetrics && !slices.ContainsFunc(d.analysis.Hooks(hookType), func(h v1beta1.Webhook) bool { return !slices.Contains(skip, h.Name) }) {
		return Result{}, true
	}
	phase := v1beta1.PhaseProgressing
	if hookType == v1beta1.HookConfirmRollout {
		if phase = d.state.Verdict; d.state.Checks.Closed != nil {
			phase = v1beta1.PhaseWaiting
		}
	}
	result, done = d.ask(Call{Type: hookType, Phase: phase, Skip: skip}, d.state.Checks.Round)
	switch {
	case done:
		d.state.Checks.Round++
	case hookType != v1beta1.HookRollout && d.state.Checks.Closed == nil:
		d.hold(v1beta1.ReasonCallingHooks, fmt.Sprintf("Calling the %s hooks", hookType))
	}
	return result, done
}

// ask lists a call until its result is there.
func (d *decision) ask(call Call, round int64) (Result, bool) {
	call.Revision, call.Key = d.status.Release.Revision.ID, d.callKey(call.Type, round)
	call.Since, call.Earlier = d.exposure(call.Primary)
	result, done := d.Results[call.Key]
	if !done {
		d.stageCalls = append(d.stageCalls, call)
	}
	return result, done
}

// exposure says when a side began to serve the revision under test, and when it may last have served another.
func (d *decision) exposure(primary bool) (since, earlier time.Time) {
	release := d.status.Release
	if primary && release.PromotedAt != nil {
		return release.PromotedAt.Time, release.PromotedAt.Time
	}
	if moved := d.state.Traffic.Since; d.Spec.TargetRef.IsStatefulSet() && moved != nil {
		// A pod keeps its name, so its series hold the promoted revision until its step.
		return moved.Time, moved.Time
	}
	if release.ExposedAt != nil {
		since = release.ExposedAt.Time
	}
	for _, past := range d.status.History {
		if past.Number < release.Number && past.ExposedAt != nil && past.FinishedAt != nil && past.FinishedAt.After(earlier) {
			earlier = past.FinishedAt.Time
		}
	}
	return since, earlier
}

func (d *decision) callKey(hookType v1beta1.HookType, round int64) string {
	release := d.status.Release
	return fmt.Sprintf("%s-%d-%s-%s-%d-%d", d.UID, release.Number, release.Revision.ID, hookType, release.Step, round)
}

// answered reports whether this round's call has a result that is not counted yet.
func (d *decision) answered(hookType v1beta1.HookType) bool {
	_, done := d.Results[d.callKey(hookType, d.state.Checks.Round)]
	return done
}

// checkStep runs a round of rollout hooks and metrics when one is due. Rounds go on while a gate is closed.
func (d *decision) checkStep() {
	checks := &d.state.Checks
	if checks.Due == nil || checks.Passed && !checks.Asked || !d.reached(checks.Due.Time) {
		return
	}
	if d.status.Release.Step == 0 {
		// With no traffic yet there is nothing to measure: only the gate is asked again.
		checks.Asked = false
		return
	}
	result, done := d.call(v1beta1.HookRollout)
	if !done {
		return
	}
	over := checks.StepRemaining == 0
	d.scheduleRound(time.Duration(checks.StepRemaining) * time.Microsecond)
	d.startClock()
	// A step that had passed was waiting for a gate or a window.
	waited := checks.Passed || d.status.Release.Paused
	checks.Asked, checks.Passed, checks.Failed, checks.Inconclusive = false, false, false, ""
	round, passed := d.judgeRound(result)
	if passed && d.analysis.Compare != nil {
		passed = d.ruleOnStep(round, !waited, over)
	}
	if !d.in(v1beta1.StageAnalysing) {
		return
	}
	if checks.Passed = passed && over; checks.Inconclusive == "" {
		d.state.Deadline.Elapsed = nil
	}
	d.reached(checks.Due.Time)
}

// judgeRound reports whether the round passed. One that did not either counts as failed or is inconclusive.
func (d *decision) judgeRound(result Result) (round judge.Outcome, passed bool) {
	if refused := result.Refused; refused != nil {
		d.warn(eventHookFailed, "Halt %s advancement external check %s failed %s", d.canaryID(), refused.Name, refused.Cause)
		d.countFailure("rollout hook " + refused.Name + " failed: " + refused.Cause)
		return round, false
	}
	release := d.status.Release
	round = judge.Round(d.judgedMetrics(), result.Readings, judge.Moment{
		At: d.timestamp(), Age: d.since(release.ExposedAt), Earlier: d.status.Metrics, ComparedAs: d.analysis.ComparedAs,
		Omitted: release.Plan.Omitted(release.Step),
	})
	d.status.Metrics = round.Metrics
	if round.RetryAfter > d.analysis.StepInterval() {
		d.state.Checks.Due = d.after(min(round.RetryAfter, d.Spec.ProgressDeadline()))
	}
	if round.Failed == nil {
		if round.Waits != nil {
			d.state.Checks.Inconclusive = round.Waits.Status.Message
		}
		return round, round.Waits == nil && !round.WarmingUp
	}
	d.warn(eventCheckFailed, "%s", round.Failed.Event(d.canaryID(), d.targetID(), d.Spec.Provider))
	d.noteFailure(round.Failed.Status.Message)
	switch spent := round.Spent; {
	case spent != nil:
		d.fail(v1beta1.ReasonMetricLimit, "metric %s reached its failure limit of %d: %s", spent.Status.Name, spent.Status.Failures, spent.Status.Message)
	case round.Counted != nil:
		d.countFailure(round.Counted.Status.Message)
	}
	return round, false
}

func (d *decision) noteFailure(cause string) {
	d.status.Release.LastFailedCheck, d.state.Checks.Failed = cause, true
}

func (d *decision) countFailure(cause string) {
	d.status.FailedChecks++
	d.noteFailure(cause)
	if d.status.FailedChecks >= d.analysis.FailureLimit() {
		d.failAtThreshold()
	}
}

func (d *decision) failAtThreshold() {
	d.fail(v1beta1.ReasonThresholdReached, "failed checks reached the threshold of %d; the last: %s", d.analysis.FailureLimit(), d.status.Release.LastFailedCheck)
}

func (d *decision) announcePassed(hookType v1beta1.HookType, result Result) {
	for _, hook := range result.Passed {
		d.inform(eventHookPassed, "%s check %s passed", strings.ToUpper(string(hookType[:1]))+string(hookType[1:]), hook)
	}
}
