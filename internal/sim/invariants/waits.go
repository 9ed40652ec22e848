package invariants

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// waitObserver checks No silent wait. Whenever the controller has nothing to write, status must describe the current generation and name a
// wait, which has a timer, a call under way or a person to end it. Only status may be written for an invalid spec. Once faults stop, the
// run must come to rest with each revision promoted or failed, and a deleted Canary gone.
type waitObserver struct {
	world.Blind
	judgeOf
}

func (o *waitObserver) Wrote(change world.Write) {
	if change.BySluice() && !change.Status && len(o.seen.Specs) == 0 {
		o.broken("%s was written for a spec that cannot be carried out", change.Ref)
	}
}

func (o *waitObserver) is(conditionType string, want metav1.ConditionStatus) bool {
	return slices.ContainsFunc(o.Status.Conditions, func(c v1beta1.StatusCondition) bool { return c.Type == conditionType && c.Status == want })
}

func (o *waitObserver) CaughtUp() {
	live := o.API.Get(o.App.Canary)
	if live == nil {
		return
	}
	status, wait := o.Status, o.Status.Waiting
	switch {
	case status.ObservedGeneration != live.GetGeneration():
		o.broken("status describes generation %d of %d", status.ObservedGeneration, live.GetGeneration())
	case !o.seen.Valid && !o.is(v1beta1.ConditionAccepted, metav1.ConditionFalse):
		o.broken("the spec cannot be carried out, and status does not say so")
	case wait == nil && o.In(world.Idle), o.In("", world.Creating) && o.is(v1beta1.ConditionAccepted, metav1.ConditionFalse):
	case wait == nil || wait.Message == "":
		o.broken("stage %s does not say what it waits for", world.ActivityOf(status))
	case !o.ends(wait):
		o.broken("nothing is going to end the wait %s: %s", wait.Reason, wait.Message)
	}
}

// ends reports whether a wait has a deadline that the controller will wake for, or is one that a person must end.
func (o *waitObserver) ends(wait *v1beta1.Wait) bool {
	p := o.Processes[0]
	switch {
	case wait.Reason == "Paused":
		return o.Operator.Times(v1beta1.VerbPause, o.Status.Release.Number) > 0
	case wait.Reason == "Queued":
		return o.API.Get(world.Neighbour) != nil
	case wait.Gate != "" && faults.DeadlineOfGate(o.seen.Spec) > 0:
		return wait.Until != nil && wait.Until.Sub(o.Time()) <= faults.GateDeadline && p.Alarm.Pending() && !o.Epoch.Add(p.Alarm.At).After(wait.Until.Time)
	case wait.Gate != "":
		return p.Alarm.Pending() || p.Calling()
	case wait.Reason == "Suspended":
		return o.seen.Spec.Suspend
	case wait.Reason == "InvalidSpec":
		return o.is(v1beta1.ConditionAccepted, metav1.ConditionFalse)
	case p.Calling() && slices.Contains([]string{"StepInterval", "CallingHooks", "Watching"}, wait.Reason):
		return true
	case wait.Until != nil && wait.Until.After(o.Time()):
		return p.Alarm.Pending() && !o.Epoch.Add(p.Alarm.At).After(wait.Until.Time)
	case p.Alarm.Pending() && p.Alarm.At == o.Now:
		return true
	}
	// With no way out, it must have been reported as a failure.
	return o.is(v1beta1.ConditionStalled, metav1.ConditionTrue) || o.Status.Phase == v1beta1.PhaseFailed
}

func (o *waitObserver) Rested() {
	status := o.Status
	switch {
	case !o.Managed():
		if o.API.Get(o.App.Canary) != nil {
			o.broken("the Canary cannot be deleted: %s", status.Message)
		}
	case !o.Adopted:
	case !o.In(world.Idle) || status.Waiting != nil:
		o.broken("the faults have ended, but it stays in stage %s: %s", world.ActivityOf(status), status.Message)
	case o.Target.Holds() != o.Target.Written(world.Primary) && status.Phase != v1beta1.PhaseFailed:
		o.broken("%s is neither promoted nor failed", o.Target.Holds())
	}
}

// restObserver checks Quiet at rest. At rest no timer may be set, a needless pass must make no request or call, and a restart must change
// nothing.
type restObserver struct {
	world.Blind
	judgeOf
}

func (o *restObserver) Rested() {
	if !o.Managed() || !o.Adopted {
		return
	}
	if o.HasPods() && !o.ScaledByUser && len(o.Kubelets.Of(world.Canary)) > 0 {
		o.broken("the target has %d pods, and nothing to use them for", len(o.Kubelets.Of(world.Canary)))
	}
	requests, calls := o.Requests, o.Calls
	o.API.Edit(world.ByStranger, o.App.Services[world.Primary], world.Numbered("n", o.API.Version()), "metadata", "annotations", faults.StrangersPrefix+"nudge")
	o.Processes[0].Wake()
	if o.Settle(); o.Requests != requests || o.Calls != calls {
		o.broken("a pass with nothing to do made %d requests and %d calls", o.Requests-requests, o.Calls-calls)
	}
	if !o.Percent(30) {
		return
	}
	version := o.API.Version()
	o.Processes[0].Kill()
	o.Restart()
	if o.Settle(); o.API.Version() != version || o.Calls != calls {
		o.broken("a restart at rest made %d writes and %d calls", o.API.Version()-version, o.Calls-calls)
	}
}
