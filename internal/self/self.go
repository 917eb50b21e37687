// Package self holds the names by which the operator and the manifests that install it know each other.
package self

// What the operator and its manifests must agree on.
const (
	// Name is the value of our pods' label "name", and the name of our ServiceAccount, roles and webhook configurations.
	Name = "hyperconverged-cluster-operator"
	// Deployment and Lease have upstream's names: OLM then replaces its pods with ours, and only one of the two leads.
	Deployment = "hco-operator"
	Lease      = Name + "-lock"

	// MetricsPort and ProbePort are where the operator listens in a pod.
	MetricsPort = 8443
	ProbePort   = 6060

	// CatalogDir is where the image has the catalog.
	CatalogDir = "/catalog"
)
