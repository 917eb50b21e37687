package apply

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// Apply makes the fields of desired ours by a forced server-side apply, and enters the object in owner's inventory.
// It sends nothing if the object is as we last left it. An object whose immutable fields differ is made anew.
func (w Writer) Apply(ctx context.Context, owner string, desired *unstructured.Unstructured) (Result, error) {
	kind, shelf, err := w.shelfOf(ctx, desired)
	if err != nil {
		return Result{}, err
	}

	desired, record := stamped(owner, desired)
	result := Result{Live: shelf.Get(desired.GetNamespace(), desired.GetName()), Action: Updated}
	if live := result.Live; live != nil && live.GetDeletionTimestamp() != nil {
		return Result{Live: live}, nil // Its removal wakes us, and then it can be made again.
	} else if live != nil && RecordOf(live) == record {
		lost := lostFields(desired, live)
		if len(lost) == 0 {
			return Result{Live: live}, nil
		}
		result.Action, result.Drift = Repaired, attribute(live, lost)
	}

	stored, err := w.applyOrRecreate(ctx, kind, desired)
	if err != nil {
		return Result{Live: result.Live}, fmt.Errorf("applying %s: %w", Describe(desired), err)
	}
	switch {
	case result.Live == nil && len(stored.GetManagedFields()) == 1:
		result.Action = Created
	case result.Live != nil && result.Live.GetResourceVersion() == stored.GetResourceVersion():
		result = Result{}
	}
	shelf.Put(stored)
	result.Live = stored
	return result, nil
}

// IsApplied reports whether desired is what we last applied as live, whatever became of it since.
func IsApplied(desired, live *unstructured.Unstructured) bool {
	_, record := stamped(RecordOf(live).Owner, desired)
	return RecordOf(live) == record
}

func stamped(owner string, desired *unstructured.Unstructured) (*unstructured.Unstructured, Record) {
	desired = desired.DeepCopy()
	jsontree.Put(desired.Object, "metadata.labels", managed)
	record := Record{Owner: owner, Asked: jsontree.Digest(desired.Object)}
	record.stamp(desired)
	return desired, record
}

func (w Writer) applyOrRecreate(ctx context.Context, kind kinds.Kind, desired *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	client := w.Cache.Client(kind, desired.GetNamespace())
	options := metav1.ApplyOptions{FieldManager: FieldManager, Force: true}
	stored, err := client.Apply(ctx, desired.GetName(), desired, options)
	if !changesImmutableFields(err) || HoldsData(desired) {
		return stored, err
	}
	if _, err := Delete(ctx, client, desired); err != nil {
		return nil, fmt.Errorf("changing an immutable field: %w", err)
	}
	return client.Apply(ctx, desired.GetName(), desired, options)
}

// The API server has no error type for an immutable field, only these turns of phrase.
var immutablePhrases = regexp.MustCompile(`is immutable|cannot change|may not (be changed|change)|updates to .* are forbidden`)

func changesImmutableFields(err error) bool {
	var refusal *apierrors.StatusError
	if !errors.As(err, &refusal) || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil {
		return false
	}
	return slices.ContainsFunc(refusal.ErrStatus.Details.Causes, func(cause metav1.StatusCause) bool {
		return immutablePhrases.MatchString(cause.Message)
	})
}
