package admission

import (
	"context"
	"fmt"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/goroutine"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/terminal"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/render"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/settings"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/validation"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// dryRunTimeout bounds the dry runs. An operand whose webhook takes longer counts as unreachable.
const dryRunTimeout = 4 * time.Second

// askOperands puts the write to every operand that it would change or remove, all at once. While it waits for them,
// it works out what the write would do to each.
func (g validator) askOperands(ctx context.Context, write validation.Write) validation.Result {
	var checks []func() validation.Result
	for _, check := range []operandCheck{g.askOperand, g.checkConsequences} {
		for _, c := range write.Components {
			if c.Operand != nil || c.Operator != nil {
				checks = append(checks, func() validation.Result { return check(ctx, c, write) })
			}
		}
	}
	results := make([]validation.Result, len(checks))
	panics := goroutine.Each(ctx, "asking an operand", checks, func(i int, check func() validation.Result) {
		results[i] = check()
	})

	var all validation.Result
	for i, result := range results {
		all.Add(result)
		if panics[i] != nil {
			all.Refuse(field.InternalError(field.NewPath("spec"), panics[i]))
		}
	}
	if validation.IsV1beta1(write.Submitted) {
		return all.InV1beta1()
	}
	return all
}

type operandCheck func(context.Context, component.Component, validation.Write) validation.Result

func (g validator) checkConsequences(
	ctx context.Context, c component.Component, write validation.Write,
) validation.Result {
	result := g.checkRelease(ctx, c, write.New)
	result.Add(g.checkKubernetes(ctx, c, write))
	result.Add(g.checkImport(ctx, c, write))
	result.Add(checkDeferred(c, write))
	result.Add(g.checkImpact(ctx, c, write))
	return result
}

func (g validator) askOperand(ctx context.Context, c component.Component, write validation.Write) validation.Result {
	if isOff(c, &write.New) && !isOff(c, write.Old) {
		return g.askToRemove(ctx, c, write.New)
	}
	if conflict := write.New.Conflicts[c.Name]; conflict != nil {
		return validation.Result{
			Warnings: []validation.Warning{{Path: settings.ComponentPath(c.Name).String(), Message: conflict.Error()}},
		}
	}
	resource, previous := written(c, &write.New), written(c, write.Old)
	if resource == nil || previous != nil && jsontree.Equal(resource.Desired.Object, previous.Desired.Object) {
		return validation.Result{}
	}

	ctx, cancel := context.WithTimeout(ctx, dryRunTimeout)
	defer cancel()
	writer := g.Writer()
	if write.New.IsImported(c) {
		writer = writer.AdoptingAll()
	}
	dryRun := dryRun{writer: writer, isRequired: write.New.Want(c).Level == component.Required}
	result := dryRun.run(ctx, resource, previous)
	if len(result.Errors) > 0 && previous != nil {
		result = result.Ratchet(dryRun.run(ctx, previous, resource).Errors)
	}
	if hasMultus(previous) || previous == nil {
		result.Add(g.checkMultus(ctx, c, write.New, resource))
	}
	return result
}

// NotApplied begins the warning of a release that the installer will refuse.
const NotApplied = "this will not be applied: "

// checkRelease only warns: what can be installed depends on the catalog and the cluster, and may change without an
// edit.
func (g validator) checkRelease(ctx context.Context, c component.Component, in component.Input) validation.Result {
	var result validation.Result
	if c.Operator == nil || !in.Want(c).Exists() || in.IsPaused(c) {
		return result
	}
	if refusal := g.CheckRelease(ctx, c, in); refusal != nil {
		result.Warn(refusal.Path, NotApplied+refusal.Cause.Error())
	}
	return result
}

// checkKubernetes warns when a version is chosen, by name or by creating the object. Status goes on saying it.
func (g validator) checkKubernetes(
	ctx context.Context, c component.Component, write validation.Write,
) (result validation.Result) {
	asked := write.New.Spec.Components[c.Name].Version
	isChosen := write.Old == nil || write.Old.Spec.Components[c.Name].Version != asked
	if c.Operator == nil || !isChosen || !write.New.Want(c).Exists() {
		return result
	}
	for _, sentence := range g.CheckKubernetes(ctx, c, write.New) {
		result.Warn(settings.ComponentPath(c.Name).Child("version").String(), sentence)
	}
	return result
}

// checkImport warns of an import that is out of date, whose adoption would undo what has been changed since.
func (g validator) checkImport(
	ctx context.Context, c component.Component, write validation.Write,
) (result validation.Result) {
	if !write.New.IsImported(c) || write.Old != nil && write.Old.IsImported(c) {
		return result
	}
	namespace, name := write.New.Locate(c)
	live, _ := g.Writer().Live(ctx, c.Operand.Kind, namespace, name) // The dry run reports a failure.
	if resource := written(c, &write.New); resource != nil && live != nil && len(resource.Differences(live)) > 0 {
		result.Warn(settings.ComponentPath(c.Name).String(),
			fmt.Sprintf("this changes %s of %s, as it differs from what runs",
				terminal.Some(jsontree.Paths(resource.Differences(live))), managed.Describe(live)))
	}
	return result
}

// checkDeferred warns of an edit that brings with it the changes that were waiting for one.
func checkDeferred(c component.Component, write validation.Write) (result validation.Result) {
	if write.Old == nil {
		return result
	}
	before, after := write.Old.Operands[c.Name].Inherited, write.New.Operands[c.Name].Inherited
	if before != nil && after != nil && len(before.Deferred) > 0 && len(after.Deferred) == 0 {
		result.Warn("spec", fmt.Sprintf("this edit also sets %s, which restarts the pods of %s, but no VM",
			strings.Join(before.Deferred, ", "), c.Operand.Kind.Kind))
	}
	return result
}

func (g validator) askToRemove(ctx context.Context, c component.Component, in component.Input) validation.Result {
	if in.IsImported(c) {
		return validation.Result{} // It stays in place.
	}
	result := g.checkMultus(ctx, c, in, nil)
	if !c.HasWorkloads() {
		return result
	}
	if err := g.CheckRemoval(ctx, in, c); err != nil {
		path, refusal := settings.ComponentPath(c.Name).Child("managementState"), c.Name+" cannot be removed: "
		if in.Spec.Components[c.Name].ManagementState != hcov1.Removed {
			path, refusal = field.NewPath("spec"), "this would remove "+c.Name+", as "+in.Want(c).Why+": "
		}
		result.Refuse(field.Forbidden(path, refusal+err.Error()))
	}
	return result
}

// written returns the resource that the reconciler would write for an object, or nil if it would write none.
func written(c component.Component, in *component.Input) *render.Resource {
	if in == nil || c.Operand == nil || !in.Want(c).Exists() || in.IsPaused(c) || render.Check(c, *in) != nil {
		return nil
	}
	resource, err := render.Operand(c, *in)
	if err != nil {
		return nil
	}
	return &resource
}

func isOff(c component.Component, in *component.Input) bool {
	return in != nil && in.Want(c).Level == component.Off && !in.Want(c).IsUnknown
}

const (
	networkAddons = "cnao"
	multusSwitch  = "spec.multus"
)

func hasMultus(resource *render.Resource) bool {
	return resource != nil && jsontree.Get[any](resource.Desired.Object, multusSwitch) != nil
}

// checkMultus warns if a running Multus is about to go. resource is nil if the whole component is.
func (g validator) checkMultus(
	ctx context.Context, c component.Component, in component.Input, resource *render.Resource,
) validation.Result {
	if c.Name != networkAddons || hasMultus(resource) {
		return validation.Result{}
	}
	namespace, name := in.Locate(c)
	live, err := g.Writer().Live(ctx, c.Operand.Kind, namespace, name)
	if err != nil || live == nil || jsontree.Get[any](live.Object, multusSwitch) == nil {
		return validation.Result{}
	}
	var path string
	switch {
	case resource == nil:
		path = settings.ComponentPath(c.Name).Child("managementState").String()
	case resource.Unpatched["multus"] == nil:
		path = "spec.networking.addons.multus"
	default:
		path = resource.Blame(multusSwitch, "").Field
	}
	return validation.Result{Warnings: []validation.Warning{{Path: path,
		Message: "this removes the Multus that is deployed: VMs lose their secondary networks, " +
			"and no pod starts on a node whose CNI configuration still names it"}}}
}
