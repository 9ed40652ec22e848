package operations

import (
	"context"
	"encoding/json"
	"strings"
	"testing"
	"time"

	networkingv1 "k8s.io/api/networking/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/outbound/elb/elbtest"
	"github.com/sluice-dev/sluice/test/harness"
)

// annotatedWeight is the canary's in the Ingress.
func annotatedWeight(ingress *networkingv1.Ingress) int32 {
	var action struct {
		ForwardConfig struct{ TargetGroups []struct{ Weight int32 } }
	}
	if json.Unmarshal([]byte(ingress.Annotations["alb.ingress.kubernetes.io/actions.web"]), &action) != nil {
		return 0
	}
	return action.ForwardConfig.TargetGroups[1].Weight
}

func TestAStepCountsOnlyOnceTheLoadBalancerHasIt(t *testing.T) {
	t.Parallel()
	app := harness.New(t).Weights(25)
	app.Canary.Spec.Service = v1beta1.Service{Port: 9898}
	app.Spec(`{provider: alb, ingressRef: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web}}`)
	check, lb := app.Hook(v1beta1.HookRollout), &elbtest.Balancer{Namespace: app.Namespace}
	aws := app.Mock("aws").Handle(func(call harness.Call) (int, string) { return lb.Answer(call.Body) })
	startWith(t, app, sandbox.ControllerOptions{Args: []string{"-namespace", app.Namespace}, Env: []string{
		"AWS_ENDPOINT_URL=" + aws.URL, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
	}})
	app.Apply(harness.UsersService + "---" + strings.NewReplacer(
		"{name: web}", "{name: web, annotations: {alb.ingress.kubernetes.io/target-type: ip}}", "nginx", "alb").Replace(harness.UsersIngress))
	var ingress networkingv1.Ingress
	app.Get("web", &ingress)
	written := ingress.Spec.String()
	ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{Hostname: elbtest.Host}}
	app.Must(app.Sandbox.Client.Status().Update(t.Context(), &ingress))
	awaitMessage := func(part string) {
		t.Helper()
		app.Await(part, func(s harness.Status) bool { return strings.Contains(s.Message, part) })
	}

	app.Start().Release("v2")
	awaitMessage("0 of its 1 targets healthy")
	if app.Get("web", &ingress); annotatedWeight(&ingress) != 0 {
		t.Error("the canary has a weight before it has a healthy target")
	}
	lb.Healthy.Store(1)
	awaitMessage("the weights [0], not yet [25]")
	aws.AwaitMore(10)
	check.ExpectCalls(0)

	app.Repeat(100*time.Millisecond, func(ctx context.Context) error {
		var live networkingv1.Ingress
		err := app.Sandbox.Client.Get(ctx, app.Key("web"), &live)
		lb.Weight.Store(annotatedWeight(&live))
		return err
	})
	app.AwaitSucceeded("v2")
	check.AwaitCalls(1)
	app.Delete(harness.Canaries, "web")
	app.AwaitGone(harness.Canaries, "web")
	ingress = networkingv1.Ingress{}
	if app.Get("web", &ingress); ingress.Spec.String() != written || len(ingress.Annotations) != 1 {
		t.Errorf("the Ingress was handed back as %s with %v", ingress.Spec.String(), ingress.Annotations)
	}
}
