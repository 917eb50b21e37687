package storage

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/kinds"
	"github.com/hyperconverged-operator/hyperconverged/internal/lib/storageclass"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/testenv/standin"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
	h "github.com/hyperconverged-operator/hyperconverged/tests/harness"
	"github.com/hyperconverged-operator/hyperconverged/tests/releases"
)

var (
	longhornClass, nfsClass = kinds.StorageClass.Object("", "longhorn-vms"), kinds.StorageClass.Object("", "nfs-vms")
	longhornManager         = kinds.DaemonSet.Object("longhorn-system", "longhorn-manager")
	nfsController           = kinds.Deployment.Object("kube-system", "csi-nfs-controller")
)

const nfs = `nfs: {parameters: {server: filer.example.org, share: "/vms: ${NAMESPACE}"}}`

// startWithDrivers has the drivers' published releases, unchanged, and a copy of Longhorn's as two later ones.
func startWithDrivers(t *testing.T) (c cluster, catalog string) {
	t.Parallel()
	catalog = t.TempDir()
	h.Check(t, os.CopyFS(catalog, os.DirFS(h.Recorded(t, "drivers"))))
	published := h.ReadFile(t, filepath.Join(catalog, "longhorn", "v1.12.1", "operator.yaml"))
	for _, version := range []string{"v1.13.0", "v1.14.0"} {
		releases.Write(t, catalog, "longhorn/"+version+"/operator.yaml", strings.ReplaceAll(published, "v1.12.1", version))
	}
	c = cluster{Cluster: h.Start(t, h.Options{})}
	c.RunStandIns(t, standin.Options{Kubelet: true})
	c.operator = c.RunOperator(t, map[string]string{"HTTPS_PROXY": "http://proxy.example.org:3128"},
		"--catalog-dir="+catalog)
	return c, catalog
}

// playLonghorn stands in for its manager, which makes the CSIDriver and the CSI pods.
func (c cluster) playLonghorn(t *testing.T) {
	c.Create(t, h.Parse(t, "{apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: driver.longhorn.io}}")...)
	for name, kind := range map[string]string{
		"longhorn-csi-plugin": "DaemonSet", "csi-attacher": "Deployment", "csi-provisioner": "Deployment",
	} {
		c.Create(t, h.Parse(t, fmt.Sprintf(`{apiVersion: apps/v1, kind: %s, metadata: {name: %s, namespace: longhorn-system},
  spec: {selector: {matchLabels: {a: b}},
    template: {metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}`,
			kind, name))...)
	}
}

// diff returns what `hcoctl diff` says of a HyperConverged.
func (c cluster) diff(t *testing.T, wanted *unstructured.Unstructured) string {
	diff := exec.CommandContext(t.Context(), h.Binary(t, "hcoctl"), "diff", "-f", "-", "--kubeconfig", c.KubeconfigFile(t))
	diff.Stdin = strings.NewReader(jsontree.Text(wanted.Object))
	output, _ := diff.CombinedOutput()
	return string(output)
}

func (c cluster) awaitVMDefault(t *testing.T, want string) {
	t.Helper()
	h.Eventually(t, func() error {
		var marked []string
		for _, class := range c.List(t, kinds.StorageClass, "") {
			if class.GetAnnotations()[storageclass.VMDefaultAnnotation] == "true" {
				marked = append(marked, class.GetName())
			}
		}
		return h.Equal(marked, []string{want})
	})
}

