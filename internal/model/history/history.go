// Package history records, on the HyperConverged, who changed which settings, and takes changes back. It is pure.
package history

import (
	"reflect"
	"slices"
	"time"

	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/self"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/settings"
)

// The bounds of a history.
const (
	MaxRevisions = 50
	// maxBytes is that of its JSON, before compression.
	maxBytes = 64 << 10
	// Past maxRevisionBytes, a revision keeps the first maxFields paths and no value.
	maxRevisionBytes = 16 << 10
	maxFields        = 10
)

// Revision is one edit of the spec or of the patch annotations.
type Revision struct {
	Number int       `json:"revision"`
	Time   time.Time `json:"time"`
	User   string    `json:"user"`
	Fields []Field   `json:"fields"`
	// IsAbridged is set if its values have been left out for their size. It then cannot be undone.
	IsAbridged bool `json:"abridged,omitempty"`
}

// Field is one that changed. Its path is in v1's layout, and a list counts as one value. From or To is nil for a field
// that was added or removed.
type Field struct {
	Path []string `json:"path"`
	From any      `json:"from,omitempty"`
	To   any      `json:"to,omitempty"`
}

func (f Field) path() (path jsontree.Path) {
	for _, step := range f.Path {
		path = append(path, step)
	}
	return path
}

// Name spells the field's path.
func (f Field) Name() string { return f.path().String() }

// carryOver gives an object the history of the one that it replaces, whatever its own says. old is nil on create.
func carryOver(object, old jsontree.Object) {
	if Of(old) != nil {
		jsontree.Annotate(object, self.HistoryAnnotation, annotationOf(old))
	} else {
		unstructured.RemoveNestedField(object, "metadata", "annotations", self.HistoryAnnotation)
	}
}

// Record gives an object of either version the history of the one that it replaces, and the edit between the two.
func Record(object, old jsontree.Object, user string, now time.Time) {
	fields := Changes(old, object)
	if len(fields) == 0 || isSetUp(object, old, fields) {
		carryOver(object, old)
		return
	}
	unstructured.RemoveNestedField(object, "metadata", "annotations", self.HistoryAnnotation)
	revisions := Of(old)
	next := Revision{Number: 1, Time: now.UTC().Truncate(time.Second), User: user, Fields: fields}
	if len(revisions) > 0 {
		next.Number = revisions[len(revisions)-1].Number + 1
	}
	if len(jsontree.Text(next)) > maxRevisionBytes {
		next.abridge()
	}
	revisions = append(revisions[max(0, len(revisions)+1-MaxRevisions):], next)
	// The history must never be what takes the annotations over Kubernetes' limit.
	room := apivalidation.TotalAnnotationSizeLimitB - len(self.HistoryAnnotation) -
		len(jsontree.Text(jsontree.Get[any](object, "metadata.annotations")))
	history := stored{UID: jsontree.Get[string](old, "metadata.uid"), Revisions: revisions}
	if text := history.within(room); text != "" {
		jsontree.Annotate(object, self.HistoryAnnotation, text)
	}
}

// isSetUp recognizes the operator's first write to a new object, which stores defaults that no one would want undone.
func isSetUp(object, old jsontree.Object, fields []Field) bool {
	const finalizers = "metadata.finalizers"
	defaults := []string{"spec.virtualization.evictionStrategy", "spec.workloadSources.enableCommonBootImageImport"}
	return len(jsontree.Get[[]any](object, finalizers)) > len(jsontree.Get[[]any](old, finalizers)) &&
		!slices.ContainsFunc(fields, func(f Field) bool { return f.From != nil || !slices.Contains(defaults, f.Name()) })
}

func (r *Revision) abridge() {
	r.Fields, r.IsAbridged = r.Fields[:min(len(r.Fields), maxFields)], true
	for i := range r.Fields {
		r.Fields[i].From, r.Fields[i].To = nil, nil
	}
}

// Changes lists the settings that differ between two objects of either version.
func Changes(old, object jsontree.Object) (fields []Field) {
	before, after := settingsOf(old), settingsOf(object)
	if before == nil || after == nil {
		return nil
	}
	var visit func(path []string, from, to any)
	visit = func(path []string, from, to any) {
		fromObject, _ := from.(jsontree.Object)
		toObject, _ := to.(jsontree.Object)
		// In overrides a null means something, so each is one value.
		isValue := len(fromObject)+len(toObject) == 0 || slices.Contains(path, "overrides") ||
			from != nil && fromObject == nil || to != nil && toObject == nil
		// So is an entry that was or becomes empty, since that differs from having none.
		isValue = isValue || len(path) > 2 && (jsontree.IsEmptyObject(from) || jsontree.IsEmptyObject(to))
		switch {
		case reflect.DeepEqual(from, to):
		case isValue:
			fields = append(fields, Field{Path: slices.Clone(path), From: from, To: to})
		default:
			for _, name := range sets.List(sets.KeySet(fromObject).Union(sets.KeySet(toObject))) {
				visit(append(path, name), fromObject[name], toObject[name])
			}
		}
	}
	visit(nil, before, after)
	return fields
}

// settingsOf returns what an admin sets of an object, in v1's layout. It is nil for one that cannot be read.
func settingsOf(object jsontree.Object) jsontree.Object {
	if object == nil {
		return nil
	}
	converted, err := conversion.AsV1(object)
	if err != nil {
		return nil
	}
	all, annotations := jsontree.Get[jsontree.Object](converted, "metadata.annotations"), jsontree.Object{}
	for _, key := range append(component.PatchAnnotations(), settings.OVSAnnotation) {
		if value, isSet := all[key]; isSet {
			annotations[key] = value
		}
	}
	return jsontree.Object{"spec": converted["spec"], "metadata": jsontree.Object{"annotations": annotations}}
}
