package pods

import (
	"slices"

	"github.com/sluice-dev/sluice/internal/kube/object"
)

// A load balancer that sends requests straight to pods finds each one healthy some seconds after Kubernetes does.

// gateLabel on a namespace has the AWS Load Balancer Controller keep a new pod unready until then.
const gateLabel = "elbv2.k8s.aws/pod-readiness-gate-inject"

// outrunsBalancer reports whether a rolling update could stop every healthy target before a new one is.
func (p *pair) outrunsBalancer() bool {
	if p.both() == nil {
		return false
	}
	namespace, _ := object.Lookup(p.View, object.Namespace.Named("", p.Owner.Namespace))
	return object.String(object.Content(namespace), "metadata", "labels", gateLabel) != "enabled"
}

// both is the selector for an overlap, or nil. Running pods get its label, since the target's must not restart for it.
func (p *pair) both() map[string]string {
	if !p.Overlaps || p.ByPods() {
		return nil
	}
	return map[string]string{poolLabel: p.poolName()}
}

// unlabelled reports whether the selector for an overlap would miss a pod.
func (p *pair) unlabelled() bool {
	lacks := func(pod *object.Object) bool {
		return !object.Deleting(pod) && object.String(pod.Object, "metadata", "labels", poolLabel) != p.poolName()
	}
	return p.both() != nil && slices.ContainsFunc([]*object.Object{p.target, p.primary}, func(o *object.Object) bool {
		return o != nil && slices.ContainsFunc(object.PodsOf(p.View, object.RefOf(o)), lacks)
	})
}
