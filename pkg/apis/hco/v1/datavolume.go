package v1

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// The types of this file mirror CDI's DataVolume, which documents their fields. The operator only passes them on.

// DataVolumeTemplate is a DataVolume to create.
type DataVolumeTemplate struct {
	metav1.TypeMeta `json:",inline"`
	Metadata        TemplateMetadata `json:"metadata,omitempty"`
	Spec            DataVolumeSpec   `json:"spec"`
	Status          DataVolumeStatus `json:"status,omitempty"`
}

// DataVolumeSpec says where a disk comes from and how it is stored.
type DataVolumeSpec struct {
	Source             *DataVolumeSource                 `json:"source,omitempty"`
	SourceRef          *DataVolumeSourceRef              `json:"sourceRef,omitempty"`
	PVC                *corev1.PersistentVolumeClaimSpec `json:"pvc,omitempty"`
	Storage            *DataVolumeStorage                `json:"storage,omitempty"`
	PriorityClassName  string                            `json:"priorityClassName,omitempty"`
	ServiceAccountName string                            `json:"serviceAccountName,omitempty"`
	// +kubebuilder:validation:Enum=kubevirt;archive
	ContentType     string                 `json:"contentType,omitempty"`
	Checkpoints     []DataVolumeCheckpoint `json:"checkpoints,omitempty"`
	FinalCheckpoint bool                   `json:"finalCheckpoint,omitempty"`
	Preallocation   *bool                  `json:"preallocation,omitempty"`
}

// DataVolumeStorage is a volume claim whose gaps CDI fills from the storage profile.
type DataVolumeStorage struct {
	AccessModes      []corev1.PersistentVolumeAccessMode `json:"accessModes,omitempty"`
	Selector         *metav1.LabelSelector               `json:"selector,omitempty"`
	Resources        Resources                           `json:"resources,omitempty"`
	VolumeName       string                              `json:"volumeName,omitempty"`
	StorageClassName *string                             `json:"storageClassName,omitempty"`
	VolumeMode       *corev1.PersistentVolumeMode        `json:"volumeMode,omitempty"`
	DataSource       *corev1.TypedLocalObjectReference   `json:"dataSource,omitempty"`
	DataSourceRef    *corev1.TypedObjectReference        `json:"dataSourceRef,omitempty"`
}

// DataVolumeCheckpoint is one stage of an import in several stages.
type DataVolumeCheckpoint struct {
	Previous string `json:"previous"`
	Current  string `json:"current"`
}

// DataVolumeSourceRef points at an object, such as a DataSource, that knows the source.
type DataVolumeSourceRef struct {
	Kind      string  `json:"kind"`
	Namespace *string `json:"namespace,omitempty"`
	Name      string  `json:"name"`
}

// DataVolumeSource holds one source of a disk.
type DataVolumeSource struct {
	HTTP     *HTTPSource     `json:"http,omitempty"`
	S3       *S3Source       `json:"s3,omitempty"`
	GCS      *GCSSource      `json:"gcs,omitempty"`
	Registry *RegistrySource `json:"registry,omitempty"`
	PVC      *CloneSource    `json:"pvc,omitempty"`
	Snapshot *CloneSource    `json:"snapshot,omitempty"`
	Upload   *EmptySource    `json:"upload,omitempty"`
	Blank    *EmptySource    `json:"blank,omitempty"`
	ImageIO  *ImageIOSource  `json:"imageio,omitempty"`
	VDDK     *VDDKSource     `json:"vddk,omitempty"`
}

// HTTPSource is a disk on a web server.
type HTTPSource struct {
	URL                string   `json:"url"`
	SecretRef          string   `json:"secretRef,omitempty"`
	CertConfigMap      string   `json:"certConfigMap,omitempty"`
	ExtraHeaders       []string `json:"extraHeaders,omitempty"`
	SecretExtraHeaders []string `json:"secretExtraHeaders,omitempty"`
	Checksum           string   `json:"checksum,omitempty"`
	InsecureSkipVerify *bool    `json:"insecureSkipVerify,omitempty"`
}

// S3Source is a disk in an S3 bucket.
type S3Source struct {
	URL           string `json:"url"`
	SecretRef     string `json:"secretRef,omitempty"`
	CertConfigMap string `json:"certConfigMap,omitempty"`
}

// GCSSource is a disk in Google Cloud Storage.
type GCSSource struct {
	URL       string `json:"url"`
	SecretRef string `json:"secretRef,omitempty"`
}

// RegistrySource is a disk in a container image.
type RegistrySource struct {
	URL           *string        `json:"url,omitempty"`
	ImageStream   *string        `json:"imageStream,omitempty"`
	PullMethod    *string        `json:"pullMethod,omitempty"`
	SecretRef     *string        `json:"secretRef,omitempty"`
	CertConfigMap *string        `json:"certConfigMap,omitempty"`
	Platform      *ImagePlatform `json:"platform,omitempty"`
}

// ImagePlatform chooses one image of a multi-architecture index.
type ImagePlatform struct {
	Architecture string `json:"architecture,omitempty"`
}

// CloneSource is a volume claim or snapshot to copy.
type CloneSource struct {
	Namespace string `json:"namespace"`
	Name      string `json:"name"`
}

// EmptySource marks the choice of a source that has no settings.
type EmptySource struct{}

// ImageIOSource is a disk in oVirt.
type ImageIOSource struct {
	URL                string `json:"url"`
	DiskID             string `json:"diskId"`
	SecretRef          string `json:"secretRef,omitempty"`
	CertConfigMap      string `json:"certConfigMap,omitempty"`
	InsecureSkipVerify *bool  `json:"insecureSkipVerify,omitempty"`
}

// VDDKSource is a disk in vSphere.
type VDDKSource struct {
	URL           string `json:"url,omitempty"`
	UUID          string `json:"uuid,omitempty"`
	BackingFile   string `json:"backingFile,omitempty"`
	Thumbprint    string `json:"thumbprint,omitempty"`
	SecretRef     string `json:"secretRef,omitempty"`
	CertConfigMap string `json:"certConfigMap,omitempty"`
	InitImageURL  string `json:"initImageURL,omitempty"`
	ExtraArgs     string `json:"extraArgs,omitempty"`
}

// DataVolumeStatus has no effect in a template. Stored objects carry it, mostly as {}.
type DataVolumeStatus struct {
	ClaimName    string                `json:"claimName,omitempty"`
	Phase        string                `json:"phase,omitempty"`
	Progress     string                `json:"progress,omitempty"`
	RestartCount int32                 `json:"restartCount,omitempty"`
	Conditions   []DataVolumeCondition `json:"conditions,omitempty"`
}

// DataVolumeCondition is a condition of a DataVolume.
type DataVolumeCondition struct {
	Type               string       `json:"type"`
	Status             string       `json:"status"`
	LastTransitionTime *metav1.Time `json:"lastTransitionTime,omitempty"`
	LastHeartbeatTime  *metav1.Time `json:"lastHeartbeatTime,omitempty"`
	Reason             string       `json:"reason,omitempty"`
	Message            string       `json:"message,omitempty"`
}
