// Package self holds the names by which the operator, hcoctl and the manifests know each other.
package self

import hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"

// FleetFinalizer keeps a deleted FleetSource until what it gave the cluster has been withdrawn.
const FleetFinalizer = "fleet.hco.kubevirt.io/withdraw"

// What they must agree on.
const (
	// Name is the value of our pods' label "name", and the name of our ServiceAccount, roles and webhook configurations.
	Name = "hyperconverged-cluster-operator"
	// Deployment and Lease have upstream's names: OLM then replaces its pods with ours, and only one of the two leads.
	Deployment = "hco-operator"
	Lease      = Name + "-lock"

	// MetricsPort and ProbePort are where the operator listens in a pod.
	MetricsPort = 8443
	ProbePort   = 6060

	// Namespace is where the operator and the HyperConverged go if nothing names another.
	Namespace = "kubevirt-hyperconverged"
	// CommandLine is the field manager of what hcoctl writes.
	CommandLine = "hcoctl"
	// PriorityClass is KubeVirt's. We keep it, as it must exist before any release and outlive them all.
	PriorityClass = "kubevirt-cluster-critical"
	// Downloads names the virtctl downloads' objects, and upstream's Deployment that served them.
	Downloads = "hyperconverged-cluster-cli-download"

	// CatalogDir is where the image has the catalog.
	CatalogDir = "/catalog"
)

// The product that our objects are part of, and the label that tells their role in it.
const (
	Product   = "hyperconverged-cluster"
	RoleLabel = "app.kubernetes.io/component"
)

// Labels returns those that every object with a role has, whoever writes it.
func Labels(role string) map[string]string {
	return map[string]string{"app": hcov1.Name, "app.kubernetes.io/part-of": Product, RoleLabel: role}
}

// What OpenShift is told on our namespace and on our ClusterServiceVersion, by the bundle and then by the operator.
const (
	ClusterMonitoringLabel         = "openshift.io/cluster-monitoring"
	NodeSelectorAnnotation         = "openshift.io/node-selector"
	DisableOperandDeleteAnnotation = "console.openshift.io/disable-operand-delete"
)

// UpstreamDeployments are those that only upstream has. Its manifests and its OLM bundle name them differently.
var UpstreamDeployments = []string{Name, "hyperconverged-cluster-webhook", "hco-webhook"}

// HistoryAnnotation holds the HyperConverged's last changes, as gzipped JSON in base64. Admission writes it with each
// edit, from the stored object's own, so whatever a request says in it is discarded.
const HistoryAnnotation = "hco.kubevirt.io/history"
