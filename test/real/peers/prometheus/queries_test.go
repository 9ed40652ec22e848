//go:build real

package prometheus

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/sluice-dev/sluice/internal/dev/sandbox/programs"
	"github.com/sluice-dev/sluice/internal/router"
	"github.com/sluice-dev/sluice/internal/router/providers"
	"github.com/sluice-dev/sluice/test/harness"
)

// ask reads the data of an answer of Prometheus's API.
func ask(t *testing.T, app *harness.App, path string, data any) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, app.Sandbox.PrometheusURL+"/api/v1/"+path, nil)
	app.Must(err)
	answer, err := (&http.Client{Timeout: harness.Timeout}).Do(request)
	app.Must(err)
	defer answer.Body.Close()
	app.Must(json.NewDecoder(answer.Body).Decode(&struct{ Data any }{data}))
}

func TestThisIsTheVersionThatTheChartShips(t *testing.T) {
	t.Parallel()
	app := newApp(t)
	prometheus, err := app.Sandbox.Tool(programs.Prometheus)
	app.Must(err)
	version, err := os.ReadFile(prometheus.Source + "/VERSION")
	app.Must(err)
	if want := ":v" + strings.TrimSpace(string(version)); !strings.HasSuffix(chartsImage, want) {
		t.Errorf("the chart ships %s, and tools/prometheus3 pins %s", chartsImage, want)
	}
}

func TestEveryAlertRuleIsEvaluated(t *testing.T) {
	t.Parallel()
	app := newApp(t)
	shipped, err := os.ReadFile(deploy + "monitoring/rules.yaml")
	app.Must(err)
	awaitSeries(t, app, "sluice_leader")
	app.Eventually("healthy rules", func() error {
		var loaded struct {
			Groups []struct {
				Rules []struct{ Name, Health, State, LastError string }
			}
		}
		ask(t, app, "rules", &loaded)
		if len(loaded.Groups) != 1 || len(loaded.Groups[0].Rules) != strings.Count(string(shipped), "- alert:") {
			return fmt.Errorf("it has loaded %+v", loaded)
		}
		for _, rule := range loaded.Groups[0].Rules {
			if rule.Health != "ok" || rule.Name == "SluiceDown" && rule.State != "inactive" {
				return fmt.Errorf("%+v", rule)
			}
		}
		return nil
	})
}

func TestEveryBuiltInQueryAndPanelIsTaken(t *testing.T) {
	t.Parallel()
	app := newApp(t).Spec("{ingressRef: {name: web}, routeRef: {name: web}}")
	var queries []string
	for _, name := range providers.Names() {
		found, _ := providers.Lookup(name)
		in := router.Input{Spec: &app.Canary.Spec, Name: "web"}
		if built := found.Queries(in, "1m"); built.SuccessRate != "" {
			queries = append(queries, built.SuccessRate, built.Duration)
		}
	}
	builtIn := len(queries)

	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	data, err := os.ReadFile(deploy + "monitoring/dashboard.json")
	app.Must(err)
	app.Must(yaml.Unmarshal(data, &dashboard))
	chosen := strings.NewReplacer("$namespace", app.Namespace, "$canary", "web", "$__rate_interval", "1m")
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, chosen.Replace(target.Expr))
		}
	}
	if builtIn == 0 || len(queries) == builtIn {
		t.Fatalf("found %d built-in queries among %d", builtIn, len(queries))
	}
	for _, query := range queries {
		if _, err := app.Sandbox.Query(t.Context(), query); err != nil {
			t.Errorf("%s: %v", query, err)
		}
	}
}
