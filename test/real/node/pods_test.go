//go:build real && linux

package node

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/dev/sandbox/load"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/test/harness"
)

type pods = map[string]int

// heldAtAQuarter has four pods, and waits for an approval once one of them is the canary's.
func (a application) heldAtAQuarter() application {
	a.Replicas(4).Weights().Analysis().Steps = []v1beta1.Step{{Weight: 25, Approval: true}}
	return a
}

func TestAServiceWithNoRouterGetsItsShareAndLosesNothing(t *testing.T) {
	a := newApplication(t).heldAtAQuarter()
	a.ByPods().ApplyDeployment()
	a.Apply(harness.UsersService)
	a.AwaitPods("web", 4)
	clients := a.LoadWith(load.Options{URL: a.ServiceURL("web"), Method: http.MethodPost, Rate: 25, Duration: 20 * time.Minute})
	a.Start().Release("v2")
	a.AwaitWaiting(v1beta1.ReasonGateClosed)
	a.AwaitReadyPods(pods{"v1": 3, "v2": 1})
	sample := a.LoadWith(load.Options{URL: a.ServiceURL("web"), Rate: 100, MaxRequests: 1000}).Wait().Summary()
	// That is over five standard deviations.
	if t.Logf("at 25%%: %s", sample); sample.Share("v2") < 0.18 || sample.Share("v2") > 0.32 {
		t.Error("want about a quarter from v2")
	}
	a.sluice(done, "approve web")
	a.AwaitSucceeded("v2")
	a.Release("v3")
	a.AwaitWaiting(v1beta1.ReasonGateClosed)
	clients.AwaitVersion("v3")
	a.sluice(done, "abort web")
	a.AwaitFailed("v3")
	a.AwaitRest()
	a.awaitPodCount(4)
	t.Logf("through a promotion and a rollback: %s", clients.ExpectNoFailure())
}

// withVolumes gives each pod a volume of its own, and returns the claim for it.
func (a application) withVolumes() corev1.PersistentVolumeClaim {
	dir := filepath.Join(a.Sandbox.Dir, "node", a.Namespace)
	for i := range 4 {
		a.Must(os.MkdirAll(filepath.Join(dir, fmt.Sprint(i)), 0o750))
		a.Apply(fmt.Sprintf(`{apiVersion: v1, kind: PersistentVolume, metadata: {name: $NAMESPACE-%d}, spec: {
  capacity: {storage: 1Mi}, accessModes: [ReadWriteOnce], hostPath: {path: %s/%[1]d}, claimRef: {namespace: $NAMESPACE, name: data-web-%[1]d}}}`, i, dir))
	}
	a.Deployment.Spec.Template.Spec.Containers[0].VolumeMounts = []corev1.VolumeMount{{Name: "data", MountPath: "/data"}}
	return corev1.PersistentVolumeClaim{ObjectMeta: metav1.ObjectMeta{Name: "data"}, Spec: corev1.PersistentVolumeClaimSpec{
		AccessModes: []corev1.PersistentVolumeAccessMode{corev1.ReadWriteOnce},
		Resources:   corev1.VolumeResourceRequirements{Requests: corev1.ResourceList{corev1.ResourceStorage: resource.MustParse("1Mi")}},
	}}
}

func (a application) claims() (all []string) {
	for _, claim := range a.ReadAll(harness.Kind{APIVersion: "v1", Kind: "PersistentVolumeClaim"}) {
		all = append(all, fmt.Sprint(claim.GetName(), claim.GetUID(), claim.GetDeletionTimestamp(), object.String(claim.Object, "spec", "volumeName")))
	}
	return all
}

// killController ends its pods with no grace, and starts others after some work. So no other test may run meanwhile.
func (a application) killController(meanwhile func()) {
	a.t.Helper()
	scale := func(replicas string) {
		_, err := a.Kubectl("scale", "deployment", "sluice", "--replicas="+replicas, "--namespace", sandbox.ControllerNamespace)
		a.Must(err)
	}
	var controllers corev1.PodList
	a.Must(a.Sandbox.Client.List(a.t.Context(), &controllers, client.InNamespace(sandbox.ControllerNamespace)))
	scale("0")
	a.Must(a.Sandbox.Client.DeleteAllOf(a.t.Context(), &corev1.Pod{}, client.InNamespace(sandbox.ControllerNamespace), client.GracePeriodSeconds(0)))
	// The kubelet gives even such a pod two seconds.
	for _, pod := range controllers.Items {
		a.Eventually(pod.Name+" to stop", func() error {
			dialer := net.Dialer{Timeout: time.Second}
			if conn, err := dialer.DialContext(a.t.Context(), "tcp", net.JoinHostPort(pod.Status.PodIP, "8080")); err == nil {
				return errors.Join(errors.New("it still answers"), conn.Close())
			}
			return nil
		})
	}
	meanwhile()
	scale("2")
}

