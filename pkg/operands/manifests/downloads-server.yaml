apiVersion: v1
kind: ServiceAccount
metadata:
  name: hyperconverged-cluster-cli-download
automountServiceAccountToken: false
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hyperconverged-cluster-cli-download
spec:
  replicas: 1
  selector:
    matchLabels: {name: hyperconverged-cluster-cli-download}
  template:
    metadata:
      labels: {name: hyperconverged-cluster-cli-download}
      annotations: {openshift.io/required-scc: restricted-v2}
    spec:
      serviceAccountName: hyperconverged-cluster-cli-download
      priorityClassName: system-cluster-critical
      containers:
        - name: server
          image: ${CLI_DOWNLOADS_IMAGE}
          imagePullPolicy: IfNotPresent
          ports:
            - {containerPort: 8080, protocol: TCP}
          livenessProbe: {httpGet: {path: /health, port: 8080}, initialDelaySeconds: 30}
          readinessProbe: {httpGet: {path: /health, port: 8080}}
          resources:
            requests: {cpu: 10m, memory: 96Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            seccompProfile: {type: RuntimeDefault}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
      volumes:
        - {name: tmp, emptyDir: {}}
