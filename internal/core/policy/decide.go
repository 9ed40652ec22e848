// Package policy is the state machine of a Canary: it says what should be. It is pure: it imports no
// client, and reads neither a clock nor a source of randomness.
//
// Each stage has one method. It hands a goal to package converge, and then either enters another
// stage or says what it waits for. All progress is in the status, so a decision may be taken any
// number of times, by any process.
package policy

import (
	"reflect"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/converge"
	"github.com/sluice-dev/sluice/internal/core/report"
)

// maxMoves bounds the stages passed in one decision. Storing the status brings on the next one.
const maxMoves = 10

// decision is one run of the state machine.
type decision struct {
	Input
	analysis *v1beta1.Analysis
	// status is the next status, and state is its State.
	status *v1beta1.CanaryStatus
	state  *v1beta1.State
	out    Output

	// actor has the user and the reason of the request that is being answered.
	actor v1beta1.TakenAction

	// entered says that the stage's method is to run again.
	entered bool
	// stageCalls, wait and blocked belong to the current stage, and are dropped when it ends.
	stageCalls []Call
	wait       *v1beta1.Wait
	blocked    bool
}

// Decide returns the next status and what follows from it.
func Decide(in Input) Output {
	in.Now = in.Now.Truncate(time.Microsecond) // as status stores it
	d := &decision{Input: in, analysis: &in.Spec.Analysis, status: in.Status.DeepCopy()}
	d.state = &d.status.State

	switch free := d.Leaving || d.abortsWhileSuspended(); {
	case d.frozen() && !free:
		d.answerRequest()
		d.hold(v1beta1.ReasonSuspended, "Suspended: nothing is released, repaired or rolled back until spec.suspend is unset")
	case d.Hold != nil && !free:
		if d.wait = d.Hold.DeepCopy(); d.Hold.Reason == v1beta1.ReasonConfigUnread {
			d.awaitOrStall(&converge.Wait{Reason: d.Hold.Reason, Message: d.Hold.Message})
		}
	default:
		d.advance()
	}
	if !d.blocked {
		d.stopDeadline()
	}
	hazards := d.hazards()
	d.deliverNotices()
	d.report(hazards)
	d.out.Reads = max(d.out.Reads, readsFor(in.Status, d.status))

	d.out.Status = d.status
	d.out.Calls = append(d.out.Calls, d.stageCalls...)
	d.publishKey()
	// The first comparison is stricter and much faster, and settles most decisions.
	d.out.Changed = !reflect.DeepEqual(d.status, in.Status) && !equality.Semantic.DeepEqual(d.status, in.Status)
	if d.out.Changed && !d.status.LeftByFlagger() {
		// Until the takeover, this says when Flagger last looked.
		d.status.LastTransitionTime = d.timestamp()
	}
	return d.out
}

// publishKey stores the controller's key before it is used, and leaves an idle Canary alone. Two leaders must not push each other's out.
func (d *decision) publishKey() {
	const kept = 3
	calls := len(d.out.Calls) > 0 || len(d.out.Events) > 0 && len(d.analysis.Hooks(v1beta1.HookEvent)) > 0
	if calls && len(d.analysis.Webhooks) > 0 && d.PublicKey != "" && !d.status.LeftByFlagger() && !slices.Contains(d.state.PublicKeys, d.PublicKey) {
		d.state.PublicKeys = last(append(d.state.PublicKeys, d.PublicKey), kept)
	}
}

func (d *decision) frozen() bool { return d.Suspended && !d.Leaving && !d.in(v1beta1.StageTerminating) }

func (d *decision) advance() {
	if d.in("") {
		d.initialize()
	}
	if !d.in("") && d.state.Successor == "" {
		d.watchTarget()
		d.watchSize()
		d.watchPrimary()
		converge.Observe(d.state, d.observed())
		d.watchRoute()
	}
	if d.Leaving && !d.in(v1beta1.StageTerminating) {
		if d.grouped() && d.status.Release.PromotedAt != nil {
			d.status.Group.Progress = v1beta1.GroupSucceeded
		}
		d.failGroup()
		d.beginHandBack()
	}
	d.answerRequest()
	for range maxMoves {
		if !d.in("", v1beta1.StageTerminating) {
			d.followGroup()
			d.followWaves()
		}
		d.entered = false
		if d.step(); !d.entered || d.frozen() {
			break
		}
	}
	d.showPods()
	d.out.Successor = d.state.Successor
	d.out.Managed = !d.in("") && d.state.Successor == ""
}

func (d *decision) step() {
	switch d.state.Stage {
	case v1beta1.StageInitializing:
		d.initializing()
	case v1beta1.StageIdle:
		d.idle()
	case v1beta1.StagePending:
		d.pending()
	case v1beta1.StageStarting:
		d.starting()
	case v1beta1.StageAnalysing:
		d.analysing()
	case v1beta1.StagePromoting:
		d.promoting()
	case v1beta1.StageFinalising:
		d.finalising()
	case v1beta1.StageWatching:
		d.watching()
	case v1beta1.StageRollingBack:
		d.rollingBack()
	case v1beta1.StageTerminating:
		d.terminating()
	}
}

// enter moves to a stage, or starts the current one again, with a new progress deadline and no round scheduled.
func (d *decision) enter(stage v1beta1.Stage) {
	d.state.Format, d.state.Stage, d.entered = v1beta1.StateFormat, stage, true
	if stage != v1beta1.StagePending {
		d.state.QueuedAt = nil
	}
	d.progressed()
	d.scheduleNothing()
}

func (d *decision) in(stages ...v1beta1.Stage) bool { return d.status.In(stages...) }

func (d *decision) report(hazards []v1beta1.Hazard) {
	if d.status.Policies = d.Rules.Notes; d.inCycle() {
		d.Warnings = append(slices.Clone(d.Warnings), "spec.analysis.after: "+v1beta1.WaveCycle)
	}
	events, wake := report.Write(d.status, report.Input{
		Stored: d.Status, Generation: d.Generation, Kind: d.Spec.TargetRef.Kind, Now: d.Now,
		Wait: d.wait, Blocked: d.blocked, WriteError: d.WriteError, Refusal: d.Refusal, Warnings: d.Warnings,
		Hazards: hazards, Notes: d.Notes,
		Leaving: d.Leaving, Suspended: d.Suspended, Standby: d.standsBy(),
		Unreleased:    d.Target.Exists && d.Target.ConfigError == "" && d.isNew(d.Target.Revision),
		HoldsPromoted: d.targetHolds(d.status.Promoted),
		PrimaryDown:   d.Primary.Endpoints == 0 && !d.Primary.Off,
	})
	d.out.Events = append(d.out.Events, events...)
	d.reached(wake)
	if d.wait != nil && d.wait.Until != nil {
		d.reached(d.wait.Until.Time)
	}
}

// reached reports whether a time has come, and otherwise asks to be woken for it.
func (d *decision) reached(t time.Time) bool {
	if !d.Now.Before(t) {
		return true
	}
	if d.out.Wake.IsZero() || t.Before(d.out.Wake) {
		d.out.Wake = t
	}
	return false
}

func (d *decision) after(delay time.Duration) *metav1.MicroTime { return micro(d.Now.Add(delay)) }

func (d *decision) timestamp() metav1.Time { return metav1.NewTime(d.Now.Truncate(time.Second)) }

func micro(t time.Time) *metav1.MicroTime { return &metav1.MicroTime{Time: t} }
