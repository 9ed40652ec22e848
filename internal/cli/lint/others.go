package lint

import (
	"cmp"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-dev/sluice/api/v1alpha1"
	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/controller/reconcile"
	"github.com/sluice-dev/sluice/internal/core/releasepolicy"
	"github.com/sluice-dev/sluice/internal/kube/object"
)

// learnPolicy checks a policy, and keeps one that is right for the Canaries.
func (c *controller) learnPolicy(s *subject) v1beta1.Findings {
	findings := probe(s, releasepolicy.Check)
	if policy, err := reconcile.DecodePolicy(s.stored); err == nil && len(findings.Errors)+len(s.Errors) == 0 {
		c.policies = append(c.policies, policy)
		slices.SortStableFunc(c.policies, func(a, b *v1alpha1.ReleasePolicy) int { return cmp.Compare(a.Name, b.Name) })
	}
	return findings
}

// policiesOf takes the labels of the Canary's namespace from the files, if that is among them.
func (c *controller) policiesOf(s *subject) []*v1alpha1.ReleasePolicy {
	labels := map[string]string{corev1.LabelMetadataName: s.ref.Namespace}
	for _, other := range c.others {
		if other.Object.GetKind() == object.Namespace.Kind && other.Object.GetName() == s.ref.Namespace {
			maps.Copy(labels, other.Object.GetLabels())
		}
	}
	return slices.DeleteFunc(slices.Clone(c.policies), func(p *v1alpha1.ReleasePolicy) bool { return !releasepolicy.Picks(p, labels, s.stored.GetLabels()) })
}

func (c *controller) specOf(namespace, name string, near *subject) *v1beta1.CanarySpec {
	found := c.find(object.Canary.Named(namespace, name), near.File)
	if found == nil {
		return nil
	}
	spec, _ := reconcile.DecodeSpec(object.MapAt(found.stored.Object, "spec"))
	return spec
}

// checkOthers holds a Canary against the other Canaries among the files.
func (c *controller) checkOthers(s *subject, spec *v1beta1.CanarySpec) v1beta1.Findings {
	findings := spec.ValidateOthers(s.ref.Namespace, s.ref.Name)
	if len(findings.Errors) > 0 {
		return findings
	}
	findings.Add(reconcile.CheckGroup(s.ref.Name, spec.Analysis.Group, func(name string) *v1beta1.CanarySpec { return c.specOf(s.ref.Namespace, name, s) }))
	reached := map[object.Ref]bool{}
	var walk func(namespace string, from *v1beta1.CanarySpec)
	walk = func(namespace string, from *v1beta1.CanarySpec) {
		for _, wave := range from.Analysis.After {
			ref := object.Canary.Named(cmp.Or(wave.Namespace, namespace), wave.Name)
			if earlier := c.specOf(ref.Namespace, ref.Name, s); wave.Cluster == "" && earlier != nil && !reached[ref] {
				reached[ref] = true
				walk(ref.Namespace, earlier)
			}
		}
	}
	if walk(s.ref.Namespace, spec); reached[s.ref] {
		findings.Refuse("spec.analysis.after", v1beta1.WaveCycle)
	}
	return findings
}
