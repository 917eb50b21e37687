# Names get the tenant's as a prefix. The kubeconfigs, the placement and the security context are added too.
apiVersion: v1
kind: ConfigMap
metadata: {name: cloud-config}
data:
  cloud-config: ${CLOUD_CONFIG}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cloud-controller-manager}
spec:
  replicas: 1
  template:
    spec:
      serviceAccountName: cloud-controller-manager
      terminationGracePeriodSeconds: 10
      containers:
        - name: cloud-controller-manager
          image: ${TENANT_CCM_IMAGE}
          imagePullPolicy: IfNotPresent
          command: [/bin/kubevirt-cloud-controller-manager]
          args:
            - --cloud-provider=kubevirt
            - --cloud-config=/etc/cloud/cloud-config
            - --kubeconfig=${KUBECONFIG}
            - --cluster-name=${CLUSTER_NAME}
            - --authentication-skip-lookup
            - --v=${LOG_LEVEL}
          resources:
            requests: {cpu: 75m, memory: 60Mi}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: cloud-config, mountPath: /etc/cloud, readOnly: true}
      volumes:
        - name: cloud-config
          configMap: {name: cloud-config}
