apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubevirt-aie-webhook
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: kubevirt-aie-webhook
rules:
  - {apiGroups: [kubevirt.io], resources: [virtualmachineinstances], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [configmaps], verbs: [get, list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: kubevirt-aie-webhook
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: kubevirt-aie-webhook}
subjects:
  - {kind: ServiceAccount, name: kubevirt-aie-webhook, namespace: "${NAMESPACE}"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: kubevirt-aie-launcher-config
  annotations: {hco.kubevirt.io/seeded-keys: config.yaml}
data:
  config.yaml: |
    rules:
---
apiVersion: v1
kind: Service
metadata:
  name: kubevirt-aie-webhook
spec:
  selector: {app: kubevirt-hyperconverged, app.kubernetes.io/component: aie-webhook}
  ports:
    - {name: https, port: 443, targetPort: 9443, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubevirt-aie-webhook
spec:
  replicas: 1
  selector:
    matchLabels: {app: kubevirt-hyperconverged, app.kubernetes.io/component: aie-webhook}
  template:
    spec:
      serviceAccountName: kubevirt-aie-webhook
      containers:
        - name: webhook
          image: ${AIE_WEBHOOK_IMAGE}
          imagePullPolicy: IfNotPresent
          args:
            - --metrics-bind-address=:8443
            - --metrics-secure=true
            - --webhook-cert-path=/tmp/k8s-webhook-server/serving-certs
            - --metrics-cert-path=/tmp/k8s-webhook-server/serving-certs
          env:
            - {name: NAMESPACE, valueFrom: {fieldRef: {apiVersion: v1, fieldPath: metadata.namespace}}}
          ports:
            - {name: https, containerPort: 9443, protocol: TCP}
            - {name: metrics, containerPort: 8443, protocol: TCP}
            - {name: health, containerPort: 8081, protocol: TCP}
          livenessProbe: {httpGet: {path: /healthz, port: 8081}, initialDelaySeconds: 5, periodSeconds: 10}
          readinessProbe: {httpGet: {path: /readyz, port: 8081}, initialDelaySeconds: 5, periodSeconds: 10}
          resources:
            requests: {cpu: 100m, memory: 64Mi}
            limits: {cpu: 200m, memory: 128Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          volumeMounts:
            - {name: tls-cert, mountPath: /tmp/k8s-webhook-server/serving-certs, readOnly: true}
      volumes:
        - {name: tls-cert, secret: {secretName: kubevirt-aie-webhook-tls}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: kubevirt-aie-webhook
webhooks:
  - name: virt-launcher-mutator.kubevirt.io
    admissionReviewVersions: [v1]
    clientConfig:
      service: {name: kubevirt-aie-webhook, namespace: "${NAMESPACE}", path: /mutate-pods, port: 443}
    failurePolicy: Fail
    sideEffects: None
    rules:
      - {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods], scope: Namespaced}
    objectSelector:
      matchLabels: {kubevirt.io: virt-launcher}
