package reconcile

import (
	"cmp"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/releasepolicy"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/router"
	"github.com/sluice-dev/sluice/internal/router/providers"
	"github.com/sluice-dev/sluice/internal/workload"
	"github.com/sluice-dev/sluice/internal/workload/kinds"
	"github.com/sluice-dev/sluice/internal/workload/snapshot"
)

// resolvedSpec is the cluster as seen through one spec.
type resolvedSpec struct {
	// id is the spec's hash, and fields is the spec as it was written.
	id     string
	fields object.Map
	canary *v1beta1.Canary
	owner  object.Owner
	// sound says that the spec itself is valid, whatever the cluster lacks.
	sound    bool
	findings v1beta1.Findings
	// workload is nil for a kind that cannot be released.
	workload workload.Workload
	seen     workload.Seen
	routes   []router.Route
	routing  routing
	rules    releasepolicy.Rules
}

func (s *resolvedSpec) spec() *v1beta1.CanarySpec { return &s.canary.Spec }

func (p *pass) look(id string, fields object.Map) *resolvedSpec {
	spec, findings := DecodeSpec(fields)
	s := &resolvedSpec{id: id, fields: fields, findings: findings, rules: releasepolicy.Apply(spec, p.policies.picked)}
	s.rules.Unknown = cmp.Or(p.policies.unknown, s.rules.Unknown)
	s.canary = &v1beta1.Canary{
		TypeMeta: metav1.TypeMeta{APIVersion: object.Canary.APIVersion, Kind: object.Canary.Kind},
		ObjectMeta: metav1.ObjectMeta{
			Namespace: p.Namespace, Name: p.Name, UID: p.canary.GetUID(), Generation: p.canary.GetGeneration(),
			Labels: p.canary.GetLabels(), Annotations: p.canary.GetAnnotations(),
		},
		Spec: *spec,
	}
	s.owner = object.Owner{Namespace: p.Namespace, Name: p.Name, CanaryGone: p.departed}
	if !spec.HandsBack() {
		s.owner.Collect = string(p.canary.GetUID())
	}

	var routes []router.Route
	if len(findings.Errors) == 0 {
		var routeFindings v1beta1.Findings
		routes, routeFindings = providers.Resolve(s.canary, p.engine.Routers)
		s.findings = spec.Validate(p.status.Phase != "")
		s.findings.Add(spec.ValidateOthers(p.Namespace, p.Name))
		s.findings.Add(routeFindings)
	}
	observe, built := kinds.For(spec.TargetRef)
	if !built {
		s.findings.Refuse("spec.targetRef.kind", "a target of kind %q cannot be released; use a Deployment, a DaemonSet, a StatefulSet or a Service", spec.TargetRef.Kind)
		return s
	}
	s.sound = len(s.findings.Errors) == 0
	p.lookAtWorkload(s, observe, routes)
	if !s.sound {
		s.findings.Hazards = nil
		return s
	}
	s.findings.Add(releasepolicy.Enforce(spec, routes[0].Router.Features().Weights, p.policies.picked))
	s.findings.Add(CheckGroup(p.Name, spec.Analysis.Group, p.memberSpec))
	if p.policies.forbidden {
		s.findings.Warn("spec", "the controller may not list releasepolicies.sluice.dev, so none applies; add them to its role")
	}
	p.findRoutes(s, routes)
	s.routing = p.renderRoutes(s, p.status)
	s.findings.Add(s.routing.findings)
	running := p.running(s)
	if s.findings.Add(p.view.blindSpots(running)); !running {
		s.findings.Enforce(nil)
	}
	if p.engine.Check != nil {
		s.findings.Add(p.engine.Check(s.canary, func(kind object.Kind, namespace, name string) *object.Object {
			return p.view.Get(kind.Named(namespace, name))
		}))
	}
	return s
}

// running reports whether a primary has traffic. From then on, refusing the Canary would mend nothing.
func (p *pass) running(s *resolvedSpec) bool {
	return !p.status.In("") && !p.status.State.Traffic.Untouched || p.status.LeftByFlagger() || s.seen.Primary.Exists && s.routing.apex.OnPrimary
}

// findRoutes completes the routes that the spec names with those that are found by where they lead.
func (p *pass) findRoutes(s *resolvedSpec, named []router.Route) {
	for i, route := range named {
		route.Input.Workload, route.Input.Owner.CanaryGone = s.seen.Routing, s.owner.CanaryGone
		inputs, view := []router.Input{route.Input}, p.viewFor(route.Router, s.owner)
		if finder, ok := route.Router.(router.Finder); ok && i == 0 {
			var findings v1beta1.Findings
			inputs, findings = finder.Find(route.Input, view)
			s.findings.Add(findings)
		}
		for _, route.Input = range inputs {
			s.routes = append(s.routes, route)
			if inspector, ok := route.Router.(router.Inspector); ok {
				s.findings.Add(inspector.Inspect(route.Input, view))
			}
		}
	}
}

