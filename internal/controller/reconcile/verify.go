package reconcile

import (
	"cmp"
	"fmt"
	"time"

	"github.com/sluice-dev/sluice/internal/core/policy"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/router"
)

// verifyInterval is how often a load balancer is asked while a release waits for it.
const verifyInterval = 3 * time.Second

// verification is the load balancers' last answer.
type verification struct {
	// subject says what was asked. The answer counts only while that stays the same.
	subject string
	// token is the traffic's.
	token  int64
	answer *policy.Verified
	polls  int
	at     time.Time
}

func (v verification) key() string { return fmt.Sprintf("verify-%s-%d", v.subject, v.polls) }

// recallVerification keeps a route from being in force, and the canary from being ready, until the load balancer agrees.
func (p *pass) recallVerification() {
	p.expected, p.unverified = nil, false
	for _, o := range p.resolved.routing.objects() {
		if verifier, is := o.route.Router.(router.Verifier); is && o.exists() {
			p.expected = append(p.expected, verifier.Expect(o.route.Input, o.live))
		}
	}
	state, seen, known := &p.status.State, &p.observed, &p.Memory.verification
	if p.expected == nil {
		return
	}
	subject := object.Hash([]any{p.canary.GetUID(), object.JSON(p.expected), state.Traffic.Token, state.Releases, state.Roles.Canary.Token, seen.Canary.Endpoints})
	if known.subject != subject {
		*known = verification{subject: subject, token: state.Traffic.Token}
	}
	if result, done := p.Results[known.key()]; done {
		known.answer, known.at, known.polls = result.Verified, p.Now(), known.polls+1
	}
	answer := cmp.Or(known.answer, &policy.Verified{Pending: "the load balancer is being asked"})
	if seen.Route.Applied && !state.Traffic.Untouched && answer.Pending != "" && (state.Traffic.Since == nil || state.Traffic.UnacknowledgedSince != nil) {
		seen.Route.Pending, p.unverified = cmp.Or(seen.Route.Pending, answer.Pending), state.Traffic.Since == nil || p.status.BeforeVerdict()
	}
	p.unverified = p.unverified || p.resolved.routing.overlaps && !state.Traffic.Untouched
	// After its verdict, the canary may still have to stand in for the primary.
	mayServe := p.status.BeforeVerdict() || seen.Primary.Disruptive && (p.status.RollsPrimary() || p.status.Undoing())
	if canary := &seen.Canary; mayServe && canary.Unready == "" && answer.Healthy < canary.Endpoints {
		canary.Unready, p.unverified = fmt.Sprintf("the load balancer finds %d of its %d targets healthy", answer.Healthy, canary.Endpoints), true
		if answer.Pending != "" {
			canary.Unready = answer.Pending
		}
	}
}

// overlap keeps the application's Service on both sides until the load balancer finds all of their pods healthy.
func (p *pass) overlap(r *routing) {
	o, traffic := r.apex.Overlap, r.traffic
	if o == nil || traffic.Since != nil || !o.Begun && traffic.ServiceToken != traffic.Token {
		return
	}
	healthy := 0
	if known := p.Memory.verification; known.answer != nil && known.token == traffic.Token {
		healthy = known.answer.Serving
	}
	if r.overlaps = !o.Begun || healthy < o.Pods; r.overlaps {
		r.apex.Next = o.Next
		r.apex.Pending = fmt.Sprintf("%s moves once the load balancer finds all %d pods of both sides healthy, and it finds %d", object.RefOf(o.Next), o.Pods, healthy)
	}
}

func (p *pass) askLoadBalancer() {
	out, known := &p.decision, p.Memory.verification
	switch due := known.at.Add(verifyInterval); {
	case !p.unverified || !out.Managed:
	case !due.After(p.now):
		out.Calls = append(out.Calls, policy.Call{Key: known.key(), Verify: true})
	case out.Wake.IsZero() || due.Before(out.Wake):
		out.Wake = due
	}
}
