//go:build linux

package install

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// expectAccepted has the API server check each object strictly, and returns the kinds that it does not know.
func (s site) expectAccepted(m manifests) (unknown []string) {
	s.t.Helper()
	for _, object := range m.objects {
		err := s.Client.Create(s.t.Context(), object.DeepCopy(), client.DryRunAll, client.FieldValidation("Strict"))
		if meta.IsNoMatchError(err) {
			unknown = append(unknown, object.GetKind())
		} else if err != nil {
			s.t.Errorf("%s %s: %v", object.GetKind(), object.GetName(), err)
		}
	}
	slices.Sort(unknown)
	return unknown
}

func expectEqual[T comparable](t *testing.T, what string, got []T, want ...T) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func TestFlaggersValuesReachTheController(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.render(controllerChart, "--values=testdata/flagger-values.yaml")
	expectEqual(t, "kinds with no schema here", s.expectAccepted(m), "AuthorizationPolicy", "PodMonitor", "ServiceMonitor")

	d := m.deployment("flagger")
	pod := d.Spec.Template.Spec
	c := pod.Containers[0]
	expectEqual(t, "arguments", c.Args, "controller",
		"-admission-webhook=flagger-"+s.namespace, "-cluster-name=west: #1", "-enable-config-tracking=false", "-enable-leader-election=true", "-include-label-prefix=*",
		"-ingress-annotations-prefix=custom.example.com", "-ingress-class=internal", "-kubeconfig-burst=80", "-kubeconfig-qps=50",
		"-kubeconfig-service-mesh=/etc/controlplane/config", "-leader-election-namespace="+s.namespace, "-log-level=warning",
		"-mesh-provider=gatewayapi:v1", "-metrics-server=http://metrics.monitoring:9090", "-namespace=default", "-no-cross-namespace-refs=true",
		"-selector-labels=app,service", "-slack-channel=#releases", "-slack-user=bot", "-threadiness=4")
	// The controller reads all its flags before it prints its version.
	run(t, "", slices.Concat([]string{s.Sluice}, c.Args, []string{"-version"})...)

	var secret corev1.Secret
	m.get("Secret", c.EnvFrom[0].SecretRef.Name, &secret)
	expectEqual(t, "variables in the Secret", slices.Sorted(maps.Keys(secret.Data)),
		"EVENT_WEBHOOK_URL", "MSTEAMS_PROXY_URL", "MSTEAMS_URL", "SLACK_PROXY_URL", "SLACK_URL")
	if strings.Contains(d.String(), "hidden") {
		t.Errorf("the Deployment shows a secret URL: %s", &d)
	}
	for value, holds := range map[string]bool{
		"image":                    c.Image == "registry.example.com/team/image:2.0.0" && pod.ImagePullSecrets[0].Name == "login",
		"replicaCount":             *d.Spec.Replicas == 2,
		"serviceAccount":           pod.ServiceAccountName == "releases",
		"env":                      c.Env[0].Name == "SLACK_URL",
		"resources":                c.Resources.Limits.Memory().String() == "1Gi",
		"securityContext":          *c.SecurityContext.RunAsUser == 20002 && !*c.SecurityContext.AllowPrivilegeEscalation,
		"affinity":                 maps.Equal(pod.Affinity.PodAntiAffinity.RequiredDuringSchedulingIgnoredDuringExecution[0].LabelSelector.MatchLabels, d.Spec.Selector.MatchLabels),
		"labels":                   d.Labels["team"] == "b" && d.Spec.Template.Labels["team"] == "a",
		"annotations":              d.Annotations["example.com/note"] == "text" && d.Spec.Template.Annotations["example.com/owner"] == "platform",
		"scheduling":               pod.PriorityClassName != "" && len(pod.NodeSelector) == 1 && len(pod.Tolerations) == 1,
		"volumes and controlplane": len(c.VolumeMounts) == 2 && pod.Volumes[1].Secret.SecretName == "mesh",
	} {
		if !holds {
			t.Errorf("the Deployment does not follow the value %s", value)
		}
	}
}

