package policy_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/judge"
	"github.com/sluice-dev/sluice/internal/core/policy"
)

const (
	staff     = `match: [{headers: {x-staff: {exact: "yes"}}}]`
	oneMetric = `metrics: [{name: m, query: q, interval: 10s, threshold: 1}]`
)

// timeline lists each split since a time, with how long it held.
func (w *world) timeline(since time.Time) (lines []string) {
	for i, split := range w.splits[:len(w.splits)-1] {
		if !split.at.Before(since) && split.ReachesCanary() {
			lines = append(lines, fmt.Sprintf("%d/%d %s", split.Weight, len(split.Match), w.splits[i+1].at.Sub(split.at)))
		}
	}
	return lines
}

func TestStepsHoldForTheirOwnDurations(t *testing.T) {
	w := newWorld(t, `steps: [{`+staff+`, duration: 25s}, {weight: 5, duration: 2s}, {weight: 40}, {weight: 80, duration: 1h}], `+oneMetric)
	start, rounds := w.now, 0
	w.read = func(string, policy.Call) judge.Reading { rounds++; return value(0) }
	w.push("v2")
	w.expectWeight(0)
	w.run(2 * time.Hour)
	w.expectPhase(v1beta1.PhaseSucceeded)
	if got, want := w.timeline(start), []string{"100/1 25s", "5/0 2s", "40/0 10s", "80/0 1h0m0s"}; !slices.Equal(got, want) || rounds != 3+1+1+360 {
		t.Errorf("steps %q with %d rounds", got, rounds)
	}
}

func TestLongStepIsRolledBackAtItsFirstFailedCheck(t *testing.T) {
	w := newWorld(t, `steps: [{weight: 5, duration: 1h}], `+oneMetric)
	w.push("v2")
	w.run(time.Minute)
	w.read = breach
	w.run(10 * time.Second)
	w.expectFailure(v1beta1.ReasonThresholdReached)
}

func TestWeightOfAMatchNeverAppliesToAllRequests(t *testing.T) {
	for name, change := range map[string]func(*world){
		"the match becomes a weight": func(w *world) { w.edit(`steps: [{weight: 20}]`) },
		"steps become stepWeight":    func(w *world) { w.edit(`stepWeight: 20, maxWeight: 20`) },
		"traffic returns in steps":   func(w *world) { w.spec.Analysis.StepWeightPromotion = 30 },
	} {
		w := newWorld(t, `steps: [{`+staff+`}]`)
		w.push("v2")
		change(w)
		w.run(time.Hour)
		w.expectPhase(v1beta1.PhaseSucceeded)
		if slices.ContainsFunc(w.splits, func(s timedSplit) bool { return s.Weight > 20 && len(s.Match) == 0 }) {
			t.Errorf("%s: %+v", name, w.splits)
		}
	}
}

func TestEditOfThePlanSkipsNoStep(t *testing.T) {
	w := newWorld(t, `stepWeight: 10, maxWeight: 50`)
	start := w.now
	w.push("v2")
	w.run(25 * time.Second)
	w.edit(`steps: [{weight: 20}, {weight: 60}, {weight: 90}]`)
	w.run(time.Hour)
	if got, want := w.timeline(start), []string{"10/0 10s", "20/0 10s", "30/0 5s", "20/0 5s", "60/0 10s", "90/0 10s"}; !slices.Equal(got, want) {
		t.Errorf("steps %q", got)
	}
}

func TestStepWaitsForItsApproval(t *testing.T) {
	plan := `interval: 5m, steps: [{weight: 10, name: soak, approval: true}, {weight: 50, approval: true, approvalDeadline: 30m}], ` + oneMetric
	w := newWorld(t, plan)
	w.push("v2")
	if w.ask(v1beta1.VerbApprove).Accepted {
		t.Error("a step was approved before its end")
	}
	w.run(time.Hour)
	if wait := w.expectWait(v1beta1.ReasonGateClosed); wait.Gate != "soak" || wait.GateType != v1beta1.GateApproval || wait.Until != nil {
		t.Errorf("the wait is %+v", wait)
	}
	w.do(v1beta1.VerbApprove)
	w.run(30 * time.Minute)
	w.expectWeight(50)
	w.run(5 * time.Minute)
	w.expectFailure(v1beta1.ReasonGateDeadline)
}

