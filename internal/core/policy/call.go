package policy

import (
	"time"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/judge"
)

// Call is work for the pool outside the reconciler. A decision lists every
// call that should be under way; one that is no longer listed is cancelled.
type Call struct {
	// Key is the same for each delivery of this call, across restarts, and differs from that of any other.
	Key string
	// Type picks the hooks, which are called in order. Those of type rollback are called until
	// one passes, the others until one fails. After those of type rollout, all metrics are read.
	Type v1beta1.HookType
	// Phase and Revision go into the payload, the latter as its checksum.
	Phase    v1beta1.Phase
	Revision string
	// Skip names the hooks and metrics that are left out: an operator has approved them, or they belong to other steps.
	Skip []string
	// Primary asks for the metrics alone, measured on the primary.
	Primary bool
	// Since is when the measured side began to serve this revision, and Earlier when it last served another.
	Since, Earlier time.Time
	// Counts asks for the comparison's counters alone, from where this one has got to.
	Counts *v1beta1.Comparison
	// Verify, in place of Type, asks the load balancer what it does with the route.
	Verify bool
	// Notice is set, in place of Type, to deliver one post-rollout call or one alert.
	Notice *v1beta1.Notice
}

// Result is the outcome of a call.
type Result struct {
	// Passed names the hooks that passed, in order.
	Passed []string
	// Refused is the hook or alert that ended the call by failing. Rollback hooks never set it.
	Refused *Refusal
	// Readings has an entry for each metric, in the spec's order, when all rollout hooks passed.
	Readings []judge.Reading
	// Counts answers a call for them.
	Counts *judge.Counts
	// Verified answers Verify.
	Verified *Verified
}

// Verified is what a load balancer says.
type Verified struct {
	// Pending says why it does not carry the split yet.
	Pending string
	// Healthy counts the canary's healthy targets, and Serving those of the application's Service.
	Healthy, Serving int
}

// Refusal is a failed hook or alert.
type Refusal struct {
	Name string
	// Cause is short, and holds no secret.
	Cause string
	// Undelivered says that the receiver could not be reached or asked for patience, so a later attempt may work.
	Undelivered bool
	// RetryAfter is the pause that it asked for.
	RetryAfter time.Duration
}
