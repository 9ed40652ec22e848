// Package workload says what a kind of target must provide. Like a router, a
// workload only looks and renders; the reconciler writes.
package workload

import (
	"cmp"
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/converge"
	"github.com/sluice-dev/sluice/internal/core/policy"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/migrate/flagger"
	"github.com/sluice-dev/sluice/internal/router"
	"github.com/sluice-dev/sluice/internal/workload/config"
	"github.com/sluice-dev/sluice/internal/workload/snapshot"
)

// Settings are the controller's flags that concern workloads.
type Settings struct {
	// SelectorLabels are the labels that may tell the two sides apart, best first.
	SelectorLabels []string
	// IncludePrefixes picks the target's labels and annotations that the primary gets. None, or "*", picks all.
	IncludePrefixes []string
	TrackConfig     bool
	// Admission says that a webhook keeps Sluice's fields in place, so that tools may apply the users' manifests again.
	Admission bool
}

// DefaultSelectorLabels is the default of [Settings.SelectorLabels].
func DefaultSelectorLabels() []string { return []string{"app", "name", "app.kubernetes.io/name"} }

// Input is what a workload works from.
type Input struct {
	Settings Settings
	Owner    object.Owner
	// UID is the Canary's.
	UID  string
	Spec *v1beta1.CanarySpec
	// Providers are those of its routes.
	Providers []string
	// Overlaps says that a load balancer sends requests straight to the pods of the application's Service, once it has found them healthy.
	Overlaps bool
	Records  Records
	View     object.View
	Configs  *config.Reader
	// SpecGeneration passes over the generations in which only annotations changed. It may be nil.
	SpecGeneration func(*object.Object) int64
}

// ByPods reports whether a weight is a share of the pods.
func (in Input) ByPods() bool { return slices.Contains(in.Providers, v1beta1.ProviderReplicas) }

// Records is the little that a workload may know of the stored status.
type Records struct {
	// New says that the Canary is not initialized.
	New bool
	// Untouched says that it is, and has not moved any traffic yet.
	Untouched bool
	// Promoted and Seen are nil until then. Primary is the revision that the primary is ordered to run.
	Promoted, Seen *v1beta1.Revision
	// Kept lists the revisions that have snapshots.
	Kept    []string
	Primary string
	Split   v1beta1.Split
	// Base is the primary's size when the release began, or 0.
	Base    int
	Objects []v1beta1.ManagedObject
	// Degraded is the message of that condition, or "".
	Degraded string
	// SelectorLabel is the one that has told the sides apart so far.
	SelectorLabel string
	// ConfigUnpromoted says that the primary's pods have not read the target's config, whatever its copies hold.
	ConfigUnpromoted bool
}

// RecordsOf picks them from a status.
func RecordsOf(status *v1beta1.CanaryStatus) Records {
	state, degraded := &status.State, cmp.Or(status.Condition(v1beta1.ConditionDegraded), &v1beta1.StatusCondition{})
	return Records{
		Degraded: degraded.Message,
		New:      status.In(""), Untouched: state.Traffic.Untouched, Promoted: status.Promoted, Seen: state.Seen, Kept: snapshot.Needed(status),
		Primary: state.Roles.Primary.Revision, Split: state.Traffic.Split, Base: state.Capacity.Base,
		Objects: state.Objects, SelectorLabel: state.SelectorLabel, ConfigUnpromoted: flagger.ReleasesConfig(status),
	}
}

// Want is what the workloads should be.
type Want struct {
	converge.Orders
	// Snapshots lists the revisions whose snapshots are needed.
	Snapshots []string
	// Unjudged says that a revision awaits its verdict, so edits of the autoscaler wait too.
	Unjudged bool
	// Testing says that the canary runs for its analysis, and WithBaseline that it does so beside a baseline.
	Testing, WithBaseline bool
	// Promoted is the ID of the revision that has passed last.
	Promoted string
}

// Workload is a target and its primary, as one pass sees them.
type Workload interface {
	Seen() Seen
	// Switch points the application's own Service as a split asks.
	Switch(v1beta1.Split) Switch
	// Keeps reports whether the primary could be put back on a revision.
	Keeps(id string) bool
	// Render returns the writes that the workloads need. The lists are independent; each stops at its first failure.
	Render(Want) []object.Changes
	// Admit returns someone else's write of a workload or an autoscaler, with the fields that Sluice has set kept in place.
	Admit(write Write) *object.Object
	// Leave returns the writes that remove what the successor does not need, and Sluice's marks on the rest.
	Leave(v1beta1.Successor) object.Changes
}

// Write is an update that the API server has not stored yet.
type Write struct {
	Old, New *object.Object
	// Manager is the writer's field manager.
	Manager string
}

// Applies reports whether the writer has sent a whole manifest, and so means the value of a field of the spec even if that stays the same.
func (w Write) Applies(field string) bool {
	applied := object.Annotation(w.New, object.LastApplied)
	if applied != object.Annotation(w.Old, object.LastApplied) || w.Manager == "kubectl-client-side-apply" {
		return object.Get(object.Parse(applied), "spec", field) != nil
	}
	return slices.ContainsFunc(object.Writers(w.New, field), func(owner object.Writer) bool { return owner.Applied && owner.Manager == w.Manager })
}

// Seen is what a workload reports.
type Seen struct {
	Target                    policy.Target
	Primary, Canary, Baseline converge.Side
	// Object is the target itself, or nil.
	Object *object.Object
	// PrimaryPods and CanaryPods are the workloads that own each side's pods, or nil if Sluice does not run them.
	PrimaryPods, CanaryPods *object.Object
	// PrimaryFence and CanaryFence are the objects on which a late write could take a side's pods away, or start some.
	PrimaryFence, CanaryFence []object.Ref
	Routing                   router.Workload
	// Listed are the objects to list in status, so that they are found after an edit.
	Listed []object.Ref
	// Guarded are the user's objects of which Sluice sets some fields.
	Guarded  []object.Ref
	Findings v1beta1.Findings
	// Notes say what is carried over to the primary.
	Notes []string
	// Taken says that the names are another's, so nothing may be written under them.
	Taken bool
}

// Switch is the state of the application's own Service.
type Switch struct {
	// Live and Next are one object when there is nothing to write.
	Live, Next  *object.Object
	Overwritten bool
	// Pending says why its endpoints have not followed yet.
	Pending string
	// OnPrimary says that it selects the primary now.
	OnPrimary bool
	// Users says that the user wrote it.
	Users bool
	// Others are the further Services that move with it.
	Others []Switch
	// Overlap is nil unless it could select both sides on its way from one to the other.
	Overlap *Overlap
}

// Overlap is the application's Service on the pods of both sides.
type Overlap struct {
	// Next is the live Service while a pod lacks the label that it would select by.
	Next *object.Object
	// Begun says that Sluice has written it so, and Pods counts the ready ones that it selects then.
	Begun bool
	Pods  int
}
