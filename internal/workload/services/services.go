// Package services renders the Services of a workload with pods, and reads their endpoints.
package services

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
)

// Sides describes the pods that the Services select.
type Sides struct {
	// Label is the one whose value tells the sides apart.
	Label           string
	Primary, Canary Side
	// Baseline is nil if there is none.
	Baseline *Side
	// ByPods says that a weight is carried by selecting both sides, and Pool is the selector for that. It is nil until it would work.
	ByPods bool
	Pool   map[string]string
	// Both selects both sides while the apex moves, or is nil if it moves at once. Unlabelled says that it would still miss a pod.
	Both       map[string]string
	Unlabelled bool
	// Followers are the user's further Services that may select the pods.
	Followers []*object.Object
}

// Side is the pods of the primary or of the canary. The template is nil if the workload is gone.
type Side struct {
	Selector map[string]string
	Template object.Map
	// Known is where the ports lead on the primary's revision. Replaces is that one's template, if this side runs another.
	Known    Targets
	Replaces object.Map
}

// Set is the application's Service, called the apex, and one for each side.
type Set struct {
	in                              workload.Input
	sides                           Sides
	apex, primary, canary, baseline *service
	// followers move with the apex. released did so until the user took them elsewhere.
	followers, released []*service
}

type service struct {
	ref      object.Ref
	live     *object.Object
	metadata *v1beta1.Metadata
	ports    []object.Map
	// original is set for a Service that the user wrote.
	original *original
}

// Observe reads the Services, and adds to seen what is wrong with them.
func Observe(in workload.Input, sides Sides, seen *workload.Seen) *Set {
	s, spec := &Set{in: in, sides: sides}, &in.Spec.Service
	s.apex = s.observe("", spec.Apex, seen)
	s.primary = s.observe("-primary", spec.Primary, seen)
	s.canary = s.observe("-canary", spec.Canary, seen)
	s.baseline = s.observeBaseline(seen)

	var users []object.Map
	if s.apex.original != nil {
		users = s.apex.original.ports
	}
	wanted := portsOf(spec, sides.Canary.Template, users, &seen.Findings)
	s.primary.ports = sides.Primary.pin(sidesKey, portsOf(spec, sides.Primary.Template, users, &v1beta1.Findings{}))
	s.canary.ports = sides.Canary.pin(sidesKey, wanted)
	s.keepDefaultName(s.primary)
	s.keepDefaultName(s.canary)
	s.baseline.ports = s.primary.ports
	s.observeFollowers(seen)
	s.warnOfPinned(sidesKey, wanted, &seen.Findings)
	for _, svc := range s.movable() {
		if seen.Guarded = append(seen.Guarded, svc.ref); svc.original != nil {
			s.warnOfPinned(svc.ref.Name, svc.original.ports, &seen.Findings)
		}
	}

	if object.String(object.Content(s.apex.live), "spec", "type") == "ExternalName" {
		seen.Findings.Refuse("spec.service.name", "%s is of type ExternalName, so it cannot select pods; choose another name", s.apex.ref)
	}
	s.checkSelects(s.primary, sides.Primary, seen)
	s.checkSelects(s.canary, sides.Canary, seen)
	return s
}

func (s *Set) observe(suffix string, metadata *v1beta1.Metadata, seen *workload.Seen) *service {
	if s.in.Spec.IsWorker() {
		return &service{}
	}
	owner := s.in.Owner
	svc := &service{ref: object.Service.Named(owner.Namespace, s.in.Spec.ServiceName()+suffix), metadata: metadata}
	svc.live = s.in.View.Get(svc.ref)
	if workload.RefuseRival(&seen.Findings, "spec.service.name", owner, svc.live) {
		seen.Taken = true
	} else if origin := owner.Origin(svc.live); origin == object.Users || origin == object.Made && suffix == "" && appliedByUser(svc.live) {
		svc.original = s.originalOf(svc.live, map[string]role{"": apex}[suffix])
	}
	return svc
}

// observeBaseline leaves a Service of that name alone, unless Sluice made it.
func (s *Set) observeBaseline(seen *workload.Seen) *service {
	if s.in.Spec.IsWorker() {
		return &service{}
	}
	ref := object.Service.Named(s.in.Owner.Namespace, s.in.Spec.ServiceName()+"-baseline")
	switch live := s.in.View.Get(ref); {
	case live != nil && s.in.Owner.Origin(live) == object.Made && object.Claimant(live) != "", live == nil && s.sides.Baseline != nil:
		return &service{ref: ref, live: live, metadata: s.in.Spec.Service.Primary}
	case s.sides.Baseline != nil:
		seen.Findings.Refuse("spec.analysis.baseline", "%s exists and is not this Canary's; rename or delete it", ref)
	}
	return &service{}
}

// HasBaseline reports whether the baseline has a Service, or is about to.
func (s *Set) HasBaseline() bool { return s.baseline.named() }

// named is false for a Service that this application does without.
func (svc *service) named() bool { return svc.ref.Name != "" }

