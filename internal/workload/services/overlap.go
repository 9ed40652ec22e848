package services

import (
	"maps"
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
)

// A load balancer drops the pods that a Service no longer selects at once, and takes some seconds to find the new ones healthy.
// So the apex selects both sides in between.

// overlap is nil if the apex is on the side that a split asks for, serves nobody, or cannot reach both sides.
func (s *Set) overlap(split v1beta1.Split) *workload.Overlap {
	if s.sides.Both == nil || s.apex.live == nil {
		return nil
	}
	label, serving := s.sides.Label, s.endpoints(s.apex)
	onCanary := object.String(s.apex.live.Object, "spec", "selector", label) != s.sides.Primary.Selector[label]
	o := &workload.Overlap{Next: s.apex.live, Begun: s.overlapping()}
	if primary, canary := s.Targets(); primary.Differ(canary) || !o.Begun && (len(serving) == 0 || onCanary == (split.Cover || split.Direct)) {
		return nil
	}
	if o.Begun || !s.sides.Unlabelled {
		o.Next = s.merge(s.apex, s.sides.Both, false).Next
	}
	pods := slices.Concat(serving, s.endpoints(s.primary), s.endpoints(s.canary))
	slices.Sort(pods)
	o.Pods = len(slices.Compact(pods))
	return o
}

// overlapping also holds for a Service that the user has applied again since.
func (s *Set) overlapping() bool {
	both, svc := s.sides.Both, s.apex
	return both != nil && (maps.Equal(object.Strings(object.Content(svc.live), "spec", "selector"), both) || svc.original != nil && maps.Equal(svc.original.Wrote, both))
}
