package deploy

import (
	"bytes"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
)

// This runs after the CRDs are generated, as go generate takes a package's files by name.
//go:generate go run ../hack/packgen -manifests install.yaml -chart chart -bundle ../bundle -rights ../docs/rbac.md

//go:embed install.yaml
var install []byte

// Manifests returns the objects of install.yaml, moved to a namespace, in the order in which to apply them. An empty
// image leaves the one that `make image` builds by default.
func Manifests(namespace, image string) ([]*unstructured.Unstructured, error) {
	if problems := validation.IsDNS1123Label(namespace); len(problems) > 0 {
		return nil, fmt.Errorf("namespace %q: %s", namespace, strings.Join(problems, "; "))
	}
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(bytes.NewReader(install)); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("reading the built-in install.yaml: %w", err)
		}
		move(object, namespace)
		for _, container := range jsontree.Objects(object.Object, "spec.template.spec.containers") {
			if image != "" {
				container["image"] = image
			}
		}
		objects = append(objects, object)
	}
}

func move(object *unstructured.Unstructured, namespace string) {
	if object.GetKind() == "Namespace" {
		object.SetName(namespace)
	} else if object.GetNamespace() != "" {
		object.SetNamespace(namespace)
	}
	for _, subject := range jsontree.Objects(object.Object, "subjects") {
		subject["namespace"] = namespace
	}
}
