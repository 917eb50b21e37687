package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/ownership"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/driver"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/render"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/upgradeplan"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// Live is what the cluster has of one component. A part that could not be read has its error beside it.
type Live struct {
	// Operand is the resource of the operand's name, whoever made it.
	Operand          *unstructured.Unstructured
	OperandOwnership ownership.Ownership
	OperandErr       error
	// Objects are its other objects, ours or upstream's.
	Objects    []*unstructured.Unstructured
	ObjectsErr error
	// Operator is what the installer found of its operator, and decided.
	Operator    upgradeplan.Plan
	OperatorErr error
	// CSIDriver is the one of a driver's name, unless we had begun to install before it was there.
	CSIDriver    *unstructured.Unstructured
	CSIDriverErr error

	// The rest is read only for a removal.

	// Dependents names the components that have to go first.
	Dependents     []string
	RemovalBlocked error
}

// OwnOperand returns the operand's resource unless it is foreign.
func (l Live) OwnOperand() *unstructured.Unstructured {
	if l.OperandOwnership == ownership.Foreign {
		return nil
	}
	return l.Operand
}

// Exists reports whether the cluster has anything of the component that is ours or upstream's.
func (l Live) Exists() bool {
	return l.OwnOperand() != nil || len(l.Objects) > 0 || l.Operator.HasOurDeployment()
}

// isHeldByConflict reports whether someone else's KubeVirt or CDI keeps us from touching the component. What we have
// written before is still looked after.
func (l Live) isHeldByConflict(c component.Component, in component.Input) bool {
	isOurs := func(live *unstructured.Unstructured) bool { return ownership.Of(live, c.Name) == ownership.Ours }
	hasWritten := l.OperandOwnership == ownership.Ours || l.Operator.HasOurDeployment() ||
		slices.ContainsFunc(l.Objects, isOurs)
	return len(in.Conflicts) > 0 && !c.Standing && !hasWritten
}

// isForeignDriver reports whether someone else runs a driver of the component's name, and the spec does not say so.
func (l Live) isForeignDriver(c component.Component, in component.Input) bool {
	isOurs := l.OwnOperand() != nil || l.Operator.HasOurDeployment() || in.Installed.Components[c.Name].IsOurs()
	if c.Driver == nil || isOurs {
		return false
	}
	// With no resource, its release is the driver itself, whether or not that has made its CSIDriver yet.
	if c.Operand == nil && in.Spec.Components[c.Name].Operator == hcov1.OperatorExternal {
		return false
	} else if c.Operand == nil && cmp.Or(l.Operator.Deployment, l.Operator.Elsewhere) != nil {
		return true
	}
	return l.CSIDriver != nil && ownership.Of(l.CSIDriver, ownership.AnyOwner) != ownership.Ours
}

// read fills in s.live. All of it comes from the cache, but for the checks before a removal.
func (s *step) read(ctx context.Context, mode Mode) {
	if s.Fault != nil || s.in.Want(s.Component).Level == component.Inapplicable {
		return
	}
	s.readOwn(ctx)
	if s.hasCSIDriverToCheck() {
		s.live.CSIDriver, s.live.CSIDriverErr = s.writer.Cache.Get(ctx, kinds.CSIDriver, "", s.Driver.CSIDriver)
	}
	if mode == Inspecting && !s.Standing && s.in.Want(s.Component).Exists() {
		s.watchNames(ctx)
	}
	if mode.removes(s.Component, s.in) && s.live.Exists() && !s.in.IsImported(s.Component) {
		s.readForRemoval(ctx, mode)
	}
	s.fail(errors.Join(s.live.OperandErr, s.live.ObjectsErr, s.live.OperatorErr, s.live.CSIDriverErr))
}

// readOwn reads the component's operand, objects and operator.
func (s *step) readOwn(ctx context.Context) {
	live := &s.live
	live.Operand, live.OperandOwnership, live.OperandErr = s.operandOf(ctx, s.Component, s.in)
	live.Objects, live.ObjectsErr = s.inventory(ctx, s.Component)
	if s.Operator != nil {
		live.Operator, live.OperatorErr = s.installer.Plan(ctx, s.Component, s.in)
	}
}

