package hcoctl

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/conversion"
	"github.com/hyperconverged-operator/hyperconverged/internal/testenv/standin"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
)

const header = "apiVersion: hco.kubevirt.io/v1\nkind: HyperConverged\nmetadata:\n  name: kubevirt-hyperconverged\n"

func TestDiff(t *testing.T) {
	t.Parallel()
	c := h.Start(t, h.Options{})
	u := reader(t, c)
	u.run(t, "", "diff", 2, "no HyperConverged")
	u.run(t, header, "diff -f -", 1, "+++ wanted/KubeVirt/", "shipped environment")

	// The operator's environment is not the shipped one, and CDI writes these durations back in another spelling.
	const respelled = "spec: {components: {cdi: {overrides: {customizeComponents: {patches: []}, extra: " +
		"{duration: 72h}}}}}\n"
	operator := c.RunOperator(t, map[string]string{"KVM_EMULATION": "true", "MACHINETYPE": "q35-own"})
	c.Create(t,
		h.Parse(t, "{apiVersion: v1, kind: ConfigMap, metadata: {name: env, namespace: "+h.Namespace+
			"}, data: {MACHINETYPE: q35-own}}")...)
	c.Create(t, deployment(t, "hco-operator", "hyperconverged-cluster-operator",
		`env: [{name: KVM_EMULATION, value: "true"}], envFrom: [{configMapRef: {name: env}}]`))
	c.RunStandIns(t, standin.Options{})
	c.Install(t, respelled)
	c.AwaitField(t, h.Operand("cdi"), "spec.extra.duration", "72h0m0s")

	t.Run("nothing differs", func(t *testing.T) {
		h.Check(t, h.Equal(u.run(t, "", "diff", 0, "No operand would change"), ""))
		u.run(t, header+respelled, "diff -f -", 0)
	})
	t.Run("a v1beta1 file keeps what it has no place for", func(t *testing.T) {
		older := strings.Replace(header, "/v1", "/v1beta1", 1) + "spec: {}\n"
		u.run(t, older, "diff -f -", 0)

		c.Settle(t)
		before, replacement := c.Get(t, h.HC()), h.Parse(t, older)[0]
		replacement.SetNamespace(h.Namespace)
		replacement.SetResourceVersion(before.GetResourceVersion())
		replacement.SetFinalizers(before.GetFinalizers())
		h.Check(t, c.Client.Update(t.Context(), replacement, client.DryRunAll))
		stored, err := conversion.ToV1(replacement.Object)
		h.Check(t, err)
		h.Check(t, h.Equal(jsontree.Get[any](stored, "spec.components"), field(t, c, h.HC(), "spec.components")))
	})
	t.Run("another environment", func(t *testing.T) {
		u.run(t, "MACHINETYPE: q35-own", "diff --env -", 1, "-      useEmulation: true")
	})
	t.Run("a file that changes, adds and removes", func(t *testing.T) {
		file := header + `spec:
  virtualization: {liveMigrationConfig: {progressTimeout: 7}}
  deployment: {applicationAwareConfig: {enable: true}}
  components: {migration: {managementState: Removed}, cdi: {managementState: Unmanaged}}`
		u.run(t, file, "diff -f -", 1, "-      progressTimeout: 150\n+      progressTimeout: 7\n", "+++ wanted/AAQ/",
			"MigController/migcontroller-kubevirt-hyperconverged: it would be deleted",
			"CDI/cdi-kubevirt-hyperconverged: it is paused")
		u.run(t, file, "diff -f - --color always", 1, "\x1b[32m+      progressTimeout: 7\x1b[0m")
	})
	t.Run("a file that would be refused", func(t *testing.T) {
		u.run(t, header+"spec: {security: {tlsSecurityProfile: {}}}", "diff -f -", 2,
			"<stdin>:5: spec.security.tlsSecurityProfile")
	})

	t.Run("a file for another namespace", func(t *testing.T) {
		u.run(t, header+"  namespace: elsewhere", "diff -f -", 2, "<stdin>:5: metadata.namespace", "must be "+h.Namespace)
	})

	operator.Kill()
	t.Run("the stored eviction strategy outlasts the topology", func(t *testing.T) {
		c.Delete(t, kinds.Node.Object("", "worker-0"), kinds.Node.Object("", "worker-1"))
		u.run(t, header+respelled, "diff -f -", 0)
	})
	t.Run("a hand edit", func(t *testing.T) {
		c.Patch(t, h.Operand("cnao"), `{metadata: {labels: {app: other, team: ours}}, spec: {note: "\e[2J"}}`)
		if out := u.run(t, "", "diff", 1, "-    app: other", "-  note:"); strings.Contains(out, "team") {
			t.Errorf("a label that is not ours is shown:\n%s", out)
		}
	})
	t.Run("a remove that upstream ignored", func(t *testing.T) {
		file := header + "  annotations:\n    kubevirt.kubevirt.io/jsonpatch: '" +
			`[{"op": "remove", "path": "/spec/configuration/seccompConfiguration"}]` + "'\n"
		c.Patch(t, h.Operand("kubevirt"), "metadata: {annotations: {hco.kubevirt.io/applied: null}}")
		u.run(t, file, "diff -f -", 1, `operation 1 (remove "/spec/configuration/seccompConfiguration")`,
			"would begin to act")
	})
}

func TestDiffSeesNoChangeInWhatUpstreamWrote(t *testing.T) {
	t.Parallel()
	c := h.Start(t, h.Options{RealCRDs: true, CRDs: standin.CertManagerCRDs()})
	u := reader(t, c)
	dirs, err := filepath.Glob(h.Recorded(t, "kubernetes", "accepted", "*"))
	if err != nil || len(dirs) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	var nodes string
	for _, dir := range h.Sample(dirs, 6) {
		fileOf := func(name string) string {
			if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
				return filepath.Join(dir, name)
			}
			return h.Recorded(t, "kubernetes", name)
		}
		read := func(name string) []*unstructured.Unstructured { return h.Parse(t, h.ReadFile(t, fileOf(name))) }
		if nodes != fileOf("nodes.yaml") {
			nodes = fileOf("nodes.yaml")
			c.SetNodes(t, read("nodes.yaml")...)
		}
		t.Run(filepath.Base(dir), func(t *testing.T) {
			recorded := append(read("expected.yaml"), h.NewHC(t, h.ReadFile(t, fileOf("stored.yaml"))))
			c.Create(t, recorded...)
			defer c.Delete(t, recorded...)
			if filepath.Base(dir) == h.UnlabelledWorkers {
				u.run(t, "", "diff --env "+fileOf("env.yaml"), 1, "-    replicas: 1")
				return
			}
			u.run(t, "", "diff --env "+fileOf("env.yaml"), 0)
		})
	}
}
