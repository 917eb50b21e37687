package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
)

// kubeVirtImages are those that virt-operator runs from beside its own, with its own tag. No manifest names them.
var kubeVirtImages = []string{
	"virt-api", "virt-controller", "virt-handler", "virt-launcher", "virt-exportproxy", "virt-exportserver",
	"virt-synchronization-controller", "libguestfs-tools", "pr-helper", "sidecar-shim",
}

// Images returns, sorted, every image that the releases run. Each is a COMPONENT or a COMPONENT@VERSION, and none
// stands for all.
func (c Catalog) Images(releases ...string) ([]string, error) {
	if len(releases) == 0 {
		releases = c.Components()
	}
	var images []string
	for _, release := range releases {
		name, version, hasVersion := strings.Cut(release, "@")
		versions := slices.DeleteFunc(slices.Clone(c.Versions(name)), func(v string) bool { return hasVersion && v != c.Find(name, version) })
		if len(versions) == 0 {
			return nil, fmt.Errorf("the catalog has no release %s", release)
		}
		for _, version := range versions {
			more, err := c.imagesOf(name, version)
			if err != nil {
				return nil, err
			}
			images = append(images, more...)
		}
	}
	slices.Sort(images)
	return slices.DeleteFunc(slices.Compact(images), func(image string) bool { return image == "" || strings.Contains(image, "${") }), nil
}

func (c Catalog) imagesOf(component, version string) ([]string, error) {
	objects, err := c.Read(component, version)
	if err != nil {
		return nil, err
	}
	var images []string
	definition, err := c.Definition(component)
	if err != nil {
		return nil, err
	} else if definition != nil {
		images = slices.Collect(maps.Values(definition.Images))
	}
	for _, object := range objects {
		pod := jsontree.Get[jsontree.Object](object.Object, "spec.template.spec")
		for _, container := range slices.Concat(jsontree.Objects(pod, "initContainers"), jsontree.Objects(pod, "containers")) {
			images = append(images, jsontree.Get[string](container, "image"))
			for _, variable := range jsontree.Objects(container, "env") {
				name, image := jsontree.Get[string](variable, "name"), jsontree.Get[string](variable, "value")
				if strings.HasSuffix(name, "_IMAGE") {
					images = append(images, image)
				}
				if prefix, tag, isTagged := strings.Cut(image, "virt-operator:"); isTagged && name == "VIRT_OPERATOR_IMAGE" {
					for _, sibling := range kubeVirtImages {
						images = append(images, prefix+sibling+":"+tag)
					}
				}
			}
		}
	}
	return images, nil
}