func TestLonghornAndNFSFromTheirPublishedReleases(t *testing.T) {
	c, catalog := startWithDrivers(t)
	h.Check(t, h.Equal(c.Install(t, "").Component("longhorn").Name, ""))
	h.Check(t, h.Contains(fmt.Sprint(c.TryPatch(t, h.HC(), "spec: {components: {nfs: {parameters: {sever: a}}}}")),
		"parameters.sever", "parameters.server: Required", "parameters.share: Required"))
	refusal := c.TryPatch(t, h.HC(), "spec: {components: {longhorn: {parameters: {replicas: two}}}}")
	h.Check(t, h.Contains(fmt.Sprint(refusal), `parameters.replicas: Invalid value: "two"`, "from 1 to 20"))
	refusal = c.TryPatch(t, h.HC(), "spec: {components: {nfs: {parameters: {server: 'filer:/vms', share: /vms}}}}")
	h.Check(t, h.Contains(fmt.Sprint(refusal), `parameters.server: Invalid value: "filer:/vms"`, "without a folder"))

	c.Patch(t, h.HC(), "spec: {components: {longhorn: {version: v1.12.1}, "+nfs+"}, deployment: "+
		"{imageMirrors: [{source: docker.io, mirror: mirror.example.org}]}}")
	c.awaitState(t, "nfs", hcov1.ComponentReady)
	c.awaitState(t, "longhorn", hcov1.ComponentProgressing, "longhorn-csi-plugin does not exist yet")
	c.playLonghorn(t)
	c.awaitState(t, "longhorn", hcov1.ComponentReady)
	c.AwaitField(t, longhornClass, "parameters.migratable", "true")
	c.AwaitField(t, nfsClass, "parameters.share", "/vms: ${NAMESPACE}")
	c.awaitVMDefault(t, longhornClass.GetName())
	labelsOf := func(name string) string { return fmt.Sprint(c.Get(t, kinds.Namespace.Object("", name)).GetLabels()) }
	h.Check(t, errors.Join(h.Contains(labelsOf("longhorn-system"), "enforce:privileged"),
		h.Equal(labelsOf("kube-system"), "map[kubernetes.io/metadata.name:kube-system]")))
	pods := fmt.Sprint(c.List(t, kinds.DaemonSet, "longhorn-system"), c.List(t, kinds.Deployment, "longhorn-system"))
	h.Check(t, errors.Join(h.Contains(pods, "mirror.example.org/longhornio/longhorn-engine:v1.12.1"),
		h.Equal(strings.Contains(pods, "docker.io/longhornio"), false),
		h.Equal(strings.Contains(fmt.Sprint(c.Get(t, longhornManager)), "proxy.example.org"), false)))
	h.Check(t, h.Equal(len(c.RequestsDuring(t, func() {})), 0))

	c.testLonghornsHealth(t, catalog)
	c.testUpgradeAndRemoval(t)
}

func (c cluster) testLonghornsHealth(t *testing.T, catalog string) {
	nodes := h.Parse(t, h.ReadFile(t, filepath.Join(catalog, "longhorn", "v1.12.1", "status.yaml")))
	for _, node := range nodes {
		status := jsontree.Text(jsontree.Object{"conditions": jsontree.Get[any](node.Object, "status.conditions")})
		c.Create(t, node)
		c.PatchStatus(t, node, status)
	}
	status := c.awaitState(t, "longhorn", hcov1.ComponentDegraded, "node no-nfs", "nfs-common", "node down")
	h.Check(t, status.Has("Available", "True", ""))
	output, _ := exec.CommandContext(t.Context(), h.Binary(t, "hcoctl"), "check", "--kubeconfig",
		c.KubeconfigFile(t)).Output()
	h.Check(t, h.Contains(string(output), "Driver longhorn is Degraded", "iscsiadm"))
	c.Delete(t, nodes[1:]...)
	c.awaitState(t, "longhorn", hcov1.ComponentReady)
}

func (c cluster) testUpgradeAndRemoval(t *testing.T) {
	// One of three nodes is dead throughout.
	c.PatchStatus(t, kinds.DaemonSet.Object("longhorn-system", "longhorn-csi-plugin"),
		"{desiredNumberScheduled: 3, updatedNumberScheduled: 2, numberAvailable: 2}")
	c.awaitState(t, "longhorn", hcov1.ComponentReady, "longhorn-csi-plugin has 2 of 3")
	c.Warnings()
	c.Patch(t, h.HC(), "spec: {components: {longhorn: {version: v1.14.0}}}")
	h.Check(t, h.Contains(fmt.Sprint(c.Warnings()), "v1.13.0"))
	c.AwaitStatus(t, func(s h.Status) error { return h.Equal(s.Component("longhorn").ObservedVersion, "v1.14.0") })

	theirs := component.StorageClass("theirs", "example.org", nil, false)
	theirs.SetAnnotations(map[string]string{storageclass.VMDefaultAnnotation: "true"})
	c.Create(t, theirs)
	c.awaitVMDefault(t, "theirs")
	c.Patch(t, h.HC(), "spec: {components: {nfs: {parameters: {share: /other}}}}")
	c.AwaitField(t, nfsClass, "parameters.share", "/other")

	volume := releases.Volume(t, "disk", "nfs.csi.k8s.io")
	c.Create(t, volume)
	const removal = "spec: {components: {nfs: null, longhorn: null}}"
	h.Check(t, h.Contains(fmt.Sprint(c.TryPatch(t, h.HC(), removal)), "PersistentVolumes use it"))
	releases.DeleteVolume(t, c.Cluster, volume)
	wanted := c.Get(t, h.HC())
	delete(wanted.Object["spec"].(jsontree.Object), "components")
	foretold := c.diff(t, wanted)
	h.Check(t, errors.Join(
		h.Contains(foretold, "removes longhorn. Its pods and its data stay", "removes nfs. No volume is deleted"),
		h.Equal(strings.Contains(foretold, longhornManager.GetName()), false)))
	c.Patch(t, h.HC(), removal)
	c.AwaitGone(t, nfsClass, nfsController, kinds.DaemonSet.Object("kube-system", "csi-nfs-node"), longhornClass,
		kinds.CSIDriver.Object("", "nfs.csi.k8s.io"))
	c.awaitState(t, "longhorn", hcov1.ComponentNotInstalled, "deleting-confirmation-flag")
	h.Check(t, h.Equal(strings.Contains(c.diff(t, wanted), "removes"), false))
	c.Uninstall(t)
	h.Check(t, h.Equal(c.Get(t, longhornManager) != nil && c.Get(t, kinds.Namespace.Object("", "kube-system")) != nil,
		true))
}

