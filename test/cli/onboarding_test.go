package cli

import (
	"context"
	"errors"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/test/harness"
)

const repository = "../../"

func (u *user) read(path string) string {
	text, err := os.ReadFile(repository + path)
	u.Must(err)
	return string(text)
}

// printed runs a command that must succeed, and returns its standard output.
func (u *user) printed(args ...string) string {
	u.t.Helper()
	r := u.start(args...)
	if code := r.wait(); code != ok {
		u.t.Fatalf("sluice %v ended with %d: %s", args, code, r)
	}
	return r.out.String()
}

// hurry shortens the waits of a Canary that the test did not write.
func (u *user) hurry() {
	_, err := u.Kubectl("patch", "canary", "web", "--type=merge", "-p", `{"spec": {"drainSeconds": 4, "propagationSeconds": 1, "analysis": {"interval": "1s"}}}`)
	u.Must(err)
}

func (u *user) approveAndAwait(version string) {
	u.AwaitWaiting(v1beta1.ReasonGateClosed)
	u.printed("approve", "web")
	u.AwaitSucceeded(version)
}

func TestInitGivesACanaryThatReleases(t *testing.T) {
	t.Parallel()
	sharedRoute := strings.Replace(harness.UsersRoute, "{name: web}", "{name: shop}", 1) + "  - {matches: [{path: {value: /help}}], backendRefs: [{name: help, port: 9898}]}\n"
	help := strings.ReplaceAll(harness.UsersService, "web", "help")
	for name, c := range map[string]struct{ around, provider string }{
		"a Service":      {harness.UsersService, "replicas"},
		"a shared route": {harness.UsersService + "---" + help + "---" + sharedRoute, "gatewayapi:v1"},
		"an Ingress":     {harness.UsersService + "---" + harness.UsersIngress, "nginx"},
		"a worker":       {"", "replicas"},
		"a StatefulSet":  {"", "replicas"},
	} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			apply := u.Replicas(2).ApplyDeployment
			if name == "a StatefulSet" {
				apply = func() { u.ApplyStatefulSet() }
			}
			apply()
			u.Apply(c.around)
			canary := u.printed("init", "web")
			if u.ExpectContains("the Canary", canary, "provider: "+c.provider); len(u.ReadAll(harness.Canaries)) > 0 {
				t.Error("init applied it")
			}
			u.Apply(canary)
			u.hurry()
			u.AwaitPhase(v1beta1.PhaseInitialized)
			u.SetVersion("v2")
			apply()
			u.approveAndAwait("v2")
			if r := u.start("init", "web"); r.wait() != failed || !strings.Contains(r.String(), "has a Canary") {
				t.Errorf("a second init gave: %s", r)
			}
		})
	}
}

