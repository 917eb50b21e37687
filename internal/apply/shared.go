package apply

import (
	"context"
	"fmt"
	"reflect"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

// Edit changes an object in place.
type Edit func(*unstructured.Unstructured)

// EditShared sends what an edit changes, if anything, of an object that is someone else's. The patch is refused if
// the object has changed since, and then made again, so that no list loses another writer's item.
func (w Writer) EditShared(ctx context.Context, store *watch.Objects, live *unstructured.Unstructured, edit Edit, subresource ...string) (wrote bool, err error) {
	kind, err := w.KindOf(ctx, live)
	if err != nil {
		return false, err
	}
	resource, name := w.Cache.Client(kind, live.GetNamespace()), live.GetName()
	for attempt := 1; ; attempt++ {
		patch := client.MergeFromWithOptions(live, client.MergeFromWithOptimisticLock{})
		data, err := changes(patch, live, edit)
		if data == nil {
			return false, err
		}
		stored, err := resource.Patch(ctx, name, patch.Type(), data, metav1.PatchOptions{FieldManager: FieldManager}, subresource...)
		if err == nil {
			store.Put(stored)
			return true, nil
		}
		if apierrors.IsConflict(err) && attempt < attempts {
			live, err = resource.Get(ctx, name, metav1.GetOptions{})
		}
		if err != nil {
			return false, fmt.Errorf("editing %s %s: %w", kind.Kind, name, err)
		}
	}
}

// EditNode sends what an edit changes of a node's labels. Each label is patched alone, so it needs no lock.
func (w Writer) EditNode(ctx context.Context, store *watch.Metadata, node *metav1.PartialObjectMetadata, edit Edit) (wrote bool, err error) {
	live := kinds.Node.Object("", node.Name)
	live.SetLabels(merged(map[string]string{}, node.Labels))
	patch := client.MergeFrom(live)
	data, err := changes(patch, live, edit)
	if data == nil {
		return false, err
	}
	stored, err := w.Cache.Metadata.Resource(kinds.Node.Resource()).Patch(ctx, node.Name, patch.Type(), data, metav1.PatchOptions{FieldManager: FieldManager})
	if apierrors.IsNotFound(err) {
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("labelling node %s: %w", node.Name, err)
	}
	store.Put(stored)
	return true, nil
}

// changes returns the patch that an edit comes to, or nil.
func changes(patch client.Patch, live *unstructured.Unstructured, edit Edit) ([]byte, error) {
	edited := live.DeepCopy()
	if edit(edited); reflect.DeepEqual(edited, live) {
		return nil, nil
	}
	return patch.Data(edited)
}
