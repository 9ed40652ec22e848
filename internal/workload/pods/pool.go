package pods

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/sluice-dev/sluice/internal/core/plan"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
)

// pooledKey is on a primary all of whose pods bear poolLabel. Until then, a Service that selected by it would miss some.
const pooledKey = "sluice.dev/pooled"

// pool is the value of poolLabel, or "" unless a weight is a share of the pods.
func (p *pair) pool() string {
	if !p.ByPods() {
		return ""
	}
	return p.poolName()
}

func (p *pair) poolName() string {
	return object.Shorten(p.Spec.TargetRef.Name, validation.LabelValueMaxLength)
}

// poolSelector is nil while it would not take in every pod of the primary.
func (p *pair) poolSelector() map[string]string {
	if p.pool() == "" || marksOf(p.primary).pool == "" || object.Annotation(p.primary, pooledKey) == "" {
		return nil
	}
	return map[string]string{poolLabel: p.pool()}
}

// pooled gives the primary its label. One that had another provider before is rolled for that.
func (p *pair) pooled(next *object.Object) *object.Object {
	switch {
	case p.pool() == "":
		return annotate(next, pooledKey, "")
	case p.primary != nil && marksOf(p.primary).pool == "":
		next = object.Set(next, withPreStopSleep(object.MapAt(next.Object, "spec", "template"), p.Spec.Propagation()), "spec", "template")
		next = annotate(next, pooledKey, "")
	case p.primary == nil || p.seen.Primary.Updated:
		next = annotate(next, pooledKey, "true")
	}
	return marks{pool: p.pool()}.on(next)
}

// setting is a field of the target's spec, for the primary. One that has given pods up to the canary must not lose more as it rolls.
func (p *pair) setting(spec object.Map, field string) any {
	strategy := object.MapAt(spec, field)
	if field != "strategy" || !p.ByPods() || strategy["type"] == "Recreate" {
		return spec[field]
	}
	surge := object.Get(strategy, "rollingUpdate", "maxSurge")
	if countOf(surge, 1, true) == 0 {
		surge = "25%"
	}
	return object.Map{"type": "RollingUpdate", "rollingUpdate": object.Map{"maxSurge": surge, "maxUnavailable": int64(0)}}
}

func (p *pair) checkPool() {
	if !p.ByPods() || p.target == nil {
		return
	}
	findings, side := &p.seen.Findings, p.seen.Primary
	if primary, canary := p.services.Targets(); !p.Spec.IsWorker() && primary.Differ(canary) && p.Spec.Analysis.Iterations == 0 && !p.Spec.SkipAnalysis {
		findings.Refuse("spec.targetRef", "this revision moves a port, and one Service cannot lead to both; name the port in the containers and in targetPort, or release it with iterations")
	}
	if p.Spec.IsWorker() && object.Get(p.target.Object, "spec", "strategy", "type") == "Recreate" {
		findings.Warn("spec.targetRef", "a release runs two revisions side by side, whatever the strategy Recreate says; a worker that must run alone cannot have a Canary")
	}
	workload.WarnOfShares(findings, &p.Spec.Analysis, cmp.Or(side.Min, p.Records.Base, side.Replicas, p.seen.Canary.Replicas), func(pods, weight int) (int, int) {
		canary, primary := plan.Pods(pods, weight)
		if side.Max > 0 {
			primary, canary = pods, min(plan.PodsBeside(pods, weight), p.seen.Canary.Max)
		}
		return canary, canary + primary
	})
}
