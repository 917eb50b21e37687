package lint

import (
	"maps"
	"reflect"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/featuregate"
	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/offline"
	"github.com/hyperconverged-operator/hyperconverged/internal/shape"
)

// layouts knows the fields of the file's API version and of the other one.
type layouts struct {
	own, other         shape.Outline
	ownName, otherName string
	// fromOther moves a path of the other version to this one.
	fromOther func(string) string
}

func (c *check) explainUnknown(paths []string) (err error) {
	if len(paths) == 0 {
		return nil
	}
	l := layouts{ownName: "v1", otherName: "v1beta1", fromOther: conversion.V1Path}
	if c.isV1beta1() {
		l = layouts{ownName: "v1beta1", otherName: "v1", fromOther: conversion.V1beta1Path}
	}
	if l.own, err = outlineOf(l.ownName); err != nil {
		return err
	}
	if l.other, err = outlineOf(l.otherName); err != nil {
		return err
	}
	for _, path := range paths {
		c.add(Error, path, "unknown field, so it would be dropped; "+l.advise(path, jsontree.Get[any](c.written.Object, path)))
	}
	return nil
}

func outlineOf(version string) (shape.Outline, error) {
	schema, err := offline.Schema(version)
	if err != nil {
		return nil, err
	}
	outline := shape.Outline{"metadata": {}}
	outline.AddSchema(schema.OpenAPI)
	outline["metadata"].AddType(reflect.TypeFor[metav1.ObjectMeta]())
	delete(outline, "status")
	return outline, nil
}

func (l layouts) advise(path string, value any) string {
	if homes := l.homes(path, value); len(homes) > 0 {
		return "that is " + l.otherName + "'s layout: in " + l.ownName + " use " + strings.Join(homes, " and ")
	}
	gateName, isGate := strings.CutPrefix(path, featuregate.Path+".")
	if gate, isKnown := featuregate.Lookup(gateName); has(l.other, path) && l.ownName == "v1beta1" || isGate && isKnown && gate.V1Only {
		return "only v1 has it: run `hcoctl convert --to v1`, then add it"
	}
	if likely := l.own.Suggest(namesOf(path)); likely != nil {
		return "did you mean " + withIndices(likely, path) + "?"
	}
	if likely := l.other.Suggest(namesOf(path)); likely != nil && has(l.own, l.fromOther(likely.String())) {
		return "did you mean " + l.fromOther(likely.String()) + "?"
	}
	switch {
	case isGate:
		return "no such gate exists any more, so remove it; an operand's own gates go in v1's spec.components.<name>.featureGates"
	case has(l.other, path):
		return "it is retired, so remove it"
	}
	return "remove it; `kubectl explain hco.spec --recursive` lists the fields"
}

// homes returns where this version has a field of the other one or, if it was split up, its members.
func (l layouts) homes(path string, value any) []string {
	if !has(l.other, path) {
		return nil
	}
	if moved := l.fromOther(path); moved != path && has(l.own, moved) {
		return []string{moved}
	}
	var homes []string
	members, _ := value.(jsontree.Object)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		homes = append(homes, l.homes(path+"."+name, members[name])...)
	}
	return homes
}

func namesOf(path string) jsontree.Path { return jsontree.ParsePath(jsontree.WithoutIndices(path)) }

// withIndices spells a suggestion with the list indices of the path that it corrects, as far as the two agree.
func withIndices(likely jsontree.Path, path string) string {
	steps := strings.Split(likely.String(), ".")
	for i, step := range strings.Split(path, ".") {
		if i >= len(steps) || jsontree.WithoutIndices(step) != steps[i] {
			break
		}
		steps[i] = step
	}
	return strings.Join(steps, ".")
}

func has(outline shape.Outline, path string) bool {
	for _, name := range namesOf(path) {
		if outline = outline[name.(string)]; outline == nil {
			return false
		}
	}
	return true
}
