package validation

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/hyperconverged-operator/hyperconverged/internal/lib/jsontree"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/component"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/render"
	"github.com/hyperconverged-operator/hyperconverged/internal/model/settings"
)

var pciSelector = regexp.MustCompile(`^[0-9a-fA-F]{4}:[0-9a-fA-F]{4}$`)

// unusableSettings lists those that stop VMs, migrations or imports. They only warn, as v0.1.0 accepted them.
func unusableSettings(components component.List, in component.Input) []Warning {
	var result Result
	if devices := in.Spec.Virtualization.PermittedHostDevices; devices != nil {
		for i, device := range devices.PCIHostDevices {
			if !device.Disabled && !pciSelector.MatchString(device.PCIDeviceSelector) {
				result.Warn(fmt.Sprintf("spec.virtualization.permittedHostDevices.pciHostDevices[%d].pciDeviceSelector", i),
					fmt.Sprintf("%q matches no device; give the vendor and the product as `lspci -nn` shows them, "+
						"such as 10de:1eb8", device.PCIDeviceSelector))
			}
		}
	}
	if resources := in.Spec.Storage.WorkloadResourceRequirements; resources != nil {
		for _, name := range slices.Sorted(maps.Keys(resources.Limits)) {
			if request, limit := resources.Requests[name], resources.Limits[name]; !limit.IsZero() && request.Cmp(limit) > 0 {
				result.Warn("spec.storage.workloadResourceRequirements.requests."+string(name),
					fmt.Sprintf("%s is above the limit of %s, so no disk can be imported; lower it", &request, &limit))
			}
		}
	}
	if model := ptr.Deref(in.Spec.Virtualization.VirtualMachineOptions.DefaultCPUModel, ""); model != "" {
		kubeVirt, _ := components.Find("kubevirt")
		if isObsolete(kubeVirt, in, model) {
			result.Warn("spec.virtualization.virtualMachineOptions.defaultCPUModel",
				model+" is among the obsolete CPU models, so no VM can start with it; `hcoctl check` names one that all nodes have")
		}
	}
	return slices.Concat(result.Warnings, zeroMigrationLimits(in), sharedDataSources(in))
}

func zeroMigrationLimits(in component.Input) []Warning {
	var result Result
	warn := func(name string, limit *uint32) {
		if ptr.Deref(limit, 1) == 0 {
			result.Warn("spec.virtualization.liveMigrationConfig."+name,
				"0 does not mean unlimited: no VM can migrate, so drains hang; raise it")
		}
	}
	limits := in.Spec.Virtualization.LiveMigrationConfig
	warn("parallelMigrationsPerCluster", limits.ParallelMigrationsPerCluster)
	warn("parallelOutboundMigrationsPerNode", limits.ParallelOutboundMigrationsPerNode)
	return result.Warnings
}

// sharedDataSources finds boot images that would take one DataSource from each other.
func sharedDataSources(in component.Input) []Warning {
	var result Result
	owners := map[types.NamespacedName]string{}
	for i, template := range in.Spec.WorkloadSources.DataImportCronTemplates {
		if template.Spec == nil || !settings.TemplateEnabled(template) {
			continue
		}
		source := types.NamespacedName{Namespace: template.Metadata.Namespace, Name: template.Spec.ManagedDataSource}
		if owner, isTaken := owners[source]; isTaken {
			result.Warn(settings.TemplatePath(i).Child("spec", "managedDataSource").String(),
				fmt.Sprintf("template %q has this DataSource too, and it can point at only one image; choose another name", owner))
		}
		owners[source] = template.Metadata.Name
	}
	return result.Warnings
}

func isObsolete(kubeVirt component.Component, in component.Input, model string) bool {
	if kubeVirt.Operand == nil {
		return false
	}
	resource, err := render.Operand(kubeVirt, in) // A failure is refused elsewhere.
	return err == nil &&
		jsontree.Get[jsontree.Object](resource.Desired.Object, "spec.configuration.obsoleteCPUModels")[model] == true
}
