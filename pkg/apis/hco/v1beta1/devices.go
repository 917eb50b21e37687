package v1beta1

// MediatedDevicesConfiguration says which mediated devices are created on the nodes.
//
// +kubebuilder:validation:XValidation:rule="(has(self.mediatedDeviceTypes) && size(self.mediatedDeviceTypes) > 0) || (has(self.mediatedDevicesTypes) && size(self.mediatedDevicesTypes) > 0)",message="mediatedDeviceTypes needs at least one entry"
type MediatedDevicesConfiguration struct {
	DeviceTypes `json:",inline"`

	// nodeMediatedDeviceTypes gives chosen nodes other types.
	// +optional
	// +listType=atomic
	NodeMediatedDeviceTypes []NodeMediatedDeviceTypes `json:"nodeMediatedDeviceTypes,omitzero"`
}

// NodeMediatedDeviceTypes gives chosen nodes their own mediated device types.
//
// +kubebuilder:validation:XValidation:rule="(has(self.mediatedDeviceTypes) && size(self.mediatedDeviceTypes) > 0) || (has(self.mediatedDevicesTypes) && size(self.mediatedDevicesTypes) > 0)",message="mediatedDeviceTypes needs at least one entry"
type NodeMediatedDeviceTypes struct {
	DeviceTypes `json:",inline"`

	// nodeSelector holds the labels that a node must have.
	// +required
	NodeSelector map[string]string `json:"nodeSelector"`
}

// DeviceTypes lists mediated device types under either of two spellings.
type DeviceTypes struct {
	// mediatedDeviceTypes lists the types to create, such as nvidia-222.
	// +optional
	// +listType=atomic
	MediatedDeviceTypes []string `json:"mediatedDeviceTypes,omitzero"`

	// mediatedDevicesTypes is an old spelling of mediatedDeviceTypes, and is stored as that.
	// +optional
	// +listType=atomic
	MediatedDevicesTypes []string `json:"mediatedDevicesTypes,omitzero"`
}
