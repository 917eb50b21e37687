package manifest

import (
	"fmt"
	"io/fs"
	"path"
	"reflect"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
)

// CRDs returns the CRDs in the YAML and JSON files of a folder and its subfolders. It passes over hidden files, other
// documents, and patches to a CRD that is there. Two that differ under one name are an error.
func CRDs(folder fs.FS) ([]*apiextensionsv1.CustomResourceDefinition, error) {
	documents, err := crdDocuments(folder)
	if err != nil {
		return nil, err
	}
	var crds []*apiextensionsv1.CustomResourceDefinition
	var sources, patches []Document
	indexOf := func(document Document) int {
		name := jsontree.Get[string](document.Object, "metadata.name")
		return slices.IndexFunc(crds, func(crd *apiextensionsv1.CustomResourceDefinition) bool { return crd.Name == name })
	}
	for _, document := range documents {
		crd := &apiextensionsv1.CustomResourceDefinition{}
		if err := jsontree.Convert(document.Object, crd); err != nil {
			return nil, document.Fault("", err.Error())
		}
		switch earlier := indexOf(document); {
		case crd.Spec.Group == "" || len(crd.Spec.Versions) == 0:
			patches = append(patches, document)
		case earlier < 0:
			crd.ResourceVersion = "" // A dump of a cluster has one, which a creation must not.
			crds, sources = append(crds, crd), append(sources, document)
		case !reflect.DeepEqual(crds[earlier].Spec, crd.Spec):
			return nil, document.Fault("", fmt.Sprintf("%s has another %s; keep one of them", sources[earlier].File, crd.Name))
		}
	}
	for _, patch := range patches {
		if indexOf(patch) < 0 {
			return nil, patch.Fault("", "a CustomResourceDefinition needs spec.group and spec.versions")
		}
	}
	return crds, nil
}

func crdDocuments(folder fs.FS) (documents []Document, err error) {
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		switch isHidden := name != "." && strings.HasPrefix(path.Base(name), "."); {
		case err != nil:
			return err
		case isHidden && entry.IsDir():
			return fs.SkipDir
		case isHidden, entry.IsDir(), !slices.Contains([]string{".yaml", ".yml", ".json"}, strings.ToLower(path.Ext(name))):
			return nil
		}
		file, err := File{Name: name, isMixed: true}.openIn(folder)
		for _, document := range file.Documents {
			if document.Kind() == kinds.CustomResourceDefinition.Kind {
				documents = append(documents, document)
			}
		}
		return err
	})
	return documents, err
}
