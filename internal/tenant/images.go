package tenant

// Images returns the built-in images, each by the variable that overrides it.
func Images() map[string]string {
	const sidecars = "registry.k8s.io/sig-storage/"
	return map[string]string{
		"TENANT_CCM_IMAGE":             "quay.io/kubevirt/kubevirt-cloud-controller-manager:v0.6.0",
		"TENANT_CSI_DRIVER_IMAGE":      "quay.io/kubevirt/kubevirt-csi-driver:latest", // It has no release tags.
		"TENANT_CSI_PROVISIONER_IMAGE": sidecars + "csi-provisioner:v5.2.0",
		"TENANT_CSI_ATTACHER_IMAGE":    sidecars + "csi-attacher:v4.8.1",
		"TENANT_CSI_RESIZER_IMAGE":     sidecars + "csi-resizer:v1.13.2",
		"TENANT_CSI_SNAPSHOTTER_IMAGE": sidecars + "csi-snapshotter:v8.6.0",
		"TENANT_CSI_REGISTRAR_IMAGE":   sidecars + "csi-node-driver-registrar:v2.17.0",
		"TENANT_CSI_LIVENESS_IMAGE":    sidecars + "livenessprobe:v2.19.0",
	}
}
