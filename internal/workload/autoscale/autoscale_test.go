package autoscale

import (
	"testing"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/core/converge"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/workload"
)

var keda = flavours["ScaledObject"]

func scaledObject(spec string) *object.Object {
	return object.Set(object.ScaledObject.Named("shop", "web").New(), object.Parse(spec), "spec")
}

func TestQueryIsRewrittenOnlyWhereItNamesTheTarget(t *testing.T) {
	for before, after := range map[string]string{
		`up{app="web"}`:                                                       `up{app="web-primary"}`,
		`up{service="web-canary"}`:                                            `up{service="web-primary"}`,
		`up{service=~"shop-web-canary-80@.*"}`:                                `up{service=~"shop-web-primary-80@.*"}`,
		`up{pod=~"web-.*"}`:                                                   `up{pod=~"web-primary-.*"}`,
		`web_requests{namespace="web",app="web"}`:                             `web_requests{namespace="web",app="web-primary"}`,
		`up{app="webshop",b="my-web",c="web-db"}`:                             `up{app="webshop",b="my-web",c="web-db"}`,
		`up{ingress="web",container="web",job="web"}`:                         `up{ingress="web",container="web",job="web"}`,
		`up{destination_workload="web",kubernetes_pod_name=~"web-[0-9a-z]+"}`: `up{destination_workload="web-primary",kubernetes_pod_name=~"web-primary-[0-9a-z]+"}`,
		`avg:hits{kube_deployment:web,env:web}`:                               `avg:hits{kube_deployment:web-primary,env:web}`,
		`up{app="web-primary"}`:                                               `up{app="web-primary"}`,
	} {
		if got := primaryQuery(before, "web"); got != after {
			t.Errorf("%s became %s", before, got)
		}
	}
}

func TestHoldStaysWithinTheMaximumAndIsUndoneExactly(t *testing.T) {
	for users, held := range map[string]string{
		`{"maxReplicaCount":9}`:                      `{"maxReplicaCount":9,"minReplicaCount":4}`,
		`{"maxReplicaCount":3,"minReplicaCount":1}`:  `{"maxReplicaCount":3,"minReplicaCount":3}`,
		`{"minReplicaCount":5}`:                      `{"minReplicaCount":5}`,
		`{"idleReplicaCount":0,"minReplicaCount":2}`: `{"minReplicaCount":4}`,
	} {
		live := keda.hold(scaledObject(users), 4)
		if got := object.JSON(live.Object["spec"]); got != held {
			t.Errorf("%s is held as %s", users, got)
		}
		if freed := keda.hold(live, 0); object.JSON(freed.Object["spec"]) != users || object.Annotation(freed, heldKey) != "" {
			t.Errorf("%s is freed as %s", users, object.JSON(freed.Object))
		}
	}
}

func TestMinimumThatTheUserWritesDuringAHoldIsKept(t *testing.T) {
	edited := object.Set(keda.hold(scaledObject(`{"minReplicaCount":1}`), 4), int64(2), "spec", "minReplicaCount")
	if got := object.Int(keda.hold(keda.hold(edited, 4), 0).Object, "spec", "minReplicaCount"); got != 2 {
		t.Errorf("the minimum is %d", got)
	}
}

func TestPrimaryIsFreedEvenIfNoWriteCameBetweenTheAnalysisAndTheEnd(t *testing.T) {
	spec := &v1beta1.CanarySpec{TargetRef: v1beta1.TargetRef{Name: "web"}, AutoscalerRef: &v1beta1.AutoscalerRef{}}
	s := &Scalers{
		in: workload.Input{Spec: spec, Owner: object.Owner{Namespace: "shop", Name: "web"}}, flavour: keda, source: scaledObject(`{}`),
		refs: []object.Ref{{}, object.ScaledObject.Named("shop", "web-primary")},
	}
	for _, step := range []struct {
		want    workload.Want
		minimum int
	}{{workload.Want{}, 0}, {workload.Want{Unjudged: true, Orders: converge.Orders{Primary: converge.Order{Size: converge.Up, Pods: 4}}}, 4}, {workload.Want{}, 0}} {
		s.primary = s.renderPrimary(step.want)
		if got := object.Int(s.primary.Object, "spec", "minReplicaCount"); got != step.minimum {
			t.Errorf("for %+v the minimum is %d", step.want, got)
		}
	}
}

func TestOnlyAMetricQueryIsRewritten(t *testing.T) {
	spec := object.Parse(`{"triggers": [
		{"type": "postgresql", "metadata": {"query": "SELECT count(*) FROM orders WHERE app = 'orders'"}},
		{"type": "prometheus", "metadata": {"query": "up{app='orders'}"}}]}`)
	triggers := object.Maps(kedaSpec(spec, &v1beta1.AutoscalerRef{}, "orders"), "triggers")
	for i, want := range []string{"SELECT count(*) FROM orders WHERE app = 'orders'", "up{app='orders-primary'}"} {
		if got := object.String(triggers[i], "metadata", "query"); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestTheTargetGrowsOnlyOnceKEDAHasRaisedItsOwnAutoscaler(t *testing.T) {
	source := object.Set(keda.hold(scaledObject(`{"scaleTargetRef":{"name":"web"}}`), 4), "keda-hpa-web", "status", "hpaName")
	spec := &v1beta1.CanarySpec{TargetRef: v1beta1.TargetRef{Name: "web"}, AutoscalerRef: &v1beta1.AutoscalerRef{Kind: "ScaledObject", Name: "web"}}
	for generated, want := range map[string]int{"": 4, `{}`: 1, `{"minReplicas":2}`: 2, `{"minReplicas":9}`: 4} {
		view := object.Fixed{source}
		if generated != "" {
			view = append(view, object.Set(object.HorizontalPodAutoscaler.Named("shop", "keda-hpa-web").New(), object.Parse(generated), "spec"))
		}
		s := Observe(workload.Input{Spec: spec, Owner: object.Owner{Namespace: "shop", Name: "web"}, View: view}, &v1beta1.Findings{})
		var primary, canary converge.Side
		if s.Describe(&primary, &canary); s.Keeps(4) != want || (canary.Unready == "") != (want == 4) {
			t.Errorf("beside the autoscaler %q it keeps %d pods, want %d, and is unready for %q", generated, s.Keeps(4), want, canary.Unready)
		}
	}
}

func TestThePrimarysScaledObjectRestoresNoSize(t *testing.T) {
	spec := kedaSpec(object.Parse(`{"advanced":{"restoreToOriginalReplicaCount":true}}`), &v1beta1.AutoscalerRef{}, "web")
	if object.Get(spec, "advanced", "restoreToOriginalReplicaCount") != false {
		t.Errorf("the copy has %s", object.JSON(spec))
	}
}
