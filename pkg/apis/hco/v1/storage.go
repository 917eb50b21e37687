package v1

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/runtime"
)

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

	// hostPathPools runs the hostpath provisioner, with a StorageClass for each pool. Its volumes are tied to a node,
	// so their virtual machines cannot migrate in the usual way.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=16
	// +kubebuilder:validation:XValidation:rule="self.all(a, self.exists_one(b, a.path == b.path))",message="each pool needs a path of its own"
	// +kubebuilder:validation:XValidation:rule="self.filter(p, has(p.default) && p.default).size() <= 1",message="only one pool can be the default"
	// +kubebuilder:validation:XValidation:rule="self.all(a, !has(a.storageClassName) || self.exists_one(b, a.storageClassName == (has(b.storageClassName) ? b.storageClassName : 'hostpath-' + b.name)))",message="each pool needs a StorageClass of its own"
	HostPathPools []HostPathPool `json:"hostPathPools,omitzero"`
}

// HostPathPool is a folder on every node that runs workloads.
type HostPathPool struct {
	// name identifies the pool.
	// +required
	// +kubebuilder:validation:MaxLength=50
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`
	Name string `json:"name"`

	// path is the folder, such as /var/hpvolumes. It is best on a disk of its own, as volumes can fill it.
	// +required
	// +kubebuilder:validation:MaxLength=255
	// +kubebuilder:validation:Pattern=`^/.+$`
	Path string `json:"path"`

	// storageClassName names its StorageClass. If omitted, that is hostpath- followed by the pool's name.
	// +optional
	// +kubebuilder:validation:MaxLength=253
	// +kubebuilder:validation:Pattern=`^[a-z0-9]([a-z0-9-]*[a-z0-9])?(\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*$`
	StorageClassName string `json:"storageClassName,omitempty"`

	// default makes that class the cluster's default.
	// +optional
	Default *bool `json:"default,omitempty"`

	// pvcTemplate is the spec of a claim that is made for each node and mounted at the path.
	// +optional
	// +kubebuilder:pruning:PreserveUnknownFields
	PVCTemplate *runtime.RawExtension `json:"pvcTemplate,omitempty"`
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
