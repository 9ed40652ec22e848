package invariants

import (
	"slices"
	"strings"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// ownershipObserver checks Touch only what is ours. Each write must keep a stranger's keys, and every field of a user's object but those
// that Sluice is documented to change. After a deletion, the user's Service, route and autoscaler must equal their manifests and have no
// mark. Whatever else remains must be a dependent of the target, and needed by it.
type ownershipObserver struct {
	world.Blind
	judgeOf
	// made lists the objects that Sluice created.
	made []object.Ref
	// strays are those whose creation, claim or hold was overtaken by a clean-up that had nothing to write to them.
	strays []object.Ref
	// slipped says that the Canary went before a finalizer that the controller was still to write.
	slipped bool
}

func (o *ownershipObserver) Wrote(change world.Write) {
	if change.Ref == o.App.Canary && change.After == nil {
		o.slipped = !change.BySluice() && o.Noted[0] != change.Version-1 || o.Overtaken
	}
	switch {
	case change.Before == nil && change.BySluice():
		o.made = append(o.made, change.Ref)
		if o.Overtaken && (o.In(world.Leaving) || o.API.Get(o.App.Canary) == nil) {
			o.strays = append(o.strays, change.Ref)
		}
	case !change.BySluice() || change.Status || change.Ref == o.App.Canary && change.After == nil:
	case change.After == nil || object.Deleting(change.After) && !object.Deleting(change.Before):
		if replaced := change.Ref.Kind == object.Pod && o.User.Spec.TargetRef.IsStatefulSet(); !replaced && !slices.Contains(o.made, change.Ref) {
			o.broken("the user's %s was deleted", change.Ref)
		}
	default:
		o.mustKeepStrangersMarks(change)
		o.mustKeepUsersFields(change)
		reclaimed := object.Reparented(change.Before) && !object.Reparented(change.After) && o.API.Get(o.App.Canary) == nil
		if o.Overtaken && (reclaimed || change.Ref == o.User.Autoscaler() && o.clearedAway()) {
			o.strays = append(o.strays, change.Ref)
		}
	}
	if change.After == nil {
		o.made = slices.DeleteFunc(o.made, func(ref object.Ref) bool { return ref == change.Ref })
	}
}

// clearedAway reports whether the Canary has gone with no hand-back, which would have written the autoscaler and so voided a late write.
func (o *ownershipObserver) clearedAway() bool {
	return o.API.Get(o.App.Canary) == nil && o.Earlier.State.Successor == v1beta1.SuccessorNothing
}

func (o *ownershipObserver) mustKeepStrangersMarks(change world.Write) {
	for _, group := range []string{"labels", "annotations"} {
		path := []string{"metadata", group, faults.StrangersKey(change.Ref)}
		if was := object.Get(change.Before.Object, path...); was != nil && was != object.Get(change.After.Object, path...) {
			o.broken("a stranger's %s on %s were changed", group, change.Ref)
		}
	}
	finalizers := change.After.GetFinalizers()
	if slices.Contains(change.Before.GetFinalizers(), faults.StrangersFinalizer) && !slices.Contains(finalizers, faults.StrangersFinalizer) {
		o.broken("a stranger's finalizer on %s was removed", change.Ref)
	}
	if len(slices.Compact(slices.Sorted(slices.Values(finalizers)))) != len(finalizers) {
		o.broken("%s has the finalizers %v", change.Ref, finalizers)
	}
}

// mustKeepUsersFields lets Sluice change just the fields that the documentation names.
func (o *ownershipObserver) mustKeepUsersFields(change world.Write) {
	if slices.Contains(o.made, change.Ref) {
		return
	}
	if change.Ref.Kind.HoldsConfig() {
		o.broken("the user's %s was written", change.Ref)
	}
	was, is := object.MapAt(change.Before.Object, "spec"), object.MapAt(change.After.Object, "spec")
	for _, path := range o.ours(change.Ref) {
		was, is = object.With(was, nil, path...), object.With(is, nil, path...)
	}
	if !object.Equal(was, is) {
		o.broken("the user's %s was changed from %s to %s", change.Ref, object.JSON(was), object.JSON(is))
	}
	if change.Ref == o.App.Route && o.User.OwnRoute {
		o.mustKeepRules(object.Maps(change.After.Object, "spec", o.Gateway.Dialect.List))
	}
}

func (o *ownershipObserver) ours(ref object.Ref) (paths [][]string) {
	if ref == o.App.Workloads[world.Canary] {
		paths = [][]string{{"replicas"}, {"template", "spec", "nodeSelector"}}
		switch spec := &o.User.Spec; {
		case spec.TargetRef.IsStatefulSet():
			paths = [][]string{{"updateStrategy"}}
		case spec.Provider == v1beta1.ProviderReplicas || spec.Analysis.Baseline != nil:
			paths = append(paths, []string{"template", "spec", "schedulingGates"},
				[]string{"template", "metadata", "labels", "sluice.dev/pool"}, []string{"template", "metadata", "labels", "sluice.dev/side"})
		}
		if !o.Managed() {
			paths = append(paths, []string{"template"}, []string{"selector"})
		}
	}
	switch lowest, highest := world.BoundFields(ref.Kind.Kind); {
	case ref == o.App.Route:
		paths = append(paths, []string{o.Gateway.Dialect.List})
	case ref == o.App.Apex && o.HasPods(), ref == faults.SecondService:
		paths = append(paths, []string{"selector"})
	case world.IsAutoscaler(ref.Kind) && o.User.Spec.Provider == v1beta1.ProviderReplicas:
		paths = append(paths, []string{lowest}, []string{highest})
	case world.IsAutoscaler(ref.Kind):
		paths = append(paths, []string{lowest})
	}
	return paths
}

// mustKeepRules finds each of the user's rules in the route, but for its backends and the cookies that those set.
func (o *ownershipObserver) mustKeepRules(rules []object.Map) {
	d := o.Gateway.Dialect
	for _, users := range object.Maps(o.User.SpecOf(o.App.Route), d.List) {
		same := func(rule object.Map) bool {
			if object.Maps(users, d.Backends)[0]["name"] == world.Bystander {
				return object.Equal(rule, users)
			}
			return object.Holds(object.With(users, nil, d.Backends), rule)
		}
		if !slices.ContainsFunc(rules, same) {
			o.broken("the user's rule %s is no longer in the route", object.JSON(users))
		}
	}
}

func (o *ownershipObserver) Rested() {
	if ref := o.User.Autoscaler(); o.Autoscaled() && (o.Protected() || o.Adopted && o.User.Spec.RevertOnDeletion != nil && !o.slipped) {
		o.mustBeAsWritten(ref)
	}
	if !o.Adopted || o.API.Get(o.App.Canary) != nil {
		return
	}
	// A primary that is left to serve keeps the Service and the route that lead to it.
	primaryLeft := o.Target.Written(world.Primary) != ""
	for _, ref := range o.API.Refs {
		live := o.API.Get(ref)
		switch {
		case ref.Kind == object.EndpointSlice || ref.Kind == object.KnativeRevision || slices.Contains(o.strays, ref):
		case slices.Contains(o.made, ref):
			o.mustBeInherited(ref, live, primaryLeft)
		case primaryLeft || o.User.Spec.RevertOnDeletion != nil:
		default:
			o.mustBeAsWritten(ref)
			o.mustBearNoMark(ref, live)
		}
	}
	for _, ref := range o.strays {
		o.API.Remove(world.ByUser, ref, false)
	}
	o.strays = nil
}

func (o *ownershipObserver) mustBeAsWritten(ref object.Ref) {
	if want, got := o.User.SpecOf(ref), o.API.Get(ref).Object["spec"]; want != nil && !object.Equal(want, got) {
		o.broken("%s is left as %s; the user wrote %s", ref, object.JSON(got), object.JSON(want))
	}
}

func (o *ownershipObserver) mustBearNoMark(ref object.Ref, live *object.Object) {
	marks := object.JSON([]any{object.Get(live.Object, "metadata", "labels"), object.Get(live.Object, "metadata", "annotations")})
	if strings.Contains(marks, "sluice.dev/") || strings.Contains(marks, "fluxcd.io") || strings.Contains(marks, world.KedaPause) {
		o.broken("the user's %s is left with the marks %s", ref, marks)
	}
}

// mustBeInherited lets an object of Sluice's stay only as a dependent of the target, and only if that needs it.
func (o *ownershipObserver) mustBeInherited(ref object.Ref, live *object.Object, primaryLeft bool) {
	target := world.UidOf(o.API.Get(o.App.Workloads[world.Canary]))
	owned := slices.ContainsFunc(object.Maps(live.Object, "metadata", "ownerReferences"), func(owner object.Map) bool { return owner["uid"] == target })
	needed := primaryLeft || ref == o.App.Apex || ref == o.App.Route || ref.Kind.HoldsConfig()
	if !owned || !needed {
		o.broken("%s is left behind", ref)
	}
}
