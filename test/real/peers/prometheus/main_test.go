//go:build real

// Package prometheus tests Sluice with the Prometheus that its chart ships: that version, with the chart's arguments, configuration and role.
package prometheus

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	authenticationv1 "k8s.io/api/authentication/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/yaml"

	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/internal/dev/sandbox/programs"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/test/harness"
)

const (
	deploy  = "../../../../deploy/"
	account = "sluice-prometheus"
)

func TestMain(m *testing.M) {
	harness.Main(m, sandbox.Options{
		Gateway: true, Controller: true, Helm: true, Tools: []programs.Tool{programs.Prometheus}, OnlyCRDs: []string{"flagger.app"},
	})
}

// chartsImage is the one that the chart names.
var chartsImage string

var withPeer = harness.SharedWith(func(ctx context.Context, s *sandbox.Sandbox) (err error) {
	chartsImage, err = startPrometheus(ctx, s)
	return err
})

// newApp returns an App whose pods ask to be scraped, in a cluster that runs the chart's Prometheus.
func newApp(t *testing.T) *harness.App {
	t.Helper()
	app := harness.NewIn(t, withPeer(t))
	app.Deployment.Spec.Template.Annotations = map[string]string{"prometheus.io/scrape": "true", "prometheus.io/port": "9898"}
	return app
}

// startPrometheus runs the chart's container as a process, at the address where the controller looks for it.
func startPrometheus(ctx context.Context, s *sandbox.Sandbox) (image string, err error) {
	prometheus, err := s.Tool(programs.Prometheus)
	if err != nil {
		return "", err
	}
	container, config, err := applyChart(ctx, s)
	if err != nil {
		return "", err
	}
	dir := filepath.Join(s.Dir, account)
	if err := errors.Join(writeKubeconfig(ctx, s, dir+"/kubeconfig"), writeConfig(s, dir, config)); err != nil {
		return "", err
	}
	address := s.Host().String() + ":9090"
	command := []string{prometheus.Program("prometheus"), "--web.listen-address=" + address}
	for _, arg := range container["args"].([]any) {
		command = append(command, strings.Replace(arg.(string), "=/", "="+dir+"/", 1))
	}
	s.PrometheusURL = "http://" + address
	_, err = s.StartProgram(ctx, sandbox.Program{Name: "prometheus", Command: command, ReadyURL: s.PrometheusURL + "/-/ready"})
	return object.String(container, "image"), err
}

// applyChart applies all of the chart's Prometheus but its Deployment.
func applyChart(ctx context.Context, s *sandbox.Sandbox) (container object.Map, config string, err error) {
	ctx, cancel := context.WithTimeout(ctx, harness.Timeout)
	defer cancel()
	var complaint bytes.Buffer
	helm := exec.CommandContext(ctx, s.Helm, "template", "sluice", deploy+"chart", "--namespace", sandbox.ControllerNamespace,
		"--set=prometheus.install=true,image.repository=registry.invalid/sluice", "--show-only=templates/prometheus.yaml")
	helm.Stderr = &complaint
	manifests, err := helm.Output()
	if err != nil {
		return nil, "", fmt.Errorf("helm: %w: %s", err, &complaint)
	}
	objects, err := sandbox.Decode(string(manifests))
	for _, o := range objects {
		switch o.GetKind() {
		case "Deployment":
			container = object.Maps(o.Object, "spec", "template", "spec", "containers")[0]
		case "ConfigMap":
			config = object.String(o.Object, "data", "prometheus.yml")
		default:
			err = errors.Join(err, s.ApplyObject(ctx, sandbox.ControllerNamespace, harness.User, o))
		}
	}
	return container, config, err
}

func writeKubeconfig(ctx context.Context, s *sandbox.Sandbox, path string) error {
	ctx, cancel := context.WithTimeout(ctx, harness.Timeout)
	defer cancel()
	token, err := s.Kube.CoreV1().ServiceAccounts(sandbox.ControllerNamespace).CreateToken(ctx, account, &authenticationv1.TokenRequest{}, metav1.CreateOptions{})
	if err != nil {
		return err
	}
	kubeconfig, err := clientcmd.LoadFromFile(s.Kubeconfig)
	if err != nil {
		return err
	}
	kubeconfig.AuthInfos[kubeconfig.CurrentContext].Token = token.Status.Token
	return clientcmd.WriteToFile(*kubeconfig, path)
}

// writeConfig adds the alert rules, and what a pod would not need: a kubeconfig, and the address of a controller that is no pod.
func writeConfig(s *sandbox.Sandbox, dir, shipped string) error {
	var config object.Map
	if err := yaml.Unmarshal([]byte(strings.ReplaceAll(shipped, "role: pod", "{role: pod, kubeconfig_file: "+dir+"/kubeconfig}")), &config); err != nil {
		return err
	}
	rules, err := filepath.Abs(deploy + "monitoring/rules.yaml")
	if err != nil {
		return err
	}
	config = object.With(object.With(config, []any{rules}, "rule_files"), "5s", "global", "evaluation_interval")
	config["scrape_configs"] = append(config["scrape_configs"].([]any), object.Map{
		"job_name": "sluice", "static_configs": []any{object.Map{"targets": []any{strings.TrimPrefix(s.Controller.URL, "http://")}}},
	})
	folder := filepath.Join(dir, "etc", "prometheus")
	return errors.Join(os.MkdirAll(folder, 0o700), os.WriteFile(filepath.Join(folder, "prometheus.yml"), []byte(object.JSON(config)), 0o600))
}
