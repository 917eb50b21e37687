package pull

import (
	_ "embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/hyperconverged-operator/hyperconverged/internal/manifest"
	"github.com/hyperconverged-operator/hyperconverged/internal/skew"
)

//go:embed index.yaml
var builtIn string

// Index says, by component, where releases are published.
type Index map[string]Source

// Source is where one component's releases are.
type Source struct {
	// URLs are the parts of a release, in order. Each has {version} in the place of its tag.
	URLs []string `json:"urls"`
	// Releases maps a version to the SHA-256 of its manifests, or to "" where that is not known.
	Releases map[string]string `json:"releases"`
}

// ReadIndex reads the index in a file, or for "" the built-in one.
func ReadIndex(path string) (Index, error) {
	file, err := manifest.Read("the built-in index", strings.NewReader(builtIn))
	if path != "" {
		file, err = manifest.Open(path, os.Stdin)
	}
	var index Index
	if err == nil {
		err = file.Into(&index)
	}
	for name, source := range index {
		if len(validation.IsDNS1123Label(name)) > 0 || len(source.URLs) == 0 {
			return nil, fmt.Errorf("%s: %q must be a component's name, and have urls", file.Name, name)
		}
	}
	return index, err
}

// Release is one version of one component.
type Release struct{ Component, Version string }

func (r Release) String() string { return r.Component + "/" + r.Version }

// Select returns the releases that each COMPONENT or COMPONENT@VERSION stands for. None stands for all in the index.
func (index Index) Select(wishes []string) ([]Release, error) {
	known := slices.Sorted(maps.Keys(index))
	if len(wishes) == 0 {
		wishes = known
	}
	var releases []Release
	for _, wish := range wishes {
		name, version, hasVersion := strings.Cut(wish, "@")
		source, isKnown := index[name]
		if !isKnown {
			return nil, fmt.Errorf("the index has no component %q, only %s", name, strings.Join(known, ", "))
		}
		versions := slices.SortedFunc(maps.Keys(source.Releases), skew.Compare)
		if hasVersion {
			versions = []string{"v" + strings.TrimPrefix(version, "v")}
		}
		for _, version := range versions {
			if !skew.IsVersion(version) {
				return nil, fmt.Errorf("%s: a version must be like v1.2.3", wish)
			}
			releases = append(releases, Release{name, version})
		}
	}
	return releases, nil
}
