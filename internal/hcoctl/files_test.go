package hcoctl_test

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hyperconverged-operator/hyperconverged/internal/hcoctl/offline"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/pkg/operands"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

func TestLimitsAreNamed(t *testing.T) {
	overrides := func(value string) string { return v1 + "spec: {components: {cdi: {overrides: {a: " + value + "}}}}\n" }
	list := func(length int) string { return "[" + strings.Repeat("1,", length) + "]" }
	for want, file := range map[string]string{
		"levels deep, and the limit is 64":       overrides(strings.Repeat("[", 100) + strings.Repeat("]", 100)),
		"a file's limit of 200 levels":           overrides(strings.Repeat("[", 9000) + strings.Repeat("]", 9000)),
		"values, and the limit is 10000":         overrides(list(10_000)),
		"values, and the limit is 200000":        overrides(list(200_000)),
		"as JSON, and the limit is 512 KiB":      overrides(strings.Repeat("x", 512<<10)),
		"51 HyperConvergeds, and the limit is 5": strings.Repeat(v1+"---\n", 51),
		"2 HyperConvergeds has 12":               strings.Repeat(overrides(list(6000))+"---\n", 2),
	} {
		for _, line := range []string{"lint", "render", "convert --to v1beta1"} {
			t.Run(line+" "+want, func(t *testing.T) {
				run(t, file, append(strings.Fields(line), "-f", "-")...).expect(t, 1, want)
			})
		}
	}
}

func TestManyHintsHideNoError(t *testing.T) {
	var file strings.Builder
	file.WriteString(v1 + "spec:\n  components:\n    kubevirt:\n      overrides:\n")
	for i := range 150 {
		fmt.Fprintf(&file, "        field%d: 1\n", i)
	}
	crds := t.TempDir()
	write(t, crds, "cdi.yaml", cdiCRD("imagePullPolicy"))
	got := run(t, file.String()+"    cdi: {overrides: {colour: red}}", "lint", "-f", "-", "--crds", crds)
	got.expect(t, 1, ":159: error: spec.components.cdi.overrides.colour", "<stdin>: hint: at least 50 more are not listed")
	h.Check(t, h.Equal(strings.Count(got.out, "\n"), 102))
}

func TestConvertMovesRetiredGates(t *testing.T) {
	old := v1beta1 + `spec:
  enableApplicationAwareQuota: false
  featureGates: {enableCommonBootImageImport: false, deployVmConsoleProxy: true, enableApplicationAwareQuota: true}`
	converted := run(t, old, "convert", "-f", "-", "--to", "v1").expect(t, 0,
		":7: warning: spec.featureGates.deployVmConsoleProxy: retired, and had no effect")
	for path, want := range map[string]bool{
		"spec.workloadSources.enableCommonBootImageImport": false,
		"spec.deployment.deployVmConsoleProxy":             true,
		"spec.deployment.applicationAwareConfig.enable":    false, // The field was set, and so was in force.
	} {
		h.Check(t, h.Equal(jsontree.Get[any](h.Parse(t, converted.out)[0].Object, path), want))
	}
}

func TestEnvFiles(t *testing.T) {
	render := func(env string) result {
		return run(t, v1, "render", "-f", "-", "--env", write(t, t.TempDir(), "env", env))
	}
	want := render("KVM_EMULATION: true\nHCO_KV_IO_VERSION: '1.20'\nSMBIOS: |-\n  Family: Ours\n  Product: Lab\n").specs(t)
	const lines = "# The lab.\n\nKVM_EMULATION=true\nexport HCO_KV_IO_VERSION=1.20\nSMBIOS=\"Family: Ours\n" +
		"Product: Lab\"\nAPP=OPERATOR\n"
	for _, env := range []string{
		lines, strings.Replace(lines, "\n", "\r", 3), "\ufeff" + strings.ReplaceAll(lines, "\n", "\r\n"),
	} {
		got := render(env)
		h.Check(t, h.Equal(got.specs(t), want))
		h.Check(t, h.Equal(got.errOut, ""))
	}
	render("KVM_EMULATON: true").expect(t, 1, "reads no variable KVM_EMULATON; did you mean KVM_EMULATION?")
	render("kvm_emulation=true").expect(t, 1, "did you mean KVM_EMULATION?")
	render("").expect(t, 0, "warning: the file sets no variable")
	render("EDITOR=vi").expect(t, 0, "warning: the operator does not read EDITOR")
	render("APP=OPERATOR\nKVM_EMULATION").expect(t, 1, "each line must be NAME=value")
}

func TestEveryVariableThatIsReadIsKnown(t *testing.T) {
	known, read := offline.Variables(operands.All()), 0
	for _, folder := range []string{"cmd", "controllers", "internal", "pkg"} {
		h.Check(t, filepath.WalkDir(filepath.Join(h.Root(), folder), func(path string, _ fs.DirEntry, err error) error {
			if err != nil || filepath.Ext(path) != ".go" {
				return err
			}
			for _, match := range regexp.MustCompile(`[eE]nv\.Get\("(\w+)"\)`).FindAllStringSubmatch(h.ReadFile(t, path), -1) {
				read++
				if !slices.Contains(known, match[1]) {
					t.Errorf("%s reads %s, which config.Names lacks", path, match[1])
				}
			}
			return nil
		}))
	}
	if read == 0 {
		t.Error("no variable was found in the source")
	}
}

func TestAHyperConvergedWithinAPolicy(t *testing.T) {
	const policy = `apiVersion: policy.open-cluster-management.io/v1
kind: Policy
spec:
  policy-templates:
  - objectDefinition:
      apiVersion: policy.open-cluster-management.io/v1
      kind: ConfigurationPolicy
      spec:
        object-templates:
        - complianceType: mustnothave
          objectDefinition: {apiVersion: hco.kubevirt.io/v1, kind: HyperConverged, metadata: {name: other}}
        - complianceType: musthave
          objectDefinition:
            apiVersion: hco.kubevirt.io/v1beta1
            kind: HyperConverged
            metadata: {name: kubevirt-hyperconverged}
            spec:
              defaultCPUModel: Haswell
`
	h.Check(t,
		h.Equal(jsontree.Get[any](run(t, policy, "render", "-f", "-").specs(t), "KubeVirt.configuration.cpuModel"),
			"Haswell"))
	run(t, strings.Replace(policy, "CPU", "Cpu", 1), "lint", "-f", "-").expect(t, 1, ":18: error: spec.defaultCpuModel")
	raw, _, _ := strings.Cut(policy, "object-templates:")
	run(t, raw+"object-templates-raw: '{{ range $x }} kind: HyperConverged'", "lint", "-f", "-").expect(t, 1,
		":9: error", "only a cluster can fill in")
}
