package hcoctl

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/check"
	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/lint"
	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/live"
	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/preview"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/manifest"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/catalog"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/checks"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/config"
)

// previewer is the flags of a command that shows what an edit would do.
type previewer struct {
	*program
	connection          connection
	env, color, catalog string
}

func (p *program) addPreviewer(command *cobra.Command) *previewer {
	d := &previewer{program: p, color: "auto"}
	addDirFlag(command, &d.catalog, "catalog-dir",
		"the operator's catalog, to see its releases' objects and images, or a new one, to see what that would start")
	d.connection = p.addConnection(command)
	return d
}

func (p *program) diff() *cobra.Command {
	var path string
	output := "text"
	command := &cobra.Command{
		Use:   "diff [-f FILE]",
		Short: "Show what an edit would write, upgrade and restart, and what it would do to VMs",
		Long: "Show the changes to each operand and to every other object, which operators are upgraded, which pods\n" +
			"restart, and which VMs migrate or cannot. It only reads, and also works while\n" +
			"hyperconverged-cluster-operator is installed.\n\n" +
			"Exits 0 if nothing would change, 1 if something would, and 2 on an error.",
		Example:     "  hcoctl diff -f hyperconverged.yaml\n  hcoctl diff --catalog-dir catalog",
		Args:        noArgs,
		Annotations: map[string]string{reportsFindings: "true"},
	}
	addFileFlag(command, &path, fileUsage+" (default: the live one)")
	d := p.addPreviewer(command)
	command.Flags().StringVar(&d.env, "env", "", envUsage+" (default: the live operator's)")
	cobra.CheckErr(command.MarkFlagFilename("env", envExtensions...))
	addChoice(command, &d.color, "color", "", "when to colour the diff", "auto", "always", "never")
	addChoice(command, &output, "output", "o", "how to print the changes", "text", "json")
	command.RunE = func(command *cobra.Command, _ []string) error {
		stopCatchingSignals(command, nil)
		found, err := d.previewFile(command.Context(), path)
		switch {
		case err != nil:
		case output == "json":
			err = d.printJSON(found.Report())
		default:
			err = d.print(found)
		}
		if err == nil && found.Differs() {
			return errFound
		}
		return err
	}
	return command
}

func (d *previewer) previewFile(ctx context.Context, path string) (_ preview.Preview, err error) {
	ctx, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	var document manifest.Document
	if path != "" {
		if document, err = d.readHyperConverged(path); err != nil {
			return preview.Preview{}, err
		}
	}
	cluster, err := d.connection.connect(ctx, jsontree.Get[string](document.Object, "metadata.namespace"))
	if err != nil {
		return preview.Preview{}, err
	}
	current, err := cluster.HyperConverged(ctx)
	if err != nil && (path == "" || !errors.Is(err, live.ErrNotFound)) {
		return preview.Preview{}, err
	}
	observed, err := d.observe(ctx, cluster, current)
	if err != nil {
		return preview.Preview{}, err
	}
	wanted := current
	if path != "" {
		linter := lint.Linter{Cluster: observed, Components: d.components, Namespace: cluster.Namespace}
		report, err := d.accept(ctx, linter, document)
		if err != nil {
			return preview.Preview{}, err
		}
		if wanted = report.Stored; current != nil {
			if err := preview.CarryOver(wanted, current, document); err != nil {
				return preview.Preview{}, err
			}
		}
	}
	found, err := preview.Between(ctx, observed, current, wanted)
	if err != nil || path == "" {
		return found, err
	}
	for _, each := range found.Impacts {
		if each.Refusal != "" {
			return found, errors.New("the operator would refuse this: " + each.Refusal)
		}
	}
	if found.Differs() && current != nil {
		found.Findings, err = d.addedFindings(ctx, cluster, &document)
	}
	return found, err
}

func (p *program) addedFindings(
	ctx context.Context, cluster *live.Cluster, file *manifest.Document,
) ([]checks.Finding, error) {
	found, err := live.Lister{Cluster: cluster}.Snapshot(ctx, checks.Kinds)
	if err != nil {
		return nil, err
	}
	return check.Added(ctx, found, p.checkRequest(ctx, cluster, file))
}

// observe watches the cluster as its operator does, until ctx ends. Without a folder, it knows of the catalog only the
// versions that the HyperConverged's status lists.
func (d *previewer) observe(
	ctx context.Context, cluster *live.Cluster, current jsontree.Object,
) (live.Observed, error) {
	releases, err := d.useCatalog(d.catalog)
	if err != nil {
		return live.Observed{}, err
	} else if d.catalog == "" {
		var listing map[string][]string
		_ = jsontree.Convert(jsontree.Get[any](current, "status.catalog"), &listing) // Its CRD has this type.
		releases = catalog.Listed(listing)
	}
	env, err := d.environment(ctx, cluster)
	if err != nil {
		return live.Observed{}, err
	}
	observed, err := cluster.As(ctx, env, d.components)
	if err == nil {
		observed.Engine.InstallFrom(releases, false)
	}
	return observed, err
}

func (d *previewer) environment(ctx context.Context, cluster *live.Cluster) (config.Env, error) {
	if d.env != "" {
		return d.readEnv(d.env)
	}
	env, err := cluster.OperatorEnv(ctx)
	if errors.Is(err, live.ErrNoOperator) {
		fmt.Fprintf(d.ErrOut,
			"note: namespace %s has no Deployment of the operator, so the shipped environment is assumed\n", cluster.Namespace)
		return d.readEnv("")
	} else if err != nil {
		return env, fmt.Errorf("%w; --env does without it", err)
	}
	return env, nil
}

// print leaves standard output empty when nothing would change.
func (d *previewer) print(found preview.Preview) error {
	for _, change := range found.Changes {
		if err := change.Print(d.rawOut, d.isInColor()); err != nil {
			return err
		}
	}
	found.PrintSummary(d.Out)
	if found.BootImages != "" {
		fmt.Fprintln(d.Out, found.BootImages)
	}
	d.printNotes(found.Notes())
	if !found.Differs() {
		verdict := "No operand would change."
		if found.Gaps == nil {
			verdict += " Nothing else would be written, upgraded or restarted."
		}
		fmt.Fprintln(d.ErrOut, verdict)
	}
	return nil
}

func (p *program) printNotes(notes []string) {
	for _, note := range notes {
		fmt.Fprintln(p.ErrOut, "note:", terminal.Line(note))
	}
}

func (d *previewer) isInColor() bool {
	return d.color == "always" || d.color == "auto" && d.isOnTerminal() && os.Getenv("NO_COLOR") == ""
}
