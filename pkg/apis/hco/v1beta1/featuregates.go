package v1beta1

// FeatureGates switches optional features.
type FeatureGates struct {
	// decentralizedLiveMigration allows live migration between namespaces and clusters.
	// +optional
	// +default=true
	DecentralizedLiveMigration *bool `json:"decentralizedLiveMigration,omitempty"`

	// declarativeHotplugVolumes hot-plugs volumes when a virtual machine's spec changes.
	// +optional
	// +default=true
	DeclarativeHotplugVolumes *bool `json:"declarativeHotplugVolumes,omitempty"`

	// alignCPUs rounds dedicated CPUs up to an even number when the emulator thread is isolated.
	// +optional
	// +default=false
	AlignCPUs *bool `json:"alignCPUs,omitempty"`

	// containerPathVolumes shares paths of a virtual machine's pod with its guest.
	// +optional
	// +default=false
	ContainerPathVolumes *bool `json:"containerPathVolumes,omitempty"`

	// deployKubeSecondaryDNS runs a name server for secondary interfaces.
	// +optional
	// +default=false
	DeployKubeSecondaryDNS *bool `json:"deployKubeSecondaryDNS,omitempty"`

	// downwardMetrics lets guests read some metrics of their host.
	// +optional
	// +default=false
	DownwardMetrics *bool `json:"downwardMetrics,omitempty"`

	// incrementalBackup allows backups of changed blocks only.
	// +optional
	// +default=false
	IncrementalBackup *bool `json:"incrementalBackup,omitempty"`

	// objectGraph serves the list of objects that a virtual machine depends on.
	// +optional
	// +default=false
	ObjectGraph *bool `json:"objectGraph,omitempty"`

	// disableMDevConfiguration is the opposite of v1's spec.virtualization.mediatedDevicesConfiguration.enabled.
	// +optional
	DisableMDevConfiguration *bool `json:"disableMDevConfiguration,omitempty"`

	// persistentReservation is v1's spec.storage.persistentReservationConfiguration.enabled.
	// +optional
	PersistentReservation *bool `json:"persistentReservation,omitempty"`

	// enableMultiArchBootImageImport is v1's spec.workloadSources.enableMultiArchBootImageImport.
	// +optional
	EnableMultiArchBootImageImport *bool `json:"enableMultiArchBootImageImport,omitempty"`

	// enableCommonBootImageImport has no effect here: use spec.enableCommonBootImageImport.
	// +optional
	EnableCommonBootImageImport *bool `json:"enableCommonBootImageImport,omitempty"`

	// deployVmConsoleProxy has no effect here: use spec.deployVmConsoleProxy.
	// +optional
	DeployVMConsoleProxy *bool `json:"deployVmConsoleProxy,omitempty"`

	// enableApplicationAwareQuota has no effect here: use spec.enableApplicationAwareQuota.
	// +optional
	EnableApplicationAwareQuota *bool `json:"enableApplicationAwareQuota,omitempty"`

	// withHostPassthroughCPU is retired: it has no effect and is not stored.
	// +optional
	WithHostPassthroughCPU *bool `json:"withHostPassthroughCPU,omitempty"`

	// deployTektonTaskResources is retired: it has no effect and is not stored.
	// +optional
	DeployTektonTaskResources *bool `json:"deployTektonTaskResources,omitempty"`

	// nonRoot is retired: it has no effect and is not stored.
	// +optional
	NonRoot *bool `json:"nonRoot,omitempty"`

	// enableManagedTenantQuota is retired: it has no effect and is not stored.
	// +optional
	EnableManagedTenantQuota *bool `json:"enableManagedTenantQuota,omitempty"`

	// deployKubevirtIpamController is retired: it has no effect and is not stored.
	// +optional
	DeployKubeVirtIPAMController *bool `json:"deployKubevirtIpamController,omitempty"`

	// autoResourceLimits is retired: it has no effect and is not stored.
	// +optional
	AutoResourceLimits *bool `json:"autoResourceLimits,omitempty"`

	// primaryUserDefinedNetworkBinding is retired: it has no effect and is not stored.
	// +optional
	PrimaryUserDefinedNetworkBinding *bool `json:"primaryUserDefinedNetworkBinding,omitempty"`

	// videoConfig is retired: it has no effect and is not stored.
	// +optional
	VideoConfig *bool `json:"videoConfig,omitempty"`
}
