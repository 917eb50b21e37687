package manifest_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/hyperconverged-operator/hyperconverged/internal/manifest"
)

func TestCRDsInAFolderAsPeopleKeepIt(t *testing.T) {
	const (
		body    = `"metadata": {"name": "widgets.example.org"}, "spec": {"group": "example.org", "versions": [{"name": "v1"}]}`
		crd     = `{"apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition", ` + body + `}`
		patch   = "kind: CustomResourceDefinition\nmetadata: {name: widgets.example.org}\nspec: {conversion: {strategy: Webhook}}"
		widgets = "widgets.example.org v1"
	)
	for name, test := range map[string]struct {
		files map[string]string
		want  string
	}{
		"upper case":               {map[string]string{"a/W.YAML": crd}, widgets},
		"beside a list and a text": {map[string]string{"w.yaml": "- op: add\n---\nnotes\n---\n" + crd}, widgets},
		"in a JSON array":          {map[string]string{"w.json": `[{"a": "\/"}, ` + crd + "]"}, widgets},
		"as the server lists them": {map[string]string{"w.json": `{"kind": "CustomResourceDefinitionList", "items": [{` + body + `}]}`}, widgets},
		"among hidden files":       {map[string]string{"w.yml": crd, "._w.yml": "\x00\x05", ".vscode/settings.json": "{ // [\n"}, widgets},
		"with patches":             {map[string]string{"a/w.yaml": patch, "bases/w.yaml": crd, "patches/w.yaml": patch}, widgets},
		"twice":                    {map[string]string{"a.yaml": crd, "b.yaml": crd}, widgets},
		"twice, and unlike": {map[string]string{"a.yaml": crd, "b.yaml": strings.Replace(crd, `"v1"`, `"v2"`, 1)},
			"b.yaml:1: a.yaml has another widgets.example.org; keep one of them"},
		"cut short": {map[string]string{"w.yaml": patch}, "w.yaml:1: a CustomResourceDefinition needs spec.group and spec.versions"},
	} {
		t.Run(name, func(t *testing.T) {
			folder := fstest.MapFS{}
			for name, text := range test.files {
				folder[name] = &fstest.MapFile{Data: []byte(text)}
			}
			crds, err := manifest.CRDs(folder)
			var got string
			if err != nil {
				got = err.Error()
			}
			for _, crd := range crds {
				got += fmt.Sprint(crd.Name, " ", crd.Spec.Versions[0].Name)
			}
			if got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
