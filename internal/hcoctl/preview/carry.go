package preview

import (
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/manifest"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/installed"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/validation"
)

// storedOnce are the defaults that are written into the object early in its life. Applying a file that lacks them
// keeps them as they are, even where a new object would get others.
var storedOnce = []string{"spec.virtualization.evictionStrategy", "spec.virtualization.ksmConfiguration"}

// CarryOver makes wanted, which a file would create, into what applying that file over current gives.
func CarryOver(wanted, current jsontree.Object, file manifest.Document) error {
	if validation.IsV1beta1(file.Object) {
		if err := carryV1Fields(wanted, current, file.Object); err != nil {
			return err
		}
	}
	// No file changes these. The boot images' schedule and the versions that are installed come from them.
	for _, path := range []string{"metadata.uid", "status"} {
		jsontree.Set(wanted, path, jsontree.Get[any](current, path))
	}
	installed.CarryOver(wanted, current)
	for _, path := range storedOnce {
		if jsontree.Get[any](file.Object, path) == nil &&
			jsontree.Get[any](file.Object, conversion.V1beta1Path(path)) == nil {
			jsontree.Set(wanted, path, jsontree.Get[any](current, path))
		}
	}
	return nil
}

// carryV1Fields gives wanted the settings that a v1beta1 file has no place for, as admission does.
func carryV1Fields(wanted, current, file jsontree.Object) error {
	if jsontree.Get[jsontree.Object](file, "metadata.annotations")[conversion.ResidueAnnotation] != nil {
		return nil
	}
	older, err := conversion.ToV1beta1(wanted)
	if err != nil {
		return err
	}
	stored, err := conversion.ToV1beta1(current)
	if err != nil {
		return err
	}
	unstructured.RemoveNestedField(older, "metadata", "annotations", conversion.ResidueAnnotation)
	conversion.CarryResidue(older, stored)
	converted, err := conversion.ToV1(older)
	wanted["spec"] = converted["spec"]
	return err
}
