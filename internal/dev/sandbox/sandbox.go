// Package sandbox runs a real Kubernetes control plane, Traefik and Prometheus
// with no containers and no root, for tests, benchmarks and the demo. Only the
// node is a stand-in, unless root asks for a real one. See docs/internals/sandbox.md.
//
// A program calls Enter and then Start. A test package calls Main and then Shared:
//
//	func TestMain(m *testing.M) { sandbox.Main(m, sandbox.FullStack()) }
//
//	func TestRelease(t *testing.T) {
//		s := sandbox.Shared(t)
//		namespace, err := s.NewNamespace(t.Context(), "release")
//		// s.Apply, s.Client, load.Start, s.HoldUnready, s.Controller.Kill, s.RestartAPIServer, s.ControllerRequests
//	}
//
// Empty Options start only etcd and the API server, with the CRDs. The tests run inside the namespaces, so they can call pods, and the
// controller can call their mocks on loopback. NAME.NAMESPACE resolves to a Service, also with .svc or .svc.cluster.local, and each
// TCP connection to it goes to a ready pod.
//
// The stand-in places pods by nodeSelector, and DaemonSet pods where their controller says. The autoscaler syncs every second and
// stabilises for two, on values that a test sets. Prometheus has Sluice's alert rules, and gets all pods' series from one target on
// the node, since it takes up to ten seconds to start on a new one.
//
// It reads these variables:
//
//   - SLUICE_TEST_CRDS is a folder of the router makers' CRDs. Without it, the Gateway API's come from its Go module, and other kinds accept any content.
//   - SLUICE_BINARY is run in place of a build of ./cmd/sluice.
//   - SLUICE_SANDBOX_KEEP keeps the folder with each program's log, and prints its path.
//   - SLUICE_CACHE is where programs are installed. "go run ./cmd/sandbox install" fills it ahead of time.
package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/sluice-dev/sluice/internal/dev/sandbox/metricsapi"
	"github.com/sluice-dev/sluice/internal/dev/sandbox/node"
)

// startTimeout is generous because many sandboxes may share a small machine.
const startTimeout = 5 * time.Minute

// Sandbox is one running cluster. Fields of parts that were not chosen are zero.
type Sandbox struct {
	Dir        string // holds NAME.log for each program
	Kubectl    string // the path of kubectl
	Helm       string // the path of helm, if it was asked for
	Sluice     string // the path of the sluice binary
	Kubeconfig string // the path of the administrator's kubeconfig

	// Config, Client and Kube act as the administrator, with no cache and no rate limit.
	Config *rest.Config
	Client client.Client
	Kube   kubernetes.Interface

	GatewayURL    string
	TraefikAPIURL string // Traefik's own API, which shows the routes in force
	PrometheusURL string
	Controller    *Controller
	Metrics       *metricsapi.Server
	Outside       Outside

	opts        Options
	env         *environment
	slot        slot
	credentials credentials
	crds        []crd
	apiServer   *Process
	apiGate     gate
	node        *node.Node // the stand-in
	sample      v1.Image   // the sample application, on a real node

	life context.Context // ends with Stop
	end  context.CancelFunc

	mu          sync.Mutex
	cleanups    []func()
	controllers int
	loadTesters atomic.Int32

	installing sync.Mutex // guards the two below
	installed  map[string]bool
	traefik    *Process
}

// Start starts a sandbox and returns once every part is ready. ctx bounds only
// the start: the sandbox runs until Stop, or the end of the process.
// A process can run up to eight at once.
func Start(ctx context.Context, opts Options) (*Sandbox, error) {
	if entered == nil {
		return nil, errors.New("call sandbox.Enter or sandbox.Main before Start")
	}
	if err := opts.check(); err != nil {
		return nil, err
	}
	entered.declareInputs()
	slot, err := takeSlot()
	if err != nil {
		return nil, err
	}
	s := &Sandbox{
		Kubectl: filepath.Join(entered.Bin, "kubectl"), Sluice: entered.Sluice,
		opts: opts.complete(), env: entered, slot: slot, installed: map[string]bool{},
	}
	if s.opts.Helm {
		s.Helm = s.program("helm")
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.onStop(slot.release)

	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	if err := s.start(ctx); err != nil {
		s.Stop()
		return nil, err
	}
	return s, nil
}

// step is one stage of the start, taken if its part was chosen.
type step struct {
	chosen bool
	run    func(context.Context) error
}

func (s *Sandbox) start(ctx context.Context) (err error) {
	if s.Dir, err = os.MkdirTemp(s.env.Dir, "cluster-"); err != nil {
		return err
	}
	if err := s.writeControlPlaneFiles(); err != nil {
		return err
	}
	o := s.opts
	stages := [][]step{
		// Prometheus goes first, since it waits some seconds before its first scrape.
		{{true, s.startControlPlane}, {o.Prometheus, s.startPrometheus}, {o.RealNode, s.startRuntime}},
		{{true, s.installFirstCRDs}, {o.Nodes > 0 && !o.RealNode, s.startStandInNode}, {o.RealNode, s.startRealNode}},
		{{true, s.applyGateway}, {o.MetricsAPI, s.startMetricsAPI}},
		{
			{o.Nodes > 0, s.startControllerManager}, {o.Gateway, s.startTraefik}, {o.Contour, s.startContour},
			{o.Controller && !o.byChart(), s.startFirstController}, {o.byChart(), s.installController},
			{o.Prometheus, s.awaitFirstScrape}, {o.Expose, s.expose},
		},
	}
	for _, stage := range stages {
		group, ctx := errgroup.WithContext(ctx)
		for _, step := range stage {
			if step.chosen {
				group.Go(func() error { return step.run(ctx) })
			}
		}
		if err := group.Wait(); err != nil {
			return err
		}
	}
	return nil
}

// Stop ends every program of the sandbox. Its logs stay until the process ends.
func (s *Sandbox) Stop() {
	s.end()
	s.mu.Lock()
	cleanups := s.cleanups
	s.cleanups = nil
	s.mu.Unlock()
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

func (s *Sandbox) onStop(cleanup func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cleanups = append(s.cleanups, cleanup)
}

// Log returns what the named part has logged: etcd, kube-apiserver,
// kube-controller-manager, node, traefik, prometheus, contour or controller.
// A real node has containerd, kubelet, kube-proxy, kube-scheduler and coredns.
func (s *Sandbox) Log(name string) string { return readLog(s.path(name + ".log")) }

func (s *Sandbox) path(name string) string { return filepath.Join(s.Dir, name) }

func (s *Sandbox) program(name string) string { return filepath.Join(s.env.Bin, name) }

func notPrepared(what string) error {
	return fmt.Errorf("the options given to Enter or Main must ask for %s too", what)
}
