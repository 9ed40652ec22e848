package sim

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sluice-dev/sluice/internal/sim/faults"
)

// regressions are runs that once broke a guarantee. Each names what it drew, so that new options and events leave it as it is.
// A change of the controller moves its events, though, so each has a sign that it still comes to its situation.
var regressions = map[string]struct {
	// sign is expressions that lines of the trace match in turn, joined by " > ". "A @ B" is a line B under a status A.
	sign    string
	seed    uint64
	variant int
	only    []string
}{
	"a restart onto an old list of budgets writes nothing": {
		`old lists of .*PodDisruptionBudget`,
		337, 0, []string{
			"steps", "drain", "surge", "surroundings", "route status",
			"confirm-traffic-increase hook", "post-rollout hook", "onError", "warmUp", "a crash before a write",
			"a new revision", "new pods are slow", "watches stall", "the Canary is suspended", "a write times out, and arrives later",
			"skipAnalysis is set", "the post-rollout hook is down", "two leaders", "hooks and queries hang", "the API server is down",
			"the metric provider is down", "the Canary is deleted", "the interval is edited",
		},
	},
	"no data does not end a release that changes only a Secret": {
		`gitops writes Secret settings c5 > the rollout call .* read \[\{request-success-rate \[\] > Waiting for the approval`,
		582403644068, 0, []string{
			"DaemonSet", "steps", "planned steps", "no hand-back", "all nodes at once", "config", "own Service", "own route", "surroundings",
			"confirm-traffic-increase hook", "steps with a match", "warmUp", "a write times out, and arrives later", "the Canary is suspended",
			"the API server is down", "an operator asks to pause", "no requests come", "the metric provider is down",
		},
	},
	"a failed pre-rollout hook counts while the route is repaired": {
		`the pre-rollout call .* refused true > stranger writes HTTPProxy > failed checks reached`,
		70021406, 0, []string{
			"contour", "steps", "planned steps", "no reserve", "autoscaler", "config", "route status", "confirm-rollout hook",
			"pre-rollout hook", "confirm-traffic-increase hook", "confirm-promotion hook", "steps with a match",
			"a stranger overwrites the weights", "the pre-rollout hook fails", "a write succeeds, and times out", "the API server is down",
		},
	},
	"an edit of the strategy during a promotion widens no match": {
		`Returning|Promoting @ EVENT the steps are edited`,
		217, 1, []string{
			"steps", "drain", "no reserve", "autoscaler", "surge", "route status", "sluggish cluster", "rollback hook",
			"the API server is down", "a stranger marks everything", "an operator asks to abort", "a crash before a write",
			"the metric provider is down", "watches stall", "an operator asks to promote", "the steps are edited",
			"the Canary is deleted", "skipAnalysis is set", "a stranger overwrites the weights", "config cannot be read",
			"the Canary is suspended", "a write succeeds, and times out", "new pods are slow", "the load changes", "a crash",
			"an operator asks to promote-full",
		},
	},
	"status has the route's weight after an edit of the strategy": {
		`Returning|Promoting|Covering @ EVENT the steps are edited`,
		266, 1, []string{
			"DaemonSet", "steps", "stepwise return", "sluggish cluster", "confirm-rollout hook", "pre-rollout hook",
			"the Canary is suspended", "the spec is made invalid", "two leaders", "the edit is taken back", "a stranger marks everything",
			"skipAnalysis is set", "a crash before a write", "writes of the workloads are refused",
			"a write times out, and arrives later", "the steps are edited", "the interval is edited", "writes of the route are refused",
			"pods die",
		},
	},
	"a Service's copy keeps what others wrote before its snapshot": {
		`Creating|Switching @ stranger writes Service|a conflict:`,
		372, 1, []string{
			"Service", "contour", "steps", "planned steps", "ready thresholds", "own route", "confirm-rollout hook",
			"confirm-promotion hook", "post-rollout hook", "a new revision", "the user edits the route", "hooks and queries hang",
			"a crash", "the Canary is deleted", "the spec is made invalid", "two leaders", "an operator asks to promote",
			"writes of the workloads are refused", "a conflict",
		},
	},
	"an iteration that a frozen leader stores late is whole": {
		`Analysing @ the leader freezes before a write, and another takes over:`,
		57, 1, []string{
			"no router", "steps", "no reserve", "autoscaler", "own Service", "watch", "confirm-rollout hook", "rollout hook",
			"post-rollout hook", "the leader freezes before a write, and another takes over", "the spec is made invalid",
			"a crash before a write", "the load changes",
		},
	},
	"removing the route of a deleted application is no rollback": {
		`EVENT the target and the Canary are deleted > Leaving @ sluice deletes HTTP`,
		314077752002, 0, []string{
			"contour", "steps", "planned steps", "drain", "autoscaler", "surge", "own Service", "route status", "sluggish cluster",
			"rollout hook", "steps with a match", "gate deadlines", "minRequests", "writes of the route are refused",
			"new pods are slow", "skipAnalysis is set", "GitOps re-applies the Service", "pods die", "hooks and queries hang",
			"no requests come", "config cannot be read", "an operator asks to abort", "an operator asks to undo",
			"a write succeeds, and times out", "an operator asks to retry", "the target and the Canary are deleted",
		},
	},
	"a hand-back does not recreate the only pods that serve": {
		`Restoring @ ready: primary \[\]`,
		5249825775, 53, []string{
			"contour", "steps", "mirror", "drain", "ready thresholds", "autoscaler", "Recreate", "route status", "rollout hook",
			"confirm-promotion hook", "rollback hook", "the load changes", "a write succeeds, and times out",
			"the gate before promotion closes", "config cannot be read", "the Canary is suspended", "pods die", "the Canary is deleted",
		},
	},
	"the Service waits for all pods of a recreated primary": {
		`Covering, > Returning,|Draining,`,
		1111, 0, []string{
			"contour", "steps", "drain", "no reserve", "autoscaler", "Recreate", "config", "route status", "confirm-rollout hook",
			"pre-rollout hook", "rollout hook", "confirm-promotion hook", "the steps are edited", "the router stalls",
		},
	},
	"with no router, the Service waits for all pods of a recreated primary": {
		`Covering, > Draining,`,
		1206, 0, []string{
			"no router", "steps", "stepwise return", "no reserve", "autoscaler", "Recreate", "config", "rollout hook",
			"confirm-promotion hook", "post-rollout hook", "rollback hook", "the post-rollout hook is down", "the interval is edited",
		},
	},
	"a primary whose own Service was pruned is covered": {
		`deletes Service shop-primary > Covering,`,
		1122, 3, []string{
			"steps", "window", "stepwise return", "drain", "no reserve", "no hand-back", "Recreate", "own Service", "own route",
			"sluggish cluster", "confirm-rollout hook", "rollout hook", "confirm-traffic-increase hook",
			"writes of the route are refused", "the edit is taken back", "new pods are slow", "a write is lost",
			"the gate before each step closes", "an operator asks to retry", "the interval is edited", "the steps are edited",
			"the user edits the route", "the API server is down", "GitOps prunes something of Sluice's",
		},
	},
	"an edit during a promotion waits for a primary that was scaled in": {
		`Promoting|Returning @ gitops writes Deployment shop `,
		15004, 0, []string{
			"steps", "no reserve", "autoscaler", "surge", "a new revision",
		},
	},
	"a hand-back that is given up leaves the canary no share": {
		`EVENT writes of the route are refused > Restoring, > Leaving,`,
		687505501869, 1, []string{
			"contour", "steps", "window", "mirror", "autoscaler", "config", "own Service", "route status", "rollout hook",
			"gate deadlines", "minRequests", "compare", "a crash", "writes of the route are refused", "a write is lost",
			"config cannot be read", "an operator asks to promote", "the Canary is deleted", "hooks and queries hang",
			"a write succeeds, and times out",
		},
	},
	"a leader with an old cache of config begins no release": {
		`process \d+ starts, with old lists of .*(Secret|ConfigMap)|EVENT two leaders`,
		88182252397, 2, []string{
			"steps", "window", "stepwise return", "drain", "surge", "config", "own Service", "own route", "route status",
			"sluggish cluster", "confirm-promotion hook", "queue", "gate deadlines", "failureLimit", "the gate before promotion closes",
			"an operator asks to approve", "no requests come", "the leader freezes before a write, and another takes over",
			"a write succeeds, and times out", "the spec is made invalid", "the metric provider is down", "two leaders", "pods die",
			"a write times out, and arrives later", "the edit is taken back",
		},
	},
	"a primary that is left in mid-promotion keeps the revision that passed": {
		`Promoting|Stranded|Covering @ EVENT the Canary is deleted`,
		511334900983, 39, []string{
			"steps", "stepwise return", "no reserve", "autoscaler", "route status", "sluggish cluster", "confirm-rollout hook",
			"rollout hook", "writes of the workloads are refused", "GitOps re-applies the autoscaler",
			"the gate before the rollout closes", "a crash before a write", "an operator asks to abort", "new pods are slow",
			"a new revision", "a stranger marks everything", "the Canary is suspended", "the Canary is deleted", "no requests come",
		},
	},
	"no step runs while the canary keeps another's traffic": {
		`The canary keeps its traffic`,
		548506528946, 0, []string{
			"contour", "steps", "no reserve", "own Service", "own route", "route status", "pre-rollout hook", "confirm-promotion hook",
			"a stranger marks everything", "GitOps prunes something of Sluice's", "the steps are edited", "watches stall",
			"a new revision", "pods die", "the router stalls",
		},
	},
	"a first primary that never had traffic needs no drain": {
		`Creating @ EVENT a new revision > STATUS Creating.*its template is being written`,
		338292065176, 0, []string{
			"no router", "steps", "ready thresholds", "autoscaler", "surge", "Recreate", "config", "own Service", "sluggish cluster",
			"rollout hook", "rollback hook", "warmUp", "no requests come", "a new revision",
		},
	},
	"a revision may earn the traffic that it was left with": {
		`The canary keeps its traffic > Analysing,`,
		751025018376, 6, []string{
			"steps", "mirror", "drain", "ready thresholds", "autoscaler", "route status", "sluggish cluster", "watch",
			"post-rollout hook", "queue", "a new revision", "a stranger marks everything", "pods die",
		},
	},
	"a watch counts a breach whatever the metric's own limit": {
		`Watching @ read .*50`,
		451, 1, []string{
			"steps", "canary header", "drain", "surge", "config", "route status", "sluggish cluster", "watch", "post-rollout hook",
			"gate deadlines", "failureLimit", "GitOps re-applies the replica count", "the metric provider is down",
			"an operator asks to retry", "an operator asks to pause", "an operator asks to promote", "hooks and queries hang",
			"watches stall",
		},
	},
	"a raised minimum is undone though the target went first": {
		`EVENT the target and the Canary are deleted > sluice writes (Horiz|Scaled)`,
		1095297481091, 0, []string{
			"contour", "steps", "no reserve", "no hand-back", "autoscaler", "surge", "route status", "watch", "rollout hook",
			"post-rollout hook", "queue", "the interval is edited", "the target and the Canary are deleted",
		},
	},
	"an iteration with no check runs from its decision": {
		`Analysing.*iteration 2`,
		156847737806, 0, []string{
			"steps", "surge", "Recreate", "own Service", "own route", "no metric", "pre-rollout hook", "post-rollout hook",
			"a crash after a write", "a conflict", "a new revision",
		},
	},
	"a minimum that the user writes twice stays theirs": {
		`Analysing|Starting|Promoting @ EVENT GitOps re-applies the autoscaler|EVENT the user`,
		2878, 0, []string{
			"steps", "planned steps", "stepwise return", "ready thresholds", "autoscaler", "Recreate", "config", "route status",
			"rollout hook", "confirm-traffic-increase hook", "GitOps re-applies the autoscaler", "a stranger overwrites the weights",
			"hooks and queries hang", "the API server is down", "writes of the route are refused", "an operator asks to retry",
			"config cannot be read", "GitOps re-applies the replica count", "an operator asks to abort", "a crash before a write",
		},
	},
	"a new primary owes no drain for an earlier one": {
		`deletes \w+ shop-primary > sluice writes \w+ shop-primary`,
		98368308361, 0, []string{
			"no router", "steps", "no hand-back", "autoscaler", "Recreate", "own Service", "sluggish cluster",
			"confirm-rollout hook", "pre-rollout hook", "rollout hook", "onError", "compare",
			"the target and the Canary are deleted", "a new revision",
		},
	},
	"a first iteration that a frozen leader stores late is whole": {
		`Starting|Analysing @ the leader freezes before a write, and another takes over:`,
		946920562603, 0, []string{
			"steps", "drain", "no hand-back", "surge", "config", "route status", "rollout hook", "confirm-promotion hook",
			"rollback hook", "writes of the route are refused", "the leader freezes before a write, and another takes over",
		},
	},
	"a pause does not open a closed gate": {
		`Waiting for the .* gate > the operator asks to pause`,
		900388288742, 3, []string{
			"steps", "mirror", "drain", "surge", "config", "route status", "pre-rollout hook", "confirm-traffic-increase hook",
			"gate deadlines", "the API server is down", "the gate before each step closes", "two leaders", "watches stall",
			"an operator asks to pause", "an operator asks to retry", "GitOps prunes something of Sluice's",
		},
	},
	"a leader that thaws tries another's write before its deadline counts": {
		`the leader freezes before a write, and another takes over: > process \d+ stops`,
		625086676662, 0, []string{
			"steps", "stepwise return", "no reserve", "autoscaler", "Recreate", "config", "confirm-promotion hook", "minRequests",
			"writes of the route are refused", "the leader freezes before a write, and another takes over", "a crash before a write",
		},
	},
	"checks on an edit that a stalled watch hides promote nothing": {
		`EVENT watches stall > Analysing @ gitops writes`,
		96874793210, 1, []string{
			"DaemonSet", "steps", "own Service", "confirm-traffic-increase hook", "rollback hook", "queue", "onNoData",
			"the spec is made invalid", "a new revision", "hooks and queries hang", "GitOps prunes something of Sluice's",
			"watches stall",
		},
	},
	"a Service that was let go of is the user's to move": {
		`Leaving, > gitops writes Service shop `,
		127766163620, 0, []string{
			"steps", "drain", "surge", "own Service", "sluggish cluster", "pre-rollout hook", "post-rollout hook", "failureLimit",
			"GitOps prunes something of Sluice's", "the metric provider is down", "no requests come", "the spec is made invalid",
			"GitOps re-applies the Service", "config cannot be read", "watches stall", "skipAnalysis is set", "new pods are slow",
			"writes of the workloads are refused", "a new revision", "an operator asks to promote-full", "the Canary is deleted",
		},
	},
	"a route that was pruned before a hand-back reaches nobody": {
		`deletes HTTP > Restoring,|HandingOver,`,
		487727072181, 7, []string{
			"contour", "steps", "stepwise return", "autoscaler", "config", "route status", "confirm-rollout hook",
			"pre-rollout hook", "skipAnalysis is set", "new pods are slow", "the steps are edited", "the Canary is deleted",
			"writes of the route are refused", "the metric provider is down", "a stranger overwrites the weights", "a conflict",
			"GitOps prunes something of Sluice's",
		},
	},
	"a route that is written past the deadline is still waited for": {
		`EVENT writes of the route are refused > writing HTTP`,
		186711020726, 0, []string{
			"steps", "autoscaler", "route status", "sluggish cluster", "no metric", "pre-rollout hook", "rollout hook",
			"writes of the route are refused", "two leaders",
		},
	},
	"a route names the Service only once that selects the target": {
		`HandingOver @ sluice writes Service shop > sluice writes HTTP`,
		924942346705, 0, []string{
			"contour", "steps", "drain", "no reserve", "autoscaler", "surge", "confirm-traffic-increase hook", "minRequests",
			"compare", "a new revision", "the metric provider is down", "a write times out, and arrives later",
			"a crash before a write", "skipAnalysis is set", "an operator asks to promote", "an operator asks to undo",
			"the Canary is deleted", "the load changes", "a write is lost", "GitOps re-applies the replica count",
		},
	},
	"a scale-down that arrives late hits no later release": {
		`a write times out, and arrives later: process \d+, (Deployment|DaemonSet) shop$|the leader freezes before a write, and another takes over: process \d+, (Deployment|DaemonSet) shop$`,
		802906671305, 1, []string{
			"contour", "steps", "Recreate", "config", "route status", "sluggish cluster", "confirm-rollout hook", "pre-rollout hook",
			"rollout hook", "confirm-promotion hook", "post-rollout hook", "the post-rollout hook is down", "the edit is taken back",
			"GitOps prunes something of Sluice's", "the spec is made invalid", "a write times out, and arrives later",
			"the leader freezes before a write, and another takes over", "an operator asks to promote-full", "two leaders",
		},
	},
	"a shorter interval does not shorten a step with a duration": {
		`Analysing @ EVENT the interval is edited`,
		450863441507, 0, []string{
			"contour", "steps", "planned steps", "drain", "Recreate", "config", "own Service", "own route", "sluggish cluster",
			"confirm-rollout hook", "gate deadlines", "warmUp", "the Canary is deleted", "config cannot be read",
			"the leader freezes before a write, and another takes over", "the metric provider is down", "an operator asks to undo",
			"a crash", "an operator asks to retry", "GitOps re-applies the route", "no requests come", "an operator asks to approve",
			"the spec is made invalid", "the Canary is suspended", "the interval is edited", "two leaders",
		},
	},
	"a frozen leader's pause of KEDA hits no later release": {
		`the leader freezes before a write, and another takes over: process \d+, ScaledObject shop$`,
		958819176072, 6, []string{
			"steps", "drain", "autoscaler", "config", "route status", "sluggish cluster", "pre-rollout hook", "post-rollout hook",
			"gate deadlines", "minRequests", "the leader freezes before a write, and another takes over",
			"GitOps re-applies the autoscaler", "a write is lost", "the Canary is deleted", "writes of the workloads are refused",
			"an operator asks to undo", "an operator asks to retry", "the edit is taken back",
		},
	},
	"a frozen leader's scale-down hits no hand-back": {
		`the leader freezes before a write, and another takes over: > HandingOver,`,
		418456736008, 0, []string{
			"no router", "steps", "drain", "surge", "own Service", "no metric", "queue", "skipAnalysis is set",
			"the steps are edited", "a write is lost", "the leader freezes before a write, and another takes over",
			"the metric provider is down", "the Canary is deleted", "a crash", "GitOps re-applies the Service",
		},
	},
	"a change of strategy starts a step's time anew": {
		`Analysing @ EVENT the steps are edited`,
		567508088539, 1, []string{
			"contour", "steps", "surge", "Recreate", "config", "own Service", "own route", "route status", "pre-rollout hook",
			"confirm-traffic-increase hook", "post-rollout hook", "rollback hook", "the steps are edited",
			"a write succeeds, and times out", "the post-rollout hook is down", "GitOps re-applies the replica count",
			"the router stalls", "an operator asks to promote",
		},
	},
	"a deletion says when a post-rollout call is made again": {
		`Leaving.*post-rollout`,
		583038680703, 109, []string{
			"steps", "mirror", "route status", "post-rollout hook", "compare", "a crash after a write", "the Canary is suspended",
			"a write succeeds, and times out", "a new revision", "an operator asks to pause", "a write times out, and arrives later",
			"a crash", "the leader freezes before a write, and another takes over", "the metric provider is down",
			"GitOps prunes something of Sluice's", "a write is lost", "a crash before a write", "an operator asks to promote-full",
			"the post-rollout hook is down", "skipAnalysis is set", "GitOps re-applies the replica count",
			"a stranger marks everything", "the edit is taken back", "the Canary is deleted",
		},
	},
	"a late scale-up leaves only idle pods": {
		`Starting @ the leader freezes before a write, and another takes over:|a write times out, and arrives later:`,
		526334939321, 0, []string{
			"contour", "steps", "stepwise return", "no hand-back", "autoscaler", "own Service", "own route", "rollout hook",
			"rollback hook", "the edit is taken back", "a conflict", "an operator asks to abort", "config cannot be read",
			"the spec is made invalid", "GitOps prunes something of Sluice's",
			"the leader freezes before a write, and another takes over", "an operator asks to promote-full",
			"the user edits the route", "an operator asks to pause", "the rollback hook says yes",
		},
	},
	"a Recreate primary that recovers before its promotion is covered": {
		`ready: primary \[\], canary \[s > Covering,`,
		244594146919, 0, []string{
			"steps", "autoscaler", "Recreate", "config", "own Service", "route status", "pre-rollout hook", "rollout hook", "queue",
			"the edit is taken back", "the spec is made invalid", "a stranger marks everything", "an operator asks to promote-full",
			"a new revision", "no requests come", "pods die", "writes of the workloads are refused", "a crash after a write",
		},
	},
	"the record of a Canary that is gone is not made in a loop": {
		`deletes Canary shop > at rest`,
		22098998870, 0, []string{
			"steps", "no hand-back", "surge", "own Service", "sluggish cluster", "confirm-rollout hook", "pre-rollout hook",
			"post-rollout hook", "rollback hook", "skipAnalysis is set", "a conflict", "watches stall", "an operator asks to abort",
			"the target and the Canary are deleted",
		},
	},
	"a Canary deleted at once takes an earlier one's marks with it": {
		`Creating|Switching @ EVENT the Canary is deleted`,
		256015493325, 0, []string{
			"steps", "mirror", "stepwise return", "drain", "autoscaler", "surge", "own Service", "own route", "sluggish cluster",
			"pre-rollout hook", "hooks and queries hang", "the Canary is deleted", "GitOps re-applies the Service",
			"the load changes", "the pre-rollout hook fails", "writes of the workloads are refused", "watches stall",
		},
	},
	"a deadline does not run while no controller makes the write": {
		`a crash (before|after) a write: > process \d+ starts`,
		369707244228, 0, []string{
			"steps", "mirror", "own Service", "own route", "route status", "pre-rollout hook", "post-rollout hook", "minRequests",
			"compare", "a stranger overwrites the weights", "a crash", "a crash after a write", "watches stall",
		},
	},
	"pods with a config that was taken back do not stand in for an undo": {
		`Shielding,`,
		32995619815, 3, []string{
			"DaemonSet", "steps", "mirror", "canary header", "all nodes at once", "config", "own Service", "route status",
			"no metric", "pre-rollout hook", "rollout hook", "an operator asks to undo", "hooks and queries hang",
			"an operator asks to abort", "watches stall", "the target and the Canary are deleted", "the steps are edited", "a crash",
			"a write times out, and arrives later", "the leader freezes before a write, and another takes over",
			"the metric provider is down", "pods die", "an operator asks to retry", "the edit is taken back",
			"an operator asks to promote",
		},
	},
	"a share that was never written is not kept for a scaled-in primary": {
		`EVENT the load changes > Analysing @ gitops writes`,
		678658339893, 0, []string{
			"steps", "no reserve", "autoscaler", "route status", "pre-rollout hook", "a crash before a write",
			"an operator asks to approve", "the router stalls", "a crash", "the load changes", "the interval is edited",
			"the pre-rollout hook fails", "a new revision",
		},
	},
	"a promotion's size is the next release's base": {
		`Draining @ sluice writes Deployment shop-primary`,
		757981667570, 0, []string{
			"steps", "drain", "ready thresholds", "surge", "route status", "no metric", "confirm-rollout hook", "rollback hook",
			"gate deadlines", "the rollback hook says yes", "the Canary is suspended", "an operator asks to undo",
			"GitOps re-applies the replica count", "writes of the route are refused", "a new revision",
			"an operator asks to approve",
		},
	},
	"only the last of a stranger's unseen changes counts": {
		`Analysing @ stranger writes HTTP > stranger writes HTTP`,
		68620470566, 2, []string{
			"steps", "stepwise return", "surge", "own Service", "own route", "route status", "watch", "pre-rollout hook",
			"rollout hook", "warmUp", "a conflict", "a stranger overwrites the weights", "the user edits the route", "pods die",
			"a write is lost", "the Canary is suspended", "GitOps re-applies the Service",
		},
	},
	"a route that is written just at the deadline is still waited for": {
		`EVENT writes of the route are refused > writing HTTP`,
		1017048220522, 2, []string{
			"steps", "window", "drain", "no hand-back", "route status", "sluggish cluster", "rollout hook", "confirm-promotion hook",
			"post-rollout hook", "onError", "reportOnly", "compare", "GitOps re-applies the replica count", "the steps are edited",
			"a crash", "the leader freezes before a write, and another takes over", "GitOps prunes something of Sluice's",
			"an operator asks to retry", "writes of the route are refused", "the spec is made invalid",
			"a stranger marks everything",
		},
	},
	"a route that a frozen leader creates late is a stray": {
		`the leader freezes before a write, and another takes over: > deletes Canary shop`,
		970408491294, 0, []string{
			"steps", "surge", "own Service", "sluggish cluster", "pre-rollout hook", "rollout hook", "confirm-traffic-increase hook",
			"post-rollout hook", "gate deadlines", "compare", "the leader freezes before a write, and another takes over",
			"the Canary is deleted",
		},
	},
	"a hand-back with an invalid analysis finds the route": {
		`EVENT the spec is made invalid > HandingOver,`,
		2116933526189, 0, []string{
			"DaemonSet", "steps", "stepwise return", "config", "route status", "pre-rollout hook", "a crash", "skipAnalysis is set",
			"a new revision", "new pods are slow", "an operator asks to pause", "the spec is made invalid", "a crash after a write",
			"the Canary is deleted", "two leaders",
		},
	},
	"a deleted primary takes traffic back as its pods return": {
		`deletes Deployment shop-primary > sluice writes Deployment shop-primary`,
		2049184373813, 0, []string{
			"contour", "steps", "stepwise return", "drain", "ready thresholds", "surge", "own Service", "own route", "route status",
			"sluggish cluster", "pre-rollout hook", "rollout hook", "confirm-traffic-increase hook", "rollback hook", "gate deadlines",
			"failureLimit", "a crash before a write", "the rollback hook says yes", "pods die", "the router stalls", "a new revision",
			"GitOps prunes something of Sluice's", "an operator asks to undo", "GitOps re-applies the route",
		},
	},
	"a kept share stays with the Knative Revision that earned it": {
		`The canary keeps its traffic`,
		1789385105988, 12, []string{
			"Knative", "steps", "ready thresholds", "sluggish cluster", "no metric", "confirm-traffic-increase hook", "post-rollout hook",
			"rollback hook", "gate deadlines", "the edit is taken back", "watches stall", "pods die",
			"the leader freezes before a write, and another takes over", "the metric provider is down", "a conflict",
			"writes of the route are refused", "an operator asks to approve",
		},
	},
	"a new Canary does not replace a primary that was left to serve": {
		`Leaving, > Creating,`,
		1418346869805, 0, []string{
			"steps", "window", "stepwise return", "drain", "no reserve", "surge", "Recreate", "config", "sluggish cluster",
			"confirm-rollout hook", "rollout hook", "confirm-traffic-increase hook", "queue", "gate deadlines", "onNoData", "onError",
			"minRequests", "compare", "the steps are edited", "the Canary is suspended", "a new revision",
			"GitOps re-applies the replica count", "a write is lost", "no requests come", "writes of the route are refused",
			"two leaders", "a crash after a write", "an operator asks to promote", "the edit is taken back", "pods die", "a crash",
			"new pods are slow", "the Canary is deleted", "the spec is made invalid", "watches stall",
			"a write times out, and arrives later", "the gate before the rollout closes",
		},
	},
	"a step that was never written is not left to the next revision": {
		`EVENT writes of the route are refused > Analysing @ EVENT a new revision`,
		1780637925584, 2, []string{
			"steps", "affinity", "stepwise return", "ready thresholds", "Recreate", "sluggish cluster", "a new revision",
			"writes of the route are refused",
		},
	},
	"a frozen leader's hold of a deleted target's autoscaler is a stray": {
		`the leader freezes before a write, and another takes over: > deletes Canary shop`,
		2129906791999, 0, []string{
			"steps", "canary header", "ready thresholds", "no reserve", "autoscaler", "Recreate", "config", "route status",
			"confirm-rollout hook", "pre-rollout hook", "rollout hook", "post-rollout hook", "gate deadlines", "no requests come",
			"the steps are edited", "the spec is made invalid", "GitOps re-applies the autoscaler", "the load changes",
			"the target and the Canary are deleted", "a crash before a write", "GitOps re-applies the replica count",
			"the rollout hook fails", "a write times out, and arrives later", "the post-rollout hook is down",
			"the gate before the rollout closes", "a crash after a write", "watches stall", "a stranger overwrites the weights",
			"the Canary is suspended", "a write is lost", "two leaders", "GitOps prunes something of Sluice's", "hooks and queries hang",
			"skipAnalysis is set", "new pods are slow", "the interval is edited", "an operator asks to undo", "a new revision",
			"a write succeeds, and times out", "the API server is down", "the leader freezes before a write, and another takes over",
			"the metric provider is down", "the Canary is deleted", "writes of the route are refused",
		},
	},
	"a wait that is seen to end at the deadline does not fail the next one": {
		`Starting @ EVENT watches stall > STATUS.* Analysing`,
		1564598301450, 0, []string{
			"steps", "mirror", "stepwise return", "drain", "no reserve", "autoscaler", "surge", "Recreate", "config", "own Service",
			"own route", "route status", "sluggish cluster", "watch", "rollout hook", "confirm-promotion hook", "post-rollout hook",
			"queue", "gate deadlines", "failureLimit", "compare", "watches stall", "a stranger marks everything",
		},
	},
	"a hand-back is not given up to a primary that is gone": {
		`deletes \w+ shop-primary > Restoring,`,
		1358010557261, 0, []string{
			"no router", "steps", "stepwise return", "no reserve", "autoscaler", "surge", "config", "own Service", "sluggish cluster",
			"rollout hook", "rollback hook", "gate deadlines", "minRequests", "warmUp", "hooks and queries hang",
			"a write times out, and arrives later", "the interval is edited", "writes of the workloads are refused",
			"skipAnalysis is set", "the Canary is deleted", "a stranger marks everything", "config cannot be read",
			"the rollout hook fails", "watches stall", "a crash before a write", "GitOps prunes something of Sluice's",
			"an operator asks to undo",
		},
	},
	"a hand-back that is given up repairs the Service a last time": {
		`Restoring,|HandingOver, > Leaving,`,
		2049620119317, 0, []string{
			"steps", "stepwise return", "drain", "surge", "config", "own Service", "sluggish cluster", "no metric", "rollout hook",
			"confirm-promotion hook", "post-rollout hook", "rollback hook", "gate deadlines", "hooks and queries hang",
			"the gate before promotion closes", "the rollback hook says yes", "two leaders", "a crash", "config cannot be read",
			"a stranger overwrites the weights", "a conflict", "a crash before a write", "writes of the workloads are refused",
			"a stranger marks everything", "the Canary is deleted", "the Canary is suspended", "a write is lost", "pods die",
			"the rollout hook fails", "GitOps re-applies the Service", "the metric provider is down", "the interval is edited",
			"the post-rollout hook is down", "a write succeeds, and times out", "a crash after a write", "watches stall",
		},
	},
	"two leaders agree that config cannot be read": {
		`EVENT config cannot be read > process \d+ starts`,
		1429482898067, 0, []string{
			"no router", "steps", "stepwise return", "drain", "ready thresholds", "no reserve", "no hand-back", "Recreate", "config",
			"sluggish cluster", "confirm-rollout hook", "pre-rollout hook", "confirm-promotion hook", "post-rollout hook", "queue",
			"gate deadlines", "onNoData", "config cannot be read", "two leaders", "pods die",
		},
	},
	"a new Canary owes no drain for traffic that the user moved": {
		`Leaving, > Creating,`,
		1999594191361, 0, []string{
			"steps", "ready thresholds", "no reserve", "surge", "own Service", "own route", "route status", "sluggish cluster",
			"no metric", "rollout hook", "rollback hook", "queue", "a new revision", "the edit is taken back", "the router stalls",
			"pods die", "an operator asks to undo", "the Canary is deleted", "writes of the route are refused",
		},
	},
	"checks on config that a stalled watch hides promote nothing": {
		`EVENT watches stall > Analysing @ gitops writes (Secret|ConfigMap)`,
		1260019455470, 0, []string{
			"steps", "mirror", "drain", "config", "own Service", "own route", "sluggish cluster", "watch",
			"confirm-traffic-increase hook", "confirm-promotion hook", "post-rollout hook", "rollback hook", "gate deadlines", "onError",
			"warmUp", "the steps are edited", "watches stall", "a new revision",
		},
	},
	"a pause that was left by choice is not the next Canary's outage": {
		`paused "0" > deletes Canary shop > Creating,`,
		1647025243973, 1, []string{
			"steps", "canary header", "stepwise return", "drain", "ready thresholds", "no hand-back", "autoscaler", "own Service",
			"sluggish cluster", "confirm-rollout hook", "rollout hook", "confirm-traffic-increase hook", "post-rollout hook", "queue",
			"warmUp", "compare", "a crash before a write", "GitOps re-applies the replica count", "config cannot be read", "pods die",
			"the Canary is suspended", "the gate before the rollout closes", "a new revision", "GitOps re-applies the autoscaler",
			"a crash", "the leader freezes before a write, and another takes over", "the edit is taken back", "skipAnalysis is set",
			"writes of the workloads are refused", "the spec is made invalid", "the steps are edited", "the Canary is deleted",
			"two leaders", "a stranger marks everything", "the load changes", "the rollout hook fails",
		},
	},
	"a stranger's weights stop the clock though the canary is gone too": {
		`Analysing @ stranger writes HTTP`,
		1360311013341, 1, []string{
			"steps", "window", "mirror", "stepwise return", "drain", "no reserve", "autoscaler", "Recreate", "config", "own Service",
			"own route", "watch", "confirm-rollout hook", "confirm-promotion hook", "warmUp", "the Canary is suspended",
			"the steps are edited", "a stranger overwrites the weights", "GitOps re-applies the Service", "an operator asks to retry",
			"two leaders", "GitOps prunes something of Sluice's", "the target and the Canary are deleted",
		},
	},
	"a first primary gets no mix of a new template and old config": {
		`Creating @ gitops writes`,
		1291151683847, 0, []string{
			"no router", "steps", "ready thresholds", "no reserve", "no hand-back", "surge", "config", "own Service",
			"confirm-rollout hook", "confirm-promotion hook", "gate deadlines", "onError", "a new revision", "watches stall",
			"the Canary is deleted", "GitOps re-applies the replica count", "the spec is made invalid", "a write is lost", "a conflict",
			"config cannot be read", "a write times out, and arrives later",
		},
	},
	"status has the route's weight after an edit of the strategy in a cover": {
		`Covering|Promoting @ EVENT the steps are edited`,
		1105839111004, 57, []string{
			"steps", "mirror", "stepwise return", "drain", "ready thresholds", "no reserve", "autoscaler", "surge", "Recreate", "config",
			"route status", "pre-rollout hook", "confirm-traffic-increase hook", "gate deadlines", "onNoData",
			"a stranger overwrites the weights", "the Canary is suspended", "writes of the workloads are refused",
			"a write times out, and arrives later", "a new revision", "hooks and queries hang", "an operator asks to abort",
			"config cannot be read", "a crash", "the interval is edited", "the router stalls", "skipAnalysis is set",
			"the Canary is deleted", "the API server is down", "the metric provider is down", "the gate before each step closes",
			"watches stall", "a crash before a write", "a write is lost", "a crash after a write", "the spec is made invalid",
			"GitOps re-applies the autoscaler", "pods die", "the load changes", "new pods are slow", "an operator asks to promote",
			"no requests come", "the steps are edited", "an operator asks to retry", "an operator asks to pause",
			"an operator asks to undo", "the pre-rollout hook fails", "an operator asks to approve",
		},
	},
	"config that can be read again starts no second release": {
		`EVENT config cannot be read > could not be read|cannot be read|did not answer|answered`,
		1402042433004, 0, []string{
			"DaemonSet", "steps", "drain", "all nodes at once", "config", "own Service", "own route", "route status", "sluggish cluster",
			"confirm-rollout hook", "pre-rollout hook", "rollout hook", "confirm-traffic-increase hook", "post-rollout hook",
			"rollback hook", "gate deadlines", "onNoData", "minRequests", "compare", "the edit is taken back",
			"an operator asks to approve", "config cannot be read", "a conflict", "an operator asks to promote",
			"a stranger marks everything", "the spec is made invalid",
		},
	},
	"an edit that shows late in a hand-back gets no traffic": {
		`Pending|Starting @ EVENT the Canary is deleted > STATUS.* Restoring`,
		1130563347367, 0, []string{
			"Knative", "steps", "stepwise return", "drain", "ready thresholds", "sluggish cluster", "watch", "pre-rollout hook",
			"rollout hook", "confirm-traffic-increase hook", "post-rollout hook", "onNoData", "a conflict", "the Canary is deleted",
			"a crash before a write", "the spec is made invalid", "a crash", "a new revision",
		},
	},
	"a Recreate primary that had no pods is covered in its promotion": {
		`Promoting, weight 100`,
		1995794608557, 0, []string{
			"no router", "steps", "drain", "Recreate", "own Service", "pre-rollout hook", "confirm-promotion hook", "post-rollout hook",
			"rollback hook", "queue", "minRequests", "compare", "a write succeeds, and times out", "two leaders",
			"the leader freezes before a write, and another takes over", "the spec is made invalid", "hooks and queries hang",
			"the post-rollout hook is down", "skipAnalysis is set", "writes of the workloads are refused", "an operator asks to undo",
			"writes of the route are refused", "the rollback hook says yes", "the pre-rollout hook fails", "the interval is edited",
			"the steps are edited", "an operator asks to approve", "a stranger marks everything", "no requests come", "pods die",
			"a write is lost", "GitOps prunes something of Sluice's", "a conflict", "config cannot be read",
		},
	},
	"a release is about the config that is read at last": {
		`Pending.*(could not be read|cannot be read|did not answer|answered)`,
		1522071578749, 1, []string{
			"DaemonSet", "steps", "stepwise return", "no hand-back", "all nodes at once", "config", "own Service", "own route",
			"route status", "pre-rollout hook", "confirm-traffic-increase hook", "onNoData", "onError", "the pre-rollout hook fails",
			"an operator asks to retry", "the user edits the route", "GitOps re-applies the Service", "a new revision",
			"config cannot be read", "an operator asks to undo",
		},
	},
	"a hand-back takes the share off a revision that was taken back": {
		`EVENT the edit is taken back > Restoring,`,
		1521341820304, 1, []string{
			"Service", "contour", "steps", "stepwise return", "drain", "confirm-traffic-increase hook", "onNoData", "warmUp",
			"reportOnly", "compare", "hooks and queries hang", "a stranger overwrites the weights", "a new revision",
			"writes of the route are refused", "an operator asks to retry", "the edit is taken back", "the Canary is deleted",
			"a stranger marks everything", "a write succeeds, and times out", "watches stall", "the gate before each step closes",
		},
	},
	"a release that fails in the queue passes on no place": {
		`Queued: > failed: `,
		1821839931827, 0, []string{
			"DaemonSet", "steps", "canary header", "stepwise return", "no hand-back", "all nodes at once", "route status", "watch",
			"rollout hook", "confirm-traffic-increase hook", "confirm-promotion hook", "post-rollout hook", "queue", "reportOnly",
			"a crash", "the steps are edited", "the gate before each step closes", "a write succeeds, and times out",
			"hooks and queries hang", "the Canary is suspended", "the router stalls", "the edit is taken back",
			"an operator asks to pause",
		},
	},
	"counts that hang past the deadline may fail a comparison": {
		`EVENT hooks and queries hang > counts call`,
		1854003079683, 0, []string{
			"contour", "steps", "mirror", "stepwise return", "no reserve", "own Service", "confirm-promotion hook", "post-rollout hook",
			"queue", "onNoData", "minRequests", "compare", "hooks and queries hang", "a write succeeds, and times out",
		},
	},
	"a router has its whole deadline from the write of the route": {
		`Waiting for the route to be in force`,
		1230851298530, 0, []string{
			"steps", "planned steps", "window", "mirror", "autoscaler", "route status", "sluggish cluster", "no metric", "rollout hook",
			"confirm-promotion hook", "post-rollout hook", "steps with a match", "gate deadlines", "the router stalls",
			"writes of the route are refused", "pods die", "watches stall", "two leaders", "the rollout hook fails",
		},
	},
	"a promotion's write that arrives late is not taken back": {
		`Promoting|Covering @ a write times out, and arrives later:|the leader freezes before a write, and another takes over:`,
		1608465609720, 0, []string{
			"DaemonSet", "contour", "steps", "planned steps", "mirror", "stepwise return", "ready thresholds", "all nodes at once",
			"own Service", "sluggish cluster", "no metric", "confirm-rollout hook", "pre-rollout hook", "rollout hook",
			"confirm-promotion hook", "post-rollout hook", "steps with a match", "a write times out, and arrives later",
			"a stranger marks everything", "the gate before promotion closes", "GitOps prunes something of Sluice's",
		},
	},
	"a step loses only the time that it had been given": {
		`Analysing @ EVENT GitOps re-applies the route|EVENT the user edits the route`,
		1347081780429, 4, []string{
			"Service", "steps", "mirror", "no hand-back", "own route", "route status", "sluggish cluster", "watch", "pre-rollout hook",
			"rollout hook", "post-rollout hook", "rollback hook", "warmUp", "a write is lost", "a stranger marks everything",
			"watches stall", "no requests come", "the user edits the route", "the spec is made invalid", "the router stalls", "pods die",
			"an operator asks to approve", "an operator asks to undo", "an operator asks to retry", "skipAnalysis is set",
			"GitOps re-applies the route", "the edit is taken back",
		},
	},
	"an undo is not covered by a copy that still leads to a failed revision": {
		`Idle, weight 100 @ the operator asks to undo > STATUS.* Undoing`,
		1347081780429, 48, []string{
			"Service", "steps", "mirror", "no hand-back", "own route", "route status", "sluggish cluster", "watch", "pre-rollout hook",
			"rollout hook", "post-rollout hook", "rollback hook", "warmUp", "a write is lost", "a stranger marks everything",
			"watches stall", "no requests come", "the user edits the route", "the spec is made invalid", "the router stalls", "pods die",
			"an operator asks to approve", "an operator asks to undo", "an operator asks to retry", "skipAnalysis is set",
			"GitOps re-applies the route", "the edit is taken back",
		},
	},
	"a step that is about to be skipped is not taken up again": {
		`Analysing @ EVENT skipAnalysis is set|the operator asks to promote-full`,
		1287599103301, 10, []string{
			"steps", "window", "no hand-back", "autoscaler", "surge", "config", "own Service", "route status", "pre-rollout hook",
			"confirm-promotion hook", "rollback hook", "warmUp", "the pre-rollout hook fails", "a stranger marks everything",
			"writes of the route are refused", "pods die", "the interval is edited", "a crash after a write", "skipAnalysis is set",
			"an operator asks to promote",
		},
	},
	"a stalled router is not waited for on a route that it never answered": {
		`EVENT the router stalls`,
		2158765080475, 0, []string{
			"steps", "planned steps", "stepwise return", "drain", "no reserve", "surge", "Recreate", "own Service", "route status",
			"watch", "rollout hook", "confirm-promotion hook", "post-rollout hook", "rollback hook", "steps with a match",
			"gate deadlines", "the Canary is deleted", "a write succeeds, and times out", "hooks and queries hang", "a conflict",
			"the router stalls", "a write is lost", "writes of the workloads are refused", "a stranger overwrites the weights",
			"GitOps prunes something of Sluice's", "an operator asks to abort", "the Canary is suspended", "the rollback hook says yes",
			"the rollout hook fails",
		},
	},
	"an abort voids a promotion's write that timed out": {
		`Promoting @ the operator asks to abort`,
		1099511628197, 0, []string{
			"steps", "Recreate", "a write times out, and arrives later", "an operator asks to abort",
		},
	},
	"a frozen leader's claim of an inherited copy is a stray": {
		`the leader freezes before a write, and another takes over: > deletes Canary shop`,
		1995811712851, 0, []string{
			"steps", "window", "autoscaler", "surge", "config", "own Service", "route status", "pre-rollout hook", "rollout hook",
			"confirm-traffic-increase hook", "gate deadlines", "onNoData", "a new revision", "skipAnalysis is set",
			"the Canary is deleted", "GitOps re-applies the autoscaler", "a stranger marks everything",
			"the leader freezes before a write, and another takes over", "a conflict", "config cannot be read", "new pods are slow",
		},
	},
	"a promotion is taken back at the size that it gave the primary": {
		`Undoing,`,
		2135448564091, 1, []string{
			"steps", "planned steps", "mirror", "stepwise return", "no hand-back", "Recreate", "sluggish cluster", "watch",
			"rollout hook", "confirm-promotion hook", "post-rollout hook", "rollback hook", "queue", "onNoData", "a write is lost",
			"the gate before promotion closes", "GitOps re-applies the replica count", "the interval is edited",
			"an operator asks to promote", "two leaders", "an operator asks to approve",
		},
	},
	"a stalled watch starts no fight with an autoscaler": {
		`EVENT watches stall > EVENT the load changes|EVENT GitOps re-applies the autoscaler`,
		1525029094175, 0, []string{
			"steps", "drain", "autoscaler", "Recreate", "config", "route status", "sluggish cluster", "no metric", "pre-rollout hook",
			"post-rollout hook", "rollback hook", "gate deadlines", "watches stall", "writes of the route are refused",
			"the metric provider is down", "the steps are edited", "the interval is edited", "an operator asks to promote-full",
			"the Canary is suspended", "an operator asks to retry", "the pre-rollout hook fails", "GitOps re-applies the autoscaler",
			"an operator asks to approve", "an operator asks to undo",
		},
	},
	"a retry is about the Revision that Knative has made": {
		`the operator asks to retry`,
		1929571057050, 2, []string{
			"Knative", "steps", "drain", "pre-rollout hook", "confirm-traffic-increase hook", "queue", "gate deadlines", "onError",
			"compare", "config cannot be read", "the metric provider is down",
			"the leader freezes before a write, and another takes over", "an operator asks to promote", "the edit is taken back",
			"an operator asks to pause", "a write is lost", "an operator asks to undo", "a crash before a write", "no requests come",
			"an operator asks to retry", "a stranger marks everything", "watches stall", "an operator asks to promote-full",
			"the Canary is suspended", "hooks and queries hang", "a crash after a write", "GitOps prunes something of Sluice's",
			"an operator asks to approve", "a write succeeds, and times out", "the interval is edited", "skipAnalysis is set",
			"the router stalls", "the API server is down", "the pre-rollout hook fails", "a write times out, and arrives later",
			"writes of the route are refused", "a new revision", "a crash", "pods die", "an operator asks to abort",
			"writes of the workloads are refused", "the steps are edited", "the gate before each step closes", "the spec is made invalid",
		},
	},
	"a deadline does not run while a frozen leader holds the write": {
		`the leader freezes before a write, and another takes over: > process \d+ stops`,
		1120501015717, 0, []string{
			"steps", "mirror", "no reserve", "config", "own Service", "route status", "no metric", "confirm-rollout hook",
			"pre-rollout hook", "rollout hook", "confirm-promotion hook", "post-rollout hook", "queue", "gate deadlines",
			"writes of the route are refused", "the gate before promotion closes", "a write times out, and arrives later",
			"GitOps re-applies the replica count", "GitOps prunes something of Sluice's", "writes of the workloads are refused",
			"the post-rollout hook is down", "the gate before the rollout closes", "an operator asks to abort", "a crash before a write",
			"a write is lost", "the leader freezes before a write, and another takes over", "the interval is edited",
			"an operator asks to approve",
		},
	},
	"pods that no Service shows yet need no drain": {
		`Promoting @ ready: primary \[\]`,
		1989521027846, 0, []string{
			"DaemonSet", "steps", "window", "stepwise return", "all nodes at once", "sluggish cluster", "pre-rollout hook",
			"rollback hook", "onNoData", "onError", "failureLimit", "the steps are edited", "a stranger overwrites the weights",
			"config cannot be read", "pods die", "GitOps prunes something of Sluice's", "skipAnalysis is set",
		},
	},
	"a hand-back voids a frozen leader's first write of the user's route": {
		`the leader freezes before a write, and another takes over: > HandingOver,`,
		376243674345, 0, []string{
			"DaemonSet", "contour", "steps", "own Service", "own route", "pre-rollout hook",
			"the leader freezes before a write, and another takes over", "a crash", "the Canary is deleted",
		},
	},
	"a release does not start on a route whose router was given up on": {
		`EVENT the router stalls > Starting.*Waiting for the route`,
		87225712918, 142, []string{
			"Service", "contour", "steps", "stepwise return", "drain", "route status", "post-rollout hook", "gate deadlines",
			"two leaders", "a stranger marks everything", "writes of the workloads are refused", "hooks and queries hang",
			"config cannot be read", "an operator asks to promote-full", "the metric provider is down",
			"the leader freezes before a write, and another takes over", "an operator asks to abort", "writes of the route are refused",
			"an operator asks to undo", "the router stalls", "an operator asks to retry", "watches stall",
		},
	},
	"a route that is applied again stops the clock of a Service target": {
		`Analysing @ EVENT the user edits the route`,
		26014588895, 0, []string{
			"Service", "steps", "own route", "route status", "confirm-rollout hook", "rollout hook", "confirm-promotion hook",
			"post-rollout hook", "watches stall", "skipAnalysis is set", "a crash after a write", "writes of the route are refused",
			"the rollout hook fails", "the target and the Canary are deleted", "a write times out, and arrives later",
			"config cannot be read", "the post-rollout hook is down", "the gate before promotion closes", "a new revision",
			"the metric provider is down", "writes of the workloads are refused", "no requests come", "the Canary is suspended",
			"the user edits the route",
		},
	},
	"an undone Service keeps its cover until the primary's endpoints follow": {
		`Shielding, > Undoing,`,
		1475454964124, 0, []string{
			"Service", "steps", "planned steps", "mirror", "affinity", "drain", "own route", "sluggish cluster", "confirm-rollout hook",
			"pre-rollout hook", "rollout hook", "confirm-traffic-increase hook", "confirm-promotion hook", "rollback hook",
			"gate deadlines", "onError", "the leader freezes before a write, and another takes over", "a write is lost",
			"writes of the workloads are refused", "skipAnalysis is set", "an operator asks to undo",
		},
	},
	"a failed check counts, though the route is overwritten in the same second": {
		`Analysing @ stranger writes HTTP > failed`,
		731790211344, 8, []string{
			"steps", "canary header", "autoscaler", "surge", "own Service", "own route", "route status", "watch", "confirm-rollout hook",
			"GitOps re-applies the Service", "the interval is edited", "an operator asks to promote",
			"GitOps prunes something of Sluice's", "the Canary is deleted", "the router stalls", "a write is lost", "skipAnalysis is set",
			"the load changes", "a crash after a write", "GitOps re-applies the replica count", "the Canary is suspended",
			"a stranger marks everything", "hooks and queries hang", "the edit is taken back", "config cannot be read",
			"a stranger overwrites the weights", "a crash before a write", "an operator asks to pause", "a crash",
			"GitOps re-applies the route", "the user edits the route", "writes of the workloads are refused", "the API server is down",
		},
	},
	"no deadline runs while nobody is there to update a Service's copy": {
		`Starting @ a crash`,
		292479546772, 0, []string{
			"Service", "contour", "steps", "window", "route status", "pre-rollout hook", "confirm-promotion hook", "post-rollout hook",
			"rollback hook", "warmUp", "writes of the workloads are refused", "the gate before promotion closes", "two leaders",
			"the steps are edited", "an operator asks to pause", "a crash",
		},
	},
	"an undo goes on at the deadline if the target cannot be written": {
		`STATUS.* Shielding.*writing > STATUS.* Undoing`,
		1099511627874, 0, []string{
			"steps", "Recreate", "an operator asks to undo", "writes of the workloads are refused",
		},
	},
	"a DaemonSet that was just made again is covered before it is recreated": {
		`deletes DaemonSet shop-primary > Covering,`,
		911543318002, 5, []string{
			"DaemonSet", "contour", "steps", "drain", "all nodes at once", "own Service", "route status", "sluggish cluster",
			"post-rollout hook", "a crash", "a stranger overwrites the weights", "an operator asks to approve", "a stranger marks everything",
			"the steps are edited", "an operator asks to pause", "an operator asks to promote-full", "GitOps prunes something of Sluice's",
		},
	},
	"pods that start after traffic has left need no drain": {
		`canary Draining @ ready: `,
		1021367584763, 0, []string{
			"steps", "canary header", "ready thresholds", "autoscaler", "surge", "Recreate", "own Service", "route status",
			"sluggish cluster", "confirm-rollout hook", "pre-rollout hook", "rollback hook", "queue", "the edit is taken back", "a crash",
			"pods die", "the spec is made invalid", "new pods are slow", "skipAnalysis is set", "an operator asks to undo",
			"the gate before the rollout closes",
		},
	},
	"a hand-back that gives up makes a pruned Service again": {
		`deletes Service shop-primary > Leaving,`,
		913811720454, 0, []string{
			"contour", "steps", "planned steps", "drain", "autoscaler", "surge", "config", "route status", "sluggish cluster",
			"confirm-promotion hook", "post-rollout hook", "rollback hook", "steps with a match", "failureLimit",
			"a write times out, and arrives later", "the Canary is deleted", "a crash after a write", "watches stall",
			"a stranger overwrites the weights", "pods die", "a new revision", "GitOps prunes something of Sluice's",
			"an operator asks to pause", "an operator asks to abort", "an operator asks to retry",
		},
	},
	"a hand-back does not give up while only an unjudged revision can serve": {
		`Restoring @ ready: primary \[\]|EVENT writes of the workloads are refused`,
		872907248053, 24, []string{
			"DaemonSet", "contour", "steps", "planned steps", "route status", "rollout hook", "rollback hook", "steps with a match",
			"onNoData", "the interval is edited", "a stranger marks everything", "a stranger overwrites the weights",
			"writes of the route are refused", "pods die", "writes of the workloads are refused", "the Canary is deleted",
			"the rollout hook fails", "a crash before a write", "a crash after a write",
		},
	},
}

