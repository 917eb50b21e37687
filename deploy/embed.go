// Package deploy holds the manifests that the programs need at run time.
package deploy

import (
	"bytes"
	"embed"
	"io/fs"
)

//go:generate go run ../hack/crdgen -apis ../pkg/apis -crds crds -reference ../docs/api.md

var (
	//go:embed crds/*.yaml
	crds embed.FS
	//go:embed samples/hyperconverged.yaml
	sample []byte
)

// CRDs returns the operator's CustomResourceDefinitions, one YAML file each.
func CRDs() fs.FS {
	files, err := fs.Sub(crds, "crds")
	if err != nil {
		panic(err) // Only a malformed name fails.
	}
	return files
}

// Sample returns a small HyperConverged, as YAML.
func Sample() []byte { return bytes.Clone(sample) }
