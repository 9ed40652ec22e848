package invariants

import (
	"slices"
	"time"

	"k8s.io/utils/ptr"

	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
	"github.com/sluice-dev/sluice/internal/workload"
)

// capacityObserver checks Make before break. At each write that raises a share, the side must have the endpoints. At each write that
// removes a side's pods, neither the route nor the data plane may have reached them for the drain time. After every step, no request may
// reach a side without a ready pod, unless a fault since the last rest could cause that.
type capacityObserver struct {
	world.Blind
	judgeOf
	// base is the size of the side that served when the current move of traffic began, and basedOn is that move.
	base    int
	basedOn move
	basedAt time.Duration
	// exposed is the release that last gave the canary more traffic, and exposedAt is when.
	exposed   *faults.Trial
	exposedAt time.Duration
	// edited says that the target was edited since.
	edited bool
	holds  world.Code
	// askedUntil is when Sluice last asked for traffic to reach a side, and servedUntil is when it last did.
	askedUntil, servedUntil world.BySide[time.Duration]
	serves                  world.BySide[bool]
	// uncovered says that an undo has given up on the target and recreated the primary, since the last rest.
	uncovered bool
}

// move is an initialization, a release, its taking back, or a hand-back.
type move struct {
	canary  string
	release int64
	revoked bool
}

func (o *capacityObserver) Wrote(change world.Write) {
	o.holds, o.edited = o.seen.Holds, o.edited || o.holds != o.seen.Holds
	if change.Ref == o.App.Canary && change.Before == nil && !o.seen.Is.Reached[world.Primary] {
		o.askedUntil[world.Primary] = 0 // nothing tells a new Canary when someone else took its traffic away
	}
	if !change.BySluice() {
		return
	}
	if change.Status {
		o.takeBase(change)
		return
	}
	for _, s := range world.Sides {
		was, is := o.seen.Was, o.seen.Is
		switch {
		case o.seen.ClearsAway(change):
		case is.Direct[s] && !was.Direct[s]:
			o.grew(s, 100)
		case is.Load(s) > was.Load(s) || is.Reached[s] && !was.Reached[s]:
			o.grew(s, is.Load(s))
		}
		if change.Ref == o.App.Workloads[s] && change.Before == nil {
			o.askedUntil[s] = 0 // those were another workload's pods
		}
		if was.Reached[s] {
			o.askedUntil[s] = o.Now
		}
		if o.removesPods(change, s) {
			o.uncovered = o.uncovered || s == world.Primary && o.coverOverdue()
			o.mustHaveDrained(change, s)
		}
	}
}

func (o *capacityObserver) takeBase(change world.Write) {
	now, from := move{canary: world.UidOf(change.After)}, world.Primary
	switch {
	case o.In("", world.Creating, world.Idle, world.Pending, world.Withdrawing):
		return
	case o.HandingBack():
		now.release = -1
	case o.Status.Release != nil:
		now.release, now.revoked = o.Status.Release.Number, o.Status.Release.ReturnedTo != nil
	default:
		from = world.Canary
	}
	if now == o.basedOn {
		return
	}
	if o.basedOn, o.basedAt = now, o.DecidedAt; from == world.Canary || !o.seen.Is.Reached[world.Canary] || o.followsPromotion() {
		o.base = 0
	}
	o.base = max(o.base, o.seen.Smallest[from])
}

// followsPromotion reports whether the release before this one succeeded, which may have given the primary a new size.
func (o *capacityObserver) followsPromotion() bool {
	history := o.Status.History
	return o.In(world.Starting) && len(history) > 0 && history[len(history)-1].Failure == nil
}

// needed is the number of ready endpoints that a side needs for a share.
func (o *capacityObserver) needed(s world.Side, share int) int {
	analysis := &o.seen.Spec.Analysis
	threshold := ptr.Deref(world.BySide[*int]{analysis.PrimaryReadyThreshold, analysis.CanaryReadyThreshold}[s], 100)
	pods := o.base
	if s == world.Canary {
		pods = (pods*share + 99) / 100
	}
	if o.Autoscaled() {
		pods = min(pods, o.User.ScaleMax)
	}
	if pods = pods * threshold / 100; s == world.Primary {
		pods = (pods*share + 99) / 100
	}
	return max(1, pods)
}

