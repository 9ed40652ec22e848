//go:build real

// Package flux tests Sluice beside Flux's kustomize-controller. The tests serve the artifacts, in place of its source-controller.
package flux

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/dev/sandbox/programs"
	"github.com/sluice-dev/sluice/test/harness"
)

var (
	tools    = []programs.Tool{programs.Flux}
	fluxCRDs = []string{"kustomize.toolkit.fluxcd.io"}
)

func TestMain(m *testing.M) {
	harness.Main(m, sandbox.Options{Gateway: true, Controller: true, MetricsAPI: true, Tools: tools, OnlyCRDs: fluxCRDs})
}

var withPeer = harness.SharedWith(startFlux)

// newApp returns an App in a cluster that runs Flux.
func newApp(t *testing.T) *harness.App {
	t.Helper()
	return harness.NewIn(t, withPeer(t))
}

// The kustomize-controller watches these kinds, and its module lacks their CRDs.
const sourceCRD = `
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: %[2]s.source.toolkit.fluxcd.io}
spec:
  group: source.toolkit.fluxcd.io
  scope: Namespaced
  names: {kind: %[1]s, plural: %[2]s}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
`

func startFlux(ctx context.Context, s *sandbox.Sandbox) error {
	for _, kind := range []string{"GitRepository", "OCIRepository", "Bucket", "ExternalArtifact"} {
		plural := strings.Replace(strings.ToLower(kind)+"s", "ys", "ies", 1)
		if err := s.Apply(ctx, "", harness.User, fmt.Sprintf(sourceCRD, kind, plural)); err != nil {
			return err
		}
		err := sandbox.Await(ctx, harness.Timeout, func(context.Context) error {
			_, err := s.Client.IsObjectNamespaced(harness.Kind{APIVersion: gitRepositories.APIVersion, Kind: kind}.New())
			return err
		})
		if err != nil {
			return err
		}
	}
	flux, err := s.Tool(programs.Flux)
	if err != nil {
		return err
	}
	health := s.Host().String() + ":9440"
	// It calls a cloud only to decrypt, or to reach another cluster, and no test asks for either.
	_, err = s.StartProgram(ctx, sandbox.Program{
		Name: "flux", ReadyURL: "http://" + health + "/readyz",
		Command: []string{flux.Program("kustomize-controller"), "--health-addr=" + health, "--metrics-addr=0", "--concurrent=8", "--no-remote-bases"},
		Env:     []string{"KUBECONFIG=" + s.Kubeconfig, "TMPDIR=" + s.Dir, "AWS_EC2_METADATA_DISABLED=true"},
	})
	return err
}
