// Package apply holds the two ways in which we write to a cluster.
//
// An operand's resource has a spec that is wholly ours, so Replace updates it from the live object. Any other object
// is shared field by field, so Apply uses server-side apply. Both decide from the cache whether to write at all.
package apply

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

const (
	// FieldManager is our name in managedFields, and the value of ManagedByLabel.
	FieldManager = "hco-operator"
	// ManagedByLabel marks every object that we write. The cache selects by it.
	ManagedByLabel = "app.kubernetes.io/managed-by"
)

// Writer writes to the cluster that its cache watches.
type Writer struct {
	Cache *watch.Cache
	// Everywhere watches our objects of a kind once for all namespaces, rather than once for each.
	Everywhere bool
}

// Action is what a write came to.
type Action string

// The actions. Their values are the reasons of the events that report them.
const (
	Unchanged Action = ""
	Created   Action = "Created"
	Updated   Action = "Updated"
	// Repaired is an update that undid someone else's change.
	Repaired Action = "Overwritten"
	Deleted  Action = "Killing"
)

// Result describes one object after a write, or after finding that none was needed.
type Result struct {
	// Live is the object as stored. It is shared with the cache.
	Live   *unstructured.Unstructured
	Action Action
	// Drift lists what a repair undid.
	Drift []Drift
	// Dropped lists the fields that we asked for and the object's schema does not have.
	Dropped []jsontree.Path
}

// Delete asks for an object's removal and does not wait for it. It spares a newer object of the same name.
func (w Writer) Delete(ctx context.Context, kind kinds.Kind, live *unstructured.Unstructured) (Result, error) {
	if live.GetDeletionTimestamp() != nil {
		return Result{Live: live}, nil
	}
	err := w.Cache.Client(kind, live.GetNamespace()).Delete(ctx, live.GetName(), deleteOptions(live))
	switch {
	case apierrors.IsNotFound(err), apierrors.IsConflict(err):
		return Result{Live: live}, nil
	case err != nil:
		return Result{Live: live}, fmt.Errorf("deleting %s: %w", Describe(live), err)
	}
	return Result{Live: live, Action: Deleted}, nil
}

// TryDelete asks the API server, and so the object's own webhooks, whether it could be deleted.
func (w Writer) TryDelete(ctx context.Context, kind kinds.Kind, live *unstructured.Unstructured) error {
	options := deleteOptions(live)
	options.DryRun = []string{metav1.DryRunAll}
	err := w.Cache.Client(kind, live.GetNamespace()).Delete(ctx, live.GetName(), options)
	if apierrors.IsNotFound(err) {
		return nil
	}
	return err
}

func deleteOptions(live *unstructured.Unstructured) metav1.DeleteOptions {
	return metav1.DeleteOptions{
		Preconditions:     metav1.NewUIDPreconditions(string(live.GetUID())),
		PropagationPolicy: new(metav1.DeletePropagationBackground),
	}
}

// Describe names an object in a message.
func Describe(object *unstructured.Unstructured) string {
	return object.GetKind() + " " + object.GetName()
}

// IsSame reports whether two objects are one, whatever their versions and contents.
func IsSame(a, b *unstructured.Unstructured) bool {
	return a.GroupVersionKind().GroupKind() == b.GroupVersionKind().GroupKind() &&
		a.GetNamespace() == b.GetNamespace() && a.GetName() == b.GetName()
}
