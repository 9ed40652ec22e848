package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/test/harness"
)

const examplesDir = "../../examples"

// applyExample applies a file as written, but for the host and the namespace, which tests cannot share.
func applyExample(app *harness.App, file string) {
	text, err := os.ReadFile(filepath.Join(examplesDir, file))
	app.Must(err)
	app.Apply(strings.NewReplacer("web.example.com", "$HOST", ".default:", ".$NAMESPACE:").Replace(string(text)))
}

func TestEveryExampleReleases(t *testing.T) {
	t.Parallel()
	files, err := filepath.Glob(filepath.Join(examplesDir, "*.yaml"))
	if err != nil || len(files) < 2 {
		t.Fatalf("the examples are %v: %v", files, err)
	}
	for _, path := range files {
		file := filepath.Base(path)
		if file == "app.yaml" {
			continue
		}
		t.Run(file, func(t *testing.T) {
			t.Parallel()
			app := harness.New(t)
			kubectl := func(args ...string) {
				t.Helper()
				_, err := app.Kubectl(args...)
				app.Must(err)
			}
			applyExample(app, "app.yaml")
			applyExample(app, file)
			if status := app.Await("a first status", func(s harness.Status) bool { return s.Phase != "" }); len(status.Warnings) > 0 {
				t.Errorf("it is warned of %q", status.Warnings)
			}

			// Steps this short may come before Prometheus has data, which the threshold allows for.
			kubectl("patch", "canary/web", "--type=merge", "--patch", `{"spec": {"drainSeconds": 4, "analysis": {"interval": "1s", "threshold": 100}}}`)
			app.AwaitPhase(v1beta1.PhaseInitialized)
			requests := app.Load("X-Canary: insider")
			kubectl("set", "image", "deployment/web", "web=web:v2")
			switch file {
			case "gates.yaml":
				app.AwaitWaiting(v1beta1.ReasonGateClosed)
				kubectl("scale", "deployment/approver", "--replicas=1")
			case "plan.yaml":
				kubectl("annotate", "canary/web", v1beta1.ActionAnnotation+"=approve revision="+app.AwaitWaiting(v1beta1.ReasonGateClosed).Release.Revision.ID)
			}

			app.AwaitSucceeded("v2")
			requests.AwaitOnly("v2")
			requests.ExpectNoFailure()
		})
	}
}
