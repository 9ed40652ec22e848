// Package sim holds the production engine to the guarantees of docs/internals/guarantees.md, on a virtual clock.
//
// Package world is the virtual cluster. Package faults draws an application, a Canary and faults from a
// seed. Package invariants has an observer for each guarantee.
//
// A seed fixes the target (Deployment, DaemonSet, Service or Knative Service), the router (Gateway API, Contour, Knative or none)
// and the spec, which may have steps, windows, a queue, metric policies, deadlines, a watch and a comparison. The world moves on
// during each of the controller's requests, and these things happen in it:
//
//   - The controller crashes before or after a write, restarts onto old lists, has stalled watches or a second leader, or is frozen before a write.
//   - The API server has conflicts and outages. A write times out and is lost, applied, or applied later.
//   - Pods are slow or die, endpoints and routes are late, the router stalls, and an HPA or KEDA follows a changing load.
//   - Other writers change labels, annotations, finalizers and weights. GitOps applies and prunes.
//   - Gates close, checks fail or hang, requests stop, and a rollback hook says yes.
//   - The user changes images and config, reverts, makes valid and invalid edits, suspends, deletes and creates again.
//   - An operator aborts, pauses, promotes, approves, retries and undoes.
//
// TestGuaranteesHoldInEveryShape draws the same faults for the provider replicas, workers, StatefulSets and baselines, with an observer
// that counts pods. Groups and waves run on three clusters, with fewer kinds of fault and observers of their own.
//
// The cluster is a model. It has one Canary, and a second that only holds a place in its queue. It has no schemas, no admission and
// almost no defaults, and its traffic is steady and never slow. The caches, the work queue and the pool of calls are models too, and
// hooks and metrics are answered without HTTP. Other routers, edits of steps and -max-concurrent-releases are left to test/e2e.
//
// To add a field of the spec, add an option to faults/scenario.go or faults/plans.go. To add something that happens, add a line to
// a table in faults/events.go. Either changes what each seed stands for. So a seed that found a bug is kept in regressions_test.go
// with the names of what it drew, and with a sign that its situation was reached.
package sim

import (
	"github.com/sluice-dev/sluice/internal/sim/faults"
	"github.com/sluice-dev/sluice/internal/sim/invariants"
	"github.com/sluice-dev/sluice/internal/sim/world"
)

// Run plays the run of a case. If that breaks a guarantee, the report has its trace.
func Run(c faults.Case) faults.Report {
	if report := play(c, false); report.Violation == nil {
		return report
	}
	return Replay(c)
}

// Replay plays the same run as [Run], and keeps its trace.
func Replay(c faults.Case) faults.Report { return play(c, true) }

func play(c faults.Case, traced bool) (report faults.Report) {
	r := faults.NewRun(c, &report)
	r.Observers = append(r.Observers, invariants.ObserversOf(r, c.Shape != "")...)
	if traced {
		r.KeepTrace()
	}
	defer func() {
		if cause := recover(); cause != nil {
			report.Violation = world.ViolationOf(cause)
		}
		report.Passes = r.Passes
	}()
	defer r.Close()
	r.Live()
	return report
}
