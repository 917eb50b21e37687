package manifest

import (
	"errors"
	"io/fs"
	"path"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// Objects returns those of a file that was just read. Each must have a type and a name.
func Objects(file File, err error) ([]*unstructured.Unstructured, error) {
	if err != nil {
		return nil, err
	}
	var objects []*unstructured.Unstructured
	for _, document := range file.Documents {
		object := &unstructured.Unstructured{Object: document.Object}
		if object.GetAPIVersion() == "" || object.GetKind() == "" || object.GetName() == "" {
			return nil, document.Fault("", "an object needs apiVersion, kind and metadata.name")
		}
		objects = append(objects, object)
	}
	return objects, nil
}

// CRDs returns the CRDs in the YAML and JSON files of a folder and its subfolders. It passes over other objects.
func CRDs(folder fs.FS) (crds []*apiextensionsv1.CustomResourceDefinition, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !slices.Contains([]string{".yaml", ".yml", ".json"}, path.Ext(name)) {
			return err
		}
		file, err := OpenIn(folder, name)
		if fault, isFault := errors.AsType[*Error](err); isFault && fault.Problem == noMapping {
			return nil // A list of patches, as kustomize keeps beside manifests.
		}
		for _, document := range file.Documents {
			if document.Kind() != kinds.CustomResourceDefinition.Kind {
				continue
			}
			crd := &apiextensionsv1.CustomResourceDefinition{}
			if err := jsontree.Convert(document.Object, crd); err != nil {
				return document.Fault("", err.Error())
			}
			crd.ResourceVersion = "" // A dump of a cluster has one, which a creation must not.
			crds = append(crds, crd)
		}
		return err
	})
	return crds, err
}
