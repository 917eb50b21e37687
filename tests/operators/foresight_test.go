package operators

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/preview"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/managed"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/config"
	"github.com/hyperconverged-operator/hyperconverged/pkg/installstrategy"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
	"github.com/hyperconverged-operator/hyperconverged/tests/releases"
)

// knobs has, for each setting, some values in YAML. Any may also be unset.
var knobs = map[string][]string{
	"virtualization.vmiCPUAllocationRatio":       {"3", "5"},
	"virtualization.emulation":                   {"true"},
	"virtualization.liveMigrationConfig.network": {"fast"},
	"networking.addons.linuxBridge":              {"false"},
	"storage.scratchSpaceStorageClass":           {"scratch"},
	"security.tlsSecurityProfile":                {"{type: Modern, modern: {}}"},
	"deployment.uninstallStrategy":               {"RemoveWorkloads"},
	"deployment.deployNetworkResourcesInjector":  {"false", "true"},
	"deployment.applicationAwareConfig.enable":   {"true"},
	"deployment.imagePullSecrets":                {"[{name: a}]", "[{name: b}]"},
	"deployment.imageMirrors": {
		"[{source: registry.example.org, mirror: a.example.org}]", "[{source: ghcr.io, mirror: b.example.org}]",
	},
	"deployment.nodePlacements.infra":    {"{tolerations: [{key: a, operator: Exists}]}"},
	"deployment.nodePlacements.workload": {"{tolerations: [{key: b, operator: Exists}]}"},
	"components.cdi.logLevel":            {"Debug"},
	"components.cdi.version":             {"v1.65.0", "v1.66.0"},
	"components.kubevirt.version":        {"v1.7.1", "v1.8.4", "v1.9.0"},
	"components.kubevirt.overrides":      {"{configuration: {virtualMachineInstancesPerNode: 9}}"},
	"components.cnao.managementState":    {"Removed"},
}

// contentOf returns, by kind and name, what an edit could change of each object. It leaves out the bookkeeping.
func contentOf(t *testing.T, c *h.Cluster) map[string]jsontree.Object {
	all := map[string]jsontree.Object{}
	for _, live := range c.Objects(t) {
		if live.GetKind() == "HyperConverged" || live.GetKind() == "Lease" || live.GetKind() == "Namespace" ||
			live.GetKind() == "CustomResourceDefinition" || live.GetLabels()[installstrategy.Label] != "" {
			continue
		}
		name, annotations := managed.Describe(live), live.GetAnnotations()
		delete(annotations, "hco.kubevirt.io/applied")
		metadata := &unstructured.Unstructured{Object: jsontree.Object{}}
		metadata.SetLabels(live.GetLabels())
		metadata.SetAnnotations(annotations)
		live.Object["metadata"] = metadata.Object["metadata"]
		delete(live.Object, "status")
		all[name] = live.Object
	}
	return all
}

func TestDiffForetellsWhatTheOperatorWrites(t *testing.T) {
	c, dir := bare(t, true), smallCatalog(t)
	c.RunOperator(t, config.Shipped(), "--catalog-dir="+dir)
	c.Install(t, `spec: {upgrades: {approval: Manual},
  components: {kubevirt: {version: v1.7.1}, cdi: {version: v1.65.0}}}`)
	rounds, refused := map[bool]uint64{false: 12, true: 150}[h.IsThorough()], uint64(0)
	for seed := range rounds {
		c.Settle(t)
		edited, edits := c.Get(t, h.HC()), editAtRandom(t, rand.New(rand.NewPCG(seed, 0)))
		jsontree.Merge(edited.Object, edits)
		releases.Write(t, dir, "edit.json", jsontree.Text(edited.Object))
		output, _ := hcoctl(t, c, "diff", "-o", "json", "-f", dir+"/edit.json", "--catalog-dir", dir)
		if strings.Contains(output, "is a downgrade") {
			refused++ // An earlier round has upgraded past this version, and diff gives no report of what is refused.
			continue
		}
		var foretold preview.Report
		_, report, _ := strings.Cut(output, "{\n") // Warnings come first.
		if err := json.Unmarshal([]byte("{"+report), &foretold); err != nil {
			t.Fatalf("seed %d: %v\n%s", seed, err, output)
		}
		before := contentOf(t, c)
		c.Patch(t, h.HC(), jsontree.Text(edits))
		h.Eventually(t, func() error {
			c.AwaitAvailable(t)
			c.Settle(t)
			if err := compare(foretold, before, contentOf(t, c)); err != nil {
				return fmt.Errorf("seed %d, with %s: %w", seed, jsontree.Text(edits), err)
			}
			return nil
		})
	}
	if refused > rounds/4 {
		t.Errorf("%d of %d edits were refused as downgrades, and so compared nothing", refused, rounds)
	}
}

func editAtRandom(t *testing.T, random *rand.Rand) jsontree.Object {
	edits, paths := jsontree.Object{}, slices.Sorted(maps.Keys(knobs))
	for range 1 + random.IntN(4) {
		path := paths[random.IntN(len(paths))]
		values := append([]string{"null"}, slices.Repeat(knobs[path], 2)...)
		jsontree.Set(edits, "spec."+path, h.Parse(t, "value: "+values[random.IntN(len(values))])[0].Object["value"])
	}
	return edits
}

// compare holds a report against which objects changed, against their new values, and against the pods that restarted.
func compare(foretold preview.Report, before, after map[string]jsontree.Object) (err error) {
	written, expected, restarts := map[string]string{}, map[string]string{}, sets.New[string]()
	for _, component := range foretold.Components {
		for _, restart := range component.Restarts {
			restarts.Insert("Deployment " + restart.Pods)
		}
	}
	for name := range sets.KeySet(before).Union(sets.KeySet(after)) {
		switch was, is := before[name], after[name]; {
		case was == nil:
			written[name] = "Create"
		case is == nil:
			written[name] = "Delete"
		case !jsontree.Equal(was, is):
			written[name] = "Update"
			restarted := !jsontree.Equal(jsontree.Get[any](was, "spec.template"), jsontree.Get[any](is, "spec.template"))
			if restarted != restarts.Has(name) {
				err = errors.Join(err, fmt.Errorf("the pods of %s restarted: %t", name, restarted))
			}
		}
	}
	for _, write := range foretold.Objects {
		name := write.Kind + " " + write.Name
		if write.Kind == "CustomResourceDefinition" {
			continue
		}
		if expected[name] = write.Action; write.Action != "Update" || after[name] == nil {
			continue
		}
		for _, change := range jsontree.Diff(nil, write.Before, write.After) {
			if live, _ := change.Path.In(after[name]); !isWithin(change.To, live) {
				err = errors.Join(err, fmt.Errorf("%s has %v at %s, not %v", name, live, change.Path, change.To))
			}
		}
	}
	return errors.Join(err, h.Equal(written, expected))
}

// isWithin allows for the defaults that the API server adds.
func isWithin(foretold, live any) bool {
	var decoded any
	_ = jsontree.Convert(foretold, &decoded)
	if foretold == nil {
		return jsontree.IsZero(live) || jsontree.IsEmptyObject(live)
	}
	return !slices.ContainsFunc(jsontree.Diff(nil, decoded, live), func(c jsontree.Change) bool { return c.From != nil })
}
