package catalog

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hyperconverged-operator/hyperconverged/internal/jsontree"
)

// ImageList is what some releases run. Both parts are sorted.
type ImageList struct {
	Images []string
	// Gaps has a sentence for each image that cannot be named in full.
	Gaps []string
}

// Images lists what the releases run. Each is a COMPONENT or a COMPONENT@VERSION, and none stands for all.
func (c Catalog) Images(releases ...string) (ImageList, error) {
	if len(releases) == 0 {
		releases = c.Components()
	}
	var list ImageList
	for _, release := range releases {
		name, version, hasVersion := strings.Cut(release, "@")
		versions := slices.DeleteFunc(slices.Clone(c.Versions(name)), func(v string) bool { return hasVersion && v != c.Find(name, version) })
		if len(versions) == 0 {
			return ImageList{}, fmt.Errorf("the catalog has no release %s", release)
		}
		for _, version := range versions {
			if err := c.addImages(&list, name, version); err != nil {
				return ImageList{}, err
			}
		}
	}
	slices.Sort(list.Images)
	slices.Sort(list.Gaps)
	return ImageList{
		Images: slices.DeleteFunc(slices.Compact(list.Images), func(image string) bool { return image == "" || strings.Contains(image, "${") }),
		Gaps:   slices.Compact(list.Gaps),
	}, nil
}

func (c Catalog) addImages(list *ImageList, component, version string) error {
	objects, err := c.Read(component, version)
	if err != nil {
		return err
	}
	definition, err := c.Definition(component)
	if err != nil {
		return err
	} else if definition != nil {
		list.Images = slices.AppendSeq(list.Images, maps.Values(definition.Images))
	}
	for _, object := range objects {
		pod := jsontree.Get[jsontree.Object](object.Object, "spec.template.spec")
		for _, container := range slices.Concat(jsontree.Objects(pod, "initContainers"), jsontree.Objects(pod, "containers")) {
			env := map[string]string{}
			for _, variable := range jsontree.Objects(container, "env") {
				if name := jsontree.Get[string](variable, "name"); strings.HasSuffix(name, "_IMAGE") {
					env[name] = jsontree.Get[string](variable, "value")
				}
			}
			list.Images = slices.AppendSeq(append(list.Images, jsontree.Get[string](container, "image")), maps.Values(env))
			list.addKubeVirt(version, env)
		}
	}
	return nil
}
