// Package pods runs the targets that have a pod template: Deployments and DaemonSets.
package pods

import (
	"slices"
	"strconv"

	"k8s.io/utils/ptr"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/router"
	"github.com/sluice-dev/sluice/internal/workload"
	"github.com/sluice-dev/sluice/internal/workload/autoscale"
	"github.com/sluice-dev/sluice/internal/workload/config"
	"github.com/sluice-dev/sluice/internal/workload/podlabels"
	"github.com/sluice-dev/sluice/internal/workload/services"
	"github.com/sluice-dev/sluice/internal/workload/snapshot"
	"github.com/sluice-dev/sluice/internal/workload/surroundings"
)

const (
	revisionKey = workload.RevisionKey
	restoredKey = workload.RestoredKey
)

// pair is a target and its primary. Either may be nil.
type pair struct {
	workload.Input
	kind                      kind
	target, primary, baseline *object.Object
	// stored is the target as it is stored, and target as it would be without a hold.
	stored    *object.Object
	snapshots snapshot.Store
	// current is the target as it stands, unless its config cannot be read.
	current *snapshot.Snapshot
	// rotated is the promoted revision on the latest Secrets, if that differs.
	rotated  *snapshot.Snapshot
	around   *surroundings.Set
	selector selector
	scalers  *autoscale.Scalers
	services *services.Set
	seen     workload.Seen
}

func observe(in workload.Input, k kind) *pair {
	name := in.Spec.TargetRef.Name
	p := &pair{Input: in, kind: k, snapshots: snapshot.Store{Owner: in.Owner, View: in.View}}
	if live := in.View.Get(k.apiKind().Named(in.Owner.Namespace, name)); live != nil && !object.Deleting(live) {
		p.stored, p.target = live, k.resume(live)
	}
	p.primary = in.View.Get(p.primaryRef())
	p.selector = p.findSelector()
	p.baseline = p.findBaseline()
	p.checkOwnership()
	p.observeTarget()
	p.scalers = autoscale.Observe(in, &p.seen.Findings)
	p.around = surroundings.Observe(in, p.pods(), &p.seen)
	p.services = services.Observe(in, p.sides(), &p.seen)
	p.observeSides()
	p.observePorts()
	p.observeRotation()
	p.observeHazards()
	p.checkPool()
	return p
}

func (p *pair) Seen() workload.Seen { return p.seen }

func (p *pair) Switch(split v1beta1.Split) workload.Switch { return p.services.Switch(split) }

func (p *pair) Keeps(id string) bool { return p.snapshots.Data(snapshot.RoleRevision, id) != nil }

func (p *pair) primaryRef() object.Ref {
	return p.kind.apiKind().Named(p.Owner.Namespace, p.Spec.TargetRef.Name+suffix)
}

func (p *pair) checkOwnership() {
	const field = "spec.targetRef"
	findings := &p.seen.Findings
	switch {
	case workload.RefuseRival(findings, field, p.Owner, p.primary):
	case object.Claimant(p.target) != "" && p.Records.Promoted == nil:
		findings.Refuse(field, "%s is the primary of the Canary %s, which writes its template and its size; name your own workload instead",
			object.RefOf(p.target), object.Claimant(p.target))
	case p.Owner.Origin(p.primary) == object.Users && p.selector.known() &&
		object.String(p.primary.Object, "spec", "selector", "matchLabels", p.selector.label) != p.selector.value+suffix:
		findings.Refuse(field, "%s exists and is not a primary of this target; rename or delete it", p.primaryRef())
	default:
		return
	}
	p.seen.Taken = true
}

