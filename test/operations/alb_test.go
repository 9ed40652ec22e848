package operations

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/outbound/elb/elbtest"
	"github.com/sluice-dev/sluice/test/harness"
)

// registration is how long a new target stays initial.
const registration = 2 * time.Second

// balanced is an application behind a model of AWS and its controller, which drops a pod that leaves a Service at once.
type balanced struct {
	*harness.App
	aws *harness.Mock
	lb  *elbtest.Balancer
	// stuckRule keeps the listener's rule as it is, and stuckTargets keeps new targets initial.
	stuckRule, stuckTargets atomic.Bool
	// gated has a pod get ready only once it is healthy.
	gated atomic.Bool

	mu sync.Mutex
	// groups has the targets of each Service, with when each is healthy.
	groups map[string]map[string]time.Time
}

func newBalanced(t *testing.T) *balanced {
	t.Parallel()
	app := harness.New(t).Weights(25)
	app.Canary.Spec.Service = v1beta1.Service{Port: 9898}
	app.Spec(`{provider: alb, ingressRef: {apiVersion: networking.k8s.io/v1, kind: Ingress, name: web}}`)
	b := &balanced{App: app}
	b.lb = &elbtest.Balancer{Namespace: app.Namespace, Targets: b.states}
	b.aws = app.Mock("aws").Handle(func(call harness.Call) (int, string) { return b.lb.Answer(call.Body) })
	startWith(t, app, sandbox.ControllerOptions{Args: []string{"-namespace", app.Namespace}, Env: []string{
		"AWS_ENDPOINT_URL=" + b.aws.URL, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_EC2_METADATA_DISABLED=true",
	}})
	app.Apply(harness.UsersService + "---" + strings.NewReplacer(
		"{name: web}", "{name: web, annotations: {alb.ingress.kubernetes.io/target-type: ip}}", "nginx", "alb").Replace(harness.UsersIngress))
	ingress := b.ingress()
	ingress.Status.LoadBalancer.Ingress = []networkingv1.IngressLoadBalancerIngress{{Hostname: elbtest.Host}}
	app.Must(app.Sandbox.Client.Status().Update(t.Context(), ingress))
	return b
}

func (b *balanced) ingress() *networkingv1.Ingress {
	ingress := &networkingv1.Ingress{}
	b.Get("web", ingress)
	return ingress
}

func (b *balanced) states(service string) (states []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, healthyAt := range b.groups[service] {
		states = append(states, map[bool]string{true: "initial", false: "healthy"}[time.Now().Before(healthyAt)])
	}
	return states
}

// follow brings the rule and the target groups up to date.
func (b *balanced) follow(ctx context.Context) error {
	var ingress networkingv1.Ingress
	var all discoveryv1.EndpointSliceList
	if err := errors.Join(b.Sandbox.Client.Get(ctx, b.Key("web"), &ingress), b.Sandbox.Client.List(ctx, &all, client.InNamespace(b.Namespace))); err != nil {
		return err
	}
	if !b.stuckRule.Load() {
		b.lb.Weight.Store(annotatedWeight(&ingress))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	groups := map[string]map[string]time.Time{"web": {}, "web-canary": {}}
	for _, slice := range all.Items {
		service := slice.Labels[discoveryv1.LabelServiceName]
		for _, endpoint := range slice.Endpoints {
			if groups[service] == nil || !*endpoint.Conditions.Ready {
				continue
			}
			healthyAt, known := b.groups[service][endpoint.TargetRef.Name]
			if !known && !b.gated.Load() || b.stuckTargets.Load() && time.Now().Before(healthyAt) {
				healthyAt = time.Now().Add(registration)
			}
			groups[service][endpoint.TargetRef.Name] = healthyAt
		}
	}
	b.groups = groups
	return nil
}

// serve deploys the application. From then on, the test fails if a target group with a weight has no healthy target.
func (b *balanced) serve() {
	b.Deploy()
	var serving atomic.Bool
	b.Repeat(50*time.Millisecond, func(ctx context.Context) error {
		err, weight := b.follow(ctx), b.lb.Weight.Load()
		for service, share := range map[string]int32{"web": 100 - weight, "web-canary": weight} {
			if states := b.states(service); serving.Load() && share > 0 && !slices.Contains(states, "healthy") {
				return fmt.Errorf("%d%% of the requests go to %s, whose targets are %v", share, service, states)
			}
		}
		serving.Store(serving.Load() || slices.Contains(b.states("web"), "healthy"))
		return err
	})
	b.Eventually("a healthy target", func() error { return map[bool]error{false: errors.New("there is none")}[serving.Load()] })
}

func (b *balanced) awaitMessage(part string) {
	b.Await(part, func(s harness.Status) bool { return strings.Contains(s.Message, part) })
}

func (b *balanced) selector() map[string]string {
	var service corev1.Service
	b.Get("web", &service)
	return service.Spec.Selector
}

func (b *balanced) selects(want map[string]string) error {
	if got := b.selector(); !maps.Equal(got, want) {
		return fmt.Errorf("the Service has the selector %v, want %v", got, want)
	}
	return nil
}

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
	b := newBalanced(t)
	check, written := b.Hook(v1beta1.HookRollout), b.ingress().Spec.String()
	b.serve()
	b.ApplyCanary()
	b.AwaitPhase(v1beta1.PhaseInitialized)

	b.stuckRule.Store(true)
	b.stuckTargets.Store(true)
	b.Release("v2")
	b.awaitMessage("0 of its 1 targets healthy")
	if annotatedWeight(b.ingress()) != 0 {
		t.Error("the canary has a weight before it has a healthy target")
	}
	b.stuckTargets.Store(false)
	b.awaitMessage("the weights [0], not yet [25]")
	b.aws.AwaitMore(10)
	check.ExpectCalls(0)

	b.stuckRule.Store(false)
	b.AwaitSucceeded("v2")
	check.AwaitCalls(1)
	b.Delete(harness.Canaries, "web")
	b.AwaitGone(harness.Canaries, "web")
	if ingress := b.ingress(); ingress.Spec.String() != written || len(ingress.Annotations) != 1 {
		t.Errorf("the Ingress was handed back as %s with %v", ingress.Spec.String(), ingress.Annotations)
	}
}

