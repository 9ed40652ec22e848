//go:build real

package keda

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/test/harness"
)

// awaitCondition waits for what KEDA says of a ScaledObject.
func awaitCondition(t *testing.T, app *harness.App, name, condition, status string) {
	t.Helper()
	app.Eventually(fmt.Sprintf("%s of %s to be %s", condition, name, status), func() error {
		live := harness.ScaledObjects.New()
		if err := app.Sandbox.Client.Get(t.Context(), app.Key(name), live); err != nil {
			return err
		}
		conditions := object.Maps(live.Object, "status", "conditions")
		for _, c := range conditions {
			if c["type"] == condition && c["status"] == status {
				return nil
			}
		}
		return fmt.Errorf("its conditions are %v", conditions)
	})
}

func TestKEDAScalesEachSideThroughAReleaseARollbackAndAHandBack(t *testing.T) {
	t.Parallel()
	// KEDA scales the canary in under load, which loses requests of any pod that stops at once.
	app := newApp(t).WithPreStop().Deploy()
	demand := scale(t, app, "minReplicaCount: 1")
	written := object.JSON(app.Read(harness.ScaledObjects, "web").Object["spec"])
	promotion, check := app.Hook(v1beta1.HookConfirmPromotion).Close(), app.Hook(v1beta1.HookRollout)
	load := app.Load()
	app.ApplyCanary()
	app.AwaitPhase(v1beta1.PhaseInitialized)
	demand.set(4, 3)
	app.AwaitPods("web-primary", 4)
	awaitCondition(t, app, "web", "Paused", "True")
	app.AwaitNoPods("web")

	demand.set(4, 0)
	app.Release("v2")
	app.AwaitPhase(v1beta1.PhaseWaitingPromotion)
	demand.set(1, 3)
	app.AwaitPods("web", 3)
	demand.set(1, 0)
	app.AwaitPods("web", 2)
	app.History().Where(func(m harness.Moment) bool { return m.Weight() == 50 }).ExpectAlways("both sides keep their pods", func(m harness.Moment) bool {
		return harness.Size(m.Primary) == 4 && harness.Size(m.Target) >= 2
	})
	promotion.Open()
	app.AwaitSucceeded("v2")
	app.AwaitPods("web-primary", 1)
	app.AwaitNoPods("web")

	check.Close()
	demand.set(2, 2)
	app.Release("v3")
	app.AwaitFailed("v3")
	app.AwaitNoPods("web")

	app.Delete(harness.Canaries, "web")
	app.AwaitHandedBack("Deployment web", "Service web", "HTTPRoute web", "HorizontalPodAutoscaler keda-hpa-web")
	app.AwaitGone(harness.ScaledObjects, "web-primary")
	app.ExpectField(harness.ScaledObjects, "web", written, "spec")
	demand.set(0, 3)
	app.AwaitPods("web", 3)
	load.AwaitOnly("v2")
	load.ExpectNoFailure()
}

func TestAnApplicationThatKEDATookToZeroIsReleased(t *testing.T) {
	t.Parallel()
	for name, spec := range map[string]string{"minimum": "minReplicaCount: 0", "idle": "minReplicaCount: 2\n  idleReplicaCount: 0"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			app := newApp(t)
			app.ApplyDeployment()
			demand := scale(t, app, spec)
			demand.set(0, 0)
			app.AwaitPods("web", 0)
			app.ApplyCanary()
			app.AwaitPhase(v1beta1.PhaseInitialized)
			app.AwaitPods("web-primary", 0)

			app.Release("v2")
			app.AwaitSucceeded("v2")
			app.History().Where(func(m harness.Moment) bool { return m.Weight() > 0 }).ExpectAlways("both sides have pods", func(m harness.Moment) bool {
				return m.Primary.Status.ReadyReplicas > 0 && m.Target.Status.ReadyReplicas > 0
			})
			app.AwaitPods("web-primary", 0)
			demand.set(2, 0)
			app.AwaitPods("web-primary", 2)
			app.Load().AwaitOnly("v2")

			demand.set(0, 0)
			app.AwaitPods("web-primary", 0)
			app.Delete(harness.Canaries, "web")
			app.AwaitGone(harness.Canaries, "web")
			demand.set(0, 2)
			app.AwaitPods("web", 2)
		})
	}
}

func TestThePrimaryKeepsItsSizeWhenItsScaledObjectGoes(t *testing.T) {
	t.Parallel()
	app := newApp(t)
	app.ApplyDeployment()
	demand := scale(t, app, "minReplicaCount: 1\n  advanced: {restoreToOriginalReplicaCount: true}")
	app.ApplyCanary()
	app.AwaitPhase(v1beta1.PhaseInitialized)
	awaitCondition(t, app, "web-primary", "Ready", "True")
	demand.set(4, 0)
	app.AwaitPods("web-primary", 4)

	app.Edit(func(spec *v1beta1.CanarySpec) { spec.AutoscalerRef = nil })
	app.Await("the refusal", func(s harness.Status) bool {
		return strings.Contains(s.Message, "ScaledObject web applies to the application")
	})
	app.Delete(harness.ScaledObjects, "web")
	app.AwaitGone(harness.ScaledObjects, "web-primary")
	app.AwaitRest()
	app.ExpectField(harness.Deployments, "web-primary", "4", "spec", "replicas")
}

func TestKEDATakesOverFromAHorizontalPodAutoscaler(t *testing.T) {
	t.Parallel()
	app := newApp(t).Replicas(2).Autoscale(2, 4).Start()
	app.AwaitField(harness.Autoscalers, "web-primary", "2", "spec", "minReplicas")
	load := app.Load()

	app.Delete(harness.Autoscalers, "web")
	app.Await("the missing autoscaler to be named", func(s harness.Status) bool { return strings.Contains(s.Message, "does not exist") })
	demand := scale(t, app, "minReplicaCount: 2")
	app.ApplyCanary()
	app.AwaitGone(harness.Autoscalers, "web-primary")
	demand.set(5, 0)
	app.AwaitPods("web-primary", 5)
	app.AwaitNoPods("web")
	load.ExpectNoFailure()
	app.History().From(func(m harness.Moment) bool { return m.Primary.Name != "" }).
		ExpectAlways("the primary keeps its minimum", func(m harness.Moment) bool { return harness.Size(m.Primary) >= 2 })
}