// watchNames starts the watches that tell whether the names of the component's objects are free. The first reconcile
// that may write then does not wait for one after another.
func (s *step) watchNames(ctx context.Context) {
	objects, _ := render.Objects(s.Component, s.in) // That reconcile reports any error.
	for _, object := range managed.Stale(objects, s.live.Objects) {
		if kind, isKnown := kinds.Of(object.GroupVersionKind()); isKnown {
			_, _ = s.session.Get(ctx, kind, object.GetNamespace(), object.GetName())
		}
	}
}

// hasCSIDriverToCheck is false once we have begun to install a driver's resource, as its operator then makes the
// CSIDriver itself.
func (s *step) hasCSIDriverToCheck() bool {
	if s.Driver == nil || s.Driver.CSIDriver == "" || !s.in.Want(s.Component).Exists() {
		return false
	}
	conditions := s.in.Status.Conditions
	hasBegun := s.operator.Operator != "" && meta.FindStatusCondition(conditions, driver.OwnCondition(*s.Driver)) != nil
	return s.Operand == nil || !hasBegun || driver.IsForeign(s.Driver, conditions)
}

func (s *step) readForRemoval(ctx context.Context, mode Mode) {
	for _, conflict := range s.in.Conflicts {
		if errors.As(conflict, &unknownConflictError{}) && s.live.isHeldByConflict(s.Component, s.in) {
			s.fail(conflict)
		}
	}
	for _, dependent := range s.components.Dependents(s.Name) {
		if !mode.removes(dependent, s.in) {
			continue
		}
		remains, err := s.remains(ctx, dependent)
		s.fail(err)
		if remains || err != nil {
			s.live.Dependents = append(s.live.Dependents, dependent.Name)
		}
	}
	if len(s.live.Dependents) == 0 || s.live.OwnOperand() == nil {
		s.live.RemovalBlocked = s.checkUnused(ctx, s.in, s.Component)
	}
}

// remains reports whether a component still has its operand or, if it has none, any of its objects.
func (s *step) remains(ctx context.Context, c component.Component) (bool, error) {
	if c.Operand == nil {
		objects, err := s.inventory(ctx, c)
		return len(objects) > 0, err
	}
	operand, whose, err := s.operandOf(ctx, c, s.in)
	return operand != nil && whose != ownership.Foreign && !s.in.IsImported(c), err
}

// operandOf returns a component's resource and whose it is, or nil if that or its CRD is missing.
func (e *Engine) operandOf(
	ctx context.Context, c component.Component, in component.Input,
) (*unstructured.Unstructured, ownership.Ownership, error) {
	if c.Operand == nil {
		return nil, ownership.Foreign, nil
	}
	namespace, name := in.Locate(c)
	live, err := e.writer.Cache.Get(ctx, c.Operand.Kind, namespace, name)
	if live == nil {
		return nil, ownership.Foreign, err
	}
	whose := ownership.Of(live, c.Name)
	if whose == ownership.Foreign && (in.IsRelated(live) || in.IsImported(c)) && ownership.RecordOf(live).Owner == "" {
		whose = ownership.Ours
	}
	return live, whose, nil
}

// inventory returns a component's objects other than its operand. It renders nothing, so no setting can hide one.
func (e *Engine) inventory(ctx context.Context, c component.Component) ([]*unstructured.Unstructured, error) {
	places := slices.Clone(c.Places)
	for i := range places {
		if !c.IsEverywhere {
			places[i].Namespace = cmp.Or(places[i].Namespace, e.namespace)
		}
	}
	writer := e.writer
	writer.Everywhere = c.IsEverywhere
	objects, err := writer.InventoryIn(ctx, c.Name, places)
	if err != nil {
		return nil, err
	}
	for _, named := range c.Inherits {
		live, err := e.writer.Managed(ctx, named.Kind, e.namespace, named.Name)
		if err != nil {
			return nil, err
		}
		if live != nil && ownership.RecordOf(live).Owner == "" && ownership.Of(live, c.Name) != ownership.Foreign {
			objects = append(objects, live)
		}
	}
	return objects, nil
}