func TestTheLoadBalancerHasAHealthyTargetWheneverTheServiceChangesSides(t *testing.T) {
	b := newBalanced(t)
	b.serve()
	written := b.selector()

	b.stuckTargets.Store(true)
	b.ApplyCanary()
	b.awaitMessage("all 2 pods of both sides healthy, and it finds 1")
	b.Apply(harness.UsersService)
	b.Eventually("the repair of that apply", func() error { return b.selects(map[string]string{"sluice.dev/pool": "web"}) })
	b.stuckTargets.Store(false)
	b.AwaitPhase(v1beta1.PhaseInitialized)
	b.Release("v2")
	b.AwaitSucceeded("v2")
	b.AwaitRest()
	b.Request(v1beta1.VerbUndo)
	b.AwaitPhase(v1beta1.PhaseFailed)
	b.AwaitRest()
	b.Delete(harness.Canaries, "web")
	b.AwaitGone(harness.Canaries, "web")
	b.Must(b.selects(written))
	for _, pod := range b.ReadAll(harness.Pods) {
		if pod.GetDeletionTimestamp() == nil && pod.GetLabels()["app"] == "web" && pod.GetLabels()["sluice.dev/pool"] != "" {
			t.Errorf("%s keeps the labels %v", pod.GetName(), pod.GetLabels())
		}
	}
}

func TestAHandBackThatTheLoadBalancerNeverFollowsLeavesTheServiceOnThePrimary(t *testing.T) {
	b := newBalanced(t)
	b.serve()
	b.ApplyCanary()
	b.AwaitPhase(v1beta1.PhaseInitialized)
	b.stuckTargets.Store(true)
	b.Delete(harness.Canaries, "web")
	b.awaitMessage("pods of both sides healthy")
	b.SetDeadline(10)
	b.AwaitGone(harness.Canaries, "web")
	b.Must(b.selects(map[string]string{"app": "web-primary"}))
}

func TestAnUndoEndsThoughTheLoadBalancerNeverFindsThePrimaryHealthy(t *testing.T) {
	b := newBalanced(t)
	b.Repeat(50*time.Millisecond, b.follow)
	b.Start().Release("v2")
	b.AwaitSucceeded("v2")
	b.AwaitRest()
	startPrimary := b.HoldNewPodsUnready("web-primary")
	b.Request(v1beta1.VerbUndo)
	b.Eventually("the target to stand in", func() error { return b.selects(map[string]string{"app": "web"}) })
	b.stuckTargets.Store(true)
	startPrimary()
	b.awaitMessage("pods of both sides healthy")
	b.SetDeadline(10)
	b.Eventually("the undone revision to leave the Service", func() error { return b.selects(map[string]string{"app": "web-primary"}) })
}

func TestWithReadinessGatesThePrimaryRollsUnderItsOwnTraffic(t *testing.T) {
	b := newBalanced(t)
	_, err := b.Kubectl("label", "namespace", b.Namespace, "elbv2.k8s.aws/pod-readiness-gate-inject=enabled")
	b.Must(err)
	b.serve()
	b.ApplyCanary()
	b.AwaitPhase(v1beta1.PhaseInitialized)
	b.gated.Store(true)
	b.Repeat(50*time.Millisecond, func(context.Context) error {
		if weight := b.lb.Weight.Load(); weight > 25 {
			return fmt.Errorf("the canary has the weight %d", weight)
		}
		return nil
	})
	b.Release("v2")
	b.AwaitSucceeded("v2")
}
