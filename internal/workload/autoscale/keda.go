package autoscale

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/internal/kube/object"
)

const pausedReplicas = "autoscaling.keda.sh/paused-replicas"

func paused(live *object.Object) bool { return object.Annotation(live, pausedReplicas) == "0" }

// pause keeps a ScaledObject's target at zero. A HorizontalPodAutoscaler rests at zero by itself.
func pause(live *object.Object, on bool) *object.Object {
	switch {
	case live.GetKind() != object.ScaledObject.Kind || paused(live) == on:
		return live
	case on:
		return object.Annotate(live, pausedReplicas, "0")
	}
	return object.Annotate(live, pausedReplicas, "")
}

func generatedFrom(view object.View, source *object.Object) *object.Object {
	name := object.String(source.Object, "status", "hpaName")
	if name == "" {
		return nil
	}
	return view.Get(object.HorizontalPodAutoscaler.Named(source.GetNamespace(), name))
}

// Keeps returns as many of some pods as the target's autoscaler would not take away again.
// KEDA passes a raised minimum on to its HorizontalPodAutoscaler a moment later.
func (s *Scalers) Keeps(pods int) int {
	if s.generated == nil {
		return pods
	}
	return min(pods, object.IntOr(1, s.generated.Object, "spec", "minReplicas"))
}

// kedaMetadata leaves out every pause, and the label in which KEDA keeps the object's own name.
func kedaMetadata(source *object.Object) (labels, annotations map[string]string) {
	labels = object.Copyable(object.Strings(source.Object, "metadata", "labels"))
	delete(labels, "scaledobject.keda.sh/name")
	annotations = object.Copyable(object.Strings(source.Object, "metadata", "annotations"))
	maps.DeleteFunc(annotations, func(key, _ string) bool { return key == pausedReplicas || key == "autoscaling.keda.sh/paused" })
	return labels, annotations
}

func kedaSpec(spec object.Map, ref *v1beta1.AutoscalerRef, target string) object.Map {
	hpaName := []string{"advanced", "horizontalPodAutoscalerConfig", "name"}
	if name := object.String(spec, hpaName...); name != "" {
		spec = object.With(spec, name+"-primary", hpaName...)
	}
	// Deleting the copy would shrink the primary to its first size.
	if restore := []string{"advanced", "restoreToOriginalReplicaCount"}; object.Get(spec, restore...) == true {
		spec = object.With(spec, false, restore...)
	}
	triggers := object.Maps(spec, "triggers")
	for i, trigger := range triggers {
		if query, given := ref.PrimaryScalerQueries[object.String(trigger, "name")]; given {
			triggers[i] = object.With(trigger, query, "metadata", "query")
		} else if query := object.String(trigger, "metadata", "query"); slices.Contains(metricTriggers, object.String(trigger, "type")) && len(ref.PrimaryScalerQueries) == 0 && query != "" {
			triggers[i] = object.With(trigger, primaryQuery(query, target), "metadata", "query")
		}
	}
	return object.With(spec, object.List(triggers), "triggers")
}

// Rewrites says which queries the primary's ScaledObject has in another form than the user wrote.
func (s *Scalers) Rewrites() (notes []string) {
	if s.source == nil || s.kind != object.ScaledObject || len(s.in.Spec.AutoscalerRef.PrimaryScalerQueries) > 0 {
		return nil
	}
	written := object.Maps(s.source.Object, "spec", "triggers")
	for i, trigger := range object.Maps(s.primarySpec(), "triggers") {
		if query := object.String(trigger, "metadata", "query"); query != object.String(written[i], "metadata", "query") {
			notes = append(notes, fmt.Sprintf("trigger %d of %s has the query %s", i+1, s.refs[1], query))
		}
	}
	return notes
}

// metricTriggers are the kinds whose query picks series by their labels. Any other's is SQL or the like, and about the application's data.
var metricTriggers = []string{"prometheus", "datadog", "loki"}

// inWorkloadLabel matches the end of a text that goes on within the value of a label that tells the sides apart.
var inWorkloadLabel = regexp.MustCompile(`(?i)(pod|\bapp|_app|app_kubernetes_io|deployment|workload|destination_service|dst_service)(_?name)?\s*(=~?|!=|!~|:)\s*["']?[^"',}\s]*$`)

// primaryQuery makes a query about the target into one about the primary. Only whole names change, and only in
// the labels of a workload: an Ingress, a container, a queue or a namespace of the same name keeps it.
func primaryQuery(query, target string) string {
	var result strings.Builder
	for {
		before, after, found := strings.Cut(query, target)
		result.WriteString(before)
		if !found {
			return result.String()
		}
		result.WriteString(target)
		written := result.String()
		left := written[:len(written)-len(target)]
		rest, isCanary := strings.CutPrefix(after, "-canary")
		switch {
		case isCanary && !endsIn(left, "") && !startsWith(rest, ""):
			result.WriteString("-primary")
			after = rest
		case endsIn(left, "_-") || startsWith(after, "_{") || !inWorkloadLabel.MatchString(left):
		case strings.HasPrefix(after, "-") && startsWith(after[1:], ""):
		default:
			result.WriteString("-primary")
		}
		query = after
	}
}

// startsWith and endsIn test for a letter, a digit, or one of some more characters.
func startsWith(text, more string) bool { return text != "" && inName(text[0], more) }
func endsIn(text, more string) bool     { return text != "" && inName(text[len(text)-1], more) }

func inName(c byte, more string) bool {
	return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || strings.IndexByte(more, c) >= 0
}
