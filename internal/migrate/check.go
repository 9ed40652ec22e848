package migrate

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/controller"
	"github.com/sluice-dev/sluice/internal/controller/reconcile"
	"github.com/sluice-dev/sluice/internal/kube/object"
)

// flaggersShortestInterval is what Flagger makes of any shorter one.
const flaggersShortestInterval = 10 * time.Second

// Verdict says whether Sluice can take a Canary over.
type Verdict string

// The verdicts.
const (
	Ready   Verdict = "Ready"
	Refused Verdict = "Refused"
	// Managed is a Canary that Sluice has taken over already.
	Managed Verdict = "Managed"
	// Unknown is one that could not be examined.
	Unknown Verdict = "Unknown"
)

// Report is the answer of [Client.Check].
type Report struct {
	// FlaggerRunning lists the signs that a Flagger still runs.
	FlaggerRunning []string `json:"flaggerRunning"`
	// Notes say what the check went by, and what it could not see.
	Notes    []string       `json:"notes"`
	Canaries []CanaryReport `json:"canaries"`
}

// CanaryReport is what Sluice would make of one Canary.
type CanaryReport struct {
	Namespace string        `json:"namespace"`
	Name      string        `json:"name"`
	Phase     v1beta1.Phase `json:"phase"`
	Verdict   Verdict       `json:"verdict"`
	// Message says what happens first, or why nothing can.
	Message     string   `json:"message"`
	Differences []string `json:"differences,omitempty"`
}

// setting is an engine, and the one namespace that it is for, if any.
type setting struct {
	engine    *reconcile.Engine
	namespace string
}

// Check makes the controller's first pass over each Canary of a namespace, or of all, without its writes.
// The arguments are laid over those of the controller that it finds.
func (c *Client) Check(ctx context.Context, namespace string, args []string) (*Report, error) {
	report := &Report{FlaggerRunning: []string{}, Notes: []string{}, Canaries: []CanaryReport{}}
	settings, err := c.settings(ctx, args, report)
	if err != nil {
		return nil, err
	}
	canaries, err := c.canaries(ctx, namespace)
	if err != nil {
		return nil, err
	}
	for _, canary := range canaries {
		fitting := slices.IndexFunc(settings, func(s setting) bool { return s.namespace == "" || s.namespace == canary.GetNamespace() })
		report.Canaries = append(report.Canaries, c.examine(ctx, settings[fitting].engine, canary))
		spec, _ := reconcile.DecodeSpec(object.MapAt(canary.Object, "spec"))
		age := time.Since(object.LastWrite(canary, object.Flagger))
		if len(report.FlaggerRunning) == 0 && age < 2*max(spec.Analysis.StepInterval(), flaggersShortestInterval) {
			report.FlaggerRunning = append(report.FlaggerRunning, fmt.Sprintf("the field manager %q wrote to the Canary %s/%s %s ago",
				object.Flagger, canary.GetNamespace(), canary.GetName(), max(age, 0).Round(time.Second)))
		}
	}
	return report, ctx.Err()
}

// settings ends with one that fits every namespace.
func (c *Client) settings(ctx context.Context, args []string, report *Report) (settings []setting, err error) {
	fallback, _, err := controller.EngineFor(args, c.config)
	if err != nil {
		return nil, fmt.Errorf("the controller's flags: %w", err)
	}
	installed, allowed, err := c.installations(ctx)
	if err != nil {
		return nil, err
	}
	if !allowed {
		report.Notes = append(report.Notes, "You may not list the Deployments of all namespaces, so Flagger's was not looked for.")
	}
	for _, one := range installed {
		if one.running && !one.sluice {
			report.FlaggerRunning = append(report.FlaggerRunning, "the Deployment "+one.name+" has pods")
		}
		own, _, _ := strings.Cut(one.name, "/")
		engine, namespace, err := controller.EngineFor(slices.Concat([]string{"-own-namespace=" + own}, one.args, args), c.config)
		if err != nil {
			report.Notes = append(report.Notes, fmt.Sprintf("The flags of the Deployment %s cannot be used: %v.", one.name, err))
			continue
		}
		report.Notes = append(report.Notes, "Checked with the flags of the Deployment "+one.name+".")
		settings = append(settings, setting{engine, namespace})
	}
	if len(settings) == 0 && len(args) == 0 {
		report.Notes = append(report.Notes, "Checked with the controller's default flags; give yours after --.")
	}
	return append(settings, setting{engine: fallback}), nil
}

