package call

import (
	"cmp"
	"context"
	"errors"
	"math"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/policy"
	"github.com/sluice-dev/sluice/internal/outbound/metric"
	"github.com/sluice-dev/sluice/internal/router"
)

// verify gives the worst of the load balancers' answers.
func (r *Runner) verify(ctx context.Context, all []router.Expectation) *policy.Verified {
	worst := &policy.Verified{Healthy: math.MaxInt, Serving: math.MaxInt}
	for _, expected := range all {
		healthy, err := r.balancers.Verify(ctx, expected)
		if worst.Healthy, worst.Serving = min(worst.Healthy, healthy.Canary), min(worst.Serving, healthy.Primary); err != nil {
			worst.Pending = cmp.Or(worst.Pending, err.Error())
		}
	}
	return worst
}

// fromTargetGroup prepares a built-in metric from the series that AWS keeps of a side's target group.
func (r *round) fromTargetGroup(ctx context.Context, m *v1beta1.Metric) (source metric.Source, text string, err error) {
	if len(r.subject.Expected) == 0 {
		return source, "", errors.New("the Ingress does not exist")
	}
	expected := r.subject.Expected[0]
	side := expected.Canary
	if r.subject.Primary {
		side = expected.Primary
	}
	series, err := r.balancers.Series(ctx, expected.Host, side)
	if text = series.Duration(); m.Name == v1beta1.RequestSuccessRate {
		text = series.SuccessRate()
	}
	return metric.Source{Spec: v1beta1.MetricProvider{Type: "cloudwatch", Region: series.Region}, Trusted: true}, text, err
}
