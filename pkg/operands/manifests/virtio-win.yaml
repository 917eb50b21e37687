apiVersion: v1
kind: ConfigMap
metadata:
  name: virtio-win
data:
  virtio-win-image: ${VIRTIOWIN_CONTAINER}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: virtio-win
rules:
  - {apiGroups: [""], resources: [configmaps], resourceNames: [virtio-win], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: virtio-win
  labels: {app.kubernetes.io/component: storage}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: virtio-win}
subjects:
  - {apiGroup: rbac.authorization.k8s.io, kind: Group, name: "system:authenticated"}
