package policy

import (
	"cmp"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/judge"
)

// hookCounts marks the call that reads the comparison's counters. No webhook has this type.
const hookCounts v1beta1.HookType = "counts"

// maxCountedSteps bounds the work for a plan of absurdly many iterations.
const maxCountedSteps = 1000

func (d *decision) rules() *judge.Rules {
	var planned time.Duration
	plan := d.status.Release.Plan
	for step := range min(plan.Len(), maxCountedSteps) {
		planned += plan.StepDuration(step + 1)
	}
	return judge.RulesOf(d.analysis, planned)
}

// compare reads the counters once a slice, beside the rounds, and rolls back as soon as the canary is shown to be worse.
// The end of the last slice is stored with the evidence that it gave, so no slice counts twice.
func (d *decision) compare() {
	release := d.status.Release
	if d.analysis.Compare == nil {
		d.status.Comparison, release.Compared, release.Proven = nil, "", nil
		return
	}
	if d.status.Comparison == nil {
		if release.Step == 0 || !d.inForce() {
			return
		}
		d.status.Comparison = &v1beta1.Comparison{ConsumedUntil: *d.after(0), PolledAt: *d.after(0)}
	}
	c := d.status.Comparison
	if c.Step != release.Step && d.inForce() {
		c.Step, c.StepBegan, c.StepRequests, c.Checked = release.Step, *d.after(0), 0, false
	}
	rules := d.rules()
	if d.reached(c.PolledAt.Add(d.analysis.SliceTime())) {
		d.readCounts(rules, c)
	}
	if worse := rules.Worse(c); worse != "" {
		d.fail(v1beta1.ReasonWorseThanPrimary, "it is worse than the primary: %s", worse)
	} else if rules.Proven(c) {
		d.hurry(c)
	}
}

func (d *decision) readCounts(rules *judge.Rules, c *v1beta1.Comparison) {
	result, done := d.ask(Call{Type: hookCounts, Phase: v1beta1.PhaseProgressing, Counts: c.DeepCopy()}, c.Polls)
	if !done {
		return
	}
	c.Polls++
	// Keeping to the slices' own rhythm leaves none waiting for the poll after.
	slice := d.analysis.SliceTime()
	c.PolledAt = *micro(c.PolledAt.Add(d.since(&c.PolledAt).Truncate(slice)))
	d.reached(c.PolledAt.Add(slice))
	counts := cmp.Or(result.Counts, &judge.Counts{Error: "the counters were not read"})
	if c.Problem = counts.Error; c.Problem == "" {
		rules.Consume(c, counts, slice)
	}
	release := d.status.Release
	release.Compared, release.Proven = judge.Summary(c), new(rules.Proven(c))
}

// hurry brings a step's first check forward to the least dwell. A step with a duration of its own keeps it.
func (d *decision) hurry(c *v1beta1.Comparison) {
	checks, step := &d.state.Checks, d.currentStep()
	if c.Checked || c.Step != d.status.Release.Step || c.StepRequests == 0 || checks.Due == nil || step != nil && step.Duration != "" {
		return
	}
	saved := min(d.analysis.StepInterval()-d.analysis.DwellTime(), max(checks.Due.Sub(d.Now), 0))
	checks.Due, c.Checked = micro(checks.Due.Add(-saved)), true
	c.Spent -= saved.Microseconds()
}

// ruleOnStep has the comparison judge a round. counts says whether its time runs towards the deadline, and over that the step's is up.
func (d *decision) ruleOnStep(round judge.Outcome, counts, over bool) (passed bool) {
	c, release, checks := d.status.Comparison, d.status.Release, &d.state.Checks
	if c == nil || c.Step != release.Step {
		d.state.Checks.Inconclusive = "the comparison has not begun"
		return false
	}
	c.Checked = true
	rules := d.rules()
	if c.StepRequests == 0 || c.Problem != "" {
		if policy := d.applyNoDataPolicy(c); policy != v1beta1.PolicyPass {
			if cause := rules.RuleWithoutCounts(c, round.Broken); cause != "" && d.in(v1beta1.StageAnalysing) {
				d.fail(v1beta1.ReasonWorseThanPrimary, "%s", cause)
			}
			return false
		}
	}
	check := judge.Check{Broken: round.Broken, Last: over && release.Step >= release.Plan.Len()}
	early := ""
	if check.Last && d.onNoCounts() != v1beta1.PolicyPass {
		early = rules.TooEarly(c)
	}
	if counts && early == "" {
		check.Length = min(d.analysis.StepInterval(), release.Plan.StepDuration(release.Step))
	}
	ruling, cause := rules.Rule(c, check)
	if ruling == judge.Pass && early != "" {
		ruling, cause = judge.Blind, early
	}
	switch ruling {
	case judge.RollBack:
		d.fail(v1beta1.ReasonWorseThanPrimary, "%s", cause)
	case judge.Blind:
		checks.Inconclusive = cause
	case judge.Hold:
		if checks.Held == "" {
			d.warn(eventCheckFailed, "Halt %s advancement %s", d.canaryID(), cause)
		}
	}
	if checks.Held = ""; ruling == judge.Hold {
		checks.Held, checks.Failed = cause, c.InARow > 0
	}
	return ruling == judge.Pass
}

// applyNoDataPolicy is for a step in which the canary's requests were not counted. A provider's error is never a pass.
func (d *decision) applyNoDataPolicy(c *v1beta1.Comparison) v1beta1.Policy {
	policy, cause := cmp.Or(d.onNoCounts(), v1beta1.PolicyWait), "the comparison has counted no request to the canary at this step"
	if c.Problem != "" {
		cause = "the comparison's counters could not be read: " + c.Problem
		if policy == v1beta1.PolicyPass {
			policy = v1beta1.PolicyWait
		}
	}
	switch policy {
	case v1beta1.PolicyWait:
		d.state.Checks.Inconclusive = cause
	case v1beta1.PolicyFail:
		d.warn(eventCheckFailed, "Halt %s advancement %s", d.canaryID(), cause)
		d.countFailure(cause)
	}
	return policy
}
