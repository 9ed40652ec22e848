package e2e

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/test/harness"
)

var (
	inBackground = client.PropagationPolicy(metav1.DeletePropagationBackground)
	inForeground = client.PropagationPolicy(metav1.DeletePropagationForeground)
	// plainApplication is what serves once a Canary has gone.
	plainApplication = []string{"Deployment web", "Service web", "HTTPRoute web"}
)

func targetVersion(m harness.Moment) string { return harness.Version(m.Target) }

func TestDeletionHandsBackFromEveryPhase(t *testing.T) {
	t.Parallel()
	heldBy := func(gate v1beta1.HookType, steps int) func(*harness.App) {
		return func(app *harness.App) {
			app.Hook(gate).Allow(steps)
			app.ApplyCanary()
			app.Release("v2")
			app.AwaitWaiting(v1beta1.ReasonGateClosed)
		}
	}
	for _, c := range []struct {
		phase       v1beta1.Phase
		propagation client.DeleteOption
		reach       func(*harness.App)
		// heir is the version that serves afterwards, and verdict what the post-rollout hook is told.
		heir    string
		verdict v1beta1.Phase
	}{
		{v1beta1.PhaseInitialized, inForeground, func(*harness.App) {}, "v1", ""},
		{v1beta1.PhaseWaiting, inBackground, heldBy(v1beta1.HookConfirmRollout, 0), "v1", v1beta1.PhaseFailed},
		{v1beta1.PhaseProgressing, inForeground, heldBy(v1beta1.HookConfirmTrafficIncrease, 1), "v1", v1beta1.PhaseFailed},
		{v1beta1.PhaseWaitingPromotion, inBackground, heldBy(v1beta1.HookConfirmPromotion, 0), "v1", v1beta1.PhaseFailed},
		{v1beta1.PhasePromoting, inForeground, func(app *harness.App) {
			app.HoldPrimaryOn("v2")
			app.ReleaseLabelled("v2")
		}, "v2", v1beta1.PhaseSucceeded},
		{v1beta1.PhaseFinalising, inBackground, func(app *harness.App) {
			app.Spec("drainSeconds: 3600").ApplyCanary()
			app.Release("v2")
		}, "v2", v1beta1.PhaseSucceeded},
	} {
		t.Run(string(c.phase), func(t *testing.T) {
			t.Parallel()
			app := harness.New(t).Weights(25, 50)
			post := app.Hook(v1beta1.HookPostRollout)
			app.Start()
			gateway, inside := app.Load(), app.LoadService("web")
			c.reach(app)
			app.AwaitPhase(c.phase)

			app.Delete(harness.Canaries, "web", c.propagation)
			if c.phase == v1beta1.PhaseFinalising {
				app.Spec("drainSeconds: 4").ApplyCanary()
			}
			app.AwaitHandedBack(plainApplication...)
			app.AwaitNoPods("web-primary")
			gateway.AwaitOnly(c.heir)
			gateway.ExpectNoFailure()
			if served := inside.ExpectNoFailure().Versions; c.heir == "v1" && served["v2"] > 0 {
				t.Errorf("the application's Service led to the unjudged version: %v", served)
			}
			var verdicts v1beta1.Phase
			for _, call := range post.Calls() {
				verdicts += call.Phase
			}
			if verdicts != c.verdict {
				t.Errorf("the post-rollout hook was told %q, want %q", verdicts, c.verdict)
			}
		})
	}
}

func TestDeletionWhileInitializingLeavesTheApplicationUntouched(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Deploy()
	load, before := app.Load(), app.Inventory()
	app.HoldUnready("web-primary")
	app.ApplyCanary()
	app.AwaitMoment("a primary", func(m harness.Moment) bool { return m.Primary.Name != "" })

	app.Delete(harness.Canaries, "web", inForeground)
	app.AwaitHandedBack(plainApplication...)
	load.ExpectNoFailure()
	for name, after := range app.Inventory() {
		if !object.Equal(after.Object["spec"], before[name].Object["spec"]) || after.GetGeneration() != before[name].GetGeneration() {
			t.Errorf("%s was changed: %s", name, object.JSON(after.Object["spec"]))
		}
	}
}

