// Package invariants has an observer for each guarantee.
package invariants

import (
	"fmt"
	"slices"

	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// guarantees has an observer for each. They call none of the code that they check: they read
// what is stored in the API server, what the pods really run, and what the hooks really answered.
// They allow a decision to rest on anything that was true since the controller last caught up.
var guarantees = []struct {
	name     world.Guarantee
	observer func(judgeOf) world.Observer
}{
	{world.AbortAlwaysWins, func(j judgeOf) world.Observer { return &abortObserver{judgeOf: j} }},
	{world.MakeBeforeBreak, func(j judgeOf) world.Observer { return &capacityObserver{judgeOf: j} }},
	{world.OnlyJudgedCode, func(j judgeOf) world.Observer { return &codeObserver{judgeOf: j} }},
	{world.NeverLoseThePlace, func(j judgeOf) world.Observer { return &placeObserver{judgeOf: j} }},
	{world.NeverLoseThePlace, func(j judgeOf) world.Observer { return &planObserver{judgeOf: j} }},
	{world.TouchOnlyWhatIsOurs, func(j judgeOf) world.Observer { return &ownershipObserver{judgeOf: j} }},
	{world.NoSilentWait, func(j judgeOf) world.Observer { return &waitObserver{judgeOf: j} }},
	{world.QuietAtRest, func(j judgeOf) world.Observer { return &restObserver{judgeOf: j} }},
	{world.SameSurroundings, func(j judgeOf) world.Observer { return &surroundingsObserver{judgeOf: j} }},
}

// judgeOf is what the observer of one guarantee works with.
type judgeOf struct {
	*faults.Run
	seen      *faults.Witness
	guarantee world.Guarantee
}

func (j judgeOf) broken(format string, args ...any) {
	panic(&world.Violation{Guarantee: j.guarantee, Message: fmt.Sprintf(format, args...)})
}

// byRoute are the guarantees whose observers read two sides off a route. For a shape, [podObserver] checks them on the pods.
var byRoute = []world.Guarantee{world.AbortAlwaysWins, world.MakeBeforeBreak, world.OnlyJudgedCode, world.SameSurroundings}

// ObserversOf returns one for each guarantee.
func ObserversOf(r *faults.Run, shaped bool) (all []world.Observer) {
	for _, g := range guarantees {
		if !shaped || !slices.Contains(byRoute, g.name) {
			all = append(all, g.observer(judgeOf{r, r.Witness, g.name}))
		}
	}
	if shaped {
		all = append(all, &podObserver{judgeOf: judgeOf{Run: r, seen: r.Witness}})
	}
	return all
}

// GuaranteeNames lists those that have an observer.
func GuaranteeNames() (names []world.Guarantee) {
	for _, g := range guarantees {
		names = faults.Including(names, g.name)
	}
	return names
}
