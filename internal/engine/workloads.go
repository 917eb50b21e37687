package engine

import (
	"context"
	"errors"
	"fmt"
	"path"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/driver"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const (
	// blockedRecheck is how often a blocked removal looks again. Workloads are too many to watch.
	blockedRecheck = 5 * time.Second
	workloadPage   = 500

	uninstallStrategyField = "spec.uninstallStrategy"
)

// CheckRemoval returns nil if the components' operands may be deleted: no workload depends on them, and the API server
// would agree. It asks the API server and not the cache, and any error blocks, as the operands' own guards fail open.
func (e *Engine) CheckRemoval(ctx context.Context, in component.Input, components ...component.Component) error {
	var objections []error
	for _, c := range components {
		if c.HasWorkloads() {
			objections = append(objections, e.checkRemoval(ctx, in, c))
		}
	}
	return errors.Join(objections...)
}

func (e *Engine) checkRemoval(ctx context.Context, in component.Input, c component.Component) error {
	// Workloads count even where someone has taken our marks off the operand: the rest of the platform would still go.
	live, err := e.liveOperand(ctx, c)
	if live == nil || live.GetDeletionTimestamp() != nil {
		return err
	}
	isOwn := isOwnOperand(c, live)
	if c.Driver != nil {
		if !isOwn {
			return nil
		}
		return driver.CheckUnused(ctx, e.writer.Cache, c.Driver.CSIDriver)
	}
	if !removesWorkloads(in) {
		for _, workload := range c.Operand.Workloads {
			if found, err := e.FindWorkloads(ctx, workload); err != nil {
				return fmt.Errorf("%s cannot be removed: %w", live.GetKind(), err)
			} else if found != "" {
				return fmt.Errorf("%s cannot be removed while workloads exist: %s. Delete them, or set spec.deployment.uninstallStrategy to %s",
					live.GetKind(), found, hcov1.RemoveWorkloads)
			}
		}
	} else if guardsWorkloads(live) {
		return nil // Its webhook would refuse until releaseWorkloads has run.
	}
	if !isOwn {
		return nil
	}
	if err := e.writer.TryDelete(ctx, c.Operand.Kind, live); err != nil {
		return fmt.Errorf("%s cannot be removed: %w", apply.Describe(live), err)
	}
	return nil
}

func removesWorkloads(in component.Input) bool {
	return in.Spec.Deployment.UninstallStrategy == hcov1.RemoveWorkloads
}

func guardsWorkloads(operand *unstructured.Unstructured) bool {
	return jsontree.Get[string](operand.Object, uninstallStrategyField) == string(hcov1.BlockUninstallIfWorkloadsExist)
}

// FindWorkloads describes the workloads of one sort by their number and the first of them, or returns "".
func (e *Engine) FindWorkloads(ctx context.Context, workload component.Workload) (string, error) {
	client := e.writer.Cache.Metadata.Resource(workload.Kind.Resource())
	options := metav1.ListOptions{LabelSelector: workload.Labels, Limit: workloadPage}
	for {
		page, err := client.List(ctx, options)
		switch {
		case apierrors.IsNotFound(err) && e.isUndefined(ctx, workload.Kind):
			return "", nil
		case err != nil:
			return "", fmt.Errorf("listing %s: %w", workload.Kind.Plural, err)
		case len(page.Items) > 0:
			return describeWorkloads(workload.Kind, page), nil
		case page.Continue == "":
			return "", nil
		}
		options.Continue = page.Continue
	}
}

// isUndefined tells a kind that does not exist from one that is not served in the version that we know.
func (e *Engine) isUndefined(ctx context.Context, kind kinds.Kind) bool {
	_, err := e.writer.Cache.Metadata.Resource(kinds.CustomResourceDefinition.Resource()).Get(ctx, kind.CRD(), metav1.GetOptions{})
	return apierrors.IsNotFound(err)
}

func describeWorkloads(kind kinds.Kind, page *metav1.PartialObjectMetadataList) string {
	first, count := path.Join(page.Items[0].Namespace, page.Items[0].Name), int64(len(page.Items))
	switch {
	case page.RemainingItemCount != nil:
		count += *page.RemainingItemCount
	case page.Continue != "":
		return fmt.Sprintf("at least %d %ss, such as %s", count, kind.Kind, first)
	case count == 1:
		return fmt.Sprintf("1 %s, %s", kind.Kind, first)
	}
	return fmt.Sprintf("%d %ss, such as %s", count, kind.Kind, first)
}
