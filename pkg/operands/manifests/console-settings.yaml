apiVersion: v1
kind: ConfigMap
metadata:
  name: kubevirt-user-settings
  labels: {app.kubernetes.io/component: kubevirt-ui-config}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubevirt-ui-features
  labels: {app.kubernetes.io/component: kubevirt-ui-config}
  annotations:
    hco.kubevirt.io/seeded-keys: >-
      automaticSubscriptionActivationKey, automaticSubscriptionOrganizationId, disabledGuestSystemLogsAccess,
      kubevirtApiserverProxy, loadBalancerEnabled, nodePortAddress, nodePortEnabled
data:
  hcoVersion: ${PLATFORM_VERSION}
  automaticSubscriptionActivationKey: ""
  automaticSubscriptionOrganizationId: ""
  disabledGuestSystemLogsAccess: "false"
  kubevirtApiserverProxy: "true"
  loadBalancerEnabled: "true"
  nodePortAddress: ""
  nodePortEnabled: "false"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: kubevirt-ui-config-reader
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [kubevirt-user-settings], verbs: [get, update, patch]}
  - {apiGroups: [""], resources: [configmaps], resourceNames: [kubevirt-ui-features], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: kubevirt-ui-config-reader-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: kubevirt-ui-config-reader}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
