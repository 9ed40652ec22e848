package policy

import (
	"fmt"
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/judge"
)

// watchesPromotion reports whether the promotion that has just finished is to be watched.
func (d *decision) watchesPromotion() bool {
	release := d.status.Release
	watched := d.grouped() && d.status.Group.Progress == v1beta1.GroupPromoted
	return d.analysis.WatchTime() > 0 && !watched && !release.Skipped && release.Replaced != nil && !d.hasNewRevision()
}

func (d *decision) beginWatch() {
	d.enter(v1beta1.StageWatching)
	d.status.FailedChecks = 0
	d.scheduleRound(d.analysis.WatchTime())
	d.startClock()
	d.inform(eventAdvanced, "Watching %s-primary.%s for %s", d.Spec.TargetRef.Name, d.Namespace, d.analysis.WatchTime())
}

// watching checks the metrics on the new primary. Rollout hooks are left out: they aim at the canary, which has no pods now.
func (d *decision) watching() {
	release, checks := d.status.Release, &d.state.Checks
	if !d.watchesPromotion() || !d.Target.Exists {
		d.succeed()
		return
	}
	d.pursue(d.atRest())
	if hook := d.pollRollback(); hook != "" {
		d.takeBack(v1beta1.ReasonRollbackHook, "the rollback hook "+hook+" asked for it")
		return
	}
	if checks.Due == nil || d.reached(checks.Due.Time) {
		d.checkPrimary()
	}
	if !d.in(v1beta1.StageWatching) {
		return
	}
	message := fmt.Sprintf("Watching %s on the primary", release.Revision.Name())
	if d.status.FailedChecks > 0 {
		message += fmt.Sprintf("; failed check %d of %d: %s", d.status.FailedChecks, d.analysis.Watch.Threshold, release.LastFailedCheck)
	}
	d.waitUntil(v1beta1.ReasonWatching, message, d.stepEnd())
}

// checkPrimary counts breaches alone. A provider's outage is no reason to take back what has passed its analysis.
func (d *decision) checkPrimary() {
	release, checks := d.status.Release, &d.state.Checks
	result, done := d.ask(Call{Type: v1beta1.HookRollout, Phase: v1beta1.PhaseFinalising, Primary: true}, checks.Round)
	if !done {
		return
	}
	checks.Round++
	// A window that reaches back before the promotion would blame the new revision for the old one's errors.
	metrics := slices.Clone(d.analysis.Metrics)
	for i := range metrics {
		m := &metrics[i]
		m.OnNoData, m.OnError, m.FailureLimit = v1beta1.PolicyPass, v1beta1.PolicyPass, 0
		m.WarmUp = max(m.WarmUpTime(), m.WindowTime()).String()
	}
	round := judge.Round(metrics, result.Readings, judge.Moment{At: d.timestamp(), Age: d.since(release.PromotedAt), Earlier: d.status.Metrics})
	d.status.Metrics = round.Metrics
	if checks.Failed = false; round.Failed != nil {
		d.status.FailedChecks++
		d.noteFailure(round.Failed.Status.Message)
		d.warn(eventCheckFailed, "The primary of %s failed a check: %s", d.canaryID(), release.LastFailedCheck)
	}
	switch {
	case d.status.FailedChecks >= max(d.analysis.Watch.Threshold, 1):
		d.takeBack(v1beta1.ReasonWatchFailed, "after its promotion: "+release.LastFailedCheck)
	case checks.StepRemaining == 0:
		d.succeed()
	default:
		d.scheduleRound(time.Duration(checks.StepRemaining) * time.Microsecond)
		d.startClock()
		d.reached(checks.Due.Time)
	}
}

// takeBack revokes the promotion, if there is anything to go back to.
func (d *decision) takeBack(reason, cause string) {
	if slices.Contains(d.Snapshots, d.status.Release.Replaced.ID) {
		d.revoke(reason, cause)
		return
	}
	d.fail(reason, "%s; it stays on the primary, as the snapshot of the earlier revision is gone", cause)
}
