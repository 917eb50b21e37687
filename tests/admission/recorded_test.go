// Package admission tests the webhooks as a client of the API server meets them.
package admission

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/testenv/standin"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

// firstColumn returns the fields that a recording names, if the file exists.
func firstColumn(t *testing.T, path string) []string {
	if _, err := os.Stat(path); err != nil {
		return nil
	}
	var fields []string
	for line := range strings.Lines(h.ReadFile(t, path)) {
		field, _, _ := strings.Cut(line, "\t")
		fields = append(fields, field)
	}
	return fields
}

func TestAgainstRecordings(t *testing.T) {
	t.Parallel()
	c := h.Start(t, h.Options{RealCRDs: true, CRDs: standin.CertManagerCRDs()})
	c.RunOperator(t, h.ReadEnv(t, h.Recorded(t, "kubernetes", "env.yaml")))

	try := func(t *testing.T, dir string) (warnings string, err error) {
		c.Warnings()
		object := h.Parse(t, h.ReadFile(t, filepath.Join(dir, "input.yaml")))[0]
		if object.GetNamespace() != h.Namespace {
			object.SetNamespace("default") // One that exists.
		}
		err = c.Client.Create(t.Context(), object, client.DryRunAll)
		return strings.Join(c.Warnings(), "\n"), err
	}
	each := func(folder string, check func(t *testing.T, dir string)) {
		dirs, err := filepath.Glob(h.Recorded(t, "kubernetes", folder, "*"))
		if err != nil || len(dirs) == 0 {
			t.Fatalf("no %s cases: %v", folder, err)
		}
		for _, dir := range dirs {
			t.Run(folder+"/"+filepath.Base(dir), func(t *testing.T) { check(t, dir) })
		}
	}

	each("rejected", func(t *testing.T, dir string) {
		_, err := try(t, dir)
		h.Check(t, h.Contains(fmt.Sprint(err), firstColumn(t, filepath.Join(dir, "cause.txt"))[0]))
	})
	each("accepted", func(t *testing.T, dir string) {
		if _, err := os.Stat(filepath.Join(dir, "env.yaml")); err == nil {
			return // It is for another operator; the tests of reconciling create it.
		}
		warnings, err := try(t, dir)
		h.Check(t, err)
		fields := firstColumn(t, filepath.Join(dir, "warnings.txt"))
		if strings.Contains(h.ReadFile(t, filepath.Join(dir, "input.yaml")), "parallelMigrationsPerCluster: 0") {
			fields = append(fields, "parallelMigrationsPerCluster") // Upstream is silent, though no VM can then migrate.
		}
		h.Check(t, h.Contains(warnings, fields...))
		if len(fields) == 0 && warnings != "" && !strings.Contains(warnings, "retired") {
			t.Errorf("needless warnings: %s", warnings)
		}
	})

	t.Run("a cipher that an operand's schema lacks is refused on create", func(t *testing.T) {
		_, err := try(t, h.Recorded(t, "kubernetes", "faults", "v1-tls-cipher-refused-by-operand"))
		h.Check(t,
			h.Contains(fmt.Sprint(err), "spec.security.tlsSecurityProfile", "NetworkAddonsConfig", "DHE-RSA-AES128-GCM-SHA256"))
	})
	t.Run("a mistyped patch warns", func(t *testing.T) {
		warnings, err := try(t, h.Recorded(t, "kubernetes", "faults", "v1-patch-unknown-field"))
		h.Check(t, err)
		h.Check(t, h.Contains(warnings, "kubevirt.kubevirt.io/jsonpatch", "containerizeddataimporter.kubevirt.io/jsonpatch",
			"did you mean"))
	})
	t.Run("overrides meet KubeVirt's own schema", func(t *testing.T) {
		err := c.Client.Create(t.Context(), h.NewHC(t,
			"spec: {components: {kubevirt: {overrides: {configuration: {developerConfiguration: {useEmulaton: true}}}}}}"),
			client.DryRunAll)
		h.Check(t,
			h.Contains(fmt.Sprint(err), "spec.components.kubevirt.overrides.configuration.developerConfiguration.useEmulaton",
				"did you mean configuration.developerConfiguration.useEmulation?"))
	})
}
