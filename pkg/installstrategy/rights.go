package installstrategy

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// keepOldRights copies each binding that the target is about to change, or whose role it is, so that the old pods can
// work until the new ones are ready. Being in no strategy, the copies go with the pruning.
func (s *syncer) keepOldRights(ctx context.Context) error {
	existing, err := s.inventory(ctx)
	if err != nil {
		return err
	}
	for _, binding := range existing {
		if !is(binding, kinds.RoleBinding, kinds.ClusterRoleBinding) {
			continue
		}
		var role *unstructured.Unstructured
		if i := slices.IndexFunc(existing, func(live *unstructured.Unstructured) bool { return apply.IsSame(live, RoleOf(binding)) }); i >= 0 && s.changes(existing[i]) {
			role = existing[i]
		}
		if role == nil && !s.changes(binding) {
			continue
		}
		if err := CopyRights(ctx, s.Writer, s.component, binding, role); err != nil {
			return err
		}
	}
	return nil
}

// changes reports whether the target asks something else of an object than we did last. A hand edit is no such change.
func (s *syncer) changes(live *unstructured.Unstructured) bool {
	return slices.ContainsFunc(s.target.entries, func(e entry) bool {
		if !apply.IsSame(e.name, live) || e.settledAt == live.GetResourceVersion() {
			return false
		}
		desired, err := e.decode()
		return err == nil && !apply.IsApplied(desired, live)
	})
}

// RoleOf returns an empty object that names a binding's role.
func RoleOf(binding *unstructured.Unstructured) *unstructured.Unstructured {
	kind := kinds.ClusterRole
	if jsontree.Get[string](binding.Object, "roleRef.kind") == kinds.Role.Kind {
		kind = kinds.Role
	}
	return kind.Object(binding.GetNamespace(), jsontree.Get[string](binding.Object, "roleRef.name"))
}

// CopyRights grants what a binding grants once more, until a SyncAll of the component completes. With a role, the
// copy refers to a copy of that. The names follow from the content, so a second call adds nothing.
func CopyRights(ctx context.Context, w apply.Writer, component string, binding, role *unstructured.Unstructured) error {
	var copies []*unstructured.Unstructured
	if role != nil {
		copies = append(copies, copyOf(role, component, "rules"))
		binding = binding.DeepCopy()
		jsontree.Set(binding.Object, "roleRef.name", copies[0].GetName())
	}
	for _, object := range append(copies, copyOf(binding, component, "roleRef", "subjects")) {
		if _, err := w.Apply(ctx, installation{component: component}.owner(), object); err != nil {
			return fmt.Errorf("keeping the rights of the running pods: %w", err)
		}
	}
	return nil
}

func copyOf(live *unstructured.Unstructured, component string, fields ...string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: jsontree.Object{}}
	for _, field := range fields {
		if value := live.Object[field]; value != nil {
			object.Object[field] = value
		}
	}
	object.SetName(fmt.Sprintf("%.200s-kept-%.10s", live.GetName(), jsontree.Digest(object.Object)))
	object.SetGroupVersionKind(live.GroupVersionKind())
	object.SetNamespace(live.GetNamespace())
	object.SetLabels(map[string]string{OperatorLabel: component})
	return object
}
