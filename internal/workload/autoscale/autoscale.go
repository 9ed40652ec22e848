// Package autoscale gives the primary a copy of the target's autoscaler, and
// holds both sides at a size by raising their minimum for a while.
package autoscale

import (
	"slices"

	"k8s.io/utils/ptr"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/converge"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
)

// flavour is what differs between the kinds of autoscaler.
type flavour struct {
	kind                   object.Kind
	minField, maxField     string
	defaultMin, defaultMax int
}

var flavours = map[string]flavour{
	"HorizontalPodAutoscaler": {object.HorizontalPodAutoscaler, "minReplicas", "maxReplicas", 1, 1},
	"ScaledObject":            {object.ScaledObject, "minReplicaCount", "maxReplicaCount", 0, 100},
}

func (f flavour) bounds(spec object.Map) (lowest, highest int) {
	return object.IntOr(f.defaultMin, spec, f.minField), object.IntOr(f.defaultMax, spec, f.maxField)
}

// Scalers is the target's autoscaler, called the source, and the primary's. Either may be nil.
type Scalers struct {
	in workload.Input
	flavour
	source, primary *object.Object
	// generated is the HorizontalPodAutoscaler that KEDA has made of the source, or nil.
	generated *object.Object
	// refs are those that the spec asks for, and retired those of an earlier spec that still need work.
	refs    []object.Ref
	retired []*object.Object
}

// Observe reads the autoscalers.
func Observe(in workload.Input, findings *v1beta1.Findings) *Scalers {
	s := &Scalers{in: in}
	if ref := in.Spec.AutoscalerRef; ref != nil {
		s.observeCurrent(ref, findings)
	}
	for _, listed := range in.Records.Objects {
		ref := object.Kind{APIVersion: listed.APIVersion, Kind: listed.Kind}.Named(listed.Namespace, listed.Name)
		if _, isScaler := flavours[listed.Kind]; !isScaler || slices.Contains(s.refs, ref) || ref.Namespace != in.Owner.Namespace {
			continue
		}
		if live := in.View.Get(ref); live != nil && s.retire(live) != live {
			s.retired = append(s.retired, live)
		}
	}
	return s
}

func (s *Scalers) observeCurrent(ref *v1beta1.AutoscalerRef, findings *v1beta1.Findings) {
	const field = "spec.autoscalerRef"
	var known bool
	if s.flavour, known = flavours[ref.Kind]; !known {
		findings.Refuse(field+".kind", "%q is unknown; use HorizontalPodAutoscaler or ScaledObject", ref.Kind)
		return
	}
	namespace, target := s.in.Owner.Namespace, s.in.Spec.TargetRef.Name
	s.refs = []object.Ref{s.kind.Named(namespace, ref.Name), s.kind.Named(namespace, ref.Name+"-primary")}
	source, primary := s.in.View.Get(s.refs[0]), s.in.View.Get(s.refs[1])
	switch {
	case workload.RefuseRival(findings, field, s.in.Owner, primary):
		return
	case s.in.Owner.Origin(primary) == object.Users && scaled(primary) != target+"-primary":
		findings.Refuse(field, "%s exists and scales %s; rename it", s.refs[1], scaled(primary))
		return
	case source == nil:
		findings.RefuseAbsent(field, "%s does not exist; create it, or remove autoscalerRef", s.refs[0])
	case scaled(source) != target:
		findings.Refuse(field, "%s scales %s, not the target; set its scaleTargetRef.name to %s", s.refs[0], scaled(source), target)
	default:
		s.source, s.generated = source, generatedFrom(s.in.View, source)
	}
	s.primary = primary
}

func scaled(scaler *object.Object) string {
	return object.String(scaler.Object, "spec", "scaleTargetRef", "name")
}

// Refs lists the autoscalers that Sluice writes to, or must still let go of.
func (s *Scalers) Refs() []object.Ref {
	refs := slices.Clone(s.refs)
	for _, live := range s.retired {
		refs = append(refs, object.RefOf(live))
	}
	return refs
}

// Pausable lists the source if it can take the target to zero pods.
func (s *Scalers) Pausable() []object.Ref {
	if s.source == nil || s.kind != object.ScaledObject {
		return nil
	}
	return []object.Ref{object.RefOf(s.source)}
}

// Describe adds the autoscalers' bounds to the sides.
func (s *Scalers) Describe(primary, canary *converge.Side) {
	if s.source != nil {
		canary.Min, canary.Max = s.bounds(usersSpec(s.source))
		primary.Min, primary.Max = s.bounds(s.primarySpec())
		// Unless it is paused, KEDA would start pods again.
		canary.Off = canary.Off && (s.kind != object.ScaledObject || paused(s.source))
		canary.Empty = canary.Empty && canary.Off
		// Pods beyond the minimum of its HorizontalPodAutoscaler may be stopped again, so they get no traffic yet.
		if raised := object.Int(object.Parse(object.Annotation(s.source, heldKey)), s.minField, "set"); s.Keeps(raised) < raised && canary.Unready == "" {
			canary.Unready = "KEDA has not passed the raised minimum on to " + object.RefOf(s.generated).String()
		}
	}
	if s.primary != nil {
		_, primary.Max = s.bounds(object.MapAt(s.primary.Object, "spec"))
	}
}

