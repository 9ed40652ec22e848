package world

import (
	"slices"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/judge"
	"github.com/sluice-dev/sluice/internal/core/policy"
)

const callLag = 20 * time.Millisecond

// receivers is the webhooks, metric providers and chat services.
type receivers struct {
	w *World
	// ContraryUntil says until when hooks of a type give the unusual answer: yes for rollback, no for all others.
	ContraryUntil map[v1beta1.HookType]time.Duration
	// SlowUntil holds up the answers, but for those of rollback hooks.
	SlowUntil time.Duration
	Measure   func(v1beta1.Metric, Side) judge.Reading
	// Count answers the comparison.
	Count func() *judge.Counts
}

// Answer is a call that has ended.
type Answer struct {
	policy.Call
	By *Process
	// Release and step are those of the status that asked for the call.
	Release int64
	Step    int
	Result  policy.Result
}

func (r *receivers) call(by *Process, canary *v1beta1.Canary, call policy.Call, done func(policy.Result)) *Timer {
	w := r.w
	w.Calls++
	a := Answer{Call: call, By: by}
	if current := canary.Status.Release; current != nil {
		a.Release, a.Step = current.Number, current.Step
	}
	at := w.Now + callLag
	if call.Type != v1beta1.HookRollback {
		at = max(at, r.SlowUntil)
	}
	return w.at(at, func() {
		a.Result = r.reply(&canary.Spec.Analysis, call)
		for _, o := range w.Observers {
			o.Answered(a)
		}
		done(a.Result)
	})
}

func (r *receivers) reply(analysis *v1beta1.Analysis, call policy.Call) (result policy.Result) {
	if notice := call.Notice; notice != nil {
		if r.w.Now < r.ContraryUntil[v1beta1.HookPostRollout] {
			return policy.Result{Refused: &policy.Refusal{Name: notice.Name, Cause: "connection refused", Undelivered: true}}
		}
		return policy.Result{Passed: []string{notice.Name}}
	}
	if call.Verify {
		// The load balancer finds a ready pod healthy at once.
		canary, primary := len(r.w.Target.Serving(Canary)), len(r.w.Target.Serving(Primary))
		return policy.Result{Verified: &policy.Verified{Healthy: canary, Serving: canary + primary}}
	}
	if call.Counts != nil && r.Count != nil {
		return policy.Result{Counts: r.Count()}
	}
	contrary := r.w.Now < r.ContraryUntil[call.Type]
	for _, hook := range analysis.Hooks(call.Type) {
		switch {
		case call.Type == v1beta1.HookRollback && !contrary, call.Primary, slices.Contains(call.Skip, hook.Name):
		case call.Type != v1beta1.HookRollback && contrary:
			result.Refused = &policy.Refusal{Name: hook.Name, Cause: "403 Forbidden"}
			return result
		default:
			result.Passed = append(result.Passed, hook.Name)
		}
	}
	if call.Type == v1beta1.HookRollout {
		for _, metric := range analysis.Metrics {
			result.Readings = append(result.Readings, r.Measure(metric, measured(call)))
		}
	}
	return result
}

func measured(call policy.Call) Side {
	if call.Primary {
		return Primary
	}
	return Canary
}
