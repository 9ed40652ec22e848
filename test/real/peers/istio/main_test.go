//go:build real

// Package istio tests Sluice beside istiod, which validates each write and gives a gRPC client its routes. No Envoy runs.
package istio

import (
	"context"
	"fmt"
	"testing"

	admissionv1 "k8s.io/api/admissionregistration/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/dev/sandbox/programs"
	"github.com/sluice-dev/sluice/test/harness"
)

const (
	istioNamespace = "istio-system"
	xdsPort        = ":15010"
)

var virtualServices = harness.Kind{APIVersion: "networking.istio.io/v1", Kind: "VirtualService"}

func TestMain(m *testing.M) {
	harness.MainAt(m, sandbox.Options{
		Nodes: 1, Controller: true, Tools: []programs.Tool{programs.Istio}, OnlyCRDs: []string{"networking.istio.io"},
	}, 4)
}

var withPeer = harness.SharedWith(startIstiod)

// newApp returns an App with the provider istio and a gRPC port, in a cluster that runs istiod.
func newApp(t *testing.T) *harness.App {
	t.Helper()
	app := harness.NewIn(t, withPeer(t)).Record(virtualServices)
	app.Canary.Spec.Service.Hosts, app.Canary.Spec.Service.GatewayRefs = nil, nil
	return app.Spec("{provider: istio, service: {portName: grpc}}")
}

// istiod adds its CA to the webhook, and makes it fail closed once it has seen it refuse an object.
const validation = `
apiVersion: v1
kind: Namespace
metadata: {name: istio-system}
---
apiVersion: v1
kind: Service
metadata: {name: istiod}
spec:
  ports: [{name: https-webhook, port: 443}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata:
  name: istiod
  labels: {kubernetes.io/service-name: istiod}
addressType: IPv4
endpoints: [{addresses: [%q]}]
ports: [{name: https-webhook, port: 15017}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: istio-validator
  labels: {istio.io/rev: default}
webhooks:
- name: validation.istio.io
  clientConfig: {service: {namespace: istio-system, name: istiod, path: /validate}}
  rules: [{operations: [CREATE, UPDATE], apiGroups: [networking.istio.io], apiVersions: ["*"], resources: ["*"]}]
  failurePolicy: Ignore
  timeoutSeconds: 30
  sideEffects: None
  admissionReviewVersions: [v1]
`

func startIstiod(ctx context.Context, s *sandbox.Sandbox) error {
	istio, err := s.Tool(programs.Istio)
	if err != nil {
		return err
	}
	host := s.Host().String()
	if err := s.Apply(ctx, istioNamespace, harness.User, fmt.Sprintf(validation, host)); err != nil {
		return err
	}
	_, err = s.StartProgram(ctx, sandbox.Program{
		Name: "istiod", ReadyURL: "http://" + host + ":15080/ready",
		Command: []string{istio.Program("pilot-discovery"), "discovery", "--kubeconfig=" + s.Kubeconfig,
			"--httpAddr=" + host + ":15080", "--httpsAddr=" + host + ":15017", "--grpcAddr=" + host + xdsPort,
			"--secureGRPCAddr=", "--monitoringAddr=", "--ctrlz_port=0"},
		Env: []string{"POD_NAMESPACE=" + istioNamespace, "POD_NAME=istiod", "REVISION=default", "INJECT_ENABLED=false", "CLOUD_PLATFORM=none"},
	})
	if err != nil {
		return err
	}
	return sandbox.Await(ctx, harness.Timeout, func(ctx context.Context) error {
		var config admissionv1.ValidatingWebhookConfiguration
		if err := s.Client.Get(ctx, client.ObjectKey{Name: "istio-validator"}, &config); err != nil {
			return err
		}
		if policy := *config.Webhooks[0].FailurePolicy; policy != admissionv1.Fail {
			return fmt.Errorf("the failure policy of istiod's webhook is %s", policy)
		}
		return nil
	})
}