func TestAWorkerAndAStatefulSetOutliveTheirController(t *testing.T) {
	worker, set := ordinary(t).heldAtAQuarter(), ordinary(t).heldAtAQuarter()
	worker.Worker()
	set.InPlace()
	claim := set.withVolumes()
	both := func(step func(application)) { step(worker); step(set) }
	apply := func(version string) {
		worker.SetVersion(version).ApplyDeployment()
		set.SetVersion(version).ApplyStatefulSet(claim)
	}
	apply("v1")
	both(func(a application) { a.AwaitReadyPods(pods{"v1": 4}); a.ApplyCanary() })
	both(func(a application) { a.AwaitPhase(v1beta1.PhaseInitialized) })
	claims := set.claims()

	apply("v2")
	both(func(a application) { a.AwaitWeight(25) })
	worker.killController(func() {})
	both(func(a application) { a.AwaitWaiting(v1beta1.ReasonGateClosed); a.Request(v1beta1.VerbApprove) })
	both(func(a application) { a.AwaitSucceeded("v2"); a.AwaitRest(); a.AwaitReadyPods(pods{"v2": 4}) })

	worker.killController(func() {
		apply("v3")
		time.Sleep(5 * time.Second)
		both(func(a application) {
			if started := a.History().PodsStarted("v3"); started > 0 {
				t.Errorf("%d pods of an edit started in %s while no controller ran", started, a.Canary.Spec.TargetRef.Kind)
			}
		})
	})
	both(func(a application) { a.AwaitWaiting(v1beta1.ReasonGateClosed); a.Request(v1beta1.VerbAbort) })
	both(func(a application) {
		a.AwaitFailed("v3")
		a.AwaitReadyPods(pods{"v2": 4})
		a.Delete(harness.Canaries, "web")
	})
	both(func(a application) {
		a.AwaitGone(harness.Canaries, "web")
		a.awaitPodCount(4)
		a.AwaitReadyPods(pods{"v2": 4})
		if started := a.History().PodsStarted("v3"); started != 1 {
			t.Errorf("%d pods of v3 started in %s, want 1", started, a.Canary.Spec.TargetRef.Kind)
		}
	})
	worker.History().From(harness.Initialized).ExpectReadyPods(4)
	set.History().From(harness.Initialized).ExpectReadyPods(3)
	if now := set.claims(); len(claims) != 4 || !slices.Equal(now, claims) {
		t.Errorf("the claims were %v, and are %v", claims, now)
	}
}

const checkTemplate = `
apiVersion: batch/v1
kind: CronJob
metadata: {name: migrations}
spec:
  schedule: "@yearly"
  suspend: true
  jobTemplate: {spec: {backoffLimit: 0, template: {spec: {restartPolicy: Never, containers: [%s]}}}}
`

func TestAJobDecidesARelease(t *testing.T) {
	a := newApplication(t)
	a.Analysis().Webhooks = []v1beta1.Webhook{{Name: "migrations", Type: v1beta1.HookPreRollout, Job: &v1beta1.HookJob{CronJob: "migrations"}}}
	a.Apply(fmt.Sprintf(checkTemplate, `{name: check, image: "web:v1", env: [{name: EXIT_CODE, value: "17"}, {name: EXIT_MESSAGE, value: a column is missing}]}`))
	a.Start().Release("v2")
	a.ExpectContains("the output of wait", a.sluice(refused, "wait web"), "Job migrations-", "exit code 17", "a column is missing")

	image, err := a.Kubectl("get", "deployment", "sluice", "--namespace", sandbox.ControllerNamespace, "-o", "jsonpath={.spec.template.spec.containers[0].image}")
	a.Must(err)
	a.Apply(fmt.Sprintf(checkTemplate, fmt.Sprintf(`{name: check, image: %q, imagePullPolicy: Never, args: [version]}`, image)))
	a.Release("v3")
	a.sluice(done, "wait web")
	a.awaitPodCount(1)
	if jobs := a.ReadAll(harness.Kind{APIVersion: "batch/v1", Kind: "Job"}); len(jobs) > 0 {
		t.Errorf("Job %s is left", jobs[0].GetName())
	}
}
