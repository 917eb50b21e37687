package managed

import (
	"slices"
	"strconv"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/ownership"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/shape"
)

// Operand is an operand's resource as we want it.
type Operand struct {
	Owner   string
	Kind    kinds.Kind
	Desired *unstructured.Unstructured
	// Platform is the platform's version, for the record.
	Platform string
	// Unpatched is the spec before users' overrides and patches. A false or 0 in it is one that the operand keeps.
	Unpatched jsontree.Object
	// Absent lists the annotations of ours that the object must not have.
	Absent []string
	// Padding lists the paths at which the operand's operator writes {} in place of nothing.
	Padding []string
	// LeftToOthers lists the paths whose values others write. Ours is only the first.
	LeftToOthers []string
	// IsImported has the labels and annotations that ours replace noted on the object, to be put back.
	IsImported bool
	// KeepSpec leaves the spec of an existing object as it is.
	KeepSpec bool
}

// ChangesFrom lists where the desired spec differs from another. From is the other's value and To the desired one.
func (o Operand) ChangesFrom(spec any) []jsontree.Change {
	return jsontree.Diff(jsontree.Path{"spec"}, spec, o.Desired.Object["spec"])
}

// Differences lists where the live spec is not the desired one, leaving out mere normalization.
func (o Operand) Differences(live *unstructured.Unstructured) []jsontree.Change {
	return slices.DeleteFunc(o.ChangesFrom(live.Object["spec"]), o.isNormalization)
}

// isNormalization reports whether a difference is what an operator makes by decoding its resource and writing it back.
func (o Operand) isNormalization(change jsontree.Change) bool {
	live, desired := change.From, change.To
	switch {
	case slices.ContainsFunc(o.LeftToOthers, func(path string) bool {
		return strings.HasPrefix(jsontree.WithoutIndices(change.Path.String())+".", path+".")
	}):
		return true
	case desired == nil:
		return jsontree.IsEmptyObject(live) && slices.Contains(o.Padding, change.Path.String())
	case live == nil:
		if _, isList := desired.([]any); isList {
			return jsontree.IsZero(desired)
		}
		unpatched, _ := change.Path[1:].In(o.Unpatched)
		return jsontree.IsZero(desired) && unpatched != desired
	}
	var text string
	switch desired := desired.(type) {
	case string:
		text = desired
	case int64:
		text = strconv.FormatInt(desired, 10)
	default:
		return false
	}
	if duration, err := time.ParseDuration(text); err == nil && live == duration.String() {
		return true
	}
	quantity, err := shape.ParseQuantity(text)
	return err == nil && live == quantity.String()
}

// Pruned lists the desired fields that the API server's reply to a write lacks.
func (o Operand) Pruned(reply *unstructured.Unstructured) []jsontree.Change {
	return slices.DeleteFunc(o.ChangesFrom(reply.Object["spec"]), func(change jsontree.Change) bool {
		return change.From != nil
	})
}

// Dropped is Pruned for a stored object, which its operator may have normalized since.
func (o Operand) Dropped(stored *unstructured.Unstructured) []jsontree.Path {
	return ChangedPaths(slices.DeleteFunc(o.Pruned(stored), o.isNormalization))
}

// ChangedPaths returns where some changes are.
func ChangedPaths(changes []jsontree.Change) (paths []jsontree.Path) {
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths
}

// MetadataChanges lists what an update changes of an object's metadata.
func MetadataChanges(live, update *unstructured.Unstructured) []jsontree.Change {
	return jsontree.Diff(jsontree.Path{"metadata"}, live.Object["metadata"], update.Object["metadata"])
}

// RecordFor returns the record that is true of an object that the API server has just made of the desired one.
func (o Operand) RecordFor(stored *unstructured.Unstructured, schema int64) ownership.Record {
	record := ownership.Record{Owner: o.Owner, Digest: jsontree.Digest(o.Desired.Object), Platform: o.Platform}
	if adjustments := o.Differences(stored); len(adjustments) > 0 {
		record.Adjusted = jsontree.Digest(adjustments)
	}
	if len(o.Dropped(stored)) > 0 {
		record.Schema = schema
	}
	return record
}

// Plan returns the update that live needs, or nil, and the paths at which someone else changed it.
func (o Operand) Plan(live *unstructured.Unstructured, schema int64) (*unstructured.Unstructured, []jsontree.Path) {
	update := o.WithOurMetadata(live)
	was, is := ownership.RecordOf(live), o.RecordFor(live, schema)

	var edited []jsontree.Path
	if was.Digest == is.Digest {
		edited = ChangedPaths(MetadataChanges(live, update))
	}
	switch {
	case o.KeepSpec, was == is:
	case was == ownership.Record{} && is.Adjusted == "":
		is.Stamp(update) // A takeover: the spec is right, and rewriting it would be an edit.
	case was.Digest == is.Digest:
		update.Object["spec"] = o.SpecOver(live)
		if was.Adjusted != is.Adjusted {
			edited = append(edited, ChangedPaths(o.Differences(live))...)
		}
	default:
		update.Object["spec"] = o.SpecOver(live)
		// The server will most likely adjust what it did before, and then no second write has to note that.
		is.Adjusted, is.Schema = was.Adjusted, was.Schema
		is.Stamp(update)
	}
	if was == is || o.KeepSpec {
		if jsontree.Equal(update.Object["metadata"], live.Object["metadata"]) {
			return nil, nil
		}
	}
	return update, edited
}

// SpecOver returns the spec to write in the place of a live one.
func (o Operand) SpecOver(live *unstructured.Unstructured) any {
	if o.LeftToOthers == nil {
		return o.Desired.Object["spec"]
	}
	desired := o.Desired.DeepCopy().Object
	for _, path := range o.LeftToOthers {
		if theirs := jsontree.Get[any](live.Object, path); theirs != nil {
			jsontree.Set(desired, path, theirs)
		}
	}
	return desired["spec"]
}

// WithOurMetadata copies live, with our labels and annotations and without any owner that is a HyperConverged:
// through that, the garbage collector could take the operand, and every VM, past our checks. The copy shares its
// spec, status and managedFields with live.
func (o Operand) WithOurMetadata(live *unstructured.Unstructured) *unstructured.Unstructured {
	update := &unstructured.Unstructured{Object: jsontree.CopyAlong(live.Object, "metadata.annotations")}
	if o.IsImported {
		noteReplaced(update, o.Desired)
	}
	jsontree.Put(update.Object, "metadata.labels", o.Desired.GetLabels())
	jsontree.Put(update.Object, "metadata.annotations", o.Desired.GetAnnotations())
	for _, key := range o.Absent {
		unstructured.RemoveNestedField(update.Object, "metadata", "annotations", key)
	}
	isHyperConverged := func(owner metav1.OwnerReference) bool { return owner.Kind == kinds.HyperConverged.Kind }
	if owners := update.GetOwnerReferences(); slices.ContainsFunc(owners, isHyperConverged) {
		update.SetOwnerReferences(slices.DeleteFunc(owners, isHyperConverged))
	}
	return update
}
