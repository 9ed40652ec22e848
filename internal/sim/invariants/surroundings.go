package invariants

import (
	"slices"

	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// surroundingsObserver checks Same surroundings. No side may be stopped while a second Service selects it, and at rest that must select the
// side that the first does. The primary must have its copy of a disruption budget before it gets traffic, and at rest.
type surroundingsObserver struct {
	world.Blind
	judgeOf
	// switched says that the second Service has selected a primary before. A budget may have been pruned since.
	switched bool
}

func (o *surroundingsObserver) second() world.BySide[bool] {
	return o.Selected(o.API.Get(faults.SecondService))
}

func (o *surroundingsObserver) budgeted() bool {
	return slices.ContainsFunc(o.API.Refs, func(ref object.Ref) bool {
		return ref.Kind == object.PodDisruptionBudget &&
			object.String(o.API.Get(ref).Object, "spec", "selector", "matchLabels", world.AppLabel) == o.App.Workloads[world.Primary].Name
	})
}

func (o *surroundingsObserver) Wrote(change world.Write) {
	if !o.User.Surrounded || !change.BySluice() || change.Status {
		return
	}
	if change.Ref == faults.SecondService && o.second()[world.Primary] && !o.switched {
		if o.switched = true; !o.budgeted() {
			o.broken("the primary got traffic with no disruption budget")
		}
	}
	for _, s := range world.Sides {
		stopped := o.Kubelets.Wanted(change.Before) > 0 && o.Kubelets.Wanted(change.After) == 0
		if change.Ref == o.App.Workloads[s] && stopped && o.second()[s] && o.Protected() {
			o.broken("the %s was stopped while the second Service selects it", s)
		}
	}
}

func (o *surroundingsObserver) Rested() {
	if !o.User.Surrounded || !o.Protected() || !o.Managed() {
		return
	}
	if own := o.Selected(o.API.Get(o.App.Apex)); o.second() != own {
		o.broken("at rest, the second Service selects %v and the application's own %v", o.second(), own)
	}
	if !o.budgeted() {
		o.broken("at rest, the primary has no disruption budget")
	}
}
