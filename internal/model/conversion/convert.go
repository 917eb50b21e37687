// Package conversion converts a HyperConverged between v1 and v1beta1.
//
// It works on decoded JSON, not on the Go types, so that no stored object can make it fail. Plain fields move by a
// table. What v1beta1 has no place for travels in two annotations: upstream's, which holds a fixed set of fields, and
// the residue, which holds whatever else a round trip would change. So v1 to v1beta1 and back is the identity, and a
// new v1 field needs no change here. The other way round loses only what Retired names.
package conversion

import (
	"fmt"
	"maps"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
	hcov1beta1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1beta1"
)

// The annotations that carry v1's data in a v1beta1 object. Conversion to v1 consumes them.
const (
	v1OnlyAnnotation  = "hco.kubevirt.io/v1-only-fields"
	ResidueAnnotation = "hco.kubevirt.io/v1-residue"
)

var (
	v1      = hcov1.GroupVersion.String()
	v1beta1 = hcov1beta1.GroupVersion.String()
)

// ToV1 returns a copy of an object of either version as v1. It fails on an annotation of ours that is malformed.
//
// What those annotations hold has passed no schema, so the result is not known to be valid.
func ToV1(object map[string]any) (map[string]any, error) { return convert(object, v1) }

// AsV1 is ToV1 for a caller that only reads. It makes no copy of an object that is v1 already.
func AsV1(object map[string]any) (map[string]any, error) {
	if object["apiVersion"] == v1 {
		return object, nil
	}
	return ToV1(object)
}

// ToV1beta1 returns a copy of an object of either version as v1beta1.
func ToV1beta1(object map[string]any) (map[string]any, error) { return convert(object, v1beta1) }

func convert(object jsontree.Object, target string) (jsontree.Object, error) {
	var result jsontree.Object
	if err := jsontree.Convert(object, &result); err != nil {
		return nil, fmt.Errorf("copying the object: %w", err)
	}
	return convertInPlace(result, target)
}

func convertInPlace(object jsontree.Object, target string) (jsontree.Object, error) {
	var step func(payload) (payload, error)
	switch source := jsontree.Get[string](object, "apiVersion"); {
	case source == v1 && target == v1beta1:
		step = downgrade
	case source == v1beta1 && target == v1:
		step = upgrade
	case source == target && (target == v1 || target == v1beta1):
		return object, nil
	default:
		return nil, fmt.Errorf("cannot convert %q to %q: the versions are %s and %s", source, target, v1, v1beta1)
	}
	converted, err := step(takePayload(object))
	if err != nil {
		return nil, err
	}
	putPayload(object, converted)
	object["apiVersion"] = target
	return object, nil
}

// downgrade converts to v1beta1, and notes whatever the way back would get wrong.
func downgrade(original payload) (payload, error) {
	converted := toV1beta1Layout(original)
	roundTrip, err := toV1Layout(converted)
	if err != nil {
		return nil, err
	}
	if lost := residueOf(nil, original, roundTrip); len(lost) > 0 {
		converted[ResidueAnnotation] = jsontree.Text(lost)
	}
	return converted, nil
}

func upgrade(original payload) (payload, error) {
	var lost residue
	if err := readAnnotation(original, ResidueAnnotation, &lost); err != nil {
		return nil, err
	}
	converted, err := toV1Layout(original)
	if err != nil {
		return nil, err
	}
	lost.restore(converted)
	return converted, nil
}

// payload is the part of an object that conversion may change: "spec", and our two annotations under their keys.
type payload = jsontree.Object

var carriers = []string{v1OnlyAnnotation, ResidueAnnotation}

func takePayload(object jsontree.Object) payload {
	taken := payload{}
	if spec, found := cut(object, "spec"); found {
		taken["spec"] = spec
	}
	annotations := jsontree.Get[jsontree.Object](object, "metadata.annotations")
	for _, key := range carriers {
		if text, found := annotations[key].(string); found {
			taken[key] = text
			delete(annotations, key)
		}
	}
	if len(annotations) == 0 {
		cut(object, "metadata.annotations")
	}
	return taken
}

func putPayload(object jsontree.Object, converted payload) {
	if spec, found := converted["spec"]; found {
		object["spec"] = spec
	}
	annotations := jsontree.Object{}
	maps.Copy(annotations, jsontree.Get[jsontree.Object](object, "metadata.annotations"))
	for _, key := range carriers {
		if text, found := converted[key].(string); found {
			annotations[key] = text
		}
	}
	if len(annotations) > 0 {
		jsontree.Set(object, "metadata.annotations", annotations)
	}
}