// checkSelects keeps Sluice off a Service that only happens to bear a generated name.
func (s *Set) checkSelects(svc *service, side Side, seen *workload.Seen) {
	label := s.sides.Label
	if s.in.Records.New && svc.original != nil && label != "" && svc.original.Selector[label] != side.Selector[label] {
		seen.Findings.Refuse("spec.service.name", "%s exists and selects other pods; rename it, or choose another spec.service.name", svc.ref)
	}
}

// Render returns the writes for the sides' Services.
func (s *Set) Render() object.Changes {
	var changes object.Changes
	if s.sides.Baseline != nil {
		changes.Add(s.baseline.live, s.merge(s.baseline, s.sides.Baseline.Selector, false).Next)
	} else {
		changes.Add(s.baseline.live, workload.Dispose(s.in.Owner, s.baseline.live, false, nil))
	}
	changes.Add(s.primary.live, s.merge(s.primary, s.sides.Primary.Selector, false).Next)
	changes.Add(s.canary.live, s.merge(s.canary, s.sides.Canary.Selector, true).Next)
	return changes
}

// Switch points the apex, and the Services that follow it, at the side that a split asks for.
func (s *Set) Switch(split v1beta1.Split) workload.Switch {
	result := s.point(s.apex, split)
	result.Overlap = s.overlap(split)
	for _, svc := range s.followers {
		result.Others = append(result.Others, s.point(svc, split))
	}
	for _, svc := range s.released {
		result.Others = append(result.Others, workload.Switch{Live: svc.live, Next: svc.original.restore(svc.live, svc.original.ports)})
	}
	return result
}

func (s *Set) point(svc *service, split v1beta1.Split) workload.Switch {
	selector, to, from := s.sides.Primary.Selector, s.primary, s.canary
	both := s.sides.ByPods && split.Weight > 0 && !split.Cover && (split.Weight < 100 || s.in.Spec.IsWorker())
	if both && s.sides.Pool != nil {
		selector = s.sides.Pool
	} else if split.Cover || split.Direct || s.sides.ByPods && split.Weight == 100 && !both {
		selector, to, from = s.sides.Canary.Selector, s.canary, s.primary
	}
	if split.Direct && svc.original != nil {
		selector = svc.original.Selector
	}
	result := workload.Switch{Live: svc.live, Next: svc.live, Users: svc.original != nil}
	label := s.sides.Label
	if label == "" || !svc.named() {
		return result
	}
	merged := s.merge(svc, selector, to == s.canary)
	result.Next, result.Overwritten = merged.Next, merged.Overwritten
	live := object.Strings(object.Content(svc.live), "spec", "selector")
	result.OnPrimary = live[label] == s.sides.Primary.Selector[label] || s.sides.Pool != nil && maps.Equal(live, s.sides.Pool)
	if both {
		result.Pending = s.pendingInPool(svc)
		return result
	}
	// A user's selector without that label takes in both sides, and one for other pods takes in neither.
	if selector[label] == s.sides.Primary.Selector[label] || selector[label] == s.sides.Canary.Selector[label] {
		serving, left := s.endpoints(svc), s.endpoints(from)
		// A further Service may be for a port that the pods lack.
		empty := svc == s.apex && len(serving) == 0 && len(s.endpoints(to)) > 0
		if empty || slices.ContainsFunc(serving, func(pod string) bool { return slices.Contains(left, pod) }) {
			result.Pending = "the endpoints of " + svc.ref.String() + " have not followed its selector"
		}
	}
	return result
}

func (s *Set) pendingInPool(svc *service) string {
	serving := s.endpoints(svc)
	switch {
	case s.sides.Pool == nil:
		return "the primary's pods are being replaced by ones that " + svc.ref.String() + " can select together with the canary's"
	case svc == s.apex && slices.ContainsFunc(s.endpoints(s.canary), func(pod string) bool { return !slices.Contains(serving, pod) }):
		return "the endpoints of " + svc.ref.String() + " lack the canary's pods"
	}
	return ""
}

// merge returns a Service with a selector, and the ports of one side.
func (s *Set) merge(svc *service, selector map[string]string, onCanary bool) object.Merged {
	if object.Deleting(svc.live) || !svc.named() {
		return object.Merged{Next: svc.live}
	}
	side, ports := s.sides.Primary, s.primary.ports
	if onCanary {
		side, ports = s.sides.Canary, s.canary.ports
	}
	desired := object.Desired{Ref: svc.ref, Labels: map[string]string{}, Annotations: map[string]string{}}
	spec := object.Map{"selector": object.Whole(object.FromStrings(selector))}
	moves := svc != s.primary && svc != s.canary && svc != s.baseline
	switch {
	case !moves || !s.in.Settings.Admission:
		maps.Copy(desired.Annotations, object.FluxOptOut)
	case len(object.Claimants(svc.live)) == 0 && maps.Equal(object.Strings(object.Content(svc.live), "spec", "selector"), selector):
		// Flagger has switched Flux off, and with it the user's edits.
		desired.Without = slices.Sorted(maps.Keys(object.FluxOptOut))
	}
	if svc.original != nil {
		if moves && svc != s.apex {
			ports = nil
		}
		own := side.pin(svc.ref.Name, svc.original.ports)
		ports, desired.Annotations[originalKey] = svc.original.adopt(own, ports, selector)
		if desired.Adopted = true; noteMoves(svc.original.ports, own) != "" {
			desired.Annotations[MovedKey] = noteMoves(svc.original.ports, own)
		}
	} else {
		s.copyFromUsers(&desired, spec)
		s.describe(svc, &desired)
		if distribution := s.in.Spec.Service.TrafficDistribution; distribution != "" {
			spec["trafficDistribution"] = distribution
		}
	}
	if len(ports) > 0 {
		spec["ports"] = object.List(ports)
	}
	desired.Body = object.Map{"spec": spec}
	merged := object.Merge(svc.live, desired, s.in.Owner)
	if svc.live == nil {
		merged.Next = s.withAddressFamilies(merged.Next)
	}
	if svc.live == nil && s.in.Spec.Service.Headless {
		merged.Next = object.Set(merged.Next, "None", "spec", "clusterIP")
	}
	return merged
}

