package operate

import (
	"cmp"
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
)

// View is one Canary as a person reads it.
type View struct {
	// Context is the kubeconfig's, where several are shown.
	Context   string `json:"context,omitempty"`
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
	// Target is such as Deployment/web.
	Target   string           `json:"target"`
	Provider string           `json:"provider,omitempty"`
	Strategy v1beta1.Strategy `json:"strategy"`
	Phase    v1beta1.Phase    `json:"phase"`
	Health   Health           `json:"health"`
	Message  string           `json:"message"`
	// Label is the phase, or a truer word where that would mislead.
	Label string `json:"label"`
	// Advice says what to do after a failure.
	Advice string `json:"advice,omitempty"`
	// Group is the name of its group, and After names the waves before it.
	Group string   `json:"group,omitempty"`
	After []string `json:"after,omitempty"`
	// Waves says how those stand to its release, and Policies what each policy does.
	Waves    []v1beta1.WaveStatus `json:"waves,omitempty"`
	Policies []string             `json:"policies,omitempty"`
	// Others is set where they were read.
	Others Others `json:"others,omitzero"`
	// ChangedAt is when the status last changed.
	ChangedAt time.Time `json:"changedAt,omitzero"`
	// Release is the current or last release, and UnderWay tells which.
	Release  *v1beta1.Release `json:"release,omitempty"`
	UnderWay bool             `json:"underWay"`
	Primary  Side             `json:"primary"`
	// Canary has a revision during a release, and while the target holds one that failed.
	Canary Side `json:"canary"`
	// Baseline is set while one runs.
	Baseline Side `json:"baseline,omitzero"`
	// Steps are those of the current or last release, or else of the next.
	Steps []Step `json:"steps"`
	// SecondsLeft is the least time that the steps still take.
	SecondsLeft      int         `json:"secondsLeft,omitempty"`
	Gates            []Gate      `json:"gates,omitempty"`
	Metrics          []Metric    `json:"metrics,omitempty"`
	FailedChecks     int         `json:"failedChecks"`
	FailedCheckLimit int         `json:"failedCheckLimit"`
	Comparison       *Comparison `json:"comparison,omitempty"`
	// Waiting has the closed gate, and the position in a queue.
	Waiting *v1beta1.Wait `json:"waiting,omitempty"`
	// Cause says why the last release failed.
	Cause *v1beta1.Failure `json:"cause,omitempty"`
	// Refusal says why the spec cannot be carried out.
	Refusal  string   `json:"refusal,omitempty"`
	Warnings []string `json:"warnings,omitempty"`
	// Unanswered is a request that the controller has not answered yet.
	Unanswered string `json:"unanswered,omitempty"`
	// Next lists the commands that make sense now, the likeliest first.
	Next []Suggestion `json:"next,omitempty"`
}

// Health says whether a Canary needs anyone.
type Health string

// The kinds of health.
const (
	HealthGood   Health = "good"
	HealthMoving Health = "moving"
	// HealthHeld waits for a person, a gate, a window or a queue.
	HealthHeld Health = "held"
	HealthBad  Health = "bad"
)

// Side is the primary or the canary.
type Side struct {
	Revision string `json:"revision,omitempty"`
	Image    string `json:"image,omitempty"`
	// Weight is its percentage of the requests, leaving out those that a match picks.
	Weight int `json:"weight"`
	// Gets names the requests that it gets apart from its weight: matching or mirrored.
	Gets string `json:"gets,omitempty"`
	// Pods is nil if they were not read.
	Pods []Pod `json:"pods,omitzero"`
}

// Comparison is what analysis.compare has seen.
type Comparison struct {
	Summary string `json:"summary"`
	// Proven says that the canary is shown to be no worse than the primary.
	Proven  bool   `json:"proven"`
	Problem string `json:"problem,omitempty"`
}

