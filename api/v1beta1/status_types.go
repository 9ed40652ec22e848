package v1beta1

import (
	"math"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// Phase is the coarse state of a Canary, as Flagger names it.
//
// +kubebuilder:validation:Enum="";Initializing;Initialized;Waiting;Progressing;WaitingPromotion;Promoting;Finalising;Succeeded;Failed;Terminating;Terminated
type Phase string

// The phases.
const (
	PhaseInitializing     Phase = "Initializing"
	PhaseInitialized      Phase = "Initialized"
	PhaseWaiting          Phase = "Waiting"
	PhaseProgressing      Phase = "Progressing"
	PhaseWaitingPromotion Phase = "WaitingPromotion"
	PhasePromoting        Phase = "Promoting"
	PhaseFinalising       Phase = "Finalising"
	PhaseSucceeded        Phase = "Succeeded"
	PhaseFailed           Phase = "Failed"
	PhaseTerminating      Phase = "Terminating"
)

// The types of condition.
const (
	// ConditionPromoted is True once the last release has reached the primary.
	ConditionPromoted = "Promoted"
	// ConditionAccepted is False while the spec cannot be carried out.
	ConditionAccepted = "Accepted"
	// ConditionDegraded is there, and True, while something harms the running application or is about to.
	ConditionDegraded = "Degraded"
	// ConditionReady, ConditionReconciling and ConditionStalled follow kstatus.
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
)

// CanaryStatus reports on a Canary, and holds all of its progress.
type CanaryStatus struct {
	// ObservedGeneration is the generation of the spec that this status describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// Phase is the coarse state, as Flagger names it.
	Phase Phase `json:"phase,omitempty"`
	// Message says in one line what is going on, or why nothing is.
	Message string `json:"message,omitempty"`
	// CanaryWeight is the percentage of traffic that the route sends to the canary. It stays 0 in an A/B release.
	// +kubebuilder:validation:Type=number
	// +optional
	CanaryWeight int `json:"canaryWeight"`
	// Group is this Canary's part in the current or last release of its group.
	Group *GroupStatus `json:"group,omitempty"`
	// Waves has an entry for each of analysis.after.
	Waves []WaveStatus `json:"waves,omitempty"`
	// Policies says what each ReleasePolicy does to this Canary.
	Policies []string `json:"policies,omitempty"`
	// Pods is the share that the canary has really reached, with the provider replicas.
	Pods *PodShare `json:"pods,omitempty"`
	// FailedChecks counts the failed checks of the current or last release.
	// +kubebuilder:validation:Type=number
	// +optional
	FailedChecks int `json:"failedChecks"`
	// Iterations counts the steps begun in an A/B or blue/green release.
	// +kubebuilder:validation:Type=number
	// +optional
	Iterations int `json:"iterations"`
	// LastAppliedSpec is the revision last seen or under test.
	LastAppliedSpec string `json:"lastAppliedSpec,omitempty"`
	// LastPromotedSpec is the revision that the primary runs.
	LastPromotedSpec string `json:"lastPromotedSpec,omitempty"`
	// TrackedConfigs has a checksum for each ConfigMap and Secret that the target uses.
	// +optional
	TrackedConfigs map[string]string `json:"trackedConfigs,omitzero"`
	// LastTransitionTime is when this status last changed.
	// +optional
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
	// SessionAffinityCookie is the canary's cookie, as NAME=VALUE.
	SessionAffinityCookie string `json:"sessionAffinityCookie,omitempty"`
	// PrimarySessionAffinityCookie is the primary's cookie, as NAME=VALUE.
	PrimarySessionAffinityCookie string `json:"primarySessionAffinityCookie,omitempty"`
	// PreviousSessionAffinityCookie is the canary's last cookie, which is being expired.
	PreviousSessionAffinityCookie string `json:"previousSessionAffinityCookie,omitempty"`
	// Conditions are Promoted, Accepted, Ready, Reconciling, Stalled and Degraded.
	Conditions []StatusCondition `json:"conditions,omitempty"`

	// Promoted is the revision that the primary runs.
	Promoted *Revision `json:"promoted,omitempty"`
	// Release is the current or last release.
	Release *Release `json:"release,omitempty"`
	// Metrics has each metric's last value beside its limits.
	Metrics []MetricStatus `json:"metrics,omitempty"`
	// Comparison is the evidence of analysis.compare. The release says it in words.
	Comparison *Comparison `json:"comparison,omitempty"`
	// Waiting says what the Canary waits for.
	Waiting *Wait `json:"waiting,omitempty"`
	// Warnings are about parts of the spec that may not do what was meant.
	Warnings []string `json:"warnings,omitempty"`
	// Surroundings lists what Sluice has carried over to the primary: Services that follow it, copied policies and rewritten queries.
	Surroundings []string `json:"surroundings,omitempty"`
	// History lists past releases, oldest first. Number 0 is the first revision.
	History []Release `json:"history,omitempty"`
	// Actions has the answers to the latest requests of operators, oldest first.
	Actions []ActionAnswer `json:"actions,omitempty"`
	// State is the controller's own record. Do not edit it.
	// +optional
	// +kubebuilder:validation:Schemaless
	// +kubebuilder:validation:Type=object
	// +kubebuilder:pruning:PreserveUnknownFields
	State State `json:"state,omitzero"`
}

// PodShare counts the ready pods that get work.
type PodShare struct {
	// Canary is the number of the canary's pods.
	Canary int `json:"canary"`
	// Total is the number on all sides.
	Total int `json:"total"`
	// Percent is the canary's percentage of the pods.
	Percent int `json:"percent"`
}

// StatusCondition is one aspect of a Canary's status.
type StatusCondition struct {
	// Type names the aspect.
	Type string `json:"type"`
	// Status is True, False or Unknown.
	Status metav1.ConditionStatus `json:"status"`
	// Reason is the cause in one word.
	Reason string `json:"reason"`
	// Message is the cause in a sentence.
	Message string `json:"message,omitempty"`
	// ObservedGeneration is the generation of the spec that it describes.
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// LastUpdateTime is when it last changed.
	// +optional
	LastUpdateTime metav1.Time `json:"lastUpdateTime,omitzero"`
	// LastTransitionTime is when its status last changed.
	// +optional
	LastTransitionTime metav1.Time `json:"lastTransitionTime,omitzero"`
}

// Revision is one version of the target: its pod template and its config.
type Revision struct {
	// ID is a hash of the template and the config. Webhooks get it as their checksum.
	ID string `json:"id"`
	// Image lists the images of its containers.
	Image string `json:"image,omitempty"`
	// Label is the value of the pod template's label sluice.dev/release.
	Label string `json:"label,omitempty"`
	// Template is a hash of the pod template alone.
	Template string `json:"template,omitempty"`
	// Config is a hash of the config alone.
	Config string `json:"config,omitempty"`
}

// Strategy is the way in which a release exposes the canary.
type Strategy string

// The strategies.
const (
	StrategyWeighted  Strategy = "canary"
	StrategyAB        Strategy = "ab-testing"
	StrategyBlueGreen Strategy = "blue-green"
)

// Release is one attempt at promoting a revision.
type Release struct {
	// Number counts the releases of this Canary.
	Number int64 `json:"number"`
	// Revision is the one under test.
	Revision Revision `json:"revision"`
	// Strategy is one of canary, ab-testing or blue-green.
	Strategy Strategy `json:"strategy,omitempty"`
	// Plan is the steps that it takes. Edits of the spec reach it until its verdict. History does not keep it.
	Plan *Plan `json:"plan,omitempty"`
	// Terms are the release's threshold, gates and watch. They are kept like the plan.
	Terms *Terms `json:"terms,omitempty"`
	// StartedAt is when the revision was seen.
	StartedAt metav1.MicroTime `json:"startedAt"`
	// FinishedAt is when the verdict was reported.
	FinishedAt *metav1.MicroTime `json:"finishedAt,omitempty"`
	// Step counts the steps begun.
	Step int `json:"step,omitempty"`
	// Weight is the weight of the current step.
	Weight int `json:"weight,omitempty"`
	// InheritedWeight is the weight at which the release was taken over from Flagger. That step may lie above maxWeight.
	InheritedWeight int `json:"inheritedWeight,omitempty"`
	// Baseline says that it was started with a baseline.
	Baseline bool `json:"baseline,omitempty"`
	// Skipped says that the revision was promoted without analysis.
	Skipped bool `json:"skipped,omitempty"`
	// LastFailedCheck gives the cause of the last failed check.
	LastFailedCheck string `json:"lastFailedCheck,omitempty"`
	// Failure says why the release failed.
	Failure *Failure `json:"failure,omitempty"`
	// Compared says what analysis.compare has seen.
	Compared string `json:"compared,omitempty"`
	// Proven says whether it has shown the canary to be no worse than the primary.
	Proven *bool `json:"proven,omitempty"`
	// ExposedAt is when the first step began.
	ExposedAt *metav1.MicroTime `json:"exposedAt,omitempty"`
	// PromotedAt is when the primary was ready on this revision.
	PromotedAt *metav1.MicroTime `json:"promotedAt,omitempty"`
	// Replaced is the revision that the primary ran before.
	Replaced *Revision `json:"replaced,omitempty"`
	// ReturnedTo is the revision that the primary went back to, after it had been promoted to this one.
	ReturnedTo *Revision `json:"returnedTo,omitempty"`
	// Paused says that an operator holds the release at its step.
	Paused bool `json:"paused,omitempty"`
	// Forced is an operator's promote or promote-full that is not carried out yet.
	Forced Verb `json:"forced,omitempty"`
	// Approved lists the gates that an operator let this release pass.
	Approved []Gate `json:"approved,omitempty"`
	// Bypassed lists the gates that a promote left out.
	Bypassed []Gate `json:"bypassed,omitempty"`
	// Emergency says that no policy's freeze or limit holds it.
	Emergency bool `json:"emergency,omitempty"`
	// Actions lists what operators did to this release.
	Actions []TakenAction `json:"actions,omitempty"`
	// Timeline lists the latest changes of status.canaryWeight. History does not keep it.
	Timeline []WeightChange `json:"timeline,omitempty"`
}

// Terms keep a release's gates and limits, so that an edit of the spec does not redraw one that has ended.
type Terms struct {
	// Threshold is the number of failed checks that rolls it back.
	Threshold int `json:"threshold"`
	// Gates are its confirm hooks.
	Gates []Gate `json:"gates,omitempty"`
	// WatchSeconds is the length of the watch after its promotion.
	WatchSeconds int `json:"watchSeconds,omitempty"`
}

// Terms are those of a release that begins now.
func (a *Analysis) Terms() *Terms {
	terms := &Terms{Threshold: a.FailureLimit(), WatchSeconds: int(math.Ceil(a.WatchTime().Seconds()))}
	for _, hookType := range []HookType{HookConfirmRollout, HookConfirmTrafficIncrease, HookConfirmPromotion} {
		for _, hook := range a.Hooks(hookType) {
			terms.Gates = append(terms.Gates, Gate{Type: string(hookType), Name: hook.Name})
		}
	}
	return terms
}

// Gate names a gate.
type Gate struct {
	// Type is the hook's type, or approval for that of a step.
	Type string `json:"type"`
	// Name is the name of the hook or the step.
	Name string `json:"name"`
}

// GateApproval is the type of a step's approval.
const GateApproval = "approval"

// TakenAction is an operator's request that was carried out.
type TakenAction struct {
	// Verb is what was asked for.
	Verb Verb `json:"verb"`
	// Gate is the gate that was approved.
	Gate string `json:"gate,omitempty"`
	// By is the user, as the API server names them.
	By string `json:"by,omitempty"`
	// Reason is the reason that the user gave.
	Reason string `json:"reason,omitempty"`
	// At is when it was done.
	At metav1.Time `json:"at"`
}

// ActionAnswer acknowledges an operator's request.
type ActionAnswer struct {
	// Request is the text of the annotation.
	Request string `json:"request"`
	// By is the user, as the API server names them.
	By string `json:"by,omitempty"`
	// Accepted is false for a request that changed nothing.
	Accepted bool `json:"accepted"`
	// Message says what was done, or why nothing was.
	Message string `json:"message"`
	// At is when it was answered.
	At metav1.Time `json:"at"`
}

// WeightChange is the canary's weight from some time on.
type WeightChange struct {
	// At is when the weight changed.
	At metav1.Time `json:"at"`
	// Weight is the new weight.
	Weight int `json:"weight"`
}

// Failure is the cause of a failed release.
type Failure struct {
	// Reason is the cause in one word.
	Reason string `json:"reason"`
	// Message is the cause in a sentence.
	Message string `json:"message"`
}

// Wait is what a Canary waits for.
type Wait struct {
	// Reason is the cause in one word.
	Reason string `json:"reason"`
	// Message is the cause in a sentence.
	Message string `json:"message"`
	// Since is when the wait began.
	Since metav1.MicroTime `json:"since"`
	// Until is when the wait ends at the latest. A gate without a deadline has no such time.
	Until *metav1.MicroTime `json:"until,omitempty"`
	// Gate is the name of the closed gate.
	Gate string `json:"gate,omitempty"`
	// GateType is that gate's type: a hook's, or approval.
	GateType string `json:"gateType,omitempty"`
	// Position is the release's place in its queue, from 1.
	Position int `json:"position,omitempty"`
}

// MetricResult is the outcome of checking one metric.
type MetricResult string

// The outcomes. Unless a policy says otherwise, only MetricPassed lets a release go on.
const (
	MetricPassed      MetricResult = "Passed"
	MetricBreached    MetricResult = "Breached"
	MetricNoData      MetricResult = "NoData"
	MetricError       MetricResult = "Error"
	MetricRateLimited MetricResult = "RateLimited"
	MetricTooFew      MetricResult = "TooFewRequests"
)

// MetricStatus is the last check of one metric. Numbers are strings, which keep infinities.
type MetricStatus struct {
	// Name is the metric's name.
	Name string `json:"name"`
	// Result is Passed, Breached, NoData, Error, RateLimited or TooFewRequests.
	Result MetricResult `json:"result"`
	// Value is the last value.
	Value string `json:"value,omitempty"`
	// Min is the lowest value that passes.
	Min string `json:"min,omitempty"`
	// Max is the highest value that passes.
	Max string `json:"max,omitempty"`
	// Message says why the metric did not pass.
	Message string `json:"message,omitempty"`
	// Query is the query as it was sent. It is shown when it gave no value.
	Query string `json:"query,omitempty"`
	// CheckedAt is when it was checked.
	CheckedAt metav1.Time `json:"checkedAt"`
	// Effect is what a result other than Passed did to the release: fail, wait or pass.
	Effect Policy `json:"effect,omitempty"`
	// Failures counts the checks of this release that the metric failed.
	Failures int `json:"failures,omitempty"`
	// Earlier has the values of the checks before, oldest first.
	Earlier []MetricValue `json:"earlier,omitempty"`
}

// MetricValue is a metric's value at one check.
type MetricValue struct {
	// At is the time of the check.
	At metav1.Time `json:"at"`
	// Value is what was read.
	Value string `json:"value"`
}

// Condition returns the condition of a type, or nil.
func (s *CanaryStatus) Condition(conditionType string) *StatusCondition {
	for i := range s.Conditions {
		if s.Conditions[i].Type == conditionType {
			return &s.Conditions[i]
		}
	}
	return nil
}
