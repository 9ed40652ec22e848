// Command fielddocs writes the field reference from the CRDs, whose descriptions are the types' comments.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/sluice-dev/sluice/deploy"
)

//go:generate go run . ../../../docs/reference/fields.md

type schema = apiextensionsv1.JSONSchemaProps

const introduction = `<!-- Generated from api/v1beta1 by make generate. Edit the comments there. -->
# Fields

The fields of [Canary](#canary), [MetricTemplate](#metrictemplate) and [AlertProvider](#alertprovider), all of ` + "`flagger.app/v1beta1`" + `, and of [ReleasePolicy](#releasepolicy).
Fields in **bold** are required. A duration is a string such as 30s, 5m or 1h. [sluice lint](checking.md) checks a manifest against these.
A Canary's spec may have 128 KiB, a name in it 253 bytes, and a regular expression 10,000 characters with its repetitions written out.

This page leaves out what is inside Istio's and Kubernetes' own types, and inside the controller's records. The cluster
describes those too, as with ` + "`kubectl explain canary.spec.service.trafficPolicy`" + `.
`

// unlisted has the objects whose own fields are left to kubectl explain.
var unlisted = []string{
	"spec.service.trafficPolicy", "spec.namespaceSelector", "spec.selector", "status.conditions",
	"status.state", "status.comparison", "status.history.plan", "status.history.terms",
	"status.history.actions", "status.history.timeline", "status.metrics.earlier", "status.group", "status.pods", "status.waves",
}

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: fielddocs FILE")
	}
	text, err := reference()
	if err == nil {
		err = os.WriteFile(os.Args[1], []byte(text), 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func reference() (string, error) {
	schemas, err := deploy.Schemas()
	if err != nil {
		return "", err
	}
	p := &page{shown: map[string]string{}}
	p.WriteString(introduction)
	for _, kind := range []string{"Canary", "MetricTemplate", "AlertProvider", "ReleasePolicy"} {
		root := schemas[kind]
		fmt.Fprintf(p, "\n## %s\n\n%s\n", kind, root.Description)
		for _, part := range []string{"spec", "status"} {
			if _, has := root.Properties[part]; !has {
				continue
			}
			title := kind + " " + part
			if link, first := p.link(title, root.Properties[part]); first {
				p.group(group{title, part, root.Properties[part]})
			} else {
				fmt.Fprintf(p, "\nIts %s is like the [one above](%s).\n", part, link)
			}
		}
	}
	return p.String(), nil
}

type page struct {
	strings.Builder
	// shown has the link to the list of each set of fields, so that a type that is used twice is listed once.
	shown map[string]string
}

type group struct {
	title, path string
	schema      schema
}

func (p *page) link(title string, s schema) (link string, first bool) {
	fields, _ := json.Marshal(s.Properties)
	if link, found := p.shown[string(fields)]; found {
		return link, false
	}
	link = "#" + strings.NewReplacer(".", "", " ", "-").Replace(strings.ToLower(title))
	p.shown[string(fields)] = link
	return link, true
}

func (p *page) group(g group) {
	fmt.Fprintf(p, "\n### %s\n\n", g.title)
	names := slices.Sorted(maps.Keys(g.schema.Properties))
	optional := func(name string) int { return max(0, -slices.Index(g.schema.Required, name)) }
	slices.SortStableFunc(names, func(a, b string) int { return optional(a) - optional(b) })
	var parts []group
	for _, name := range names {
		field, path, label := g.schema.Properties[name], g.path+"."+name, "`"+name+"`"
		prefix, element := unwrap(field)
		kind := typeOf(element)
		if len(element.Properties) > 0 && !slices.Contains(unlisted, path) {
			part := group{g.title + "." + name, path, element}
			link, first := p.link(part.title, element)
			if kind = "[object](" + link + ")"; first {
				parts = append(parts, part)
			}
		}
		if optional(name) == 0 {
			label = "**" + label + "**"
		}
		fmt.Fprintf(p, "- %s (%s%s)%s\n", label, prefix, kind, meaning(name, field))
	}
	for _, part := range parts {
		p.group(part)
	}
}

// unwrap looks through lists and maps at what they hold.
func unwrap(s schema) (prefix string, element schema) {
	switch {
	case s.Items != nil:
		prefix, element = unwrap(*s.Items.Schema)
		return "list of " + prefix, element
	case s.AdditionalProperties != nil:
		prefix, element = unwrap(*s.AdditionalProperties.Schema)
		return "map of " + prefix, element
	}
	return "", s
}

func typeOf(s schema) string {
	var choices []string
	for _, entry := range s.Enum {
		if choice := strings.Trim(string(entry.Raw), `"`); choice != "" {
			choices = append(choices, "`"+choice+"`")
		}
	}
	switch {
	case s.XIntOrString:
		return "integer or string"
	case s.Format == "date-time":
		return "time"
	}
	return cmp.Or(strings.Join(choices, ", "), s.Type)
}

// meaning returns a comment without the Go name that it starts with, so that the field's own name is its subject.
func meaning(name string, s schema) string {
	words := strings.Fields(s.Description)
	if len(words) > 0 && strings.EqualFold(strings.TrimSuffix(words[0], ","), name) {
		words[0] = words[0][len(name):]
	} else {
		words = slices.Insert(words, 0, ":")
	}
	if s.Default != nil && string(s.Default.Raw) != `""` {
		words = append(words, "The default is "+strings.Trim(string(s.Default.Raw), `"`)+".")
	}
	return strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(strings.Join(words, " "))
}