func (c *Client) examine(ctx context.Context, engine *reconcile.Engine, canary *object.Object) CanaryReport {
	report := CanaryReport{
		Namespace: canary.GetNamespace(), Name: canary.GetName(), Phase: v1beta1.Phase(object.String(canary.Object, "status", "phase")),
	}
	first, err := c.preview(ctx, engine, canary)
	if err != nil {
		report.Verdict, report.Message = Unknown, err.Error()
		return report
	}
	spec, next := &first.Canary.Spec, &first.Canary.Status
	switch accepted := next.Condition(v1beta1.ConditionAccepted); {
	case accepted != nil && accepted.Status == metav1.ConditionFalse && !object.Deleting(canary):
		report.Verdict, report.Message = Refused, accepted.Message
	case next.State.Stage == "":
		report.Verdict, report.Message = Refused, next.Message
	case object.String(canary.Object, "status", "state", "stage") != "":
		report.Verdict, report.Message = Managed, object.String(canary.Object, "status", "message")
		report.Differences = surroundings(next, first.writes)
	default:
		report.Verdict, report.Message = Ready, firstMove(next)
		if object.Get(canary.Object, "spec", "suspend") == true {
			report.Message = "once it is no longer suspended, " + report.Message
		}
		report.Differences = slices.Concat(rewrites(first.writes), surroundings(next, first.writes), differences(spec, next))
	}
	return report
}

func firstMove(next *v1beta1.CanaryStatus) string {
	release := next.Release
	switch next.State.Stage {
	case v1beta1.StageInitializing:
		return "it is initialized"
	case v1beta1.StageIdle:
		if next.Phase == v1beta1.PhaseFailed {
			return "it stays Failed, and no release starts"
		}
		return "it stays idle, and no release starts"
	case v1beta1.StagePending, v1beta1.StageStarting:
		return "the release of " + cmp.Or(release.Revision.Image, release.Revision.ID) + " starts from its beginning, since the primary runs something else"
	case v1beta1.StageAnalysing:
		if release.Strategy == v1beta1.StrategyWeighted {
			return fmt.Sprintf("its release goes on at weight %d", release.Weight)
		}
		return fmt.Sprintf("its release goes on at iteration %d", release.Step)
	case v1beta1.StageRollingBack:
		return "its release is rolled back: " + release.Failure.Message
	case v1beta1.StageTerminating:
		return "the application is handed back, and the Canary goes"
	}
	if next.PromotionStalled() {
		return "the canary goes on serving until the primary is ready"
	}
	return "its promotion is finished"
}

// surroundings is what the controller finds around the application, and what it does about it.
func surroundings(next *v1beta1.CanaryStatus, writes object.Changes) []string {
	lines := slices.Concat(next.Warnings, next.Surroundings)
	if degraded := next.Condition(v1beta1.ConditionDegraded); degraded != nil {
		lines = slices.Insert(lines, 0, "Degraded: "+degraded.Message)
	}
	for _, write := range writes {
		if write.Next != nil && object.Annotation(write.Live, object.OriginalKey) == "" && object.Annotation(write.Next, object.OriginalKey) != "" && write.Ref().Kind != object.Service {
			lines = append(lines, fmt.Sprintf("%s is adopted, and split in each release", write.Ref()))
		}
	}
	return lines
}

// rewrites names the fields of a spec that the takeover changes.
func rewrites(writes object.Changes) (lines []string) {
	for _, write := range writes {
		if write.Live == nil || write.Next == nil {
			continue
		}
		before, after := object.MapAt(write.Live.Object, "spec"), object.MapAt(write.Next.Object, "spec")
		fields := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
		slices.Sort(fields)
		fields = slices.DeleteFunc(slices.Compact(fields), func(field string) bool {
			return object.Holds(after[field], before[field])
		})
		if len(fields) > 0 {
			lines = append(lines, fmt.Sprintf("%s is rewritten in spec.%s", write.Ref(), strings.Join(fields, ", spec.")))
		}
	}
	return lines
}

// differences lists those from Flagger that this spec will meet. docs/reference/flagger.md has all.
func differences(spec *v1beta1.CanarySpec, next *v1beta1.CanaryStatus) (lines []string) {
	analysis := &spec.Analysis
	note := func(applies bool, format string, args ...any) {
		if applies {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	stepped := analysis.Strategy() == v1beta1.StrategyWeighted && len(analysis.StepWeights) == 0 && analysis.StepWeight > 0
	note(stepped && analysis.MaxWeight < 100 && analysis.MaxWeight%analysis.StepWeight != 0,
		"the last step is maxWeight, %d; Flagger goes above it", analysis.MaxWeight)
	note(analysis.StepInterval() < flaggersShortestInterval, "a step takes %s; Flagger makes that %s", analysis.StepInterval(), flaggersShortestInterval)
	note(len(analysis.Hooks(v1beta1.HookConfirmRollout)) > 0, "confirm-rollout is also asked for a revision that replaces one in mid-release")
	note(len(analysis.Hooks(v1beta1.HookRollback)) > 0, "rollback hooks are also polled while waiting and promoting")
	note(analysis.SessionAffinity != nil && analysis.SessionAffinity.Path == "", "affinity cookies get the path /")
	note(len(next.TrackedConfigs) > 0, "from the next promotion on, config copies are immutable and named NAME-primary-HASH")
	note(spec.AutoscalerRef != nil, "a release may raise the autoscalers' minimum for a while, and their edits reach the primary without a release")
	note(!slices.Contains([]string{"kubernetes", "knative", "replicas"}, spec.Provider), "whoever edits its routing fields needs the right to create its kind of route")
	note(spec.RevertOnDeletion == nil, "deleting the Canary hands the application back to the target")
	return lines
}
