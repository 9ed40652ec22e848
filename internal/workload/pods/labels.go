package pods

import (
	"cmp"

	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload/podlabels"
)

// labelPods reads no pod unless some need labels. The target's pods become the primary's kind once their revision is promoted.
func (p *pair) labelPods(labels *v1beta1.PodLabels, shared map[string]string, promoted string) (changes object.Changes) {
	if p.Spec.PodLabels == nil && p.both() == nil {
		return nil
	}
	labels = cmp.Or(labels, &v1beta1.PodLabels{})
	targets := labels.Canary
	if target := p.seen.Target; (target.Revision.ID == promoted || target.Restored) && p.seen.Canary.Updated {
		targets = labels.Primary
	}
	for i, o := range []*object.Object{p.target, p.primary, p.baseline} {
		if o != nil {
			all := k8slabels.Merge([]map[string]string{targets, labels.Primary, labels.Baseline}[i], shared)
			changes = append(changes, podlabels.Set(object.PodsOf(p.View, object.RefOf(o)), all)...)
		}
	}
	return changes
}