func (p *pair) observeTarget() {
	findings, target := &p.seen.Findings, &p.seen.Target
	if p.target == nil {
		workload.RefuseMissing(findings, p.Input)
		return
	}
	p.kind.check(p.target, findings)
	if !p.selector.known() {
		findings.Refuse("spec.targetRef", "%s: spec.selector.matchLabels must contain one of %v; add one, or extend -selector-labels",
			object.RefOf(p.target), p.Settings.SelectorLabels)
	}
	p.selector.check(findings)

	template := p.kind.template(p.target)
	if podlabels.Check(findings, p.Spec.PodLabels, template); p.Spec.PodLabels != nil {
		object.PodsOf(p.View, object.RefOf(p.target)) // a role that forbids it is refused here
	}
	var tracked config.Tracked
	if p.Settings.TrackConfig {
		tracked = p.Configs.Track(p.Owner.Namespace, template)
		target.Checksums = tracked.Checksums()
	}
	p.seen.Object, p.seen.Guarded = p.stored, []object.Ref{object.RefOf(p.target)}
	target.SecretAwaited = tracked.Awaited
	target.Exists, target.ConfigError, target.SelectorLabel = true, tracked.ConfigError, p.selector.label
	target.Revision = snapshot.Identify(template, tracked.Hash(), workload.Images(template))
	target.Restored = object.Annotation(p.target, restoredKey) == p.UID
	if tracked.ConfigError == "" {
		p.current = p.snapshotOf(p.target, target.Revision.ID, template)
		p.current.Copies = tracked.CopyNames(p.Owner.Name)
		target.Recorded = p.snapshots.Data(snapshot.RoleRevision, p.current.ID) != nil && len(p.missingCopies(p.current)) == 0
	}
	if p.Spec.AutoscalerRef == nil {
		target.Declared = declaredReplicas(p.target)
		target.FormerSize, _ = strconv.Atoi(object.Annotation(p.target, sizeKey)) // 0 for none
	}
	if p.primary != nil && (p.Records.Promoted == nil || object.Annotation(p.primary, revisionKey) == "") {
		target.Inherited = ptr.To(p.inheritedRevision(tracked))
	}
}

func (p *pair) snapshotOf(o *object.Object, id string, template object.Map) *snapshot.Snapshot {
	spec := object.Map{"template": template, "selector": p.selector.target}
	for _, field := range p.kind.settings() {
		if value := object.Get(o.Object, "spec", field); value != nil {
			spec[field] = value
		}
	}
	return &snapshot.Snapshot{
		ID: id, Spec: spec,
		Labels:      object.Copyable(object.Strings(o.Object, "metadata", "labels")),
		Annotations: object.Copyable(object.Strings(o.Object, "metadata", "annotations")),
	}
}

func (p *pair) sides() services.Sides {
	canary := p.kind.template(p.target)
	primary := p.kind.template(p.primary)
	if primary == nil {
		primary = canary
	}
	known := services.ParseTargets(p.snapshots.Ports(p.primaryRevision()))
	sides := services.Sides{
		Label: p.selector.label, Followers: p.around.Followers, Both: p.both(), Unlabelled: p.unlabelled(),
		Primary: services.Side{Selector: p.primarySelector(), Template: primary, Known: known},
		Canary:  services.Side{Selector: p.selector.canary(), Template: canary, Known: known},
	}
	if side := marksOf(p.target).side; side != "" {
		sides.Canary.Selector[sideLabel] = side
	}
	if sides.ByPods, sides.Pool = p.ByPods(), p.poolSelector(); p.baseline != nil || p.Spec.Analysis.Baseline != nil {
		sides.Baseline = &services.Side{Selector: p.baselineSelector(), Template: primary, Known: known}
	}
	if p.untried() {
		sides.Canary.Replaces = primary
	}
	return sides
}

// primaryRevision is the one in the primary's template or, while that is gone, the one that it returns on.
func (p *pair) primaryRevision() string {
	if inherited := p.seen.Target.Inherited; inherited != nil {
		return inherited.ID
	}
	if p.primary == nil {
		return p.Records.Primary
	}
	return object.Annotation(p.primary, revisionKey)
}

// untried reports whether the target holds another revision than the primary.
func (p *pair) untried() bool {
	target := p.seen.Target
	if seen := p.Records.Seen; target.ConfigError != "" && seen != nil && seen.Template == target.Revision.Template {
		target.Revision = *seen
	}
	return !target.Restored && target.Revision.ID != p.primaryRevision()
}

func (p *pair) pods() surroundings.Pods {
	pods := surroundings.Pods{Label: p.selector.label, Value: p.selector.value, Selector: p.selector.canary()}
	for _, o := range []*object.Object{p.target, p.primary} {
		if o != nil {
			pods.Labels = append(pods.Labels, object.Strings(o.Object, "spec", "template", "metadata", "labels"))
		}
	}
	return pods
}