// RenderSource holds, frees or pauses the target's autoscaler.
func (s *Scalers) RenderSource(order converge.Order) object.Changes {
	var changes object.Changes
	switch {
	case s.source == nil:
	case order.Size == converge.Keep:
		changes.Add(s.source, withoutVoidHold(s.source))
	case order.Size == converge.Exact:
		changes.Add(s.source, pause(s.pin(s.source, order.Pods), false))
	case order.Size == converge.Up:
		changes.Add(s.source, pause(s.hold(s.source, order.Pods), false))
	default:
		changes.Add(s.source, pause(s.hold(s.source, 0), true))
	}
	return changes
}

// RenderPrimary keeps the primary's autoscaler in step with the source. One that it replaces goes first, so that never two scale it.
func (s *Scalers) RenderPrimary(want workload.Want) object.Changes {
	var changes object.Changes
	for _, live := range s.retired {
		changes.Add(live, s.retire(live))
	}
	if s.source != nil && !object.Deleting(s.primary) {
		changes.Add(s.primary, s.renderPrimary(want))
	}
	return changes
}

func (s *Scalers) renderPrimary(want workload.Want) *object.Object {
	primary := s.in.Owner.ClaimFields(s.primary, object.Map{"spec": object.Content(s.primary)["spec"]})
	if want.Unjudged && s.in.Owner.Origin(primary) == object.Made {
		return s.in.Owner.Mark(s.hold(primary, floorOf(want.Primary)))
	}
	spec := s.raised(s.primarySpec(), floorOf(want.Primary))
	desired := object.Desired{
		Ref: s.refs[1], Body: object.Map{"spec": spec}, Without: []string{heldKey},
		Labels: object.Copyable(s.source.GetLabels()),
	}
	if s.kind == object.ScaledObject {
		desired.Labels, desired.Annotations = kedaMetadata(s.source)
		desired.Without = append(desired.Without, pausedReplicas)
	}
	if primary != nil {
		// A merge would leave a minimum that only the hold has set.
		primary = s.hold(primary, 0)
	}
	return object.Merge(primary, desired, s.in.Owner).Next
}

func floorOf(order converge.Order) int {
	if order.Size == converge.Up {
		return order.Pods
	}
	return 0
}

// primarySpec is the source's spec, as the user wrote it, for the primary.
func (s *Scalers) primarySpec() object.Map {
	ref, target := s.in.Spec.AutoscalerRef, s.in.Spec.TargetRef.Name
	spec := object.With(usersSpec(s.source), target+"-primary", "scaleTargetRef", "name")
	if replicas := ref.PrimaryScalerReplicas; replicas != nil {
		lowest, highest := s.bounds(spec)
		if replicas.MinReplicas != nil {
			lowest, highest = *replicas.MinReplicas, max(highest, *replicas.MinReplicas)
		}
		highest = ptr.Deref(replicas.MaxReplicas, highest)
		spec = object.With(object.With(spec, int64(min(lowest, highest)), s.minField), int64(highest), s.maxField)
	}
	if s.kind == object.ScaledObject {
		return kedaSpec(spec, ref, target)
	}
	return spec
}

// retire deletes a copy that Sluice made, and lets go of a source.
func (s *Scalers) retire(live *object.Object) *object.Object {
	if scaled(live) == s.in.Spec.TargetRef.Name {
		return object.Stamp(pause(flavours[live.GetKind()].hold(live, 0), false), 0)
	}
	// KEDA hands its ScaledObject's labels and annotations on to the autoscaler that it makes.
	if slices.ContainsFunc(object.Maps(live.Object, "metadata", "ownerReferences"), func(ref object.Map) bool { return ref["kind"] == "ScaledObject" }) {
		return live
	}
	return workload.Dispose(s.in.Owner, live, false, nil)
}

// Leave lets go of the source, and removes the primary's autoscaler unless the primary stays.
func (s *Scalers) Leave(successor v1beta1.Successor, target *object.Object) object.Changes {
	var changes object.Changes
	for _, live := range append(slices.Clone(s.retired), s.source) {
		if live != nil {
			changes.Add(live, s.retire(live))
		}
	}
	next := s.primary
	if successor == v1beta1.SuccessorPrimary && s.source != nil && next != nil && object.Claimant(next) != "" {
		next = s.renderPrimary(workload.Want{})
	}
	changes.Add(s.primary, workload.DisposeWithPrimary(s.in.Owner, next, successor, target))
	return changes
}