func (o *capacityObserver) grew(s world.Side, share int) {
	if s == world.Canary {
		o.exposed, o.exposedAt, o.edited = o.seen.Trial(), o.Now, len(o.seen.Codes) > 1
	}
	needed := o.needed(s, share)
	switch {
	case o.seen.Holds == "" && s == world.Canary:
		return // the application is being deleted
	case !o.Managed() && !ptr.Deref(o.seen.Spec.RevertOnDeletion, true):
		return // the user has declined a hand-back
	case o.seen.Fewest[s.Other()] == 0 && o.seen.Was.Reached[s.Other()]:
		return // the other side has nothing to serve it with
	case s == world.Primary && o.exposed != nil && o.mayRushBack():
		needed = 1
	}
	if o.seen.Most[s] < needed {
		o.broken("the %s's share grew to %d%% with %d ready endpoints; at a size of %d it needs %d", s, share, o.seen.Most[s], o.base, needed)
	}
}

// mayRushBack reports whether traffic may return to a primary that is short of pods.
func (o *capacityObserver) mayRushBack() bool {
	since := o.seen.Trials[max(0, slices.Index(o.seen.Trials, o.exposed)):]
	// An unjudged revision keeps its traffic only for a primary that was scaled in, not for one that is rolling.
	replaced := o.edited && o.seen.Smallest[world.Primary] >= o.base
	return slices.ContainsFunc(since, (*faults.Trial).Aborted) || replaced || o.Hurt[world.Primary] || o.Now-o.exposedAt >= faults.DeadlineOf(o.seen.Spec)
}

// removesPods reports whether a write takes away all of a side's ready pods, or the way to them.
func (o *capacityObserver) removesPods(change world.Write, s world.Side) bool {
	switch {
	case change.Before == nil || len(o.Target.Serving(s)) == 0:
		return false
	case change.Ref == o.App.Services[s]:
		return change.After == nil && (o.seen.Route.Reached[change.Ref.Name] || o.serves[s] && !o.routerSilent())
	case change.Ref == o.User.Autoscaler():
		return s == world.Canary && object.Annotation(change.After, world.KedaPause) == "0" && object.Annotation(change.Before, world.KedaPause) == ""
	case change.Ref != o.App.Workloads[s] || !o.HasPods():
		return false
	}
	wanted := o.Kubelets.Wanted(change.After)
	_, unavailable := world.Leeway(change.After, wanted)
	return o.Kubelets.Wanted(change.Before) > 0 &&
		(wanted == 0 || unavailable >= wanted && !object.Equal(world.TemplateOf(change.Before), world.TemplateOf(change.After)))
}

func (o *capacityObserver) mustHaveDrained(change world.Write, s world.Side) {
	if slices.Contains(o.seen.Codes, "") || o.seen.Fewest[s.Other()] == 0 && o.In(world.Promoting, world.Withdrawing, world.Idle) && s == world.Primary {
		return // the application is being deleted, or has no other pods to serve it
	}
	if !o.Managed() && !ptr.Deref(o.seen.Spec.RevertOnDeletion, true) {
		return
	}
	if s == world.Primary && (o.undoneWithoutStandIn() || o.promotesLate(change)) {
		return
	}
	if s == world.Primary && o.In(world.Promoting) && o.seen.Most[world.Primary] == 0 {
		return // its pods got ready a moment ago, and its Service does not show that yet
	}
	if s == world.Canary && o.In(world.Restoring) && o.seen.Fewest[world.Primary] == 0 && o.Now-o.basedAt >= faults.DeadlineOf(o.seen.Spec) {
		return // the hand-back has waited for the primary in vain
	}
	drain, left := faults.Shortest(o.seen.Specs, faults.DrainOf), o.Now-o.askedUntil[s]
	switch {
	case o.seen.Is.Reached[s]:
		o.broken("the write of %s removes the %s's pods, which still have traffic", change.Ref, s)
	case o.askedUntil[s] == 0 && !o.serves[s]:
		// They never had any.
	case left < drain:
		o.broken("the write of %s removes the %s's pods %s after their traffic was moved; the drain is %s", change.Ref, s, left, drain)
	case o.routerSilent(), left >= faults.DeadlineOf(o.seen.Spec):
		// The router has not answered, and is not waited for.
	case o.serves[s] || o.Acknowledged() && o.Now-o.servedUntil[s] < drain-o.Endpoints.Lag:
		o.broken("the write of %s removes the %s's pods %s after the router last sent them traffic", change.Ref, s, o.Now-o.servedUntil[s])
	}
}

