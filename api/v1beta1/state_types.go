package v1beta1

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

// StateFormat is the version of [State] that this build writes.
const StateFormat = 2

// Stage is the state machine's position. It says which goal the controller pursues.
type Stage string

// The stages, in the order of a Canary's life.
const (
	// StageInitializing makes the first primary, moves the traffic to it and scales the target down.
	StageInitializing Stage = "Initializing"
	// StageIdle has no release under way.
	StageIdle Stage = "Idle"
	// StagePending holds a new revision until it may start.
	StagePending Stage = "Pending"
	// StageStarting brings up the canary's pods and runs the pre-rollout hooks.
	StageStarting Stage = "Starting"
	// StageAnalysing takes the steps of the plan.
	StageAnalysing Stage = "Analysing"
	// StagePromoting rolls the primary to the judged revision, and moves the traffic back to it.
	StagePromoting Stage = "Promoting"
	// StageFinalising scales the canary down after a promotion.
	StageFinalising Stage = "Finalising"
	// StageWatching goes on checking the metrics, on the new primary.
	StageWatching Stage = "Watching"
	// StageRollingBack takes traffic off a failed canary, or returns the primary to an earlier revision.
	StageRollingBack Stage = "RollingBack"
	// StageTerminating hands the application back to its target, and removes what Sluice made.
	StageTerminating Stage = "Terminating"
)

// State is everything that the controller needs to go on after a restart.
type State struct {
	// Format is the version of this record.
	Format int   `json:"format,omitempty"`
	Stage  Stage `json:"stage,omitempty"`
	// Verdict is the phase to report while idle.
	Verdict Phase `json:"verdict,omitempty"`
	// Spec names the record of the last spec that was accepted.
	Spec string `json:"spec,omitempty"`
	// SelectorLabel is the label whose value tells the primary's pods from the canary's.
	SelectorLabel string `json:"selectorLabel,omitempty"`
	// Seen is the revision that the target held when last looked at.
	Seen *Revision `json:"seen,omitempty"`
	// Rejected is the failed revision that the target still holds.
	Rejected string `json:"rejected,omitempty"`
	// Declared is the size that the user was last seen to give the target.
	Declared int `json:"declared,omitempty"`
	// Resizing says that the primary is still to get that size, with no release.
	Resizing bool `json:"resizing,omitempty"`
	// Releases counts the releases begun.
	Releases int64 `json:"releases,omitempty"`
	// QueuedAt is since when only a place in a queue has kept the release from starting.
	QueuedAt *metav1.MicroTime `json:"queuedAt,omitempty"`
	// +optional
	Traffic Traffic `json:"traffic,omitzero"`
	// +optional
	Roles Roles `json:"roles,omitzero"`
	// +optional
	Capacity Capacity `json:"capacity,omitzero"`
	// +optional
	Checks Checks `json:"checks,omitzero"`
	// +optional
	Deadline Deadline `json:"deadline,omitzero"`
	// Successor is set once a hand-back has only its clean-up left.
	Successor Successor `json:"successor,omitempty"`
	// RouteConflict records another writer's changes to the route's weights.
	RouteConflict *Conflict `json:"routeConflict,omitempty"`
	// ServiceConflict records another writer's changes to the selector of the application's Service.
	ServiceConflict *Conflict `json:"serviceConflict,omitempty"`
	// Upstream identifies the Canaries that this one follows, directly or not, so that a cycle of waves shows.
	Upstream []string `json:"upstream,omitempty"`
	// PublicKeys verify the signatures on calls of this Canary's hooks. They are those of the last controllers that made any.
	PublicKeys []string `json:"publicKeys,omitempty"`
	// Outbox holds the notices that are not delivered yet.
	Outbox []Notice `json:"outbox,omitempty"`
	// Notices counts the notices ever queued.
	Notices int64 `json:"notices,omitempty"`
	// Objects lists the routes, autoscalers and further Services that Sluice writes to. An entry is stored before its object is written.
	Objects []ManagedObject `json:"objects,omitempty"`
}