func TestFilesGiveTheSameHoweverTheyAreSaved(t *testing.T) {
	u := newUser(t)
	u.flags = nil
	for _, c := range [][]string{{"examples/app.yaml", "init", "web", "-f"}, {"internal/cli/convert/testdata/checks.yaml", "convert"}} {
		clean, text := u.printed(append(c[1:], repository+c[0])...), u.read(c[0])
		wide := []byte{0xff, 0xfe}
		for _, unit := range utf16.Encode([]rune(text)) {
			wide = append(wide, byte(unit), byte(unit>>8))
		}
		for how, saved := range map[string]string{"on Windows": "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), "in UTF-16": string(wide), "with empty documents": "---\n" + text + "\n---\n"} {
			path := filepath.Join(t.TempDir(), "saved.yaml")
			u.Must(os.WriteFile(path, []byte(saved), 0o600))
			if got := u.printed(append(c[1:], path)...); got != clean {
				t.Errorf("%s of a file saved %s gives:\n%s", c[1], how, got)
			}
		}
	}
}

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)```")

// follow runs the shell blocks of a page in a folder, and returns all that they printed.
func (u *user) follow(page, dir string) string {
	u.t.Helper()
	config, err := os.ReadFile(u.Sandbox.Kubeconfig)
	u.Must(err)
	u.Must(os.WriteFile(filepath.Join(dir, "kubeconfig"), config, 0o600))
	script := "kubectl config set-context --current --namespace " + u.Namespace + "\n"
	for _, block := range shellBlock.FindAllStringSubmatch(u.read(page), -1) {
		script += block[1]
	}
	ctx, cancel := context.WithTimeout(u.t.Context(), 3*harness.Timeout)
	defer cancel()
	shell := exec.CommandContext(ctx, "sh", "-ec", script)
	shell.Dir, shell.WaitDelay = dir, harness.Timeout
	shell.Env = []string{"HOME=" + dir, "KUBECONFIG=kubeconfig", "PATH=" + filepath.Dir(u.Sandbox.Sluice) + ":" + filepath.Dir(u.Sandbox.Kubectl)}
	out, err := shell.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", page, err, out)
	}
	return string(out)
}

func TestTheTutorialRunsAsItIsWritten(t *testing.T) {
	u, dir := newUser(t), t.TempDir()
	examples, err := filepath.Abs(repository + "examples")
	u.Must(errors.Join(err, os.Symlink(examples, filepath.Join(dir, "examples"))))
	out := u.follow("docs/tutorial.md", dir)
	u.ExpectContains("what it printed", out, "web-primary", "web:v2 was promoted", "The release failed.", "smoke")
	if _, last, _ := strings.Cut(out, `"web" deleted`); !strings.Contains(last, "2/2") || strings.Contains(last, "web-primary") {
		t.Errorf("it ends with: %s", last)
	}
}

// orphanedRollout is what a Rollout leaves when it is deleted without its dependents.
const orphanedRollout = `
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web-5d4, labels: &labels {app: web, rollouts-pod-template-hash: 5d4}}
spec:
  replicas: 4
  selector: {matchLabels: *labels}
  template:
    metadata: {labels: *labels}
    spec: {containers: [{name: web, image: "web:v1", ports: [{containerPort: 9898}]}]}
---
{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web, rollouts-pod-template-hash: 5d4}, ports: [{name: http, port: 9898}]}}
`

func TestAConvertedRolloutTakesOverAndReleases(t *testing.T) {
	t.Parallel()
	for _, strategy := range []string{"canary", "blue-green"} {
		t.Run(strategy, func(t *testing.T) {
			u, dir := newUser(t), t.TempDir()
			offline := &user{App: u.App, t: t}
			converted := offline.printed("convert", repository+"internal/cli/convert/testdata/"+strategy+".yaml")
			u.Must(os.WriteFile(filepath.Join(dir, "sluice.yaml"), []byte(converted), 0o600))
			u.Apply(orphanedRollout)
			clients := u.LoadService("web")
			u.follow("docs/setup/argo-rollouts.md", dir)
			u.hurry()
			u.Release("v2")
			want := map[string]int{"canary": 25}[strategy]
			if weight := u.AwaitWaiting(v1beta1.ReasonGateClosed).CanaryWeight; weight != want {
				t.Errorf("it waits at weight %d, want %d", weight, want)
			}
			if strategy == "blue-green" {
				u.LoadService("web-preview").AwaitOnly("v2")
			}
			u.approveAndAwait("v2")
			clients.AwaitOnly("v2")
			clients.ExpectNoFailure()
		})
	}
}

func TestInitAddsOnlyTheMetricsThatHaveData(t *testing.T) {
	u := newUser(t)
	u.flags = nil
	prometheus := u.Mock("prometheus").Handle(func(call harness.Call) (int, string) {
		if strings.Contains(call.Body, "histogram_quantile") {
			return http.StatusOK, harness.Vector()
		}
		return http.StatusOK, harness.Vector(97.5)
	})
	canary := u.printed("init", "web", "-f", repository+"examples/app.yaml", "--metrics-server", prometheus.URL)
	if u.ExpectContains("the Canary", canary, "request-success-rate", "min: 96"); strings.Contains(canary, "request-duration") || strings.Contains(canary, "approval") {
		t.Errorf("it has a metric with no data, or still an approval:\n%s", canary)
	}
}