// routerSilent reports whether a router that gives a status had given none to the route that Sluice last wrote.
func (o *capacityObserver) routerSilent() bool { return o.Gateway.Acknowledges && o.seen.Unanswered }

// promotesLate reports whether a write is that of a promotion which has been put off or called off since it was sent.
func (o *capacityObserver) promotesLate(change world.Write) bool {
	if !o.Overtaken || change.After == nil || o.Status.Promoted == nil || o.In(world.Promoting, world.Stranded) {
		return false
	}
	return object.Annotation(change.After, workload.RevisionKey) != o.Status.Promoted.ID
}

// undoneWithoutStandIn reports whether a promotion is being taken back, and the target may have been unable to serve meanwhile.
func (o *capacityObserver) undoneWithoutStandIn() bool {
	return slices.ContainsFunc(o.seen.Trials, func(t *faults.Trial) bool {
		return t.ReturnedTo != nil && t.Began >= o.Began && (o.Worst == faults.Damaging || o.Now-t.Began >= faults.DeadlineOf(o.seen.Spec))
	})
}

// coverOverdue reports whether a fault has kept the target from serving for an undo until the progress deadline.
func (o *capacityObserver) coverOverdue() bool {
	return o.basedOn.revoked && o.Worst > faults.Harmless && o.Now-o.basedAt >= faults.DeadlineOf(o.seen.Spec)
}

func (o *capacityObserver) Stepped() {
	served := o.Served()
	for _, s := range world.Sides {
		if o.serves[s] {
			o.servedUntil[s] = o.Now
		}
		name := o.App.Services[s].Name
		o.serves[s] = o.Gateway.Author == object.Manager && o.Gateway.InForce.Reached[name]
		if o.askedUntil[s] != 0 && len(o.Target.Serving(s)) == 0 && !o.serves[s] && !served.Reached[s] && !o.Stored().Reached[s] {
			o.askedUntil[s] = 0 // pods that start from now on have had no request
		}
		excused := o.Worst == faults.Damaging || s == world.Primary && o.uncovered
		if served.Reached[s] && !excused && len(o.Target.Serving(s)) == 0 && o.Protected() && !o.leftPaused() {
			o.broken("requests fail: they reach the %s, which has no ready pod", s)
		}
	}
}

// leftPaused reports whether a deletion with no hand-back has left the application down, and no new Canary serves it yet.
func (o *capacityObserver) leftPaused() bool {
	return o.In("", world.Creating) && !o.User.Spec.HandsBack() && object.Annotation(o.API.Get(o.User.Autoscaler()), world.KedaPause) == "0"
}

func (o *capacityObserver) Rested() {
	o.uncovered = false
	served := o.Served()
	if !o.Protected() {
		return
	}
	for _, s := range world.Sides {
		if served.Reached[s] && len(o.Target.Serving(s)) == 0 {
			o.broken("at rest, requests reach the %s, which has no ready pod", s)
		}
	}
	if o.Managed() && (served.Reached[world.Canary] || !served.Reached[world.Primary]) {
		o.broken("at rest, not all requests reach the primary: %+v", served)
	}
}
