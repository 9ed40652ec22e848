// Package convert turns Argo Rollouts' Rollouts and analysis templates into Deployments, Canaries and MetricTemplates.
package convert

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sluice-dev/sluice/internal/cli/lint"
	"github.com/sluice-dev/sluice/internal/cli/manifest"
	"github.com/sluice-dev/sluice/internal/kube/object"
)

// hashLabel is the one by which Argo tells the pods of two revisions apart.
const hashLabel = "rollouts-pod-template-hash"

// Remark is about one field of the input.
type Remark struct {
	File           string
	Line           int
	Field, Message string
}

func (r Remark) String() string {
	return strings.ReplaceAll(fmt.Sprintf("%s:%d: %s: %s", r.File, r.Line, r.Field, r.Message), ": : ", ": ")
}

// Result is the manifests that take the place of the input.
type Result struct {
	// Objects has the other objects of the input too, some with an edit.
	Objects []*object.Object
	// Lost is what could not be kept. Notes are on what works in another way.
	Lost, Notes []Remark
	Rollouts    int
}

type converter struct {
	Result
	sources []*source
	// origins has the Rollout of each Canary, by its namespace and name.
	origins map[object.Ref]field
}

// Convert converts every Rollout of some files.
func Convert(set *manifest.Set) (*Result, error) {
	c := &converter{origins: map[object.Ref]field{}}
	for _, p := range set.Problems {
		if !p.Warning {
			c.Lost = append(c.Lost, Remark{File: p.File, Line: p.Line, Message: p.Message})
		}
	}
	for _, document := range set.Documents {
		o := document.Object
		s := &source{document, map[string]bool{}, &c.Result}
		for _, path := range slices.Sorted(maps.Keys(document.Repeats())) {
			field{s, path, nil}.lose("is set on line %d too, and that value is lost", document.Repeats()[path])
		}
		if o.GroupVersionKind().Group == "argoproj.io" && slices.Contains([]string{"Rollout", "AnalysisTemplate", "ClusterAnalysisTemplate", "Experiment", "AnalysisRun"}, o.GetKind()) {
			c.sources = append(c.sources, s)
		} else {
			c.Objects = append(c.Objects, o)
		}
	}
	for _, s := range c.sources {
		if s.Object.GetKind() == "Rollout" {
			c.Rollouts++
			c.convertRollout(s)
		}
	}
	for _, s := range c.sources {
		if len(s.read) == 0 {
			s.root().at("kind").lose("no Rollout among the files uses this %s, so it is left out", s.Object.GetKind())
		} else {
			s.root().at("spec").loseUnread()
		}
	}
	err := c.loseRefused()
	slices.SortStableFunc(c.Lost, func(a, b Remark) int { return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line) })
	return &c.Result, err
}

// loseRefused holds the result to the controller's own rules.
func (c *converter) loseRefused() error {
	report, err := lint.CheckObjects(c.Objects, lint.Options{})
	if err != nil {
		return err
	}
	for _, finding := range report.Findings {
		for ref, origin := range c.origins {
			if finding.Severity == lint.Error && finding.Kind == ref.Kind.Kind && finding.Name == ref.Name {
				c.Lost = append(c.Lost, Remark{origin.source.File, origin.source.Line(origin.path), origin.path,
					fmt.Sprintf("gives a %s that Sluice refuses: %s: %s", finding.Kind, finding.Field, finding.Message)})
			}
		}
	}
	return nil
}

func (c *converter) add(from field, o *object.Object) {
	c.Objects, c.origins[object.RefOf(o)] = append(c.Objects, o), from
}

// find returns the place of an object of the input, which may be edited there, or nil. One with no namespace is in any.
func (c *converter) find(kind, namespace string, picks func(*object.Object) bool) **object.Object {
	for i, o := range c.Objects {
		if o.GetKind() == kind && sameNamespace(o.GetNamespace(), namespace) && picks(o) {
			return &c.Objects[i]
		}
	}
	return nil
}

func sameNamespace(a, b string) bool { return a == b || a == "" || b == "" }

func named(name string) func(*object.Object) bool {
	return func(o *object.Object) bool { return o.GetName() == name }
}
