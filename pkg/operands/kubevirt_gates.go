package operands

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/hyperconverged-operator/hyperconverged/internal/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/facts"
	"github.com/hyperconverged-operator/hyperconverged/internal/featuregate"
	hcov1 "github.com/hyperconverged-operator/hyperconverged/pkg/apis/hco/v1"
)

const (
	passtAnnotation = "hco.kubevirt.io/deployPasstNetworkBinding"
	aieAnnotation   = "hco.kubevirt.io/deployAIE"
)

// kubeVirtBetaGates are on in KubeVirt v1.9 unless they are disabled by name.
var kubeVirtBetaGates = []string{
	"DeclarativeHotplugVolumes", "ExternalNetResourceInjection", "GPUsWithDRA", "HostDevicesWithDRA", "ImageVolume",
	"KubevirtSeccompProfile", "LibvirtHooksServerAndClient", "NodeRestriction", "OptOutRoleAggregation", "PasstBinding",
	"PodSecondaryInterfaceNamingUpgrade", "RebootPolicy", "Snapshot", "Template", "VmiMemoryOverheadReport",
	"WorkloadEncryptionSEV",
}

type developerConfiguration struct {
	FeatureGates         []string `json:"featureGates"`
	DisabledFeatureGates []string `json:"disabledFeatureGates,omitempty"`
	DiskVerification     struct {
		MemoryLimit *resource.Quantity `json:"memoryLimit"`
	} `json:"diskVerification"`
	MemoryOvercommit   int                         `json:"memoryOvercommit,omitempty"`
	CPUAllocationRatio int                         `json:"cpuAllocationRatio,omitempty"`
	UseEmulation       bool                        `json:"useEmulation,omitempty"`
	LogVerbosity       *hcov1.KubeVirtLogVerbosity `json:"logVerbosity,omitempty"`
}

func newDeveloperConfiguration(in component.Input) developerConfiguration {
	gates := kubeVirtGates(in)
	isOn := func(name string) bool { return gates[name] }
	developer := developerConfiguration{
		// Existing JSON patches rely on this order.
		FeatureGates:         slices.DeleteFunc(slices.Sorted(maps.Keys(gates)), func(name string) bool { return !isOn(name) }),
		DisabledFeatureGates: slices.DeleteFunc(slices.Clone(kubeVirtBetaGates), isOn),
		MemoryOvercommit:     in.Spec.Virtualization.HigherWorkloadDensity.MemoryOvercommitPercentage,
		CPUAllocationRatio:   in.Spec.Virtualization.VMICPUAllocationRatio,
		UseEmulation:         in.Env.Emulation,
		LogVerbosity:         in.Spec.Deployment.LogVerbosityConfig.KubeVirt,
	}
	developer.DiskVerification.MemoryLimit = resource.NewScaledQuantity(2, resource.Giga)
	return developer
}

// kubeVirtGates tells, for each of KubeVirt's gates that we ever switch on, whether it is on.
func kubeVirtGates(in component.Input) map[string]bool {
	return map[string]bool{
		"CPUManager":             true,
		"HostDevices":            true,
		"KubevirtSeccompProfile": true,
		"Snapshot":               true,

		"AlignCPUs":                  in.Gate(featuregate.AlignCPUs),
		"ContainerPathVolumes":       in.Gate(featuregate.ContainerPathVolumes),
		"DecentralizedLiveMigration": in.Gate(featuregate.DecentralizedLiveMigration),
		"DeclarativeHotplugVolumes":  in.Gate(featuregate.DeclarativeHotplugVolumes),
		"HotplugVolumes":             !in.Gate(featuregate.DeclarativeHotplugVolumes),
		"DownwardMetrics":            in.Gate(featuregate.DownwardMetrics),
		"IncrementalBackup":          in.Gate(featuregate.IncrementalBackup),
		"UtilityVolumes":             in.Gate(featuregate.IncrementalBackup),
		"ObjectGraph":                in.Gate(featuregate.ObjectGraph),
		"Template":                   in.Gate(featuregate.Template),

		"PasstBinding":          in.Switch(passtAnnotation),
		"GraceIOVirtualization": in.Switch(aieAnnotation),
		"IOMMUFD":               in.Switch(aieAnnotation),
		"PCINUMAAwareTopology":  in.Switch(aieAnnotation),

		"HypervStrictCheck":      !in.Env.Emulation,
		"SecureExecution":        slices.Contains(in.Cluster.Nodes.WorkloadsArchitectures, "s390x"),
		"ConfigurableHypervisor": len(in.Spec.Virtualization.Hypervisors) > 0,
		"OptOutRoleAggregation":  in.Spec.Virtualization.RoleAggregationStrategy != "",
		// With this on, KubeVirt leaves network devices to the injector, so that has to be running.
		"ExternalNetResourceInjection": wantsInjector(in) && in.Cluster.Injector == facts.Ready,
	}
}