func TestHandBackWaitsForSlowPodsAtThePrimarysSize(t *testing.T) {
	t.Parallel()
	t.Run("at rest, with the user's route", func(t *testing.T) {
		t.Parallel()
		harness.New(t).Deploy().ExpectHandBackToSlowPods(false, plainApplication...)
	})
	t.Run("in mid-release, with Sluice's route", func(t *testing.T) {
		t.Parallel()
		harness.New(t).ExpectHandBackToSlowPods(true, plainApplication...)
	})
}

func TestHandBackFromAFailedRevisionRestoresThePromotedOneAndItsConfig(t *testing.T) {
	t.Parallel()
	const config = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {ERROR_RATE: "%d"}}`
	app := harness.New(t)
	app.Apply(fmt.Sprintf(config, 0))
	app.Deployment.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}},
	}
	check := app.Hook(v1beta1.HookPreRollout).Close()
	app.Spec("analysis: {threshold: 1}").Start()
	load := app.Load()
	copied := app.Now().Primary.Spec.Template.Spec.Containers[0].EnvFrom[0].ConfigMapRef.Name
	app.Apply(fmt.Sprintf(config, 1))
	app.Release("v2")
	app.AwaitFailed("v2")

	app.Delete(harness.Canaries, "web", inBackground)
	app.AwaitHandedBack(append(plainApplication, "ConfigMap settings", "ConfigMap "+copied)...)
	load.AwaitOnly("v1")
	harness.ExpectSeries(app.History().SinceDeletion(), "the target's version", targetVersion, "v2", "v1")
	if warning := app.AwaitEvent("the next GitOps sync will undo that"); warning.Type != corev1.EventTypeWarning {
		t.Errorf("the event is of type %s", warning.Type)
	}

	// A new Canary takes over what the first one left, and the next sync is released like any revision.
	check.Open()
	app.ApplyCanary()
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.Apply(fmt.Sprintf(config, 0))
	app.SetVersion("v3").ApplyDeployment()
	app.AwaitSucceeded("v3")
	load.AwaitOnly("v3")
	load.ExpectNoFailure()
	app.History().ExpectPrimaryRan("v1", "v3")

	app.Delete(harness.Deployments, "web", inBackground)
	app.Delete(harness.Canaries, "web", inBackground)
	app.AwaitGone(harness.Canaries, "web")
	app.AwaitInventory("ConfigMap settings")
}

func TestPrimaryIsLeftServingWhenTheTargetCannotStart(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Deploy()
	users := app.Inventory()
	app.Start()
	gateway, inside := app.Load(), app.LoadService("web")
	recovered := app.HoldUnready("web")
	app.Delete(harness.Canaries, "web", inForeground)
	app.AwaitWaiting(v1beta1.ReasonCanaryNotReady)
	app.SetDeadline(1)
	app.AwaitGone(harness.Canaries, "web")
	app.AwaitEvent("web-primary stays")
	left := app.AwaitInventory(append(plainApplication, "Deployment web-primary", "Service web-primary", "Service web-canary")...)
	for name, o := range left {
		if owners := o.GetOwnerReferences(); users[name] == nil && (len(owners) != 1 || owners[0].UID != left["Deployment web"].GetUID()) {
			t.Errorf("%s would not go with the target: its owners are %v", name, owners)
		}
	}
	gateway.AwaitOnly("v1")

	// A second try, under any name, finishes the job.
	recovered()
	app.Canary.Name = "second"
	app.SetDeadline(600)
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.Delete(harness.Canaries, "second", inBackground)
	app.AwaitHandedBack(plainApplication...)
	gateway.AwaitOnly("v1")
	gateway.ExpectNoFailure()
	inside.ExpectNoFailure()
	expectAsWritten(t, app, users, "Service web", "HTTPRoute web")
}

func TestCanaryGoesWithItsTargetOrNamespace(t *testing.T) {
	t.Parallel()
	// With these settings only a Canary that waits for nothing can go in time.
	midRelease := func(t *testing.T, app *harness.App) *harness.App {
		app.Hook(v1beta1.HookConfirmTrafficIncrease).Allow(1)
		app.Hook(v1beta1.HookPostRollout).Hang()
		app.Start().Spec("drainSeconds: 3600").ApplyCanary()
		app.Release("v2")
		app.AwaitWeight(25)
		return app
	}
	t.Run("target first", func(t *testing.T) {
		t.Parallel()
		app := harness.New(t).Deploy()
		users := app.Inventory()
		midRelease(t, app).Delete(harness.Deployments, "web", inForeground)
		app.AwaitFailed("v2")
		app.Delete(harness.Canaries, "web", inBackground)
		app.AwaitGone(harness.Canaries, "web")
		app.AwaitInventory("Service web", "HTTPRoute web")
		expectAsWritten(t, app, users, "Service web", "HTTPRoute web")
	})
	t.Run("Canary first", func(t *testing.T) {
		t.Parallel()
		app := midRelease(t, harness.New(t))
		app.Delete(harness.Canaries, "web", inForeground)
		app.AwaitPhase(v1beta1.PhaseTerminating)
		app.Delete(harness.Deployments, "web", inBackground)
		app.AwaitGone(harness.Canaries, "web")
		app.AwaitInventory()
	})
	t.Run("namespace", func(t *testing.T) {
		t.Parallel()
		app := midRelease(t, harness.New(t))
		app.Must(app.Sandbox.Client.Delete(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: app.Namespace}}))
		app.AwaitGone(harness.Canaries, "web")
		app.AwaitInventory()
	})
}

func TestRevertOnDeletionCanBeSwitchedBothWays(t *testing.T) {
	t.Parallel()
	setTo := func(app *harness.App, revert bool) {
		app.Edit(func(spec *v1beta1.CanarySpec) { spec.RevertOnDeletion = &revert })
		app.Eventually(fmt.Sprint("revertOnDeletion: ", revert, " to take effect"), func() error {
			canary := app.Live(harness.Canaries, "web")
			if slices.Contains(canary.GetFinalizers(), v1beta1.Finalizer) != revert {
				return fmt.Errorf("the finalizers are %v", canary.GetFinalizers())
			}
			for name, o := range app.Inventory() {
				if made := object.Label(o, object.OwnerLabel) != ""; metav1.IsControlledBy(o, canary) != (made && !revert) {
					return fmt.Errorf("the owners of %s are %v", name, o.GetOwnerReferences())
				}
			}
			return nil
		})
	}
	t.Run("off, then on", func(t *testing.T) {
		t.Parallel()
		app := harness.New(t).Spec("revertOnDeletion: false").Start()
		load := app.Load()
		setTo(app, false)
		setTo(app, true)
		app.Delete(harness.Canaries, "web", inForeground)
		app.AwaitHandedBack(plainApplication...)
		load.AwaitOnly("v1")
		load.ExpectNoFailure()
	})
	t.Run("on, then off", func(t *testing.T) {
		t.Parallel()
		app := harness.New(t).Deploy()
		users := app.Inventory()
		setTo(app.Start(), false)
		app.Delete(harness.Canaries, "web", inBackground)
		app.AwaitGone(harness.Canaries, "web")
		app.AwaitInventory(plainApplication...)
		if size := harness.Size(app.Now().Target); size != 0 {
			t.Errorf("the target was scaled to %d", size)
		}

		// The marks that it left on the user's objects must not keep the next Canary out.
		app.Canary.Name = "second"
		app.Spec("revertOnDeletion: true").ApplyCanary()
		app.AwaitPhase(v1beta1.PhaseInitialized)
		load := app.Load()
		app.Delete(harness.Canaries, "second", inBackground)
		app.AwaitHandedBack(plainApplication...)
		load.AwaitOnly("v1")
		load.ExpectNoFailure()
		expectAsWritten(t, app, users, "Service web", "HTTPRoute web")
	})
}

func TestNewCanaryTakesOverFromOneWhoseFinalizerWasRemoved(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Deploy()
	users := app.Inventory()
	load := app.Start().Load()
	recovered := app.HoldUnready("web")
	app.Delete(harness.Canaries, "web", inBackground)
	app.AwaitWaiting(v1beta1.ReasonCanaryNotReady)
	_, err := app.Kubectl("patch", "canary", "web", "--type=merge", `--patch={"metadata":{"finalizers":null}}`)
	app.Must(err)
	app.AwaitGone(harness.Canaries, "web")
	load.AwaitOnly("v1")

	recovered()
	app.ApplyCanary()
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.Delete(harness.Canaries, "web", inBackground)
	app.AwaitHandedBack(plainApplication...)
	load.AwaitOnly("v1")
	load.ExpectNoFailure()
	expectAsWritten(t, app, users, "Service web", "HTTPRoute web")
}

func TestNewTargetRefHandsTheOldTargetBack(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Spec("service: {name: web}").Start()
	load := app.Load()
	next := map[string]string{"app": "next"}
	app.Deployment.Name, app.Deployment.Spec.Selector.MatchLabels, app.Deployment.Spec.Template.Labels = "next", next, next
	app.SetVersion("v2").ApplyDeployment()
	app.Edit(func(spec *v1beta1.CanarySpec) { spec.TargetRef.Name = "next" })
	app.Await("the new target's revision", func(s harness.Status) bool {
		return s.Phase == v1beta1.PhaseInitialized && s.Promoted.Image == harness.Image("v2")
	})
	app.AwaitGone(harness.Deployments, "web-primary")
	app.AwaitPods("web", 1)

	// The Service and route have a new owner, so they do not go with the old target.
	app.Delete(harness.Deployments, "web", inForeground)
	app.AwaitGone(harness.Deployments, "web")
	load.AwaitOnly("v2")
	app.Delete(harness.Canaries, "web", inBackground)
	app.AwaitHandedBack("Deployment next", "Service web", "HTTPRoute web")
	load.ExpectNoFailure()
}

func TestNewServiceNameRetiresTheOldServiceAndRoute(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Start()
	load := app.Load()
	app.Edit(func(spec *v1beta1.CanarySpec) { spec.Service.Name = "www" })
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.AwaitPods("web", 0)
	load.AwaitOnly("v1")
	load.ExpectNoFailure()
	app.Eventually("the objects of the old name to go", func() error {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(app.Inventory())), func(name string) bool { return strings.HasPrefix(name, "ControllerRevision") })
		if want := "[Deployment web Deployment web-primary HTTPRoute www Service www Service www-canary Service www-primary]"; fmt.Sprint(names) != want {
			return fmt.Errorf("there are %v", names)
		}
		return nil
	})
}

func TestSecondCanaryOnATargetWaitsItsTurn(t *testing.T) {
	t.Parallel()
	app := harness.New(t)
	names := []string{"web", "twin"}
	for _, app.Canary.Name = range names {
		app.ApplyCanary()
	}
	// Both are woken by the same event, and race for the same names.
	app.ApplyDeployment()
	app.Eventually("one Canary to win", func() error {
		for range names {
			slices.Reverse(names)
			if app.Canary.Name = names[0]; app.Status().Phase == v1beta1.PhaseInitialized {
				return nil
			}
		}
		return fmt.Errorf("%s", app.Status().Message)
	})
	winner, loser := names[0], names[1]
	load := app.Load()
	awaitRefusal := func() {
		app.Await("a refusal", func(s harness.Status) bool {
			return strings.Contains(s.Message, "belongs to the Canary "+app.Namespace+"/"+winner)
		})
	}
	app.Canary.Name = loser
	awaitRefusal()
	primary := app.Now().Primary.UID
	app.Delete(harness.Canaries, loser, inForeground)
	app.AwaitGone(harness.Canaries, loser)
	if app.Now().Primary.UID != primary {
		t.Error("deleting the refused Canary took the other's primary")
	}

	app.ApplyCanary()
	awaitRefusal()
	app.Delete(harness.Canaries, winner, inBackground)
	app.AwaitPhase(v1beta1.PhaseInitialized)
	load.AwaitOnly("v1")
	load.ExpectNoFailure()
}
