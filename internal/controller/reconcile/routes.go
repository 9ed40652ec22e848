package reconcile

import (
	"errors"
	"slices"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/router"
	"github.com/sluice-dev/sluice/internal/router/providers"
	"github.com/sluice-dev/sluice/internal/workload"
)

// routing is all routes, rendered for one status.
type routing struct {
	// routes has the objects of each route that could be rendered.
	routes [][]routed
	apex   workload.Switch
	// retired are objects that Sluice wrote to and no route needs now.
	retired  []routed
	findings v1beta1.Findings
	// forgets says that a listed object was not found, and leaves the list.
	forgets bool
	// overlaps says that the application's Service waits for a load balancer before it leaves a side.
	overlaps bool
	// traffic is what they were rendered for.
	traffic v1beta1.Traffic
}

// routed is one routing object.
type routed struct {
	route   router.Route
	desired object.Desired
	// live is the stored object as this Canary sees it.
	stored, live *object.Object
	object.Merged
}

func (p *pass) renderRoutes(s *resolvedSpec, status *v1beta1.CanaryStatus) routing {
	r := routing{apex: s.workload.Switch(status.State.Traffic.Split), traffic: status.State.Traffic}
	p.overlap(&r)
	token := r.traffic.ServiceToken
	if len(s.routes) > 0 && s.routes[0].Router.Features().ByPods {
		// The Service is the route.
		token = r.traffic.Token
	}
	for _, service := range r.services() {
		if object.Claimant(service.Next) != "" {
			service.Next = stamped(service.Next, token)
		}
	}
	traffic := router.TrafficOf(&s.spec().Analysis, status)
	leaving := status.In(v1beta1.StageTerminating)
	for _, route := range s.routes {
		var objects []routed
		findings, missing := p.view.served("spec.provider", func() (findings v1beta1.Findings) {
			objects, findings = p.renderRoute(s, route, traffic, r.traffic.Token)
			return findings
		})
		unreadable := len(findings.Errors) > 0 && len(objects) > 0 && !missing
		switch {
		case leaving && !unreadable && (len(findings.Errors) > 0 || !slices.ContainsFunc(objects, routed.exists)):
			// The route is gone, or no longer leads to the application. That must not hold up a deletion.
		case len(findings.Errors) > 0:
			r.findings.Add(findings)
		default:
			// Routes of one provider may need the same objects beside them.
			earlier := r.objects()
			r.routes = append(r.routes, slices.DeleteFunc(objects, func(o routed) bool {
				return slices.ContainsFunc(earlier, func(other routed) bool { return other.desired.Ref == o.desired.Ref })
			}))
		}
	}
	p.findRetired(s, &r)
	return r
}

// services lists the application's own Service, and those that move with it.
func (r *routing) services() []*workload.Switch {
	all := []*workload.Switch{&r.apex}
	for i := range r.apex.Others {
		all = append(all, &r.apex.Others[i])
	}
	return all
}

func (o routed) exists() bool { return o.live != nil }

func (p *pass) renderRoute(s *resolvedSpec, route router.Route, traffic router.Traffic, token int64) (objects []routed, findings v1beta1.Findings) {
	wanted, err := route.Router.Render(route.Input, traffic, p.viewFor(route.Router, s.owner))
	if err != nil {
		finding := v1beta1.Finding{Field: "spec.provider", Message: err.Error()}
		errors.As(err, &finding)
		return nil, v1beta1.Findings{Errors: []v1beta1.Finding{finding}}
	}
	for _, desired := range wanted {
		o := p.readRouted(route, s.owner, desired)
		if workload.RefuseRival(&findings, "spec.service.name", s.owner, o.live) {
			return nil, findings
		}
		owner := s.owner
		if p.remote(desired.Ref.Kind) {
			owner.Collect = ""
		}
		o.Merged = object.Merge(o.live, desired, owner)
		o.Next = stamped(o.Next, token)
		objects = append(objects, o)
	}
	return objects, findings
}

func (p *pass) remote(kind object.Kind) bool { return p.engine.Remote != nil && p.engine.Remote(kind) }

func refOf(listed v1beta1.ManagedObject) object.Ref {
	return object.Kind{APIVersion: listed.APIVersion, Kind: listed.Kind}.Named(listed.Namespace, listed.Name)
}

func listing(ref object.Ref, provider string) v1beta1.ManagedObject {
	return v1beta1.ManagedObject{APIVersion: ref.Kind.APIVersion, Kind: ref.Kind.Kind, Namespace: ref.Namespace, Name: ref.Name, Provider: provider}
}

func (r *routing) objects() []routed { return slices.Concat(r.routes...) }

