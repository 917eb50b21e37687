apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubevirt-apiserver-proxy
  labels: {app.kubernetes.io/component: kubevirt-apiserver-proxy}
---
apiVersion: v1
kind: Service
metadata:
  name: kubevirt-apiserver-proxy-service
  labels: {app.kubernetes.io/component: kubevirt-apiserver-proxy}
  annotations: {service.beta.openshift.io/serving-cert-secret-name: console-proxy-serving-cert}
spec:
  selector: {app.kubernetes.io/component: kubevirt-apiserver-proxy}
  ports:
    - {name: kubevirt-apiserver-proxy-port, port: 8080, targetPort: 8080, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubevirt-apiserver-proxy
  labels: {app.kubernetes.io/component: kubevirt-apiserver-proxy}
spec:
  selector:
    # A selector cannot change, so this one keeps the version that upstream's has.
    matchLabels:
      app: kubevirt-hyperconverged
      app.kubernetes.io/component: kubevirt-apiserver-proxy
      app.kubernetes.io/managed-by: hco-operator
      app.kubernetes.io/part-of: hyperconverged-cluster
      app.kubernetes.io/version: ${PLATFORM_VERSION}
  template:
    metadata:
      annotations: {openshift.io/required-scc: restricted-v2}
    spec:
      serviceAccountName: kubevirt-apiserver-proxy
      priorityClassName: kubevirt-cluster-critical
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: kubevirt-apiserver-proxy
          image: ${KV_CONSOLE_PROXY_IMAGE}
          imagePullPolicy: IfNotPresent
          ports:
            - {containerPort: 8080, protocol: TCP}
          resources:
            requests: {cpu: 10m, memory: 100Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: console-proxy-serving-cert, mountPath: /app/cert, readOnly: true}
      volumes:
        - {name: console-proxy-serving-cert, secret: {secretName: console-proxy-serving-cert}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubevirt-apiserver-proxy-np
  labels: {app.kubernetes.io/component: kubevirt-apiserver-proxy}
spec:
  podSelector:
    matchLabels: {app: kubevirt-hyperconverged, app.kubernetes.io/component: kubevirt-apiserver-proxy}
  policyTypes: [Egress, Ingress]
  ingress:
    - ports: [{port: 8080, protocol: TCP}]
  egress:
    - ports: [{port: 5353, protocol: TCP}, {port: 5353, protocol: UDP}]
      to:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-dns}}
          podSelector: {matchLabels: {dns.operator.openshift.io/daemonset-dns: default}}
    - ports: [{port: 6443, protocol: TCP}]