func (p *pass) lookAtWorkload(s *resolvedSpec, observe kinds.Observer, routes []router.Route) {
	var names []string
	overlaps := false
	for _, route := range routes {
		_, verifies := route.Router.(router.Verifier)
		names, overlaps = append(names, route.Provider), overlaps || verifies
	}
	field := "spec.targetRef"
	if s.spec().AutoscalerRef != nil {
		field = "spec.autoscalerRef"
	}
	findings, _ := p.view.served(field, func() v1beta1.Findings {
		s.workload = observe(workload.Input{
			Settings: p.engine.Workloads, Owner: s.owner, UID: string(p.canary.GetUID()),
			Spec: s.spec(), Providers: names, Overlaps: overlaps, Records: workload.RecordsOf(p.status), View: p.view, Configs: p.configs, SpecGeneration: p.specGeneration,
		})
		s.seen = s.workload.Seen()
		return s.seen.Findings
	})
	s.findings.Add(findings)
}

// acceptedAnalysis is that of a recorded spec or, if the record is lost, of the written one.
func (p *pass) acceptedAnalysis(record string) *v1beta1.Analysis {
	fields := snapshot.Store{Owner: object.Owner{Namespace: p.Namespace, Name: p.Name}, View: p.view}.Data(snapshot.RoleSpec, record)
	if fields == nil {
		fields = object.MapAt(p.canary.Object, "spec")
	}
	spec, _ := DecodeSpec(fields)
	return &spec.Analysis
}

// lookToLeave makes do with an invalid spec. A hand-back needs no analysis, and must find the routes that lead to the primary.
func (p *pass) lookToLeave(s *resolvedSpec) {
	plain := object.With(object.With(s.fields, nil, "canaryAnalysis"), object.Map{"iterations": int64(1)}, "analysis")
	s.sound, s.routes = true, p.look(s.id, plain).routes
	s.routing = p.renderRoutes(s, p.status)
}

// maxWarnings bounds the status. The rest show as the first are mended.
const maxWarnings = 32

// choose picks the spec to act on: the one that is written or, where that cannot take effect, the last one accepted.
func (p *pass) choose() {
	fields := object.MapAt(p.canary.Object, "spec")
	written := p.look(object.Hash(fields), fields)
	p.resolved = written
	p.observed.Refusal, p.observed.Suspended = written.findings.Refusal(), written.spec().Suspend
	p.observed.Abandon = p.observed.Deleted && !written.spec().HandsBack()
	for _, warning := range written.findings.Warnings[:min(len(written.findings.Warnings), maxWarnings)] {
		p.observed.Warnings = append(p.observed.Warnings, warning.Error())
	}

	state := &p.status.State
	recorded := p.specs(written).Data(snapshot.RoleSpec, state.Spec)
	if state.Stage == "" || state.Spec == written.id || recorded == nil {
		return
	}
	accepted := p.look(state.Spec, recorded)
	// A Canary that runs lives with its hazards, and takes no edit that brings a new one.
	if sameApplication(accepted.spec(), written.spec()) {
		written.findings.Enforce(accepted.findings.Hazards)
		p.observed.Refusal = written.findings.Refusal()
	}
	// What the cluster lacks for both specs does not speak against the edit.
	worse := !written.sound || slices.ContainsFunc(written.findings.Errors, func(f v1beta1.Finding) bool {
		return !slices.Contains(accepted.findings.Errors, f)
	})
	switch was, now := accepted.spec(), written.spec(); {
	case p.status.In(v1beta1.StageTerminating) && (worse || !sameApplication(was, now) || !sameRoutes(was, now)):
	case worse:
	case !sameApplication(was, now):
		p.observed.Leaving = !p.observed.Suspended
	case !sameRoutes(was, now) && (p.observed.Deleted || underWay(state)):
		p.observed.Warnings = append(p.observed.Warnings, "spec: this edit changes the routes, so it takes effect when the release has ended")
	default:
		return
	}
	p.resolved = accepted
	p.renamed = !p.observed.Deleted && !worse && sameTarget(accepted.spec(), written.spec()) && accepted.service() != written.service()
}

func (p *pass) departed(name string) bool {
	return p.view.Get(object.Canary.Named(p.Namespace, name)) == nil
}

func (p *pass) specs(s *resolvedSpec) snapshot.Store {
	return snapshot.Store{Owner: s.owner, View: p.view}
}

func sameApplication(a, b *v1beta1.CanarySpec) bool {
	return sameTarget(a, b) && (a.TargetRef.IsStatefulSet() || a.ServiceName() == b.ServiceName() && a.IsWorker() == b.IsWorker())
}

// sameRoutes reports whether two specs write to the same routing objects.
func sameRoutes(a, b *v1beta1.CanarySpec) bool {
	identify := func(spec *v1beta1.CanarySpec) string {
		routes := []v1beta1.Route{{Provider: spec.Provider, RouteKind: spec.Service.RouteKind, IngressRef: spec.IngressRef, RouteRef: spec.RouteRef}}
		for _, r := range spec.Routes {
			routes = append(routes, v1beta1.Route{Name: r.Name, Provider: r.Provider, RouteKind: r.RouteKind, IngressRef: r.IngressRef, RouteRef: r.RouteRef})
		}
		return object.JSON(routes)
	}
	return identify(a) == identify(b)
}

func underWay(state *v1beta1.State) bool {
	return state.Traffic.ReachesCanary() || state.Stage == v1beta1.StageAnalysing
}

func (p *pass) specGeneration(workload *object.Object) int64 {
	if p.engine.SpecGeneration == nil {
		return workload.GetGeneration()
	}
	return p.engine.SpecGeneration(p.view.ctx, workload)
}