// read says where the live objects send requests.
func (r *routing) read() (reading router.Reading) {
	for _, o := range r.objects() {
		if o.exists() {
			reading = reading.And(o.route.Router.Read(o.route.Input, o.live))
		}
	}
	return reading
}

// findRetired takes only objects that bear this Canary's mark, so an edited status cannot point it at others.
func (p *pass) findRetired(s *resolvedSpec, r *routing) {
	current := r.objects()
	for _, listed := range p.status.State.Objects {
		ref := refOf(listed)
		found, known := providers.Lookup(listed.Provider)
		if !known || ref == s.service() || slices.ContainsFunc(current, func(o routed) bool { return o.desired.Ref.Same(ref) }) {
			continue
		}
		input := router.Input{
			Settings: p.engine.Routers, Provider: listed.Provider, Owner: s.owner, Annotations: s.canary.Annotations,
			Spec: s.spec(), Name: listed.Name, Workload: s.seen.Routing,
		}
		unserved := len(p.view.unserved)
		o := p.readRouted(router.Route{Provider: listed.Provider, Router: found, Input: input}, s.owner, object.Desired{Ref: ref})
		p.view.unserved = p.view.unserved[:unserved]
		if o.live == nil || object.Deleting(o.live) || object.Claimant(o.live) != s.owner.Key() {
			r.forgets = true
			continue
		}
		r.retired = append(r.retired, o)
	}
}

// inventory is the next status.state.objects.
func (r *routing) inventory(others []object.Ref) []v1beta1.ManagedObject {
	var objects []v1beta1.ManagedObject
	for _, o := range append(r.objects(), r.retired...) {
		objects = append(objects, listing(o.desired.Ref, o.route.Provider))
	}
	for _, ref := range others {
		objects = append(objects, listing(ref, ""))
	}
	return objects
}

// retiring counts nothing while a route cannot be rendered: its objects only seem to be retired.
func (r *routing) retiring() int {
	if len(r.findings.Errors) > 0 {
		return 0
	}
	return len(r.retired)
}

// changes has the writes of each route, and of the application's Service.
func (r *routing) changes(s *resolvedSpec, retire bool) []object.Changes {
	var groups []object.Changes
	for _, objects := range r.routes {
		var changes object.Changes
		for _, o := range objects {
			o.write(&changes, o.Next)
		}
		groups = append(groups, changes)
	}
	var apex, retired object.Changes
	for _, service := range r.services() {
		apex.Add(service.Live, service.Next)
	}
	if retire && r.retiring() > 0 {
		// Later objects refer to earlier ones, and a router watches each kind apart. So one kind goes at a time, with a drain between.
		outermost := r.retired[len(r.retired)-1].desired.Ref.Kind
		for _, o := range slices.Backward(r.retired) {
			if o.desired.Ref.Kind != outermost {
				break
			}
			o.write(&retired, o.released(s.owner, false, nil))
		}
	}
	// A route may be about to name the Service, and must not while that still selects the primary.
	if r.traffic.Direct && len(apex) > 0 {
		return []object.Changes{slices.Concat(apex, slices.Concat(groups...), retired)}
	}
	return slices.Concat([]object.Changes{apex}, groups, []object.Changes{retired})
}

// released is the object once Sluice lets go of it.
func (o routed) released(owner object.Owner, stays bool, successor *object.Object) *object.Object {
	if o.live == nil || owner.Origin(o.live) != object.Users || object.Claimant(o.live) == "" {
		return workload.Dispose(owner, o.live, stays, successor)
	}
	return object.Unmark(o.route.Router.Restore(o.route.Input, o.live))
}

// leaveRoutes lets go of every routing object.
func (p *pass) leaveRoutes(s *resolvedSpec, r *routing, successor v1beta1.Successor) object.Changes {
	var changes object.Changes
	current := r.objects()
	for i, o := range slices.Backward(append(current, r.retired...)) {
		target := s.seen.Object
		if p.remote(o.desired.Ref.Kind) {
			target = nil
		}
		stays := successor == v1beta1.SuccessorPrimary || successor == v1beta1.SuccessorTarget && i < len(current)
		found, live := o, o.live
		if successor == v1beta1.SuccessorPrimary && !r.traffic.ReachesCanary() && i < len(current) && object.Claimant(live) != "" {
			// The hand-back may have been given up because this write failed. Nobody would take the canary's share away later.
			o.live = o.Next
		}
		if successor == v1beta1.SuccessorTarget && i < len(current) && object.Disclaimed(live) {
			// An earlier Canary left it with the primary, which goes now.
			o.live = o.Next
		}
		if successor == v1beta1.SuccessorPrimary && s.owner.Origin(live) == object.Users {
			found.write(&changes, object.Disclaim(o.live))
		} else {
			found.write(&changes, o.released(s.owner, stays, target))
		}
	}
	return changes
}
