package plugins_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/catalog"
	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/fleet/plugins"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/settings"
	fleetv1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/fleet/v1alpha1"
	"github.com/hyperconverged-operator/hyperconverged/pkg/operands"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
	"github.com/hyperconverged-operator/hyperconverged/tests/releases"
)

func TestFold(t *testing.T) {
	shelf, err := catalog.Open(releases.Catalog(t, "hostpath@v1.0.0", "hostpath@v1.1.0", "kubevirt@v1.7.0", "kubevirt@v1.9.0", "aaq@v1.0.0"))
	h.Check(t, err)
	running := func(name, operator, version string) string {
		return fmt.Sprintf("status: {components: [{name: %s, operator: %s, observedVersion: %s}]}", name, operator, version)
	}
	for name, c := range map[string]struct {
		hyperConverged, asked string
		lacksCRD              bool
		version, problem      string
	}{
		"turned on":             {asked: "hostpath@1.0.0", version: "v1.0.0"},
		"beside other settings": {hyperConverged: "spec: {components: {hostpath: {logLevel: Debug}}}", asked: "hostpath@v1.0.0", version: "v1.0.0"},
		"own version wins":      {hyperConverged: "spec: {components: {hostpath: {version: v1.1.0}}}", asked: "hostpath@v1.0.0", version: "v1.1.0"},
		"own removal wins":      {hyperConverged: "spec: {components: {hostpath: {managementState: Removed}}}", asked: "hostpath@v1.0.0"},
		"not allowed":           {asked: "cnao@v1.0.0", problem: "allowedPlugins does not list cnao"},
		"unknown":               {asked: "other@v1.0.0", problem: "no component other"},
		"no such release":       {asked: "hostpath@v2.0.0", problem: "no release v2.0.0"},
		"asked twice":           {asked: "hostpath@v1.0.0 hostpath@v1.1.0", version: "v1.0.0", problem: "plugin p0 asks for hostpath already"},
		"has its own switch":    {asked: "aaq@v1.0.0", version: "v1.0.0", problem: "aaq stays off"},
		"a downgrade":           {hyperConverged: running("hostpath", "Bundled", "v1.1.0"), asked: "hostpath@v1.0.0", version: "v1.1.0", problem: "downgrade"},
		"a step is missing":     {hyperConverged: running("kubevirt", "Bundled", "v1.7.0"), asked: "kubevirt@v1.9.0", version: "v1.7.0", problem: "through v1.8"},
		"someone else runs it":  {hyperConverged: running("hostpath", "External", "v0.5.0"), asked: "hostpath@v1.0.0", version: "v1.0.0", problem: "at v0.5.0"},
		"nobody would run it":   {asked: "cdi@v1.0.0", lacksCRD: true, problem: "neither installed nor ours"},
	} {
		t.Run(name, func(t *testing.T) {
			fleet := plugins.Fleet{
				Allowed:    map[string][]string{"hq": {"hostpath", "kubevirt", "cdi", "aaq", "other"}, "branch": {"cnao"}},
				Components: operands.All(), Catalog: shelf, HasCRD: func(kinds.Kind) bool { return !c.lacksCRD },
			}
			var plugin fleetv1.Plugin
			for i, asked := range strings.Fields(c.asked) {
				plugin.Name, plugin.Spec.Source = fmt.Sprint("p", i), "hq"
				plugin.Spec.Implementation, plugin.Spec.Version, _ = strings.Cut(asked, "@")
				fleet.Plugins = append(fleet.Plugins, plugin)
			}
			decoded, err := settings.Decode(h.NewHC(t, c.hyperConverged).Object)
			h.Check(t, err)
			before := decoded.DeepCopy()

			folded, problems := fleet.Fold(component.Input{Settings: decoded})
			h.Check(t, h.Equal(folded.Spec.Components[plugin.Spec.Implementation].Version, c.version))
			h.Check(t, h.Equal(len(problems) > 0, c.problem != ""))
			h.Check(t, h.Contains(fmt.Sprint(problems), c.problem))
			h.Check(t, h.Equal(decoded.HyperConverged, before))
		})
	}
}
