// Package lint finds, offline, what the API server or the controller would refuse in Canaries,
// MetricTemplates, AlertProviders and ReleasePolicies.
package lint

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"

	"k8s.io/kube-openapi/pkg/validation/validate"

	"github.com/sluice-dev/sluice/api/v1alpha1"
	"github.com/sluice-dev/sluice/api/v1beta1"
	"github.com/sluice-dev/sluice/deploy"
	"github.com/sluice-dev/sluice/internal/cli/manifest"
	"github.com/sluice-dev/sluice/internal/kube/object"
	"github.com/sluice-dev/sluice/internal/outbound/call"
	"github.com/sluice-dev/sluice/internal/router"
)

// Options are the controller's settings that bear on what it accepts.
type Options struct {
	Routers router.Settings
	Calls   call.Options
	// SelectorLabels are those that may tell the primary's pods from the canary's.
	SelectorLabels []string
	// Namespace is that of the objects that name none.
	Namespace string
}

// Severity says whether a finding stops an object from working.
type Severity string

// The severities.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
)

// Finding is one thing that is wrong. One about a whole file has no line, object or field.
type Finding struct {
	Severity Severity `json:"severity"`
	File     string   `json:"file"`
	Line     int      `json:"line,omitempty"`
	Kind     string   `json:"kind,omitempty"`
	Name     string   `json:"name,omitempty"`
	Field    string   `json:"field,omitempty"`
	Message  string   `json:"message"`
}

// Report is the outcome for some files.
type Report struct {
	Files int `json:"files"`
	// Checked counts the objects of each of Sluice's kinds, and Others those of all other kinds.
	Checked  map[string]int `json:"checked"`
	Others   int            `json:"others"`
	Errors   int            `json:"errors"`
	Warnings int            `json:"warnings"`
	// Findings are in the order of files and lines.
	Findings []Finding `json:"findings"`
	// Canaries are those without errors.
	Canaries []Canary `json:"-"`
}

// Canary is one as the API server would store it.
type Canary struct {
	File   string
	Line   int
	Object *object.Object
	// Policies are those among the files that pick it.
	Policies []*v1alpha1.ReleasePolicy
}

// subject is an object of one of Sluice's kinds.
type subject struct {
	*manifest.Document
	admission
	ref      object.Ref
	stored   *object.Object
	policies []*v1alpha1.ReleasePolicy
}

// CheckObjects is [Check] for objects that a command has made, as they would be read back from its output.
func CheckObjects(objects []*object.Object, options Options) (*Report, error) {
	text, err := manifest.Encode(objects...)
	if err != nil {
		return nil, err
	}
	set := &manifest.Set{}
	if err := set.Read("output", bytes.NewReader(text)); err != nil {
		return nil, err
	}
	return Check(set, options)
}

// Check checks every object, with the others at hand for what it refers to. The error is for options that cannot be used.
func Check(set *manifest.Set, options Options) (*Report, error) {
	schemas, err := deploy.Schemas()
	if err != nil {
		return nil, fmt.Errorf("reading the built-in CRDs: %w", err)
	}
	validators := map[string]*validate.SchemaValidator{}
	for kind := range schemas {
		if validators[kind], err = validator(withMetadata(schemas[kind])); err != nil {
			return nil, fmt.Errorf("reading the built-in CRD of %s: %w", kind, err)
		}
	}
	c, err := newController(options)
	if err != nil {
		return nil, err
	}
	r := &Report{Files: len(set.Files), Checked: map[string]int{}, Findings: []Finding{}}
	for _, p := range set.Problems {
		r.add(Finding{Severity: map[bool]Severity{false: Error, true: Warning}[p.Warning], File: p.File, Line: p.Line, Message: p.Message})
	}
	var subjects []*subject
	for _, document := range set.Documents {
		kind, findings := identify(document.Object)
		if kind == "" {
			r.passOver(document, findings)
			c.others = append(c.others, document)
			continue
		}
		s := admit(document, kind, withMetadata(schemas[kind]), validators[kind], findings, cmp.Or(options.Namespace, "default"))
		if c.learn(s); kind == object.ReleasePolicy.Kind {
			s.addNew(c.learnPolicy(s))
		} else if s.ref.Kind != object.Canary {
			s.addNew(c.checkProvider(s))
		}
		subjects = append(subjects, s)
	}
	for _, s := range subjects {
		if s.ref.Kind == object.Canary {
			s.addNew(c.checkCanary(s))
		}
		r.Checked[s.ref.Kind.Kind]++
		r.addAll(s.Document, s.ref, s.Findings)
		if s.ref.Kind == object.Canary && len(s.Errors) == 0 {
			r.Canaries = append(r.Canaries, Canary{s.File, s.Line(""), s.stored, s.policies})
		}
	}
	r.sort(set.Files)
	return r, nil
}

func admit(document *manifest.Document, kind string, root *schema, against *validate.SchemaValidator, findings v1beta1.Findings, namespace string) *subject {
	s := &subject{Document: document, admission: admission{root: root, Findings: findings}}
	repeats := document.Repeats()
	for _, field := range slices.Sorted(maps.Keys(repeats)) {
		s.Refuse(field, "is set on line %d too, and that value is lost; keep one", repeats[field])
	}
	s.stored = &object.Object{Object: s.admitFields("", object.With(document.Object.Object, nil, "status"), root)}
	s.validate(s.stored.Object, against)
	s.stored.SetNamespace(cmp.Or(s.stored.GetNamespace(), namespace))
	s.ref = object.Kind{APIVersion: object.Canary.APIVersion, Kind: kind}.Named(s.stored.GetNamespace(), s.stored.GetName())
	s.addNew(checkMetadata(s.stored))
	return s
}

func (s *subject) addNew(findings v1beta1.Findings) {
	echo := func(f v1beta1.Finding) bool { return s.echoes(f.Field) }
	s.Add(v1beta1.Findings{Errors: slices.DeleteFunc(findings.Errors, echo), Warnings: slices.DeleteFunc(findings.Warnings, echo)})
}

func (r *Report) passOver(document *manifest.Document, findings v1beta1.Findings) {
	switch {
	case len(findings.Errors) > 0:
	case document.Object.GetKind() == "":
		findings.Warn("", "this has no kind, so it is not a Kubernetes object and is not checked")
	default:
		r.Others++
	}
	r.addAll(document, object.Ref{}, findings)
}

func (r *Report) addAll(document *manifest.Document, ref object.Ref, findings v1beta1.Findings) {
	add := func(severity Severity, list []v1beta1.Finding) {
		for _, f := range list {
			r.add(Finding{severity, document.File, document.Line(f.Field), ref.Kind.Kind, ref.Name, f.Field, f.Message})
		}
	}
	add(Error, findings.Errors)
	add(Warning, findings.Warnings)
}

func (r *Report) add(f Finding) {
	if r.Findings = append(r.Findings, f); f.Severity == Error {
		r.Errors++
	} else {
		r.Warnings++
	}
}

func (r *Report) sort(files []string) {
	order := map[string]int{}
	for i, file := range files {
		order[file] = i
	}
	slices.SortStableFunc(r.Findings, func(a, b Finding) int { return cmp.Or(order[a.File]-order[b.File], a.Line-b.Line) })
}