// observePorts has the canary serve while the primary rolls to other ports: its Service can lead to the old pods or the new, never both.
func (p *pair) observePorts() {
	primary, canary := p.services.Targets()
	differs := func(id string) bool { return primary.Differ(services.ParseTargets(p.snapshots.Ports(id))) }
	if p.current != nil {
		p.current.Ports = canary.String()
	}
	if promoted := p.Records.Promoted; promoted != nil && !p.Spec.IsWorker() {
		p.seen.Primary.Disruptive = p.seen.Primary.Disruptive || primary.Differ(canary) || differs(promoted.ID)
		p.seen.Target.DisruptiveUndo = slices.ContainsFunc(p.Records.Kept, differs)
	}
}

func (p *pair) observeSides() {
	seen, analysis := &p.seen, &p.Spec.Analysis
	seen.Primary = p.kind.side(p.primary, p.observed(p.primary), ptr.Deref(analysis.PrimaryReadyThreshold, 100))
	seen.Canary = p.kind.side(p.target, p.observed(p.stored), ptr.Deref(analysis.CanaryReadyThreshold, 100))
	seen.Canary.Held = isHeld(p.stored)
	if pending := p.around.Report(p.mayCopy()); pending != "" && p.Records.Untouched {
		seen.Primary.Unready, seen.Primary.Unwritten = "its "+pending+" is being made", true
	}
	if seen.Primary.Revision = object.Annotation(p.primary, revisionKey); seen.Target.Inherited != nil {
		seen.Primary.Revision = seen.Target.Inherited.ID
	}
	// The strategy that replaces the primary's pods is the one that comes with the promotion.
	if p.primary != nil && p.target != nil {
		next := p.primary
		for _, field := range p.kind.settings() {
			next = object.Set(next, p.setting(object.MapAt(p.target.Object, "spec"), field), "spec", field)
		}
		seen.Primary.Disruptive = seen.Primary.Disruptive || p.kind.side(next, true, 0).Disruptive || p.outrunsBalancer()
	}
	seen.Baseline = p.kind.side(p.baseline, p.observed(p.baseline), ptr.Deref(analysis.CanaryReadyThreshold, 100))
	seen.Baseline.Revision = object.Annotation(p.baseline, revisionKey)
	primary, canary, baseline := p.services.Endpoints()
	seen.Primary.Endpoints, seen.Canary.Endpoints, seen.Baseline.Endpoints = p.serving(primary, p.primary), p.serving(canary, p.target), p.serving(baseline, p.baseline)
	seen.Canary.Empty = seen.Canary.Empty && len(canary) == 0
	p.scalers.Describe(&seen.Primary, &seen.Canary)
	seen.Listed, seen.Guarded = append(seen.Listed, p.scalers.Refs()...), append(seen.Guarded, p.scalers.Source()...)
	seen.Notes = append(seen.Notes, p.scalers.Rewrites()...)
	seen.PrimaryPods, seen.CanaryPods = p.primary, p.target
	seen.PrimaryFence = []object.Ref{p.primaryRef()}
	seen.CanaryFence = append(p.scalers.Pausable(), p.kind.apiKind().Named(p.Owner.Namespace, p.Spec.TargetRef.Name))
	seen.Routing = router.Workload{
		SelectorLabel: p.selector.label, PrimarySelector: p.primarySelector(), CanarySelector: p.selector.canary(),
		ApexPort: p.services.ApexPort(), Baseline: p.services.HasBaseline(),
	}
	if seen.Canary.Updated {
		seen.Routing.CanaryPodPrefix = p.sharedPrefix(canary)
	}
}

// serving counts a side's endpoints or, where there is no Service, its available pods.
func (p *pair) serving(endpoints []string, o *object.Object) int {
	if p.Spec.IsWorker() {
		return lasting(object.Int(object.Content(o), "status", "availableReplicas"), o)
	}
	return lasting(len(endpoints), o)
}

// lasting counts the endpoints that can be relied on. Those of a Deployment that was just scaled in are
// listed for a while longer, and would be given traffic as they go. The last one counts until it is gone.
func lasting(endpoints int, o *object.Object) int {
	if o == nil || object.RefOf(o).Kind != object.Deployment {
		return endpoints
	}
	pods := min(object.IntOr(1, o.Object, "spec", "replicas"), object.Int(o.Object, "status", "availableReplicas"))
	return min(endpoints, max(pods, 1))
}

func (p *pair) sharedPrefix(pods []string) string {
	if len(pods) == 0 {
		return ""
	}
	prefix := p.kind.podPrefix(pods[0])
	if slices.ContainsFunc(pods, func(pod string) bool { return p.kind.podPrefix(pod) != prefix }) {
		return ""
	}
	return prefix
}
