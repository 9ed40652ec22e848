//go:build real

package flux

import (
	"os"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/test/harness"
)

const settings = `{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {LATENCY: 1ms}}`

func TestFluxReleasesWaitsForTheVerdictAndPrunes(t *testing.T) {
	t.Parallel()
	app := newApp(t)
	health, err := os.ReadFile("../../../../deploy/health/flux.yaml")
	app.Must(err)
	git := newRepository(t, app, string(health))
	gate, check := app.Hook(v1beta1.HookConfirmPromotion).Close(), app.Hook(v1beta1.HookRollout)
	app.Deployment.Spec.Replicas = nil
	app.Deployment.Spec.Template.Spec.Containers[0].EnvFrom = []corev1.EnvFromSource{
		{ConfigMapRef: &corev1.ConfigMapEnvSource{LocalObjectReference: corev1.LocalObjectReference{Name: "settings"}}},
	}
	commit := func(version string) {
		app.SetVersion(version)
		git.commit(settings, git.deployment(), git.canary())
	}
	commit("v1")
	git.awaitApplied()
	if phase := app.Status().Phase; phase != v1beta1.PhaseInitialized {
		t.Errorf("Flux is ready while the Canary is %q", phase)
	}
	load := app.Load()

	commit("v2")
	app.AwaitPhase(v1beta1.PhaseWaitingPromotion)
	git.awaitCondition("Healthy", "Unknown", "Progressing")
	// Flux looks every five seconds.
	gate.AwaitMore(7)
	git.awaitCondition("Ready", "Unknown", "Progressing")
	gate.Open()
	app.AwaitSucceeded("v2")
	git.awaitApplied()

	check.Close()
	commit("v3")
	app.AwaitFailed("v3")
	app.ExpectContains("Flux's message", git.awaitCondition("Ready", "False", "HealthCheckFailed"), "Canary/"+app.Namespace+"/web", "Failed")

	commit("v2")
	git.awaitApplied()
	load.AwaitOnly("v2")
	load.ExpectNoFailure()
	app.History().ExpectPrimaryRan("v1", "v2")

	app.Delete(kustomizations, "app")
	app.AwaitGone(harness.Canaries, "web")
	app.AwaitInventory()
}

func TestFluxSyncsYourServiceAndRouteThroughAReleaseAndAHandBack(t *testing.T) {
	t.Parallel()
	app := newApp(t).Record(harness.Services)
	git := newRepository(t, app)
	gate := app.Hook(v1beta1.HookConfirmPromotion).Close()
	app.Deployment.Spec.Replicas = nil
	service, route := harness.UsersService, harness.UsersRoute
	git.commit(git.deployment(), service, route)
	git.awaitApplied()
	gateway, inside := app.Load(), app.LoadService("web")

	git.commit(git.deployment(), service, route, git.canary())
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.AwaitNoPods("web")
	git.sync()

	app.SetVersion("v2")
	service = strings.Replace(service, "{name: web}", "{name: web, labels: {team: shop}}", 1)
	route = strings.Replace(route, "[$HOST]", "[$HOST, second.$HOST]", 1)
	git.commit(git.deployment(), service, route, git.canary())
	app.AwaitPhase(v1beta1.PhaseWaitingPromotion)
	git.sync()
	gateway.AwaitVersion("v2")
	app.ExpectField(harness.HTTPRoutes, "web", object.JSON([]string{app.Host, "second." + app.Host}), "spec", "hostnames")
	app.ExpectField(harness.Services, "web", "null", "metadata", "labels", "team")
	gate.Open()
	if status := app.AwaitSucceeded("v2"); status.Release.Number != 1 {
		t.Errorf("there were %d releases, want one", status.Release.Number)
	}
	app.History().From(func(m harness.Moment) bool { return m.Selects("web") == "web-primary" }).
		ExpectAlways("Flux leaves the Service's selector alone", func(m harness.Moment) bool { return m.Selects("web") == "web-primary" })

	git.commit(git.deployment(), service, route)
	app.AwaitHandedBack("Deployment web", "Service web", "HTTPRoute web")
	app.AwaitField(harness.Services, "web", `"shop"`, "metadata", "labels", "team")
	app.AwaitNoPods("web-primary")
	gateway.AwaitOnly("v2")
	gateway.ExpectNoFailure()
	inside.ExpectNoFailure()

	app.Delete(kustomizations, "app")
	app.AwaitInventory()
}

func TestFluxPrunesAllButAnAdoptedServiceInMidRelease(t *testing.T) {
	t.Parallel()
	app := newApp(t)
	git := newRepository(t, app)
	app.Hook(v1beta1.HookConfirmPromotion).Close()
	git.commit(git.deployment(), harness.UsersService, harness.UsersRoute, git.canary())
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.SetVersion("v2")
	git.commit(git.deployment(), harness.UsersService, harness.UsersRoute, git.canary())
	app.AwaitPhase(v1beta1.PhaseWaitingPromotion)

	git.commit(settings)
	git.awaitApplied()
	app.AwaitGone(harness.Canaries, "web")
	// Flux passes over the Service while Sluice's annotation is on it, and then forgets it.
	app.AwaitInventory("ConfigMap settings", "Service web")
	app.ExpectField(harness.Services, "web", `{"app":"web"}`, "spec", "selector")
	app.ExpectField(harness.Services, "web", "null", "metadata", "annotations")
}

// ignoreRules keep Flux off the fields that Sluice sets, which a cluster with no admission webhook may want.
const ignoreRules = `
spec:
  ignore:
    - {target: {kind: Deployment, name: web}, paths: [/spec/replicas]}
    - {target: {kind: HorizontalPodAutoscaler, name: web}, paths: [/spec/minReplicas]}
`

const autoscaler = `
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  minReplicas: 1
  maxReplicas: 6
  metrics: [{type: Resource, resource: {name: cpu, target: {type: AverageValue, averageValue: 100m}}}]
`

func TestFluxsIgnoreRulesLeaveTheSizesToSluice(t *testing.T) {
	t.Parallel()
	app := newApp(t).Record(harness.Autoscalers).
		Spec("autoscalerRef: {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, name: web, primaryScalerReplicas: {minReplicas: 4}}")
	git := newRepository(t, app, ignoreRules)
	gate := app.Hook(v1beta1.HookConfirmPromotion).Close()
	git.commit(git.deployment(), autoscaler, git.canary())
	app.AwaitPhase(v1beta1.PhaseInitialized)
	app.AwaitPods("web-primary", 4)
	app.AwaitNoPods("web")
	git.sync()
	app.ExpectField(harness.Deployments, "web", "0", "spec", "replicas")

	app.SetVersion("v2")
	git.commit(git.deployment(), autoscaler, git.canary())
	app.AwaitPhase(v1beta1.PhaseWaitingPromotion)
	git.sync()
	git.sync()
	app.History().Where(func(m harness.Moment) bool { return m.Weight() == 50 }).ExpectAlways("half of the traffic has half of the pods", func(m harness.Moment) bool {
		return harness.Size(m.Target) >= 2 && object.Int(m.Object(harness.Autoscalers, "web").Object, "spec", "minReplicas") >= 2
	})
	gate.Open()
	app.AwaitSucceeded("v2")
	app.AwaitField(harness.Autoscalers, "web", "1", "spec", "minReplicas")
	app.AwaitNoPods("web")
	app.ExpectField(harness.Deployments, "web-primary", "4", "spec", "replicas")
}
