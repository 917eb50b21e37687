package validation

import (
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/featuregate"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/installed"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/settings"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
	hcov1beta1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1beta1"
)

const (
	templatesPath = "spec.workloadSources.dataImportCronTemplates"
	evictionPath  = "spec.virtualization.evictionStrategy"
	ksmPath       = "spec.virtualization.ksmConfiguration"
	tuningPath    = "spec.virtualization.tuningPolicy"
)

// Mutate fills in, in place, the defaults that a schema cannot express. The object may be of either version; old is of
// the same one, and nil on create. It works on the tree, so whatever it has no rule for keeps its spelling.
func Mutate(object, old jsontree.Object) []Warning {
	installed.CarryOver(object, old)
	if IsV1beta1(object) {
		conversion.CarryResidue(object, old)
	}
	if old != nil {
		dropNulls(object["spec"])
	}
	if IsBeingDeleted(object) {
		return nil
	}
	at := func(v1Path string) string { return v1Path }
	if IsV1beta1(object) {
		at = conversion.V1beta1Path
	}

	for _, template := range jsontree.Objects(object, at(templatesPath)) {
		defaultTemplate(template)
	}
	highlyAvailable, isKnown := jsontree.Get[any](object, "status.infrastructureHighlyAvailable").(bool)
	if isKnown && jsontree.Get[any](object, at(evictionPath)) == nil && !kubeVirtHasOwnDefaults(object) {
		setDefault(object, at(evictionPath), string(settings.EvictionStrategyFor(highlyAvailable)))
	}
	if old == nil {
		setDefault(object, at(ksmPath), jsontree.Object{})
	}
	if IsV1beta1(object) {
		return nil // Conversion does the rest.
	}

	// Objects stored by upstream 1.18 can show {} here, which the schema would refuse on the way back in.
	if jsontree.IsEmptyObject(jsontree.Get[any](old, featuregate.Path)) &&
		jsontree.IsEmptyObject(jsontree.Get[any](object, featuregate.Path)) {
		unstructured.RemoveNestedField(object, "spec", "featureGates")
	}
	for _, gate := range deprecatedGates() {
		align(gate, object, old)
	}
	if jsontree.Get[string](object, tuningPath) == string(hcov1.TuningPolicyHighBurst) {
		unstructured.RemoveNestedField(object, "spec", "virtualization", "tuningPolicy")
		return []Warning{{tuningPath, conversion.HighBurstNotice}}
	}
	return nil
}

// dropNulls removes the nulls that a server-side apply leaves where it takes the last field out of an object that
// another manager owns. The schema would refuse them. In the fields that have no schema, a null has a meaning.
func dropNulls(value any) {
	object, _ := value.(jsontree.Object)
	for name, child := range object {
		if child == nil {
			delete(object, name)
		} else if name != "overrides" {
			dropNulls(child)
		}
	}
}

func defaultTemplate(template jsontree.Object) {
	setDefault(template, "metadata.annotations", jsontree.Object{})
	annotations := jsontree.Get[jsontree.Object](template, "metadata.annotations")
	if annotations != nil && annotations[settings.BindImmediatelyAnnotation] == nil {
		annotations[settings.BindImmediatelyAnnotation] = "true"
	}
	if spec, hasSpec := template["spec"].(jsontree.Object); hasSpec {
		setDefault(spec, "retentionPolicy", "None")
		setDefault(spec, "importsToKeep", int64(1))
	}
}

// align keeps a deprecated gate and the field that replaces it in step: whichever of the two was edited wins. If both
// were, they are left for validation to compare.
func align(gate featuregate.Gate, object, old jsontree.Object) {
	state, value := gateState(gate, object), jsontree.Get[any](object, gate.Successor)
	if state == "" {
		return
	}
	asked := (state == hcov1.FeatureGateEnabled) != gate.Inverted
	current, isSet := value.(bool)
	previous, wasSet := jsontree.Get[any](old, gate.Successor).(bool)
	gateChanged, fieldChanged := state != gateState(gate, old), isSet != wasSet || current != previous

	switch {
	case gateChanged && fieldChanged:
	case gateChanged, !fieldChanged && !isSet:
		jsontree.Set(object, gate.Successor, asked)
	case fieldChanged, current != asked:
		removeGate(gate, object)
	}
}

// gateState returns "" for a gate that is not listed.
func gateState(gate featuregate.Gate, object jsontree.Object) hcov1.FeatureGateState {
	for _, entry := range jsontree.Objects(object, featuregate.Path) {
		switch {
		case !gate.Is(jsontree.Get[string](entry, "name")):
		case jsontree.Get[string](entry, "state") == string(hcov1.FeatureGateDisabled):
			return hcov1.FeatureGateDisabled
		default:
			return hcov1.FeatureGateEnabled
		}
	}
	return ""
}

func removeGate(gate featuregate.Gate, object jsontree.Object) {
	rest := slices.DeleteFunc(jsontree.Get[[]any](object, featuregate.Path), func(entry any) bool {
		return gate.Is(jsontree.Get[string](entry, "name"))
	})
	if len(rest) == 0 {
		unstructured.RemoveNestedField(object, "spec", "featureGates")
		return
	}
	jsontree.Set(object, featuregate.Path, rest)
}

// setDefault leaves alone a value, or a parent, of the wrong type: the schema is about to name it.
func setDefault(object jsontree.Object, dotted string, value any) {
	path := jsontree.ParsePath(dotted)
	for i := range path {
		present, _ := path[:i+1].In(object)
		if _, isObject := present.(jsontree.Object); present != nil && (!isObject || i == len(path)-1) {
			return
		}
	}
	jsontree.Set(object, dotted, value)
}

// IsV1beta1 reports whether an object is written in the older version.
func IsV1beta1(object jsontree.Object) bool {
	return jsontree.Get[string](object, "apiVersion") == hcov1beta1.GroupVersion.String()
}

// IsBeingDeleted reports whether an object waits for its finalizers.
func IsBeingDeleted(object jsontree.Object) bool {
	return jsontree.Get[string](object, "metadata.deletionTimestamp") != ""
}

func kubeVirtHasOwnDefaults(object jsontree.Object) bool {
	converted, _ := conversion.ToV1(object) // One that cannot be converted is refused later.
	return jsontree.Get[string](converted, "spec.components.kubevirt.defaults") == string(hcov1.DefaultsOperand)
}
