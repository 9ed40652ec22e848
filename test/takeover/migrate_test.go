package takeover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/migrate"
	"github.com/sluice-dev/sluice/test/harness"
)

// runMigrate runs the real binary on the App's namespace.
func runMigrate(t *testing.T, app *harness.App, wantCode int, verb string, args ...string) string {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), harness.Timeout)
	defer cancel()
	common := []string{"migrate", verb, "--kubeconfig", app.Sandbox.Kubeconfig, "--cache-dir", t.TempDir(), "-n", app.Namespace}
	command := exec.CommandContext(ctx, app.Sandbox.Sluice, append(common, args...)...)
	out, err := command.CombinedOutput()
	if exited := new(exec.ExitError); err != nil && !errors.As(err, &exited) || command.ProcessState.ExitCode() != wantCode {
		t.Fatalf("migrate %s: %v, want exit code %d:\n%s", verb, err, wantCode, out)
	}
	return string(out)
}

// controllerDeployment has no pod that runs: nothing has the label that it asks of a node.
const controllerDeployment = `
apiVersion: apps/v1
kind: Deployment
metadata: {name: controller}
spec:
  selector: {matchLabels: {app: controller}}
  template:
    metadata: {labels: {app: controller}}
    spec:
      nodeSelector: {example.com/nowhere: "true"}
      containers: [{name: controller, image: %q, args: [%s, -namespace=$NAMESPACE]}]
`

const onlyReading = `
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: $NAMESPACE}
rules: [{apiGroups: ["*"], resources: ["*"], verbs: [get, list]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: $NAMESPACE}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: $NAMESPACE}
subjects: [{kind: User, name: reader}]
`

func TestCheckSaysWhatATakeoverWouldDoAndOnlyReads(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Spec("analysis: {stepWeight: 20, maxWeight: 50}")
	app.Canary.Spec.Provider = ""
	app.Apply(onlyReading + "---" + fmt.Sprintf(controllerDeployment, "registry.invalid/fluxcd/flagger:1.44.0", `"-mesh-provider=gatewayapi:v1"`))
	left{phase: v1beta1.PhaseProgressing, weight: 40, routeWeight: 40, target: "v2", canaryPods: 1}.load(t, app)

	var report migrate.Report
	app.Must(json.Unmarshal([]byte(runMigrate(t, app, 0, "check", "--as=reader", "-o", "json")), &report))
	if len(report.Canaries) != 1 || report.Canaries[0].Verdict != migrate.Ready {
		t.Fatalf("want one Canary that is ready: %+v", report)
	}
	app.ExpectContains("the report", fmt.Sprint(report), "goes on at weight 40", "the last step is maxWeight, 50", "a step takes 1s",
		"hands the application back", "the right to create its kind of route", app.Namespace+"/controller has pods")

	app.Canary.Name, app.Canary.Spec.TargetRef.Name = "lost", "missing"
	app.ApplyCanary()
	app.ExpectContains("the output", runMigrate(t, app, 3, "check"),
		"/lost (new): Refused: spec.targetRef: Deployment missing does not exist", "/web (Progressing): Ready", "1 ready, 1 refused", "Flagger is still running")
	app.ExpectContains("the output with a flag", runMigrate(t, app, 3, "check", "--", "-mesh-provider=nginx"), "0 ready, 2 refused")
	app.ExpectContains("the error", runMigrate(t, app, 1, "check", "--", "-no-such-flag"), "no-such-flag")
	app.ExpectField(harness.Canaries, "web", "null", "status", "state")
	app.ExpectField(harness.Canaries, "lost", "null", "status", "conditions")
	app.ExpectNoneOwned(harness.Deployments, harness.Services, harness.HTTPRoutes, harness.Snapshots)
}

var madeKinds = []harness.Kind{harness.Deployments, harness.Services, harness.HTTPRoutes, harness.Autoscalers, harness.Snapshots}

func expectOwnedByTheCanary(t *testing.T, app *harness.App) {
	t.Helper()
	canary := app.Read(harness.Canaries, "web")
	if len(canary.GetFinalizers()) > 0 {
		t.Errorf("the Canary keeps %v", canary.GetFinalizers())
	}
	for _, kind := range madeKinds {
		for _, made := range app.ReadAll(kind, client.HasLabels{object.OwnerLabel}) {
			if refs := made.GetOwnerReferences(); len(refs) != 1 || refs[0].UID != canary.GetUID() || !*refs[0].Controller || !*refs[0].BlockOwnerDeletion {
				t.Errorf("%s %s has the owners %v", kind.Kind, made.GetName(), refs)
			}
		}
	}
}

