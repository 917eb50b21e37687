package hyperconverged

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/apply"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/watch"
)

// resource is a HyperConverged as the cache has it. A write to it fails if it has changed since.
type resource struct {
	cache *watch.Cache
	store *watch.Objects
	live  *unstructured.Unstructured
}

// amend sends what change does to the object, if anything. As a patch, it leaves the rest as the user spelled it.
func (r *resource) amend(ctx context.Context, change func(*unstructured.Unstructured)) (wrote bool, err error) {
	amended := r.live.DeepCopy()
	if change(amended); reflect.DeepEqual(amended, r.live) {
		return false, nil
	}
	patch := client.MergeFromWithOptions(r.live, client.MergeFromWithOptimisticLock{})
	data, err := patch.Data(amended)
	if err != nil {
		return false, err
	}
	stored, err := r.cache.Client(kinds.HyperConverged, r.live.GetNamespace()).
		Patch(ctx, r.live.GetName(), patch.Type(), data, metav1.PatchOptions{FieldManager: apply.FieldManager})
	if err != nil {
		return false, fmt.Errorf("updating the HyperConverged: %w", err)
	}
	r.store.Put(stored)
	return stored.GetResourceVersion() != r.live.GetResourceVersion(), nil
}

// release lets a deleted HyperConverged go.
func (r *resource) release(ctx context.Context) error {
	_, err := r.amend(ctx, func(object *unstructured.Unstructured) {
		object.SetFinalizers(slices.DeleteFunc(object.GetFinalizers(), func(name string) bool { return name == FinalizerName }))
	})
	return err
}
