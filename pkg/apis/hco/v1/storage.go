package v1

import corev1 "k8s.io/api/core/v1"

// Storage sets how disks are imported and stored.
type Storage struct {
	// vmStateStorageClass is the storage class for persistent TPM and EFI state. Left out, KubeVirt chooses.
	// +optional
	VMStateStorageClass *string `json:"vmStateStorageClass,omitempty"`

	// scratchSpaceStorageClass is the storage class for temporary volumes of imports. Left out, CDI chooses.
	// +optional
	ScratchSpaceStorageClass *string `json:"scratchSpaceStorageClass,omitempty"`

	// storageImport sets how disk images are pulled from registries.
	// +optional
	StorageImport *StorageImport `json:"storageImport,omitempty"`

	// filesystemOverhead is the share of a file system volume that is kept free of the disk image. Left out, CDI's
	// default applies.
	// +optional
	FilesystemOverhead *FilesystemOverhead `json:"filesystemOverhead,omitempty"`

	// workloadResourceRequirements holds the requests and limits of the pods that import, clone and upload disks.
	// +optional
	WorkloadResourceRequirements *corev1.ResourceRequirements `json:"workloadResourceRequirements,omitempty"`

	// persistentReservationConfiguration lets guests take SCSI persistent reservations on shared disks.
	// +optional
	PersistentReservationConfiguration *PersistentReservationConfiguration `json:"persistentReservationConfiguration,omitempty"`
}

// StorageImport sets how disk images are pulled from registries.
type StorageImport struct {
	// insecureRegistries lists registries, as host or host:port, that are used without verifying TLS.
	// +optional
	// +listType=set
	InsecureRegistries []string `json:"insecureRegistries,omitzero"`
}

// Fraction is a number from 0 to 1 with up to three decimals, written as a string.
//
// +kubebuilder:validation:Pattern=`^(0(?:\.\d{1,3})?|1)$`
type Fraction string

// FilesystemOverhead is the share of a file system volume that is kept free of the disk image.
type FilesystemOverhead struct {
	// global is the share for all storage classes, from "0" to "1" with up to three decimals.
	// +optional
	Global Fraction `json:"global,omitempty"`

	// storageClass gives named storage classes another share.
	// +optional
	StorageClass map[string]Fraction `json:"storageClass,omitempty"`
}

// PersistentReservationConfiguration switches SCSI persistent reservations.
type PersistentReservationConfiguration struct {
	// enabled runs the reservation helper on the nodes. Left out, it is off.
	// +optional
	Enabled *bool `json:"enabled,omitempty"`
}