func TestSomeoneElsesLonghornIsLeftAlone(t *testing.T) {
	c, catalog := startWithDrivers(t)
	c.Create(t, h.Parse(t, h.ReadFile(t, filepath.Join(catalog, "longhorn", "v1.12.1", "operator.yaml")))...)
	c.Install(t, "")
	writes := h.Writes(c.RequestsDuring(t, func() {
		c.Patch(t, h.HC(), "spec: {components: {longhorn: {}}}") // Its manager has yet to make the CSIDriver.
		c.awaitState(t, "longhorn", hcov1.ComponentDegraded, "installed by someone else")
		c.playLonghorn(t)
		c.Patch(t, h.HC(), "spec: {components: {longhorn: {operator: Bundled}}}")
		c.awaitState(t, "longhorn", hcov1.ComponentDegraded, "installed by someone else")
		c.Patch(t, h.HC(), "spec: {components: {longhorn: null}}")
	}))
	h.Check(t, h.Equal(strings.Contains(fmt.Sprint(writes), "longhorn"), false))

	writes = h.Writes(c.RequestsDuring(t, func() {
		c.Patch(t, h.HC(), "spec: {components: {longhorn: {operator: External}}}")
		c.awaitState(t, "longhorn", hcov1.ComponentReady)
		c.awaitVMDefault(t, longhornClass.GetName())
	}))
	h.Check(t, h.Equal(strings.Contains(fmt.Sprint(writes), "longhorn-system"), false))
}

func TestOwnBootImagesAreImportedThroughCDI(t *testing.T) {
	t.Parallel()
	c := cluster{Cluster: h.Start(t, h.Options{})}
	h.Check(t, c.InstallCRDs(standin.CRD(kinds.DataImportCron)))
	c.RunStandIns(t, standin.Options{Kubelet: true})
	c.RunOperator(t, nil)
	c.Install(t, "")
	h.Check(t, h.Equal(len(c.List(t, kinds.DataImportCron, "")), 0))

	const spec = `spec: {workloadSources: {dataImportCronTemplates: [{metadata: {name: debian, namespace: default},
  spec: {managedDataSource: debian, importsToKeep: 3, schedule: "0 3 * * 1", template: {spec: {
    source: {registry: {url: "docker://quay.io/containerdisks/debian:13"}},
    storage: {resources: {requests: {storage: 5Gi}}}}}}}]}}`
	h.Check(t, h.Contains(c.diff(t, h.NewHC(t, spec)), "DataImportCron", "claim 5Gi of storage, and 15Gi"))

	cron := kinds.DataImportCron.Object("default", "debian")
	c.Patch(t, h.HC(), spec)
	c.AwaitField(t, cron, "spec.managedDataSource", "debian")
	c.awaitState(t, "boot-images", hcov1.ComponentReady)
	h.Check(t, h.Equal(len(c.List(t, kinds.DataImportCron, "")), 1))
	h.Check(t, h.Contains(c.diff(t, h.NewHC(t, "")), "CDI would delete the imported disks of debian"))
	c.Patch(t, h.HC(), "spec: {workloadSources: {dataImportCronTemplates: null}}")
	c.AwaitGone(t, cron)
}
