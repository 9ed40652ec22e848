package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/sluice-dev/sluice/internal/cli/lint"
	"github.com/sluice-dev/sluice/internal/cli/manifest"
	"github.com/sluice-dev/sluice/internal/cli/onboard"
	"github.com/sluice-dev/sluice/internal/cli/terminal"
	"github.com/sluice-dev/sluice/internal/kube/object"
)

func initCommand(a *app) *cobra.Command {
	command := &cobra.Command{
		Use: "init NAME", GroupID: groupFiles, Args: cobra.ExactArgs(1),
		Short: "Print a Canary for an application that you have",
		Long: `Look at a Deployment, StatefulSet or DaemonSet and at what stands around it, and
print a Canary for it. What it found goes to standard error. Nothing is written
to the cluster. Exits 3 if the application needs an edit first.`,
		Example: "  sluice init web > canary.yaml\n  sluice init web -f deploy/ --metrics-server http://localhost:9090",
	}
	paths := command.Flags().StringSliceP("filename", "f", nil, "Read these files or folders, and not the cluster")
	server := command.Flags().String("metrics-server", "", "A Prometheus to try the built-in metrics on")
	command.RunE = func(c *cobra.Command, args []string) error {
		read := a.liveApplication
		if len(*paths) > 0 {
			read = func(c *cobra.Command) ([]*object.Object, error) { return a.savedApplication(c, *paths, args[0]) }
		}
		objects, err := read(c)
		if err != nil {
			return err
		}
		draft, err := onboard.For(args[0], objects)
		if err == nil && *server != "" {
			err = draft.Measure(c.Context(), *server)
		}
		if err != nil {
			return err
		}
		return printDraft(c, draft, objects)
	}
	return command
}

func (a *app) liveApplication(c *cobra.Command) (all []*object.Object, err error) {
	client, namespace, err := a.connect()
	if err != nil {
		return nil, err
	}
	for _, kind := range onboard.Kinds {
		found, err := client.Objects(c.Context(), kind, namespace)
		if apierrors.IsForbidden(err) {
			c.PrintErrf("You may not list the kind %s, so it is not looked at.\n", kind.Kind)
		} else if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return all, nil
}

// savedApplication has the objects of the files that are in the workload's namespace, or in none.
func (a *app) savedApplication(c *cobra.Command, paths []string, name string) (all []*object.Object, err error) {
	set, err := loadFiles(c, paths)
	if err != nil {
		return nil, err
	}
	for _, p := range set.Problems {
		if !p.Warning {
			return nil, exit(exitRefused, fmt.Errorf("%s:%d: %s", p.File, p.Line, p.Message))
		}
	}
	for _, document := range set.Documents {
		all = append(all, document.Object)
	}
	in := func(namespace string) []*object.Object {
		return slices.DeleteFunc(slices.Clone(all), func(o *object.Object) bool {
			return o.GetKind() == object.Canary.Kind || namespace != "" && cmp.Or(o.GetNamespace(), namespace) != namespace
		})
	}
	draft, err := onboard.For(name, in(*a.flags.Namespace))
	if err != nil {
		return nil, err
	}
	return in(draft.Canary.Namespace), nil
}

// printDraft checks the Canary beside the application, as the controller will.
func printDraft(c *cobra.Command, draft *onboard.Draft, objects []*object.Object) error {
	canary, err := manifest.Encode(draft.Object())
	if err != nil {
		return err
	}
	report, err := lint.CheckObjects(append(objects, draft.Object()), lint.Options{Namespace: draft.Canary.Namespace})
	if err != nil {
		return err
	}
	if _, err := c.OutOrStdout().Write(canary); err != nil {
		return err
	}
	var check []string
	if draft.Canary.Spec.Analysis.Approval {
		check = append(check, "No metric judges a release, so each waits for sluice approve. Pass --metrics-server, or add a metric and remove approval.")
	}
	refused := false
	for _, f := range report.Findings {
		if f.Kind == object.Canary.Kind {
			check, refused = append(check, f.Field+": "+f.Message), refused || f.Severity == lint.Error
		}
	}
	style := terminal.StyleOf(c.ErrOrStderr())
	for i, lines := range [][]string{draft.Found, draft.Made, check} {
		if len(lines) > 0 {
			c.PrintErr("\n", style.Wrap(terminal.Bold, []string{"Found", "When you apply this Canary", "To check"}[i]))
		}
		for _, line := range lines {
			c.PrintErr(style.Wrap(terminal.Plain, "- "+line))
		}
	}
	if refused {
		return exit(exitRefused, errors.New("the controller would refuse this Canary; make the edit above first"))
	}
	return nil
}