// Describe builds the view of a Canary at a time. Pods may be nil.
func Describe(canary *v1beta1.Canary, pods *Pods, now time.Time) View {
	spec, status := &canary.Spec, &canary.Status
	v := View{
		Namespace: canary.Namespace, Name: canary.Name, Target: spec.TargetRef.Kind + "/" + spec.TargetRef.Name,
		Provider: spec.Provider, Strategy: strategy(canary), Phase: status.Phase, Message: status.Message, ChangedAt: status.LastTransitionTime.Time,
		Release: status.Release, UnderWay: status.UnderWay(),
		FailedChecks: status.FailedChecks, FailedCheckLimit: termsOf(canary).Threshold, Waves: status.Waves, Policies: status.Policies,
		Gates: gates(canary), Metrics: metrics(canary), Comparison: comparison(canary),
		Waiting: status.Waiting, Refusal: refusal(status), Warnings: status.Warnings, Unanswered: Unanswered(canary),
	}
	if status.State.Stage == "" && status.Message == "" {
		v.Message = "No controller has taken up this Canary yet"
	}
	if status.Release != nil {
		v.Cause = status.Release.Failure
	}
	if watch := spec.Analysis.Watch; watch != nil && (status.State.Stage == v1beta1.StageWatching || v.Cause != nil && v.Cause.Reason == v1beta1.ReasonWatchFailed) {
		v.FailedCheckLimit = max(watch.Threshold, 1)
	}
	v.Primary, v.Canary = sides(status)
	if pods != nil {
		v.Primary.Pods, v.Canary.Pods = pods.Primary, pods.Canary
	}
	if status.State.Traffic.Baseline || pods != nil && len(pods.Baseline) > 0 {
		v.Baseline = Side{Revision: v.Primary.Revision, Image: v.Primary.Image}
		if status.State.Traffic.Baseline {
			v.Baseline.Weight = min(v.Canary.Weight, v.Primary.Weight)
			v.Primary.Weight -= v.Baseline.Weight
		}
		if pods != nil {
			v.Baseline.Pods = pods.Baseline
		}
	}
	v.Steps, v.SecondsLeft = steps(canary, now)
	v.Health, v.Next = health(canary), suggestions(canary)
	v.Label, v.Advice = label(canary, v.Health), advice(canary)
	if group := spec.Analysis.Group; group != nil {
		v.Group = group.Name
	}
	for _, wave := range spec.Analysis.After {
		v.After = append(v.After, wave.Path(canary.Namespace))
	}
	return v
}

// termsOf are those of the current or last release, or else of the next.
func termsOf(canary *v1beta1.Canary) *v1beta1.Terms {
	if release := canary.Status.Release; release != nil && release.Terms != nil {
		return release.Terms
	}
	return canary.Spec.Analysis.Terms()
}

func label(canary *v1beta1.Canary, health Health) string {
	switch status := &canary.Status; {
	case refusal(status) != "" && (!status.UnderWay() || status.In(v1beta1.StagePending)):
		return "Refused"
	case status.Phase == v1beta1.PhaseFailed && status.In(v1beta1.StageIdle) && status.TargetHolds(status.Promoted):
		return "Reverted"
	case health == HealthBad && failingChecks(status):
		return "Failing"
	}
	return cmp.Or(string(canary.Status.Phase), "New")
}

func failingChecks(status *v1beta1.CanaryStatus) bool {
	return status.State.Checks.Failed && (status.BeforeVerdict() || status.In(v1beta1.StageWatching))
}

func strategy(canary *v1beta1.Canary) v1beta1.Strategy {
	planned := canary.Spec.Analysis.Strategy()
	if canary.Spec.Provider == "kubernetes" && len(canary.Spec.Routes) == 0 {
		planned = v1beta1.StrategyBlueGreen
	}
	if canary.Status.UnderWay() {
		return cmp.Or(canary.Status.Release.Strategy, planned)
	}
	return planned
}

func refusal(status *v1beta1.CanaryStatus) string {
	if accepted := status.Condition(v1beta1.ConditionAccepted); accepted != nil && accepted.Status == "False" {
		return accepted.Message
	}
	return ""
}

func sides(status *v1beta1.CanaryStatus) (primary, canary Side) {
	primary.Weight, canary.Weight = 100-status.CanaryWeight, status.CanaryWeight
	if promoted := status.Promoted; promoted != nil {
		primary.Revision, primary.Image = promoted.ID, promoted.Image
	}
	if seen := status.State.Seen; status.UnderWay() {
		canary.Revision, canary.Image = status.Release.Revision.ID, status.Release.Revision.Image
	} else if seen != nil && seen.ID != primary.Revision {
		canary.Revision, canary.Image = seen.ID, seen.Image
	}
	switch traffic := status.State.Traffic; {
	case traffic.Mirror:
		canary.Gets = "mirrored"
	case len(traffic.Match) > 0:
		canary.Gets = "matching"
	}
	return primary, canary
}

func comparison(canary *v1beta1.Canary) *Comparison {
	current := canary.Status.Release
	if current == nil || current.Proven == nil && canary.Status.Comparison == nil {
		return nil
	}
	c := &Comparison{Summary: cmp.Or(current.Compared, "no request was counted yet"), Proven: current.Proven != nil && *current.Proven}
	if canary.Status.Comparison != nil {
		c.Problem = canary.Status.Comparison.Problem
	}
	return c
}

func health(canary *v1beta1.Canary) Health {
	status := &canary.Status
	holds := []string{
		v1beta1.ReasonGateClosed, v1beta1.ReasonPaused, v1beta1.ReasonWindowClosed, v1beta1.ReasonQueued, v1beta1.ReasonSuspended,
		v1beta1.ReasonWave, v1beta1.ReasonFrozen,
	}
	switch {
	case status.Condition(v1beta1.ConditionStalled) != nil, status.UnderWay() && status.Release.Failure != nil:
		return HealthBad
	case status.Waiting != nil && slices.Contains(holds, status.Waiting.Reason):
		return HealthHeld
	case failingChecks(status):
		return HealthBad
	case status.State.Stage == v1beta1.StageIdle:
		return HealthGood
	}
	return HealthMoving
}
