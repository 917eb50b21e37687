package operands

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/kinds"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

// cdi is the Containerized Data Importer, which fills VMs' disks.
var cdi = component.Component{
	Name: "cdi",
	Role: "storage",
	Reads: []string{
		readsCertConfig, readsTLSProfile, readsInfra, readsWorkload, readsUninstall,
		"spec.deployment.logVerbosityConfig.cdi",
		"spec.storage.filesystemOverhead", "spec.storage.scratchSpaceStorageClass",
		"spec.storage.storageImport", "spec.storage.workloadResourceRequirements",
	},
	Operator: &component.Operator{Deployment: "cdi-operator"},
	Operand: &component.Operand{
		Kind:            kinds.New("cdi.kubevirt.io/v1beta1", "CDI", "cdis", kinds.Custom),
		Name:            "cdi-kubevirt-hyperconverged",
		VersionEnv:      "CDI_VERSION",
		PatchAnnotation: component.CDIPatch,
		Gates:           component.GateLists{On: "config.featureGates"},
		Padding:         []string{"spec.infra", "spec.workload", "spec.customizeComponents"},
		// The boot images that CDI imports on a schedule can be imported again.
		Workloads: []component.Workload{{Kind: kinds.DataVolume, Labels: "!cdi.kubevirt.io/dataImportCron"}},
		Annotations: func(component.Input) map[string]bool {
			return map[string]bool{"cdi.kubevirt.io/configAuthority": true}
		},
		Spec: renderCDI,
	},
}

type cdiSpec struct {
	placements
	UninstallStrategy   hcov1.UninstallStrategy `json:"uninstallStrategy"`
	CertConfig          hcov1.CertConfig        `json:"certConfig"`
	Config              cdiConfig               `json:"config"`
	CustomizeComponents present                 `json:"customizeComponents"`
}

type cdiConfig struct {
	FeatureGates             []string                     `json:"featureGates"`
	TLSSecurityProfile       hcov1.TLSSecurityProfile     `json:"tlsSecurityProfile"`
	PodResourceRequirements  *corev1.ResourceRequirements `json:"podResourceRequirements,omitempty"`
	ScratchSpaceStorageClass *string                      `json:"scratchSpaceStorageClass,omitempty"`
	FilesystemOverhead       *hcov1.FilesystemOverhead    `json:"filesystemOverhead,omitempty"`
	InsecureRegistries       []string                     `json:"insecureRegistries,omitempty"`
	LogVerbosity             *int32                       `json:"logVerbosity,omitempty"`
}

func renderCDI(in component.Input) (any, error) {
	storage := in.Spec.Storage
	profile, err := in.TLSProfile()
	return cdiSpec{
		placements:        newPlacements(in),
		UninstallStrategy: uninstallStrategy(in),
		CertConfig:        in.Spec.Security.CertConfig,
		Config: cdiConfig{
			FeatureGates:             []string{"HonorWaitForFirstConsumer", "DataVolumeClaimAdoption"},
			TLSSecurityProfile:       profile,
			PodResourceRequirements:  storage.WorkloadResourceRequirements,
			ScratchSpaceStorageClass: storage.ScratchSpaceStorageClass,
			FilesystemOverhead:       storage.FilesystemOverhead,
			InsecureRegistries:       valueOf(storage.StorageImport).InsecureRegistries,
			LogVerbosity:             in.Spec.Deployment.LogVerbosityConfig.CDI,
		},
	}, err
}