// describe sets the metadata of a Service that Sluice makes.
func (s *Set) describe(svc *service, desired *object.Desired) {
	if svc.metadata != nil {
		maps.Copy(desired.Labels, svc.metadata.Labels)
		maps.Copy(desired.Annotations, svc.metadata.Annotations)
	}
	desired.Labels[s.sides.Label] = svc.ref.Name
	if unmanaged := s.in.Spec.Service.UnmanagedMetadata; unmanaged != nil {
		keepLive(desired.Labels, unmanaged.Labels, object.Strings(object.Content(svc.live), "metadata", "labels"))
		keepLive(desired.Annotations, unmanaged.Annotations, object.Strings(object.Content(svc.live), "metadata", "annotations"))
	}
}

func keepLive(wanted map[string]string, keys []string, live map[string]string) {
	for _, key := range keys {
		_, ours := wanted[key]
		if value, found := live[key]; found && ours {
			wanted[key] = value
		}
	}
}

// Leave removes or hands back the Services.
func (s *Set) Leave(successor v1beta1.Successor, target *object.Object) object.Changes {
	var changes object.Changes
	changes.Add(s.baseline.live, workload.Dispose(s.in.Owner, s.baseline.live, false, nil))
	for _, svc := range slices.Concat(s.movable(), s.released, []*service{s.primary, s.canary}) {
		restore := func(live *object.Object) *object.Object {
			return svc.original.restore(live, s.sides.Canary.pin(svc.ref.Name, svc.original.ports))
		}
		switch {
		case svc.original == nil && svc == s.apex:
			changes.Add(svc.live, workload.Dispose(s.in.Owner, s.left(svc, successor), successor != v1beta1.SuccessorNothing, target))
		case svc.original == nil:
			changes.Add(svc.live, workload.DisposeWithPrimary(s.in.Owner, s.left(svc, successor), successor, target))
		case successor == v1beta1.SuccessorTarget && object.Disclaimed(svc.live):
			// An earlier Canary left it with the primary, which goes now.
			changes.Add(svc.live, restore(s.merge(svc, svc.original.Selector, true).Next))
		case object.Claimant(svc.live) == "":
		case successor == v1beta1.SuccessorPrimary && !slices.Contains(s.released, svc):
			changes.Add(svc.live, object.Disclaim(s.left(svc, successor)))
		default:
			changes.Add(svc.live, restore(svc.live))
		}
	}
	return changes
}

// left is a Service as it is left. One that should lead to a primary that stays is repaired a last time, as nobody would later.
func (s *Set) left(svc *service, successor v1beta1.Successor) *object.Object {
	switch split := s.in.Records.Split; {
	case successor != v1beta1.SuccessorPrimary || s.sides.Label == "":
	case svc == s.apex && s.overlapping():
		// The pods lose the label that it selects by.
		return s.point(svc, v1beta1.Split{}).Next
	case svc == s.primary && svc.live == nil:
		return s.merge(svc, s.sides.Primary.Selector, false).Next
	case slices.Contains(s.movable(), svc) && (svc.live == nil || !split.Cover && !split.Direct && object.Claimant(svc.live) != ""):
		return s.point(svc, split).Next
	}
	return svc.live
}

// ApexPort is the port at which the application's Service serves once it is handed back.
func (s *Set) ApexPort() int {
	port := s.in.Spec.Service.Port
	if s.apex.original == nil || len(s.apex.original.ports) == 0 || findPort(s.apex.original.ports, port, tcp) != nil {
		return port
	}
	for _, users := range s.apex.original.ports {
		if object.Equal(users["targetPort"], s.primary.ports[0]["targetPort"]) {
			return object.Int(users, "port")
		}
	}
	return object.Int(s.apex.original.ports[0], "port")
}

func selectsPods(selector map[string]string, template object.Map) bool {
	return len(selector) > 0 && labels.SelectorFromValidatedSet(selector).Matches(labels.Set(object.Strings(template, "metadata", "labels")))
}
