package faults

import (
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/policy"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// Witness keeps the facts that several observers need.
type Witness struct {
	world.Blind
	r *Run
	window

	// Spec is the Canary's as written, and valid says whether it can be carried out.
	Spec  *v1beta1.CanarySpec
	Valid bool
	// Holds is the target's code.
	Holds world.Code
	// Fleeting lists the code that the target held too briefly for the controller to catch up.
	Fleeting []world.Code

	// Route and apex are as Sluice last wrote them, or as it found them. Others' writes since do not count.
	Route world.Backends
	Apex  world.BySide[bool]
	// Was and is are the flow that those two make, before and after the last write.
	Was, Is world.Flow
	// Unanswered says that Sluice last wrote to a route that had no status, and so had no answer to wait for.
	Unanswered bool
	// rerouted says that a primary was left to serve, and someone else has since written the Service or route that Sluice had let go of.
	// A route that a former leader creates after the Canary is gone counts too: no precondition can stop it.
	rerouted bool

	Trials []*Trial
}

// window is all that has been true since the controller last caught up. A decision may rest on any of it.
type window struct {
	// Most and fewest count ready endpoints, and smallest the pods asked for.
	Most, Fewest, Smallest world.BySide[int]
	Codes                  []world.Code
	Specs                  []*v1beta1.CanarySpec
}

// Trial is one release, as the hooks and metric providers saw it.
type Trial struct {
	v1beta1.Release
	Began time.Duration
	// Codes are those that it can be about, and specs those that it can have followed.
	Codes []world.Code
	Specs []*v1beta1.CanarySpec
	// Passed has the calls that passed, and for each the code that the canary's pods ran.
	Passed map[Check][]world.Code
	// Refused has the keys of the checks that failed.
	Refused []string
	// Proven says that the comparison has had a proof.
	Proven bool
}

// Check is a type of call at a step.
type Check struct {
	Hook v1beta1.HookType
	Step int
}

// Trial is the current or last one. It is nil before the first.
func (s *Witness) Trial() *Trial {
	if len(s.Trials) == 0 {
		return nil
	}
	return s.Trials[len(s.Trials)-1]
}

func (s *Witness) specified(spec *v1beta1.CanarySpec, valid bool) {
	if s.Spec, s.Valid = spec, valid; !valid {
		return
	}
	s.Specs = append(s.Specs, spec)
	if t := s.Trial(); t != nil && t.FinishedAt == nil {
		t.Specs = append(t.Specs, spec)
	}
}

func (s *Witness) Wrote(change world.Write) {
	r := s.r
	s.Was = s.Is
	s.sample(change)
	switch {
	case change.Ref == r.App.Canary && change.Before == nil:
		s.Trials, s.Specs, s.rerouted = nil, nil, false
		s.specified(s.Spec, s.Valid)
		s.Route, s.Apex = r.Gateway.Read(r.API.Get(r.App.Route)), r.Selected(r.API.Get(r.App.Apex))
		s.Is = r.FlowOf(s.Route, s.Apex)
		s.Was = s.Is
	case change.Ref == r.App.Canary && change.Status:
		s.follow(r.Status)
		if r.HandingBack() && r.API.Get(r.App.Route) == nil {
			// A hand-back does not bring back a route that someone has deleted.
			s.Route = world.Backends{}
			s.Is = r.FlowOf(s.Route, s.Apex)
			s.Was = s.Is
		}
	case change.Status || change.Ref != r.App.Route && change.Ref != r.App.Apex:
	case !change.BySluice():
		s.rerouted = s.rerouted || r.PrimaryIsHeir() && change.Before != nil && object.Claimant(change.Before) == ""
	case change.Ref == r.App.Route && change.Before == nil && r.Overtaken && r.API.Get(r.App.Canary) == nil:
		s.rerouted = true
	case change.Ref == r.App.Route:
		if !object.Equal(object.Content(change.Before)["spec"], object.Content(change.After)["spec"]) {
			s.Unanswered = !r.Acknowledged()
		}
		s.Route = r.Gateway.Read(change.After)
		s.Is = r.FlowOf(s.Route, s.Apex)
	default:
		s.Apex = r.Selected(change.After)
		s.Is = r.FlowOf(s.Route, s.Apex)
	}
}

func (s *Witness) sample(change world.Write) {
	r := s.r
	if change.Ref == r.App.Canary {
		return
	}
	for _, which := range world.Sides {
		ready := r.Target.Endpoints(which)
		s.Most[which], s.Fewest[which] = max(s.Most[which], ready), min(s.Fewest[which], ready)
		s.Smallest[which] = min(s.Smallest[which], r.Size(which))
	}
	if holds := r.Target.Holds(); holds != s.Holds {
		if len(s.Codes) > 1 {
			s.Fleeting = append(s.Fleeting, s.Holds)
		}
		s.Holds, s.Codes = holds, append(s.Codes, holds)
	}
}

func (s *Witness) follow(status *v1beta1.CanaryStatus) {
	s.r.report.Stages = Including(s.r.report.Stages, world.ActivityOf(status))
	if status.Release == nil {
		return
	}
	if t := s.Trial(); t == nil || t.Number != status.Release.Number {
		s.r.report.Releases++
		s.Trials = append(s.Trials, &Trial{Began: s.r.Now, Codes: s.releasable(), Specs: slices.Clone(s.Specs), Passed: map[Check][]world.Code{}})
	}
	t := s.Trial()
	if t.Revision.Config == policy.UnreadConfig && t.Revision.ID != status.Release.Revision.ID {
		// Its config was read only now. Nothing that passed before can count.
		t.Codes, t.Passed = slices.Clone(s.Codes), map[Check][]world.Code{}
	}
	t.Release, t.Proven = *status.Release, t.Proven || status.Release.Proven != nil && *status.Release.Proven
}

// releasable lists the code that a release which begins now can be about. Knative's latest Revision may lag behind its template.
func (s *Witness) releasable() []world.Code {
	codes := slices.Clone(s.Codes)
	if knative, is := s.r.Target.(*world.KnativeTarget); is && knative.Template != nil {
		return Including(codes, s.r.CodeOf(knative.Template))
	}
	return codes
}

func (s *Witness) Answered(a world.Answer) {
	i := slices.IndexFunc(s.Trials, func(t *Trial) bool { return t.Number == a.Release })
	if i < 0 || a.Notice != nil || a.Type == v1beta1.HookRollback {
		return
	}
	t, c := s.Trials[i], Check{a.Type, a.Step}
	if meaning := MeaningOf(a, s.AnalysisOf(t)); meaning != passes {
		// A watch counts every breach, whatever would weigh it during the analysis.
		if (meaning == Fails || a.Primary && len(a.Result.Readings[0].Values) > 0) && (a.Type == v1beta1.HookRollout || a.Type == v1beta1.HookPreRollout) && !slices.Contains(t.Refused, a.Key) {
			t.Refused = append(t.Refused, a.Key)
		}
		return
	}
	if a.Primary {
		return
	}
	pods := s.r.Target.Serving(world.Canary)
	for _, p := range pods {
		t.Passed[c] = append(t.Passed[c], p.Code)
	}
	if len(pods) == 0 {
		t.Passed[c] = append(t.Passed[c], t.Codes...)
	}
}

// AnalysisOf is the analysis as the documentation applies it to a release: one that changes only a Secret passes with no data.
func (s *Witness) AnalysisOf(t *Trial) *v1beta1.Analysis {
	analysis, config := s.Spec.Analysis.DeepCopy(), s.r.User.Manifest.Config
	if config != nil && *config == object.Secret && t.Replaced != nil && t.Replaced.Template == t.Revision.Template && len(analysis.Metrics) > 0 {
		analysis.Metrics[0].OnNoData = v1beta1.PolicyPass
	}
	return analysis
}

func (s *Witness) CaughtUp() {
	if s.Suspended() {
		return // it has looked, and done nothing
	}
	specs := s.Specs
	// An edit may be put off while traffic is on its way back.
	if s.Valid && s.r.Managed() && (!s.Is.Reached[world.Canary] || s.r.In(world.Analysing) && !s.r.WaitsFor("PrimaryNotReady")) {
		specs = []*v1beta1.CanarySpec{s.Spec}
	}
	s.window = window{Codes: []world.Code{s.Holds}, Specs: specs}
	for _, which := range world.Sides {
		s.Most[which], s.Fewest[which], s.Smallest[which] = s.r.Target.Endpoints(which), s.r.Target.Endpoints(which), s.r.Size(which)
	}
}

func (s *Witness) Suspended() bool { return s.r.Managed() && s.Spec.Suspend }

// ClearsAway reports whether a write lets go of the route of a deleted Canary that has nobody to hand back to.
// What is left seems to lead to the primary, which goes next.
func (s *Witness) ClearsAway(change world.Write) bool {
	return change.Ref == s.r.App.Route && !s.r.Managed() && s.r.In(world.Leaving) && (s.Holds == "" || !s.Spec.HandsBack())
}

// Aborted reports whether the release was rolled back for a failure, and not just taken back by its author.
func (t *Trial) Aborted() bool { return t != nil && t.Failure != nil && t.Failure.Reason != "Reverted" }

// Needs reports whether a type of call has anything to call.
func Needs(spec *v1beta1.CanarySpec, hookType v1beta1.HookType) bool {
	return hookType == v1beta1.HookRollout && len(spec.Analysis.Metrics) > 0 ||
		slices.ContainsFunc(spec.Analysis.Webhooks, func(hook v1beta1.Webhook) bool { return hook.Type == hookType })
}

func (t *Trial) maySkip() bool {
	return slices.ContainsFunc(t.Specs, func(spec *v1beta1.CanarySpec) bool { return spec.SkipAnalysis })
}

func IntervalOf(spec *v1beta1.CanarySpec) time.Duration {
	interval, _ := time.ParseDuration(spec.Analysis.Interval) // it was drawn
	return interval
}

func DeadlineOf(spec *v1beta1.CanarySpec) time.Duration {
	return time.Duration(*spec.ProgressDeadlineSeconds) * time.Second
}

func DrainOf(spec *v1beta1.CanarySpec) time.Duration {
	if spec.DrainSeconds != nil {
		return time.Duration(*spec.DrainSeconds) * time.Second
	}
	return min(IntervalOf(spec), 30*time.Second)
}

func Shortest(specs []*v1beta1.CanarySpec, of func(*v1beta1.CanarySpec) time.Duration) time.Duration {
	least := of(specs[0])
	for _, spec := range specs {
		least = min(least, of(spec))
	}
	return least
}

// StepsOf lists the weight of each step that a spec asks for, as the documentation describes them.
func StepsOf(spec *v1beta1.CanarySpec) []int {
	a := &spec.Analysis
	switch {
	case len(a.Match) > 0:
		return slices.Repeat([]int{100}, a.Iterations)
	case a.Iterations > 0:
		return append(make([]int, a.Iterations), 100)
	}
	var steps []int
	for _, step := range a.Steps {
		steps = append(steps, step.Weight)
	}
	if a.Mirror {
		steps = append(steps, 0)
	}
	if a.StepWeight == 0 {
		return append(steps, a.StepWeights...)
	}
	for weight := a.StepWeight; weight < a.MaxWeight; weight += a.StepWeight {
		steps = append(steps, weight)
	}
	return append(steps, a.MaxWeight)
}

func (t *Trial) MissedGate() bool {
	return t.Failure != nil && t.Failure.Reason == "GateDeadlineExceeded"
}