// Split says where requests go. The zero value sends all of them to the primary.
type Split struct {
	// Weight is the canary's percentage.
	Weight int `json:"weight,omitempty"`
	// Match limits Weight to the requests for which one entry holds.
	Match []Condition `json:"match,omitempty"`
	// Mirror sends the canary copies of requests.
	Mirror bool `json:"mirror,omitempty"`
	// Pinned sends the canary the requests that bear analysis.canaryHeader.
	Pinned bool `json:"pinned,omitempty"`
	// Baseline gives the baseline as much as the canary, out of the primary's part.
	Baseline bool `json:"baseline,omitempty"`
	// Cover lets the canary stand in for the primary: no cookie applies, and the application's Service selects it.
	Cover bool `json:"cover,omitempty"`
	// Direct points the route at the application's Service, and that at the target, as they were without Sluice.
	Direct bool `json:"direct,omitempty"`
	// Revision is the one that has earned the canary's part.
	Revision string `json:"revision,omitempty"`
}

// Traffic is the split that is ordered, and whether it holds.
type Traffic struct {
	Split `json:",inline"`
	// Token fences the routes, and ServiceToken the application's Service. See [Role.Token].
	Token        int64 `json:"token,omitempty"`
	ServiceToken int64 `json:"serviceToken,omitempty"`
	// Since is when the split was seen in force. It is unset while it is not.
	Since *metav1.MicroTime `json:"since,omitempty"`
	// UnacknowledgedSince is when the routes were written, while their router has not answered.
	UnacknowledgedSince *metav1.MicroTime `json:"unacknowledgedSince,omitempty"`
	// Previous is the split that the routes held when this one was ordered, if that is certain, until they hold this one.
	Previous *Split `json:"previous,omitempty"`
	// Untouched says that the application still serves as it did before the Canary.
	Untouched bool `json:"untouched,omitempty"`
	// Retiring counts the objects of an earlier spec that are left. The drain starts anew as they go.
	Retiring int `json:"retiring,omitempty"`
}

// Roles has a record for each set of pods.
type Roles struct {
	// +optional
	Primary Role `json:"primary,omitzero"`
	// +optional
	Canary Role `json:"canary,omitzero"`
}

// RoleState is where a set of pods is in its life.
type RoleState string

// The states of a role.
const (
	// RoleOff was scaled down. Pods that someone else starts get no traffic.
	RoleOff      RoleState = "Off"
	RoleStarting RoleState = "Starting"
	RoleServing  RoleState = "Serving"
	// RoleDraining is to be scaled down once no request can reach it.
	RoleDraining RoleState = "Draining"
	RoleStopping RoleState = "Stopping"
)

// MixedConfig stands for the config of pods that may have started with different ones.
const MixedConfig = "mixed"

// Role is what the controller has ordered of a set of pods.
type Role struct {
	State RoleState `json:"state,omitempty"`
	// Revision is the one that the primary is ordered to run, or that the canary was last started or stopped for.
	Revision string `json:"revision,omitempty"`
	// Config is the hash of the config that its pods started with.
	Config string `json:"config,omitempty"`
	// Token rises when an order is replaced. Stamping it on the role's objects changes their resource
	// version, so a write of the earlier order that is still on its way meets a conflict.
	Token int64 `json:"token,omitempty"`
	// Since is when it began to serve.
	Since *metav1.MicroTime `json:"since,omitempty"`
	// Replicas is its last size without an autoscaler, in case it has to be rebuilt.
	Replicas int `json:"replicas,omitempty"`
	// Restore is the progress of putting the target back on the promoted template. That happens once.
	Restore Restore `json:"restore,omitempty"`
}

// Restore is the progress of a hand-back's one edit of the target's template.
type Restore string

// The steps of a restore.
const (
	RestoreOrdered Restore = "Ordered"
	RestoreDone    Restore = "Done"
)

// Capacity is the size that the application needs while traffic moves.
type Capacity struct {
	// Base is the primary's size when the release began.
	Base int `json:"base,omitempty"`
	// Declared is the size that the user gave the target, until the primary has it.
	Declared int `json:"declared,omitempty"`
	// Shrunk says that the primary was scaled in below Base and has not grown back.
	Shrunk bool `json:"shrunk,omitempty"`
}