func TestBackLeavesAnUntouchedRevisionAsFlaggerHadIt(t *testing.T) {
	t.Parallel()
	app := harness.New(t)
	left{phase: v1beta1.PhaseFailed, target: "v2"}.load(t, app)
	load, found := steadyLoad(app), watch(t, app)
	controller := startController(t, app)
	awaitAdopted(app)
	app.Must(controller.Stop(t.Context()))

	app.ExpectContains("the output", runMigrate(t, app, 0, "back"), "still has Flagger's hashes", "1 of 1 Canaries are done")
	expectOwnedByTheCanary(t, app)
	app.ExpectContains("a second run", runMigrate(t, app, 0, "back"), "objects changed: 0")
	load.AwaitOnly("v1")
	load.ExpectNoFailure()
	found.expectNoRelease()

	app.Delete(harness.Canaries, "web")
	app.AwaitGone(harness.Canaries, "web")
	app.AwaitGone(harness.Deployments, "web-primary")
}

func TestBackHasFlaggerInitializeAgainOnWhatSluicePromoted(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Spec("skipAnalysis: true").Deploy()
	controller := startController(t, app)
	app.Start().Release("v2")
	app.AwaitSucceeded("v2")
	app.AwaitRest()
	app.AwaitPods("web", 0)
	load, found := steadyLoad(app), watch(t, app)

	app.Apply(fmt.Sprintf(controllerDeployment, "registry.invalid/sluice:0.1.0", "controller"))
	app.ExpectContains("the refusal", runMigrate(t, app, 1, "back"), "still running", app.Namespace+"/controller")
	app.Delete(harness.Deployments, "controller")
	app.Must(controller.Stop(t.Context()))

	runMigrate(t, app, 0, "back")
	expectOwnedByTheCanary(t, app)
	app.ExpectField(harness.Canaries, "web", `"Initializing"`, "status", "phase")
	for _, users := range []harness.Kind{harness.Deployments, harness.Services, harness.HTTPRoutes} {
		app.ExpectField(users, "web", "null", "metadata", "ownerReferences")
	}

	// Sluice can be put back too.
	app.Must(controller.Start(t.Context()))
	if status := app.AwaitPhase(v1beta1.PhaseSucceeded); status.State.Releases != 1 {
		t.Errorf("%d releases have begun, want 1", status.State.Releases)
	}
	app.AwaitField(harness.Deployments, "web-primary", "null", "metadata", "ownerReferences")
	load.ExpectNoFailure()
	found.expectNoRestart()

	// An edit that no controller has seen must not be taken for the first revision.
	app.Must(controller.Stop(t.Context()))
	app.Release("v3")
	app.ExpectContains("the output", runMigrate(t, app, 0, "back"), "new revision, which Flagger will release")
	app.ExpectField(harness.Canaries, "web", `"Succeeded"`, "status", "phase")
}

func TestBackFreesACanaryThatIsStuckInDeletionAndKeepsItsPods(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Autoscale(1, 4)
	app.Hook(v1beta1.HookRollout).Hang()
	left{phase: v1beta1.PhaseProgressing, weight: 50, routeWeight: 50, target: "v2", canaryPods: 1}.load(t, app)
	controller := startController(t, app)
	app.AwaitWeight(50)
	app.AwaitField(harness.Autoscalers, "web-primary", "2", "spec", "minReplicas")
	app.Must(controller.Stop(t.Context()))
	load, found := steadyLoad(app), watch(t, app)
	app.Delete(harness.Canaries, "web")

	if out := runMigrate(t, app, 0, "back"); !strings.Contains(out, "being deleted") {
		t.Errorf("the output is %s", out)
	}
	app.AwaitGone(harness.Canaries, "web")
	app.ExpectField(harness.Deployments, "web-primary", "null", "metadata", "ownerReferences")
	app.ExpectField(harness.Autoscalers, "web-primary", "1", "spec", "minReplicas")
	load.AwaitVersion("v1")
	load.ExpectNoFailure()
	found.expectNoRestart()
}
