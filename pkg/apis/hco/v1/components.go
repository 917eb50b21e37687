package v1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

// Component is how one operand is managed.
//
// +kubebuilder:validation:XValidation:rule="!has(self.until) || (has(self.managementState) && self.managementState == 'Unmanaged')",message="until needs managementState: Unmanaged"
type Component struct {
	// managementState is Managed by default. An Unmanaged component is observed and not written, and holds back
	// upgrades. A Removed one is deleted, unless workloads depend on it.
	// +optional
	ManagementState ManagementState `json:"managementState,omitempty"`

	// until ends Unmanaged at this time. If omitted, it lasts until managementState is changed.
	// +optional
	Until *metav1.Time `json:"until,omitempty"`

	// featureGates switches the operand's own gates on or off, by their names. KubeVirt and CDI have gates.
	// +optional
	// +kubebuilder:validation:MaxProperties=128
	FeatureGates map[string]bool `json:"featureGates,omitzero"`

	// overrides is a JSON merge patch on the operand's spec, for what has no setting here. It is checked against the
	// operand's schema and does not taint the configuration. Objects merge, lists are replaced and null removes.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	Overrides *runtime.RawExtension `json:"overrides,omitempty"`
}

// ManagementState is whether the operator writes a component.
//
// +kubebuilder:validation:Enum=Managed;Unmanaged;Removed
type ManagementState string

// The management states.
const (
	Managed   ManagementState = "Managed"
	Unmanaged ManagementState = "Unmanaged"
	Removed   ManagementState = "Removed"
)