// Checks is the schedule of hooks and metric queries.
type Checks struct {
	// Round counts the calls whose result is stored. It is part of each call's idempotency key.
	Round int64 `json:"round,omitempty"`
	// Due is when the next round starts.
	Due *metav1.MicroTime `json:"due,omitempty"`
	// IntervalRemaining is what remained of the interval when the step's clock stopped, in microseconds.
	IntervalRemaining *int64 `json:"intervalRemaining,omitempty"`
	// StepRemaining is what remains of the step after the next round, in microseconds.
	StepRemaining int64 `json:"stepRemaining,omitempty"`
	// Inconclusive says why the last round neither passed nor failed.
	Inconclusive string `json:"inconclusive,omitempty"`
	// Held says why the comparison keeps the step.
	Held string `json:"held,omitempty"`
	// ApprovalAskedAt is since when the step has waited for its approval.
	ApprovalAskedAt *metav1.MicroTime `json:"approvalAskedAt,omitempty"`
	// Passed says that the step's last round of checks passed.
	Passed bool `json:"passed,omitempty"`
	// Failed says that the last round failed, or that the canary alone broke a limit of the comparison in it.
	Failed bool `json:"failed,omitempty"`
	// Asked says that Gate has answered since that round.
	Asked bool     `json:"asked,omitempty"`
	Gate  HookType `json:"gate,omitempty"`
	// Closed is the gate that said no.
	Closed *ClosedGate `json:"closed,omitempty"`
	// Polls counts the answers of the rollback hooks.
	Polls int64 `json:"polls,omitempty"`
	// PolledAt is when they last answered.
	PolledAt *metav1.MicroTime `json:"polledAt,omitempty"`
}

// ClosedGate is a gate that said no.
type ClosedGate struct {
	Type  HookType `json:"type"`
	Name  string   `json:"name"`
	Cause string   `json:"cause,omitempty"`
	// Since is when it first said no.
	Since *metav1.MicroTime `json:"since,omitempty"`
}

// ClockApplying times an order that is not written yet. Every other clock times a cluster
// that is converging, and is named by the reason of its wait.
const ClockApplying = "Applying"

// Deadline is the time that counts towards the progress deadline.
type Deadline struct {
	// Clock is the one that runs, and Since is when it was last started.
	Clock string            `json:"clock,omitempty"`
	Since *metav1.MicroTime `json:"since,omitempty"`
	// Elapsed has the earlier time of each clock in this step, in microseconds.
	Elapsed map[string]int64 `json:"elapsed,omitempty"`
	// Overdue says that the running clock has passed the deadline, and that this was reported.
	Overdue bool `json:"overdue,omitempty"`
}

// Successor is what serves the application once Sluice has left.
type Successor string

// The successors.
const (
	SuccessorTarget  Successor = "Target"
	SuccessorPrimary Successor = "Primary"
	SuccessorNothing Successor = "Nothing"
)

// Conflict records that another writer undoes what Sluice writes.
type Conflict struct {
	// Manager is that writer's field manager.
	Manager string           `json:"manager"`
	Object  string           `json:"object"`
	Count   int              `json:"count"`
	Last    metav1.MicroTime `json:"last"`
	// Persistent says that it is taken for a tool that will do so again.
	Persistent bool `json:"persistent,omitempty"`
	// Version is the resource version last counted.
	Version string `json:"version,omitempty"`
}

// Notice is a post-rollout call or an alert that must be delivered.
type Notice struct {
	ID int64 `json:"id"`
	// Alert tells an alert from a post-rollout call.
	Alert bool `json:"alert,omitempty"`
	// Name is the name of the hook or alert in the spec, or of one of the controller's own notifiers.
	Name string `json:"name"`
	// Nth tells entries of the same name apart.
	Nth      int      `json:"nth,omitempty"`
	Phase    Phase    `json:"phase,omitempty"`
	Revision string   `json:"revision,omitempty"`
	Image    string   `json:"image,omitempty"`
	Severity Severity `json:"severity,omitempty"`
	Message  string   `json:"message,omitempty"`
	// Cause is the reason for a wait or a failure.
	Cause string `json:"cause,omitempty"`
	// Details asks for the release's settings to be listed.
	Details  bool `json:"details,omitempty"`
	Attempts int  `json:"attempts,omitempty"`
	// Due is when the next attempt starts.
	Due *metav1.MicroTime `json:"due,omitempty"`
}

// ManagedObject is an object that Sluice made or adopted.
type ManagedObject struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Namespace  string `json:"namespace,omitempty"`
	Name       string `json:"name"`
	// Provider is the router that writes it.
	Provider string `json:"provider,omitempty"`
}