func TestReplicasNeverWorkSideBySideWithoutAnElection(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for replicas, wantElection := range map[int]bool{1: false, 2: true} {
		m := s.render(controllerChart, "--values=testdata/flagger-empty-values.yaml", fmt.Sprint("--set=crd.create=false,leaderElection.replicaCount=", replicas))
		s.expectAccepted(m)
		d := m.deployment("sluice")
		elects := slices.Contains(d.Spec.Template.Spec.Containers[0].Args, "-enable-leader-election=true")
		if elects != wantElection || (d.Spec.Strategy.Type == appsv1.RecreateDeploymentStrategyType) == elects {
			t.Errorf("with %d replicas the election is %t and the strategy is %s", replicas, elects, d.Spec.Strategy.Type)
		}
	}
}

func TestSluicesOwnValuesBecomeFlagsThatItKnows(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m := s.render(controllerChart, "--set=canarySelector=team=a,leaderElection.id=a,clusters.secretName=others,allowedAddresses={*.example.com,10.0.0.0/8},extraArgs={-zap-encoding=console}")
	pod := m.deployment("sluice").Spec.Template.Spec
	args, mount := pod.Containers[0].Args, pod.Containers[0].VolumeMounts[0]
	if volume := pod.Volumes[0]; volume.Name != mount.Name || volume.Secret.SecretName != "others" {
		t.Errorf("%s is mounted, and the volume is %s", &mount, &volume)
	}
	for _, want := range []string{"-clusters=" + mount.MountPath + "/kubeconfig", "-canary-selector=team=a", "-leader-election-id=a", "-allowed-addresses=*.example.com,10.0.0.0/8", "-zap-encoding=console"} {
		if !slices.Contains(args, want) {
			t.Errorf("%q lacks %s", args, want)
		}
	}
	run(t, "", slices.Concat([]string{s.Sluice}, args, []string{"-version"})...)
}

func TestFlaggersValuesReachTheLoadTester(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const values = "--values=testdata/flagger-loadtester-values.yaml"
	m := s.render(loadTesterChart, values)
	expectEqual(t, "kinds with no schema here", s.expectAccepted(m), "Gateway")

	d := m.deployment("tests")
	expectEqual(t, "arguments", d.Spec.Template.Spec.Containers[0].Args, "loadtester",
		"-controller-only=true", "-gate-configmap=tests-gates", "-gate-store=configmap", "-log-level=debug", "-namespace-regexp=^(a|b)$", "-port=8080", "-timeout=10m")
	var service corev1.Service
	if m.get("Service", "tests", &service); service.Spec.Ports[0].Port != 8000 || *d.Spec.Replicas != 2 {
		t.Errorf("the Service is %s, for %d replicas", &service.Spec, *d.Spec.Replicas)
	}
	s.install(loadTesterChart, values, "--set=istio.enabled=false,service.type=ClusterIP,replicaCount=0")
	s.expectRights("tests", map[string]bool{"list pods default": true, "delete pods " + s.namespace: false})
}

func TestANetworkPolicyWithNoPeersAdmitsNobody(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for peers, rules := range map[string]int{`[]`: 0, `[{"podSelector": {}}]`: 1} {
		var policy networkingv1.NetworkPolicy
		s.render(loadTesterChart, `--set-json=networkPolicy={"enabled": true, "from": `+peers+`}`).get("NetworkPolicy", "loadtester", &policy)
		if len(policy.Spec.Ingress) != rules {
			t.Errorf("the peers %s give %s", peers, &policy.Spec)
		}
	}
}

func TestBadValuesAreRefusedByName(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	for _, c := range []struct{ chart, value, want string }{
		{controllerChart, "meshProvder=istio", "'meshProvder' not allowed"},
		{controllerChart, "prometheus.instal=true", "'instal' not allowed"},
		{controllerChart, "leaderElection.enabled=maybe", "/leaderElection/enabled"},
		{controllerChart, "threadiness=many", "/threadiness"},
		{controllerChart, "rbac.scope=namespace", "needs the value namespace"},
		{controllerChart, "image.repository=", "no image is published"},
		{controllerChart, "image.repository=mirror.example.com/fluxcd/flagger", "names Flagger's image"},
		{loadTesterChart, "cmd.timeOut=1m", "'timeOut' not allowed"},
		{loadTesterChart, "replicaCount=2,gates.persist=false", "replicas would disagree"},
		{loadTesterChart, "istio.enabled=true", "needs istio.host"},
	} {
		_, err := s.tryRender(c.chart, "--set="+c.value)
		expectError(t, err, c.want)
	}
}
