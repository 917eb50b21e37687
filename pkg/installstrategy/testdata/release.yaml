# A stand-in for a release. Its namespace is also the name of much else, and none of that may move.
{apiVersion: v1, kind: Namespace, metadata: {name: disk}}
---
{apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: kubevirt-cluster-critical}, value: 1}
---
{apiVersion: v1, kind: ServiceAccount, metadata: {name: disk}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: disk, namespace: disk}
rules: [{apiGroups: [""], resources: [namespaces], resourceNames: [disk], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: reader, namespace: kube-system}
subjects:
  - {kind: ServiceAccount, name: disk, namespace: disk}
  - {kind: ServiceAccount, name: prometheus, namespace: monitoring}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: disks.example.org}
spec: {names: {shortNames: [disk]}}
---
{apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor, metadata: {name: disk, namespace: disk}}
---
{apiVersion: cert-manager.io/v1, kind: Issuer, metadata: {name: disk, namespace: disk}}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {name: serving, namespace: disk}
spec: {secretName: disk-tls, dnsNames: [disk.disk.svc, disk.disk.svc.cluster.local]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: disk, annotations: {cert-manager.io/inject-ca-from: disk/serving}}
webhooks: [{name: disk.example.org, clientConfig: {service: {name: disk, namespace: disk}}}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: disk-operator}
spec:
  template:
    spec:
      nodeSelector: {kubernetes.io/os: linux}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}]
      initContainers: [{name: init, image: "registry.example.org/disk/init:v1"}]
      containers:
        - name: disk
          image: registry.example.org/disk/disk:v1
          args: [-v, "2"]
          env:
            - {name: OPERATOR_VERSION}
            - {name: AGENT_IMAGE, value: "registry.example.org/disk/agent@sha256:ab"}
            - {name: DOCS, value: registry.example.org/disk/docs}
