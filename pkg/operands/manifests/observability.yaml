apiVersion: v1
kind: ServiceAccount
metadata:
  name: virt-observability-controller
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: virt-observability-controller
rules:
  - apiGroups: [kubevirt.io]
    resources: [virtualmachines, virtualmachineinstances, virtualmachineinstancemigrations, kubevirts]
    verbs: [get, list, watch]
  - apiGroups: [instancetype.kubevirt.io]
    resources: [virtualmachineinstancetypes, virtualmachineclusterinstancetypes, virtualmachinepreferences, virtualmachineclusterpreferences]
    verbs: [get, list, watch]
  - {apiGroups: [""], resources: [pods, persistentvolumeclaims], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get]}
  - {apiGroups: [""], resources: [services, secrets], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [apps], resources: [controllerrevisions], verbs: [get, list, watch]}
  - {apiGroups: [monitoring.coreos.com], resources: [prometheusrules, servicemonitors], verbs: [get, list, watch, create, update, delete]}
  - {apiGroups: [authentication.k8s.io], resources: [tokenreviews], verbs: [create]}
  - {apiGroups: [authorization.k8s.io], resources: [subjectaccessreviews], verbs: [create]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: virt-observability-controller-rolebinding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: virt-observability-controller}
subjects:
  - {kind: ServiceAccount, name: virt-observability-controller, namespace: "${NAMESPACE}"}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: virt-observability-controller
spec:
  replicas: 1
  selector:
    matchLabels: {app: kubevirt-hyperconverged, app.kubernetes.io/component: virt-observability-controller}
  template:
    spec:
      serviceAccountName: virt-observability-controller
      priorityClassName: system-cluster-critical
      tolerations:
        - {key: CriticalAddonsOnly, operator: Exists}
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: manager
          image: ${OBSERVABILITY_CONTROLLER_IMAGE}
          imagePullPolicy: IfNotPresent
          args:
            - --metrics-bind-address=:8443
            - --metrics-secure=true
            - --health-probe-bind-address=:8081
            - --leader-elect=false
          env:
            - {name: POD_NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
            - {name: POD_SERVICE_ACCOUNT, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: spec.serviceAccountName}}}
          ports:
            - {name: metrics, containerPort: 8443, protocol: TCP}
            - {name: health, containerPort: 8081, protocol: TCP}
          livenessProbe: {httpGet: {path: /healthz, port: 8081}, initialDelaySeconds: 15, periodSeconds: 20}
          readinessProbe: {httpGet: {path: /readyz, port: 8081}, initialDelaySeconds: 5, periodSeconds: 10}
          resources:
            requests: {cpu: 10m, memory: 64Mi}
            limits: {memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
