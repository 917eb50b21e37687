package manifest

import (
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
	hcov1beta1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1beta1"
)

// HyperConvergeds returns the file's HyperConverged objects, of which there must be at least one.
func (f File) HyperConvergeds() ([]Document, error) {
	var found []Document
	kind := kinds.HyperConverged.Kind
	for _, document := range f.Documents {
		switch apiVersion := jsontree.Get[string](document.Object, "apiVersion"); {
		case document.Kind() == kind:
			if err := document.checkVersion(apiVersion); err != nil {
				return nil, err
			}
			found = append(found, document)
		case strings.HasPrefix(apiVersion, kinds.HyperConverged.Group+"/"):
			return nil, document.Fault("kind", "must be "+kind)
		}
	}
	if len(found) == 0 {
		return nil, &Error{File: f.Name, Problem: "no object of kind " + kind + " is in this file"}
	}
	return found, nil
}

// HyperConverged returns the file's only HyperConverged.
func (f File) HyperConverged() (Document, error) {
	found, err := f.HyperConvergeds()
	if err != nil {
		return Document{}, err
	}
	if len(found) > 1 {
		first, _ := found[0].Line("kind")
		return Document{}, found[1].Fault("kind", fmt.Sprintf("a cluster has one HyperConverged, and line %d has one already", first))
	}
	return found[0], nil
}

func (d Document) checkVersion(apiVersion string) error {
	v1, v1beta1 := hcov1.GroupVersion.String(), hcov1beta1.GroupVersion.String()
	switch apiVersion {
	case v1, v1beta1:
		return nil
	case hcov1.GroupVersion.Group + "/v1alpha1":
		return d.Fault("apiVersion", fmt.Sprintf("%s is retired and no longer served; use %s, or %s for the flat layout", apiVersion, v1, v1beta1))
	}
	return d.Fault("apiVersion", fmt.Sprintf("must be %s or %s", v1, v1beta1))
}

// Intent returns a copy of the object without what a cluster adds to it, so that a dump reads like the file it came
// from. An object without a namespace gets the one given, if any.
func (d Document) Intent(namespace string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: runtime.DeepCopyJSON(d.Object)}
	delete(object.Object, "status")
	if object.Object["spec"] == nil {
		delete(object.Object, "spec")
	}
	metadata := jsontree.Get[jsontree.Object](object.Object, "metadata")
	for _, name := range []string{
		"creationTimestamp", "deletionGracePeriodSeconds", "deletionTimestamp", "finalizers", "generation",
		"managedFields", "resourceVersion", "selfLink", "uid",
	} {
		delete(metadata, name)
	}
	annotations := jsontree.Get[jsontree.Object](metadata, "annotations")
	if delete(annotations, corev1.LastAppliedConfigAnnotation); annotations != nil && len(annotations) == 0 {
		delete(metadata, "annotations")
	}
	if own := metadata["namespace"]; metadata != nil && namespace != "" && (own == nil || own == "") {
		metadata["namespace"] = namespace
	}
	return object
}