// shows reports whether a trace has a sign.
func shows(trace []string, sign string) bool {
	status := ""
	for mark := range strings.SplitSeq(sign, " > ") {
		during, line, conditional := strings.Cut(mark, " @ ")
		if !conditional {
			during, line = "", mark
		}
		inStatus, inLine := regexp.MustCompile(during), regexp.MustCompile(line)
		at := slices.IndexFunc(trace, func(text string) bool {
			if strings.Contains(text, "STATUS ") {
				status = text
			}
			return inLine.MatchString(text) && inStatus.MatchString(status)
		})
		if at < 0 {
			return false
		}
		trace = trace[at+1:]
	}
	return true
}

func TestRunsThatFoundBugsStayClean(t *testing.T) {
	const mostVariants = 150
	for name, kept := range regressions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for variant := kept.variant; variant < kept.variant+mostVariants; variant++ {
				report := Replay(faults.Case{Seed: kept.seed, Only: kept.only, Variant: variant})
				switch {
				case report.Violation != nil:
					t.Fatalf("variant %d of %s", variant, report.Describe(*linesFlag))
				case !shows(report.Trace, kept.sign):
					continue
				case variant != kept.variant:
					t.Logf("to spare the search, keep the variant %d", variant)
				}
				return
			}
			t.Errorf("no variant comes to %s", kept.sign)
		})
	}
}

func TestNamingWhatARunDrewLeavesItAsItIs(t *testing.T) {
	for seed := range uint64(10) {
		free := Run(faults.Case{Seed: seed})
		if pinned := Run(faults.Case{Seed: seed, Only: free.Drawn}); pinned.Passes != free.Passes {
			t.Errorf("seed %d took %d passes, and %d with only %q", seed, free.Passes, pinned.Passes, free.Drawn)
		}
	}
}
