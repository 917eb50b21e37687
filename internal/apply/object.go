package apply

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"time"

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
	asked := wish{objectKey: keyOf(desired), owner: owner, asked: record.Asked}
	live := shelf.Get(desired.GetNamespace(), desired.GetName())
	isApplied := live != nil && RecordOf(live) == record
	switch {
	case live != nil && live.GetDeletionTimestamp() != nil:
		return Result{Live: live}, nil // Its removal wakes us, and then it can be made again.
	case isApplied && len(lostFields(desired, live)) == 0:
		w.Contests.note(asked, Result{Live: live}, time.Now())
		return Result{Live: live}, nil
	}
	isRepair, mustWait := w.Contests.weigh(asked, time.Now())
	if mustWait {
		return Result{Live: live, IsHeld: true}, nil
	}

	stored, err := w.applyOrRecreate(ctx, kind, desired)
	if err != nil {
		return Result{Live: live}, fmt.Errorf("applying %s: %w", Describe(desired), err)
	}
	result := Result{Live: stored, Action: Updated}
	switch {
	case live == nil && len(stored.GetManagedFields()) == 1:
		result.Action = Created
	case live == nil:
	case live.GetResourceVersion() == stored.GetResourceVersion():
		result.Action = Unchanged
	case isApplied || isRepair:
		result.Action, result.Drift = Repaired, attribute(live, lostFields(desired, live))
	}
	shelf.Put(stored)
	w.Contests.note(asked, result, time.Now())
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
