//go:build real

// Package keda tests Sluice beside KEDA's operator, metrics server and admission webhook.
package keda

import (
	"context"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"k8s.io/client-go/util/keyutil"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/dev/sandbox/programs"
	"github.com/sluice-dev/sluice/test/harness"
)

func TestMain(m *testing.M) {
	harness.MainAt(m, sandbox.Options{
		Gateway: true, Controller: true, Tools: []programs.Tool{programs.KEDA}, OnlyCRDs: []string{"keda.sh", "eventing.keda.sh"},
	}, 4)
}

var withPeer = harness.SharedWith(startKEDA)

// newApp returns an App in a cluster that runs KEDA.
func newApp(t *testing.T) *harness.App {
	t.Helper()
	return harness.NewIn(t, withPeer(t)).Record(harness.ScaledObjects)
}

// The sandbox's API server has no certificate to show to the metrics server, so its requests arrive there with no user.
const registration = `
apiVersion: v1
kind: Service
metadata: {name: keda}
spec: {type: ExternalName, externalName: %[1]q}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: external-metrics}
rules:
- {apiGroups: [external.metrics.k8s.io], resources: ["*"], verbs: [get, list]}
- {nonResourceURLs: [/apis, "/apis/*"], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: external-metrics}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: external-metrics}
subjects: [{apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:unauthenticated"}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io}
spec:
  group: external.metrics.k8s.io
  version: v1beta1
  groupPriorityMinimum: 100
  versionPriority: 100
  service: {namespace: default, name: keda, port: 9444}
  caBundle: %[2]s
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: keda}
webhooks:
- name: scaledobjects.keda.sh
  clientConfig: {url: "https://%[1]s:9443/validate-keda-sh-v1alpha1-scaledobject", caBundle: %[2]s}
  rules: [{operations: [CREATE, UPDATE], apiGroups: [keda.sh], apiVersions: [v1alpha1], resources: [scaledobjects]}]
  failurePolicy: Fail
  timeoutSeconds: 30
  sideEffects: None
  admissionReviewVersions: [v1]
`

func startKEDA(ctx context.Context, s *sandbox.Sandbox) error {
	keda, err := s.Tool(programs.KEDA)
	if err != nil {
		return err
	}
	host, certs := s.Host().String(), filepath.Join(s.Dir, "keda")
	certificate, err := writeCertificate(certs, s.Host().AsSlice())
	if err != nil {
		return err
	}
	// A program's name is its field manager, by which Sluice knows KEDA's writes. In KEDA's image the operator is /keda.
	operator := filepath.Join(certs, "keda")
	if err := os.Symlink(keda.Program("operator"), operator); err != nil {
		return err
	}
	for _, program := range []struct {
		path, ready string
		args        []string
	}{
		{operator, ":9081/readyz", []string{"--health-probe-bind-address=" + host + ":9081", "--metrics-bind-address=0",
			"--metrics-service-bind-address=" + host + ":9666", "--enable-prometheus-metrics=false", "--enable-opentelemetry-metrics=false"}},
		{keda.Program("webhooks"), ":9082/readyz", []string{"--health-probe-bind-address=" + host + ":9082", "--metrics-bind-address=0", "--port=9443"}},
		{keda.Program("adapter"), ":9083/metrics", []string{"--port=9083", "--secure-port=9444", "--metrics-service-address=" + host + ":9666",
			"--tls-cert-file=" + certs + "/tls.crt", "--tls-private-key-file=" + certs + "/tls.key", "--authentication-skip-lookup",
			"--authentication-kubeconfig=" + s.Kubeconfig, "--authorization-kubeconfig=" + s.Kubeconfig, "--lister-kubeconfig=" + s.Kubeconfig}},
	} {
		// KEDA calls a cloud only for a trigger of that cloud, and no test has one.
		_, err := s.StartProgram(ctx, sandbox.Program{
			Name: "keda-" + filepath.Base(program.path), ReadyURL: "http://" + host + program.ready,
			Command: append([]string{program.path, "--cert-dir=" + certs}, program.args...),
			Env:     []string{"KUBECONFIG=" + s.Kubeconfig, "WATCH_NAMESPACE=", "KEDA_CLUSTER_OBJECT_NAMESPACE=default", "AWS_EC2_METADATA_DISABLED=true"},
		})
		if err != nil {
			return err
		}
	}
	if err := s.Apply(ctx, "", harness.User, fmt.Sprintf(registration, host, base64.StdEncoding.EncodeToString(certificate))); err != nil {
		return err
	}
	return sandbox.Await(ctx, harness.Timeout, func(ctx context.Context) error {
		return s.Kube.Discovery().RESTClient().Get().AbsPath("/apis/external.metrics.k8s.io/v1beta1").Do(ctx).Error()
	})
}

// writeCertificate makes the one certificate that KEDA's programs serve with, and show each other.
func writeCertificate(dir string, host net.IP) ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{DNSNames: []string{"keda.default.svc"}, IPAddresses: []net.IP{host}, NotAfter: time.Now().Add(24 * time.Hour)}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	private, err := keyutil.MarshalPrivateKeyToPEM(key)
	return certificate, errors.Join(err, os.Mkdir(dir, 0o700), os.WriteFile(dir+"/tls.key", private, 0o600),
		os.WriteFile(dir+"/tls.crt", certificate, 0o600), os.WriteFile(dir+"/ca.crt", certificate, 0o600))
}
