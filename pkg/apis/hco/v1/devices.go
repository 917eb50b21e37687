package v1

// PermittedHostDevices lists the host devices that virtual machines may ask for.
type PermittedHostDevices struct {
	// pciHostDevices lists PCI devices to pass through.
	// +optional
	// +listType=map
	// +listMapKey=pciDeviceSelector
	PCIHostDevices []PCIHostDevice `json:"pciHostDevices,omitzero"`

	// usbHostDevices lists USB devices to pass through.
	// +optional
	// +listType=map
	// +listMapKey=resourceName
	USBHostDevices []USBHostDevice `json:"usbHostDevices,omitzero"`

	// mediatedDevices lists mediated devices, such as virtual GPUs.
	// +optional
	// +listType=map
	// +listMapKey=mdevNameSelector
	MediatedDevices []MediatedHostDevice `json:"mediatedDevices,omitzero"`
}

// HostDevice is what all kinds of host device share.
type HostDevice struct {
	// resourceName is the name by which a virtual machine asks for the device, such as example.com/gpu.
	// +required
	ResourceName string `json:"resourceName"`

	// externalResourceProvider says that a device plugin other than KubeVirt's advertises the device.
	// +optional
	ExternalResourceProvider bool `json:"externalResourceProvider,omitempty"`

	// disabled withdraws the device while keeping its entry.
	// +optional
	Disabled bool `json:"disabled,omitempty"`
}

// PCIHostDevice permits one model of PCI device.
type PCIHostDevice struct {
	HostDevice `json:",inline"`

	// pciDeviceSelector is the vendor and product ID, such as 10DE:1EB8.
	// +required
	PCIDeviceSelector string `json:"pciDeviceSelector"`
}

// USBHostDevice permits a group of USB devices under one resource name.
type USBHostDevice struct {
	HostDevice `json:",inline"`

	// selectors identifies the devices.
	// +optional
	// +listType=atomic
	Selectors []USBSelector `json:"selectors,omitzero"`
}

// USBSelector identifies one model of USB device.
type USBSelector struct {
	// vendor is the vendor ID in hexadecimal.
	// +required
	Vendor string `json:"vendor"`

	// product is the product ID in hexadecimal.
	// +required
	Product string `json:"product"`
}

// MediatedHostDevice permits one type of mediated device.
type MediatedHostDevice struct {
	HostDevice `json:",inline"`

	// mdevNameSelector is the type's name as its driver gives it, such as "GRID T4-1Q".
	// +required
	MDevNameSelector string `json:"mdevNameSelector"`
}

// MediatedDevicesConfiguration says which mediated devices are created on the nodes.
type MediatedDevicesConfiguration struct {
	// enabled set to false leaves mediated devices to another operator. Left out, KubeVirt creates them.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`

	// mediatedDeviceTypes lists the types to create on every node, such as nvidia-222.
	// +optional
	// +listType=atomic
	MediatedDeviceTypes []string `json:"mediatedDeviceTypes,omitzero"`

	// nodeMediatedDeviceTypes gives chosen nodes other types.
	// +optional
	// +listType=atomic
	NodeMediatedDeviceTypes []NodeMediatedDeviceTypes `json:"nodeMediatedDeviceTypes,omitzero"`
}

// NodeMediatedDeviceTypes gives chosen nodes their own mediated device types.
type NodeMediatedDeviceTypes struct {
	// nodeSelector holds the labels that a node must have.
	// +required
	NodeSelector map[string]string `json:"nodeSelector"`

	// mediatedDeviceTypes lists the types to create on those nodes.
	// +optional
	// +listType=atomic
	MediatedDeviceTypes []string `json:"mediatedDeviceTypes,omitzero"`
}
