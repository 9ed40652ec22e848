package invariants

import (
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// planObserver checks the part of Never lose the place that is about queues, deadlines, policies and the comparison. No release may start
// in a full queue or fail by a metric that is warming up, and a comparison may count no more requests than were served.
type planObserver struct {
	world.Blind
	judgeOf
	// before is what the canary had served when the release began.
	before float64
	// closedAt is when a gate of this release first said no or asked for an approval, or 0.
	closedAt time.Duration
}

func (o *planObserver) Answered(a world.Answer) {
	// A step's approval is asked for after its check.
	if o.closedAt == 0 && (a.Type.IsGate() && a.Result.Refused != nil || faults.IsPlanned(o.User.Scenario)) {
		o.closedAt = o.Now
	}
}

func (o *planObserver) Wrote(change world.Write) {
	if change.Ref != o.App.Canary || !change.Status || o.Status.Release == nil {
		return
	}
	was, is := o.Earlier.Release, o.Status.Release
	if was == nil || was.Number != is.Number {
		was, o.closedAt, o.before = &v1beta1.Release{}, 0, o.Traffic.Latest.Requests[world.Canary]
	}
	if o.closedAt == 0 && is.Step > 0 && faults.IsPlanned(o.User.Scenario) {
		o.closedAt = o.Now
	}
	if o.In(world.Starting) && world.ActivityOf(o.Earlier) != world.Starting {
		o.mustHavePlace()
	}
	if o.seen.Trial().MissedGate() && was.Failure == nil && (o.closedAt == 0 || o.Now-o.closedAt < faults.GateDeadline || faults.DeadlineOfGate(o.seen.Spec) == 0) {
		o.broken("release %d failed before a gate's deadline: %s", is.Number, is.Failure.Message)
	}
	for _, metric := range o.Status.Metrics {
		if metric.Failures > 0 && o.WarmingUp() && is.PromotedAt == nil {
			o.broken("%s failed while it was warming up", metric.Name)
		}
	}
	if c := o.Status.Comparison; c != nil {
		// The first slice may reach back before the release.
		served := o.Traffic.Latest.Requests[world.Canary] - o.before + faults.DrawnRPS*faults.MinDwell.Seconds()
		for _, signal := range c.Signals {
			if float64(signal.Canary.Requests) > served {
				o.broken("the comparison has counted %d requests to the canary, which had at most %.0f", signal.Canary.Requests, served)
			}
		}
	}
}

func (o *planObserver) mustHavePlace() {
	jumped := slices.ContainsFunc(o.Operator.Asked, func(r faults.Request) bool {
		return r.Verb == v1beta1.VerbPromote || r.Verb == v1beta1.VerbPromoteFull
	})
	if o.API.Get(world.Neighbour) != nil && !jumped && !o.OldCanaries {
		o.broken("release %d started while another had the queue's one place", o.Status.Release.Number)
	}
}
