apiVersion: v1
kind: ServiceAccount
metadata:
  name: virt-network-resources-injector-sa
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: virt-network-resources-injector
rules:
  - {apiGroups: [k8s.cni.cncf.io], resources: [network-attachment-definitions], verbs: [watch, list, get]}
  - {apiGroups: [""], resources: [configmaps], verbs: [watch, list, get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: virt-network-resources-injector-role-binding
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: virt-network-resources-injector}
subjects:
  - {kind: ServiceAccount, name: virt-network-resources-injector-sa, namespace: "${NAMESPACE}"}
---
apiVersion: v1
kind: Service
metadata:
  name: virt-network-resources-injector-service
spec:
  selector: {app: kubevirt-hyperconverged, app.kubernetes.io/component: virt-network-resources-injector}
  ports:
    - {port: 443, targetPort: 6443, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: virt-network-resources-injector
spec:
  selector:
    matchLabels: {app: kubevirt-hyperconverged, app.kubernetes.io/component: virt-network-resources-injector}
  template:
    metadata:
      annotations: {openshift.io/required-scc: restricted-v2}
    spec:
      serviceAccountName: virt-network-resources-injector-sa
      # No VM with a secondary network starts without it, so it runs with the control plane whatever the placement.
      priorityClassName: system-cluster-critical
      nodeSelector: {kubernetes.io/os: linux}
      tolerations:
        - {key: CriticalAddonsOnly, operator: Exists}
        - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
      affinity:
        nodeAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 100
              preference: {matchExpressions: [{key: node-role.kubernetes.io/control-plane, operator: Exists}]}
            - weight: 100
              preference: {matchExpressions: [{key: node-role.kubevirt.io/control-plane, operator: Exists}]}
            - weight: 50
              preference: {matchExpressions: [{key: node-role.kubernetes.io/worker, operator: DoesNotExist}]}
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
            - weight: 1
              podAffinityTerm:
                topologyKey: kubernetes.io/hostname
                labelSelector:
                  matchExpressions: [{key: app.kubernetes.io/component, operator: In, values: [virt-network-resources-injector]}]
      securityContext: {runAsNonRoot: true}
      containers:
        - name: webhook-server
          image: ${NETWORK_RESOURCES_INJECTOR_IMAGE}
          imagePullPolicy: IfNotPresent
          command: [webhook]
          args:
            - -bind-address=0.0.0.0
            - -port=6443
            - -tls-private-key-file=/etc/tls/tls.key
            - -tls-cert-file=/etc/tls/tls.crt
            - -insecure=true # It asks for no client certificate, as the API server sends none.
            - -logtostderr=true
            - -alsologtostderr=true
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
          resources:
            requests: {cpu: 10m, memory: 50Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tls, mountPath: /etc/tls, readOnly: true}
      volumes:
        - {name: tls, secret: {secretName: virt-network-resources-injector-secret}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: virt-network-resources-injector-pdb
spec:
  selector:
    matchLabels: {app: kubevirt-hyperconverged, app.kubernetes.io/component: virt-network-resources-injector}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: virt-network-resources-injector-config
webhooks:
  - name: virt-network-resources-injector-config.k8s.io
    admissionReviewVersions: [v1, v1beta1]
    clientConfig:
      service: {name: virt-network-resources-injector-service, namespace: "${NAMESPACE}", path: /mutate, port: 443}
    failurePolicy: Fail
    sideEffects: None
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: "*"}
    namespaceSelector:
      matchExpressions: [{key: kubernetes.io/metadata.name, operator: NotIn, values: [kube-system]}]
    objectSelector:
      matchLabels: {kubevirt.io: virt-launcher}
    matchConditions:
      - name: hasMultusAnnotation
        expression: has(object.metadata.annotations) && "k8s.v1.cni.cncf.io/networks" in object.metadata.annotations
