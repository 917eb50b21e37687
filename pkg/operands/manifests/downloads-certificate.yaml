# A copy of the admin's certificate, which the router reads by reference. So no key is written into the Route.
apiVersion: v1
kind: Secret
metadata:
  name: hyperconverged-cluster-cli-download-tls
type: kubernetes.io/tls
data:
  tls.crt: ${CERTIFICATE}
  tls.key: ${KEY}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hyperconverged-cluster-cli-download-tls
rules:
  - {apiGroups: [""], resources: [secrets], resourceNames: [hyperconverged-cluster-cli-download-tls], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hyperconverged-cluster-cli-download-tls
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hyperconverged-cluster-cli-download-tls}
subjects:
  - {kind: ServiceAccount, name: router, namespace: openshift-ingress}
