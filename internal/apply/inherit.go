package apply

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// seededAnnotation lists, with commas, the keys of a ConfigMap that get a first value from us and are then the user's.
const seededAnnotation = "hco.kubevirt.io/seeded-keys"

// Keep is Apply for an object that may have seeded keys, or may be the one that upstream made.
func (w Writer) Keep(ctx context.Context, owner string, desired *unstructured.Unstructured) (Result, error) {
	kind, err := w.KindOf(ctx, desired)
	if err != nil {
		return Result{}, err
	}
	live, err := w.Managed(ctx, kind, desired.GetNamespace(), desired.GetName())
	if err != nil {
		return Result{}, err
	}
	desired, seeds := withoutSeeds(desired)
	var isNew bool
	switch {
	case live == nil && seeds != nil:
		isNew, err = w.seed(ctx, seeds)
	case live != nil && RecordOf(live).Owner == "":
		err = w.inherit(ctx, kind, live)
	}
	if err != nil {
		return Result{Live: live}, err
	}
	result, err := w.Apply(ctx, owner, desired)
	if isNew && err == nil {
		result.Action = Created
	}
	return result, err
}

// withoutSeeds splits an object into what is enforced and, if it has seeded keys, a ConfigMap of those.
func withoutSeeds(desired *unstructured.Unstructured) (enforced, seeds *unstructured.Unstructured) {
	keys := desired.GetAnnotations()[seededAnnotation]
	if keys == "" {
		return desired, nil
	}
	enforced, seeds = desired.DeepCopy(), kinds.ConfigMap.Object(desired.GetNamespace(), desired.GetName())
	data, seeded := jsontree.Get[jsontree.Object](enforced.Object, "data"), jsontree.Object{}
	for key := range strings.SplitSeq(keys, ",") {
		key = strings.TrimSpace(key)
		seeded[key] = data[key]
		delete(data, key)
	}
	if len(data) == 0 {
		delete(enforced.Object, "data")
	}
	seeds.Object["data"] = seeded
	return enforced, seeds
}

// seed uses a plain create, whose fields no later apply of ours owns.
func (w Writer) seed(ctx context.Context, seeds *unstructured.Unstructured) (isNew bool, err error) {
	_, err = w.Cache.Client(kinds.ConfigMap, seeds.GetNamespace()).Create(ctx, seeds, metav1.CreateOptions{FieldManager: FieldManager})
	if err != nil && !apierrors.IsAlreadyExists(err) {
		return false, fmt.Errorf("seeding %s: %w", Describe(seeds), err)
	}
	return err == nil, nil
}

// inheritedFields are the parts of upstream's objects that users had no say in, and in which a stale field does harm.
var inheritedFields = [][]string{
	{"f:spec"},
	{"f:metadata", "f:ownerReferences"},
	{"f:metadata", "f:annotations", "f:cert-manager.io/inject-ca-from"},
}

// inherit makes those fields ours alone, so that an apply removes the ones that it does not set. Otherwise a node
// selector from upstream's time would outlast the setting that it came from.
func (w Writer) inherit(ctx context.Context, kind kinds.Kind, live *unstructured.Unstructured) error {
	entries := jsontree.Objects(live.DeepCopy().Object, "metadata.managedFields")
	ours := fieldSet{}
	for _, entry := range entries {
		for _, path := range inheritedFields {
			moveFields(jsontree.Get[fieldSet](entry, "fieldsV1"), ours, path)
		}
	}
	if len(ours) == 0 || slices.ContainsFunc(entries, isOurApply) {
		return nil
	}
	entries = append(entries, jsontree.Object{
		"manager": FieldManager, "operation": "Apply", "apiVersion": live.GetAPIVersion(), "fieldsType": "FieldsV1", "fieldsV1": ours,
	})
	patch, err := json.Marshal(jsontree.Object{"metadata": jsontree.Object{"uid": live.GetUID(), "managedFields": entries}})
	if err == nil {
		_, err = w.Cache.Client(kind, live.GetNamespace()).Patch(ctx, live.GetName(), types.MergePatchType, patch, metav1.PatchOptions{FieldManager: FieldManager})
	}
	if err != nil {
		return fmt.Errorf("taking over the fields of %s: %w", Describe(live), err)
	}
	return nil
}

func isOurApply(entry jsontree.Object) bool {
	return entry["manager"] == FieldManager && entry["operation"] == "Apply"
}

func moveFields(from, to fieldSet, path []string) {
	fields, found, _ := unstructured.NestedMap(from, path...)
	if !found {
		return
	}
	unstructured.RemoveNestedField(from, path...)
	for _, step := range slices.Backward(path) {
		fields = fieldSet{step: fields}
	}
	unite(to, fields)
}
