package dashboard

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/cli/operate"
	"github.com/sluice-dev/sluice/internal/dev/sandbox"
	"github.com/sluice-dev/sluice/test/harness"
)

func awaitGate(app *harness.App, name string) {
	app.Await("the gate "+name, func(s harness.Status) bool { return s.Waiting != nil && s.Waiting.Gate == name })
}

func TestAnActionIsBoundToTheStepThatWasSeen(t *testing.T) {
	needChromium(t)
	app := harness.New(t).Weights().Spec(`analysis: {steps: [{weight: 10, approval: true}, {weight: 20, approval: true}, {weight: 30, duration: 10m, approval: true}]}`).Start()
	p := openRelease(t, app)
	app.Release("v2")
	operator, err := operate.NewClient(app.Sandbox.Config)
	app.Must(err)
	for i, verb := range []v1beta1.Verb{v1beta1.VerbApprove, v1beta1.VerbPromote} {
		gate := fmt.Sprint("step-", i+1)
		awaitGate(app, gate)
		p.await(".notices", gate)
		p.click(".actions [data-verb=" + string(verb) + "]")
		var seen v1beta1.Canary
		app.Get("web", &seen)
		app.Request(v1beta1.VerbApprove)
		app.AwaitWeight(20 + 10*i)
		p.await("dialog[open]", "The release has moved on")
		p.awaitCount("#go:disabled", 1)
		p.click("#cancel")

		// A page that is behind would send it all the same.
		request, err := operator.Request(t.Context(), &seen, operate.NewAction(&seen, verb))
		app.Must(err)
		answer, err := operator.Await(t.Context(), &seen, request)
		if app.Must(err); answer.Accepted || !strings.Contains(answer.Message, "which the release has left") {
			t.Errorf("a late %s was answered with %+v", verb, answer)
		}
	}
	p.await("#canary-weight", "30%")
	p.click(".actions [data-verb=promote]")
	p.do(chromedp.SendKeys(chromedp.CSS("#reason"), "in a hurry"))
	p.click("#go")
	app.AwaitSucceeded("v2")
	p.await("#gates li:last-child", "bypassed")
	p.await("#history", "promote by ", "(in a hurry)")

	p.do(chromedp.EmulateViewport(340, 700))
	p.eventually("labels that do not overprint", func() bool {
		return p.evaluate(`(() => {
			const boxes = `+all("#traffic text:not([visibility=hidden])")+`.filter((e) => e.textContent).map((e) => e.getBoundingClientRect());
			return boxes.length > 3 && !boxes.some((a, i) => boxes.slice(0, i).some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom));
		})()`) == "true"
	})

	before := p.text(".steps") + p.text("#gates")
	app.Hook(v1beta1.HookConfirmPromotion)
	app.Edit(func(spec *v1beta1.CanarySpec) {
		spec.Analysis.Steps, spec.Analysis.StepWeights, spec.Analysis.Watch = nil, []int{5}, &v1beta1.Watch{Duration: "1h"}
		spec.Analysis.Metrics = []v1beta1.Metric{{Name: "edited", Query: "vector(0)", Threshold: 1}}
	})
	p.await("#metrics", "edited")
	if after := p.text(".steps") + p.text("#gates"); after != before {
		t.Errorf("an edit redrew the release from %s to %s", before, after)
	}
}

func TestAFailureTellsItsStory(t *testing.T) {
	needChromium(t)
	app := harness.New(t).Start()
	p := openRelease(t, app)
	app.Release("v1", "STARTUP=never")
	app.AwaitWaiting(v1beta1.ReasonCanaryNotReady)
	app.SetDeadline(3)
	p.await(".notices", "a change to the config or template of web:v1 failed", "not ready", "Apply a fix, or revert the change")
	p.await("#changes", "STARTUP", "never")
	p.awaitCount("[data-verb=retry]", 1)
	p.awaitCount(".actions .main", 0)

	app.Release("v2", "STARTUP=never")
	app.AwaitFailed("v2")
	p.await("#changes", "web:v2", "STARTUP")
	app.Release("v1")
	p.await(".title .pill.good", "Reverted")
	p.await(".notices", "web:v1 serves, and the target is back on it")
	app.Edit(func(spec *v1beta1.CanarySpec) { spec.Analysis.MaxWeight = 150 })
	p.await(".title .pill.bad", "Refused")
}

func TestTheFleetPutsTroubleFirstAndShowsWhatHasFrozen(t *testing.T) {
	needChromium(t)
	cluster, err := sandbox.Start(t.Context(), sandbox.Options{Nodes: 1, BuildSluice: true, OnlyCRDs: []string{v1beta1.GroupVersion.Group}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Stop)
	web := harness.NewIn(t, cluster).Worker()
	controller, err := cluster.StartController(t.Context(), sandbox.ControllerOptions{Args: []string{"-enable-leader-election", "-leader-election-namespace", web.Namespace}})
	web.Must(err)
	t.Cleanup(controller.Kill)
	held := web.Sibling("api").Spec(`analysis: {approval: true}`)
	check := web.Spec(`analysis: {threshold: 1000, stepWeight: 0, maxWeight: 0, steps: [{weight: 50, duration: 1h}]}`).Hook(v1beta1.HookRollout)
	check.Close()
	for _, app := range []*harness.App{web, held} {
		app.Start().Release("v2")
	}
	p := open(t, cluster, "-n", web.Namespace)
	p.await("tbody tr:first-child .pill.bad", "Failing")
	p.await("tbody tr:last-child .changed", "waiting ")
	p.click("#search")
	p.press("failed or")
	p.awaitCount("tbody tr", 1)
	check.Open()
	p.awaitCount("tbody tr .pill.bad", 0)

	freeze := func(pid int) (thaw func()) {
		web.Must(syscall.Kill(pid, syscall.SIGSTOP))
		return func() { web.Must(syscall.Kill(pid, syscall.SIGCONT)) }
	}
	defer freeze(controller.PID())()
	p.await("#problem", "No controller renews its lease")
	defer freeze(cluster.APIServerPID())()
	p.await("#problem", "The cluster does not answer")
	p.await("#link", "Not live")
}

func TestACanarysPageShowsItsGroupAndItsEarlierWaves(t *testing.T) {
	needChromium(t)
	const group = `group: {name: shop, members: [web, api]}`
	web := harness.New(t)
	api, staging := web.Sibling("api").Spec(`analysis: {`+group+`}`), web.Sibling("staging").Spec(`analysis: {approval: true}`)
	web.Spec(`analysis: {` + group + `, after: [{name: staging}, {name: gone}]}`)
	for _, app := range []*harness.App{web, api, staging} {
		app.Deploy().ApplyCanary()
	}
	staging.AwaitPhase(v1beta1.PhaseInitialized)
	staging.Release("v2")

	p := open(t, web.Sandbox, "-n", web.Namespace)
	p.click(`tbody a[href$="/web"]`)
	p.await(`[data-key="group"]`, "Group shop")
	p.await(`[data-key="group"] [data-key="api"]`, "v1")
	wave := func(name string) string { return `[data-key="waves"] [data-key="` + web.Namespace + "/" + name + `"]` }
	p.await(wave("staging"), "v2")
	p.await(wave("gone"), "it does not exist")
	p.await(wave("web"), "v1")
}