func TestGateWaitsForEverUnlessItHasADeadline(t *testing.T) {
	for _, hookType := range []string{"confirm-rollout", "confirm-traffic-increase", "confirm-promotion"} {
		w := newWorld(t, `stepWeights: [10], interval: 5m, webhooks: [{name: gate, url: "http://h", type: `+hookType+`}]`)
		w.closed["gate"] = true
		w.push("v2")
		w.run(2 * time.Hour)
		if wait := w.expectWait(v1beta1.ReasonGateClosed); w.now.Sub(wait.Since.Time) < time.Hour || wait.GateType != hookType {
			t.Errorf("the wait is %+v", wait)
		}
		w.spec.Analysis.Webhooks[0].Deadline = "3h"
		w.run(time.Hour - time.Second)
		w.expectWait(v1beta1.ReasonGateClosed)
		w.run(5*time.Minute + time.Second)
		w.expectFailure(v1beta1.ReasonGateDeadline)
	}
}

func TestWindowHoldsStartAndStepsAcrossAChangeOfTheClocks(t *testing.T) {
	w := newWorld(t, `steps: [{weight: 10, duration: 2h}, {weight: 50}], interval: 10m, `+oneMetric+`,
		windows: [{days: [Fri, Monday], start: "14:00", end: "15:00", timeZone: Europe/Berlin}]`)
	w.push("v2")
	if w.expectWait(v1beta1.ReasonWindowClosed); w.seen.Canary.Replicas != 0 {
		t.Error("pods started outside the window")
	}
	w.run(48 * time.Hour)
	w.expectWeight(10)
	w.expectWait(v1beta1.ReasonWindowClosed)
	w.run(48 * time.Hour)
	w.expectPhase(v1beta1.PhaseSucceeded)
	// Summer time began on the Sunday between.
	if first, second := w.splits[1].at.UTC().Format("Mon 15:04"), w.splits[2].at.UTC().Format("Mon 15:04"); first != "Fri 13:00" || second != "Mon 12:00" {
		t.Errorf("the steps began %s and %s UTC", first, second)
	}
}

func TestRollbackIgnoresAClosedWindow(t *testing.T) {
	w := newWorld(t, threeSteps+`, windows: [{start: "12:00", end: "12:01"}]`)
	w.run(55 * time.Second)
	w.push("v2")
	w.run(time.Hour)
	w.expectWait(v1beta1.ReasonWindowClosed)
	w.read = breach
	w.run(10 * time.Second)
	w.expectFailure(v1beta1.ReasonThresholdReached)
}

func TestQueuedReleaseKeepsItsPlaceAndStartsWhenAdmitted(t *testing.T) {
	w := newWorld(t, allHooks)
	w.seen.Place = policy.Place{Limited: true, Position: 2, Limit: 1, Queue: "the queue"}
	w.push("v2")
	since := w.status.State.QueuedAt
	w.run(time.Hour)
	w.push("v3")
	if wait := w.expectWait(v1beta1.ReasonQueued); wait.Position != 2 || !w.status.State.QueuedAt.Equal(since) || w.seen.Canary.Replicas != 0 {
		t.Fatalf("the wait is %+v, queued at %v", wait, w.status.State.QueuedAt)
	}
	w.closed["start"], w.seen.Place.Admitted = true, true
	w.settle()
	if w.expectWait(v1beta1.ReasonGateClosed); w.status.State.QueuedAt != nil {
		t.Error("a release behind a closed gate holds a place")
	}
	w.closed["start"] = false
	w.run(time.Hour)
	w.expectPhase(v1beta1.PhaseSucceeded)
}

