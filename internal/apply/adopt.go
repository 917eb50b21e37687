package apply

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// Find returns an object whether or not it carries our label, or nil. Without the label that costs a request.
func (w Writer) Find(ctx context.Context, kind kinds.Kind, namespace, name string) (*unstructured.Unstructured, error) {
	if live, err := w.Managed(ctx, kind, namespace, name); live != nil || err != nil {
		return live, err
	}
	live, err := w.Cache.Client(kind, namespace).Get(ctx, name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return nil, nil
	}
	return live, err
}

// Adopt enters someone else's object in owner's inventory, and frees it from OLM. Only its metadata changes, so no
// pod restarts.
func (w Writer) Adopt(ctx context.Context, owner string, live *unstructured.Unstructured, labels map[string]string) (Result, error) {
	if RecordOf(live).Owner == owner && live.GetLabels()[ManagedByLabel] == FieldManager {
		return Result{Live: live}, nil
	}
	update := live.DeepCopy()
	kept := merged(merged(update.GetLabels(), labels), map[string]string{ManagedByLabel: FieldManager})
	maps.DeleteFunc(kept, func(key, _ string) bool { return strings.HasPrefix(key, "olm.") })
	update.SetLabels(kept)
	update.SetOwnerReferences(slices.DeleteFunc(update.GetOwnerReferences(), func(owner metav1.OwnerReference) bool {
		return owner.Kind == "ClusterServiceVersion"
	}))
	Record{Owner: owner}.stamp(update)
	stored, err := w.update(ctx, update)
	if err != nil {
		return Result{Live: live}, fmt.Errorf("adopting %s: %w", Describe(live), err)
	}
	return Result{Live: stored, Action: Updated}, nil
}

// Absorb makes every field of an adopted object ours, so that the next Apply removes those that it does not set.
// Otherwise the variables of the last installer, which can name the old images, would stay for good.
func (w Writer) Absorb(ctx context.Context, live *unstructured.Unstructured) error {
	fields := jsontree.Object{}
	entries := []any{jsontree.Object{
		"manager": FieldManager, "operation": "Apply", "apiVersion": live.GetAPIVersion(), "fieldsType": "FieldsV1", "fieldsV1": fields,
	}}
	update := live.DeepCopy()
	for _, entry := range jsontree.Objects(update.Object, "metadata.managedFields") {
		if entry["subresource"] != nil {
			entries = append(entries, entry)
		} else {
			unite(fields, jsontree.Get[fieldSet](entry, "fieldsV1"))
		}
	}
	jsontree.Set(update.Object, "metadata.managedFields", entries)
	if _, err := w.update(ctx, update); err != nil {
		return fmt.Errorf("taking over the fields of %s: %w", Describe(live), err)
	}
	return nil
}

func unite(into, more fieldSet) {
	for element, child := range more {
		if existing, has := into[element].(fieldSet); has {
			children, _ := child.(fieldSet)
			unite(existing, children)
		} else {
			into[element] = child
		}
	}
}

func (w Writer) update(ctx context.Context, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	kind, err := w.KindOf(ctx, object)
	if err != nil {
		return nil, err
	}
	shelf, err := w.shelf(ctx, kind, object.GetNamespace())
	if err != nil {
		return nil, err
	}
	stored, err := w.send(ctx, kind, object)
	if err == nil {
		shelf.Put(stored)
	}
	return stored, err
}
