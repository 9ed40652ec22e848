package operations

import (
	"errors"
	"strings"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/test/harness"
)

const defaultLease = "flagger-leader-election"

func holder(t *testing.T, app *harness.App, name string) string {
	t.Helper()
	var lease coordinationv1.Lease
	app.Must(client.IgnoreNotFound(app.Sandbox.Client.Get(t.Context(), app.Key(name), &lease)))
	return ptr.Deref(lease.Spec.HolderIdentity, "")
}

func awaitHolder(t *testing.T, app *harness.App, name string) (identity string) {
	t.Helper()
	app.Eventually("a holder of "+name, func() error {
		if identity = holder(t, app, name); identity == "" {
			return errors.New("there is none")
		}
		return nil
	})
	return identity
}

// The step outlasts the lease, so the standby takes over with some of it left to wait.
func TestKillingTheLeaderInMidStepLosesNoRequestAndShortensNoStep(t *testing.T) {
	t.Parallel()
	const interval = 16 * time.Second
	app := harness.New(t)
	app.Analysis().Interval = interval.String()
	smoke, checks := app.Hook(v1beta1.HookPreRollout), app.Hook(v1beta1.HookRollout)
	elect := []string{"-enable-leader-election", "-leader-election-lease-duration=10s"}
	leader := startController(t, app, elect...)
	awaitHolder(t, app, defaultLease)
	standby := startController(t, app, elect...)
	app.Start()
	load := app.Load()
	app.Release("v2")
	began := app.AwaitWeight(25).State.Traffic.Since.Time
	if log := standby.Log(); strings.Contains(log, "web."+app.Namespace) {
		t.Errorf("the standby worked on the Canary:\n%s", log)
	}

	leader.Kill()
	app.AwaitSucceeded("v2")
	load.ExpectNoFailure()
	app.History().ExpectWeights(0, 25, 50, 0)
	app.History().ExpectStepsLasted(interval)
	smoke.ExpectCalls(1)
	checks.ExpectCalls(2)
	if waited := checks.Calls()[0].Time.Sub(began); waited < interval {
		t.Errorf("the first step was judged after %s", waited)
	}
}

// Without a release, the standby would wait an hour.
func TestALeaderThatIsStoppedHandsOverAtOnce(t *testing.T) {
	t.Parallel()
	app := harness.New(t)
	smoke, checks := app.Hook(v1beta1.HookPreRollout), app.Hook(v1beta1.HookRollout).Hang()
	elect := []string{"-enable-leader-election", "-leader-election-id=mine", "-leader-election-lease-duration=1h"}
	leader := startController(t, app, elect...)
	first := awaitHolder(t, app, "mine")
	startController(t, app, elect...)
	app.Start()
	app.Release("v2")
	checks.AwaitCalls(1)

	app.Must(leader.Stop(t.Context()))
	if holder(t, app, "mine") == first {
		t.Error("the lease was not released")
	}
	if log := leader.Log(); strings.Contains(log, "leader election lost") {
		t.Errorf("a clean stop was logged as an error:\n%s", log)
	}
	if calls := checks.AwaitCalls(2); calls[0].Key() != calls[1].Key() {
		t.Error("the call that was cut short came again under another key")
	}
	checks.Open()
	if status := app.AwaitSucceeded("v2"); status.FailedChecks > 0 {
		t.Errorf("the shutdown failed a check: %s", status.Release.LastFailedCheck)
	}
	smoke.ExpectCalls(1)
	app.History().ExpectWeights(0, 25, 50, 0)
}

func TestTwoReplicasWithNoElectionStillKeepTheStepsApart(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Weights(10, 20, 30)
	app.Analysis().Interval = "2s"
	startController(t, app)
	startController(t, app)
	app.Start()
	load := app.Load()
	app.Release("v2")
	app.AwaitSucceeded("v2")
	load.ExpectNoFailure()
	app.History().ExpectWeights(0, 10, 20, 30, 0)
	app.History().ExpectStepsLasted(2 * time.Second)
}

func TestControllersWithDifferentSelectorsEachLeadTheirOwnCanaries(t *testing.T) {
	t.Parallel()
	app := harness.New(t)
	app.Canary.Labels = map[string]string{"team": "a"}
	checks := app.Hook(v1beta1.HookRollout).HangAfter(1)
	eventsOfA, eventsOfB := app.Mock("events of a"), app.Mock("events of b")
	startController(t, app, "-enable-leader-election", "-canary-selector=team=a", "-event-webhook", eventsOfA.URL)
	startController(t, app, "-enable-leader-election", "-canary-selector=team!=a", "-event-webhook", eventsOfB.URL)
	app.Eventually("a lease for each", func() error {
		var leases coordinationv1.LeaseList
		if err := app.Sandbox.Client.List(t.Context(), &leases, client.InNamespace(app.Namespace)); err != nil || len(leases.Items) != 2 {
			return errors.Join(errors.New("there are not two"), err)
		}
		return nil
	})
	app.Start()
	load := app.Load()
	app.Release("v2")
	checks.AwaitCalls(2)
	eventsOfA.AwaitCalls(1)
	eventsOfB.ExpectCalls(0)

	// A change of label moves the Canary, with its release.
	app.Canary.Labels["team"] = "b"
	app.ApplyCanary()
	checks.AwaitCalls(3)
	checks.Open()
	app.AwaitSucceeded("v2")
	app.Eventually("the verdict from the second controller", contains(bodies(eventsOfB), "Promotion completed"))
	if events := bodies(eventsOfA)(); strings.Contains(events, "Promotion completed") {
		t.Errorf("the first controller went on: %s", events)
	}
	load.ExpectNoFailure()
	app.History().ExpectWeights(0, 25, 50, 0)
}

func TestACanaryDoesNotTakeTheTargetOfAnotherControllersCanary(t *testing.T) {
	t.Parallel()
	app := harness.New(t)
	startController(t, app, "-canary-selector=!team")
	startController(t, app, "-canary-selector=team")
	app.Start()
	app.Canary.Name, app.Canary.Labels = "rival", map[string]string{"team": "b"}
	app.ApplyCanary()
	awaitRefusal(app, "spec.targetRef", "belongs to the Canary "+app.Namespace+"/web")
}