func TestMetricPolicies(t *testing.T) {
	always := func(r judge.Reading) func(time.Duration) judge.Reading {
		return func(time.Duration) judge.Reading { return r }
	}
	until := func(end time.Duration, r judge.Reading) func(time.Duration) judge.Reading {
		return func(age time.Duration) judge.Reading {
			if age < end {
				return r
			}
			return judge.Reading{Values: []float64{0}, Requests: 100}
		}
	}
	none, down := judge.Reading{}, judge.Reading{Error: "503"}
	for _, c := range []struct {
		policy  string
		reading func(age time.Duration) judge.Reading
		failure string
		takes   time.Duration
	}{
		{"", always(none), v1beta1.ReasonThresholdReached, 30 * time.Second},
		{"onNoData: pass", always(none), "", 20 * time.Second},
		{"onNoData: pass", always(down), v1beta1.ReasonThresholdReached, 30 * time.Second},
		{"onNoData: pass", always(value(5)), v1beta1.ReasonThresholdReached, 30 * time.Second},
		{"onNoData: wait", until(5*time.Minute, none), "", 310 * time.Second},
		{"onNoData: wait", always(none), v1beta1.ReasonDeadlineExceeded, 610 * time.Second},
		{"onError: pass", always(down), "", 20 * time.Second},
		{"onError: wait", until(time.Minute, down), "", 70 * time.Second},
		{"warmUp: 1m", until(time.Minute, value(5)), "", 70 * time.Second},
		{"warmUp: 1m", always(value(5)), v1beta1.ReasonThresholdReached, 80 * time.Second},
		{"failureLimit: 1", always(value(5)), v1beta1.ReasonMetricLimit, 10 * time.Second},
		{"failureLimit: 6", until(time.Minute, value(5)), "", 70 * time.Second},
		{"minRequests: 50", until(time.Minute, judge.Reading{Values: []float64{5}, Requests: 3}), "", 70 * time.Second},
		{"minRequests: 50, onNoData: fail", always(judge.Reading{Values: []float64{0}, Requests: 3}), v1beta1.ReasonThresholdReached, 30 * time.Second},
		{"reportOnly: true", always(value(5)), "", 20 * time.Second},
	} {
		t.Run(c.policy, func(t *testing.T) {
			w := newWorld(t, `stepWeights: [10, 20], threshold: 3, metrics: [{name: m, query: q, interval: 10s, threshold: 1, `+c.policy+`}]`)
			start := w.now
			w.read = func(string, policy.Call) judge.Reading { return c.reading(w.now.Sub(start)) }
			w.push("v2")
			if w.run(time.Hour); c.failure == "" {
				w.expectPhase(v1beta1.PhaseSucceeded)
			} else {
				w.expectFailure(c.failure)
			}
			if took := w.status.Release.FinishedAt.Sub(start); took != c.takes {
				t.Errorf("it took %s, not %s", took, c.takes)
			}
		})
	}
}

func TestPauseIsShownAndSparesAnApprovalsDeadline(t *testing.T) {
	w := newWorld(t, `steps: [{weight: 10, approval: true, approvalDeadline: 1m}], `+oneMetric)
	w.push("v2")
	w.run(30 * time.Second)
	w.do(v1beta1.VerbPause)
	w.run(2 * time.Minute)
	w.expectWait(v1beta1.ReasonPaused)
	w.do(v1beta1.VerbResume)
	w.run(50 * time.Second)
	w.expectWait(v1beta1.ReasonGateClosed)
	w.run(10 * time.Second)
	w.expectFailure(v1beta1.ReasonGateDeadline)
}

func TestOnlyTheLastCheckSaysWhetherAReleaseIsFailing(t *testing.T) {
	const metric = `name: m, query: q, interval: 10s, threshold: 1`
	for name, c := range map[string]struct {
		analysis string
		// passes is how long the checks pass before they fail.
		passes time.Duration
	}{
		"a metric":                    {`steps: [{weight: 10, duration: 1h}], threshold: 9, metrics: [{` + metric + `}]`, 0},
		"a metric with its own limit": {`steps: [{weight: 10, duration: 1h}], metrics: [{` + metric + `, failureLimit: 9}]`, 0},
		"a hook":                      {`steps: [{weight: 10, duration: 1h}], threshold: 9, webhooks: [{name: h, url: "http://h"}]`, 0},
		"a pre-rollout hook":          {`steps: [{weight: 10, duration: 1h}], threshold: 9, webhooks: [{name: h, type: pre-rollout, url: "http://h"}]`, 0},
		"a watch":                     {`stepWeights: [10], watch: {duration: 1h, threshold: 9}, metrics: [{` + metric + `}]`, time.Minute},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.analysis)
			w.read = func(string, policy.Call) judge.Reading { return value(map[bool]float64{true: 5}[w.closed["h"]]) }
			w.closed["h"] = c.passes == 0
			w.push("v2")
			w.run(c.passes)
			for _, failing := range []bool{true, false} {
				w.closed["h"] = failing
				if w.run(10 * time.Second); w.status.State.Checks.Failed != failing {
					t.Errorf("failing is not %t: %s", failing, w.status.Message)
				}
			}
		})
	}
}
