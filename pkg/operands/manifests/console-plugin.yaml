apiVersion: v1
kind: ConfigMap
metadata:
  name: nginx-conf
data:
  nginx.conf: |
    error_log /dev/stdout info;
    events {}
    http {
      access_log /dev/stdout;
      include /etc/nginx/mime.types;
      default_type application/octet-stream;
      server_tokens off;
      server {
        listen 9443 ssl;
        listen [::]:9443 ssl;
        ssl_certificate /var/serving-cert/tls.crt;
        ssl_certificate_key /var/serving-cert/tls.key;
        ${NGINX_TLS}
        root /usr/share/nginx/html;
        add_header X-Content-Type-Options nosniff always;

        # These keep their names from one release to the next. A location with headers inherits none.
        location = /plugin-manifest.json {
          add_header Cache-Control "no-store, no-cache, must-revalidate" always;
          add_header X-Content-Type-Options nosniff always;
        }
        location = /plugin-entry.js {
          add_header Cache-Control "no-store, no-cache, must-revalidate" always;
          add_header X-Content-Type-Options nosniff always;
        }
      }
    }
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: kubevirt-console-plugin
---
apiVersion: v1
kind: Service
metadata:
  name: kubevirt-console-plugin-service
  annotations: {service.beta.openshift.io/serving-cert-secret-name: plugin-serving-cert}
spec:
  selector: {app.kubernetes.io/component: kubevirt-console-plugin}
  ports:
    - {name: kubevirt-console-plugin-port, port: 9443, targetPort: 9443, protocol: TCP}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubevirt-console-plugin
spec:
  selector:
    # A selector cannot change, so this one keeps the version that upstream's has.
    matchLabels:
      app: kubevirt-hyperconverged
      app.kubernetes.io/component: kubevirt-console-plugin
      app.kubernetes.io/managed-by: hco-operator
      app.kubernetes.io/part-of: hyperconverged-cluster
      app.kubernetes.io/version: ${PLATFORM_VERSION}
  template:
    metadata:
      annotations: {openshift.io/required-scc: restricted-v2}
    spec:
      serviceAccountName: kubevirt-console-plugin
      priorityClassName: kubevirt-cluster-critical
      securityContext: {runAsNonRoot: true, seccompProfile: {type: RuntimeDefault}}
      containers:
        - name: kubevirt-console-plugin
          image: ${KV_CONSOLE_PLUGIN_IMAGE}
          imagePullPolicy: IfNotPresent
          ports:
            - {containerPort: 9443, protocol: TCP}
          resources:
            requests: {cpu: 10m, memory: 100Mi}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          terminationMessagePolicy: FallbackToLogsOnError
          volumeMounts:
            - {name: plugin-serving-cert, mountPath: /var/serving-cert, readOnly: true}
            - {name: nginx-conf, mountPath: /etc/nginx/nginx.conf, subPath: nginx.conf, readOnly: true}
      volumes:
        - {name: plugin-serving-cert, secret: {secretName: plugin-serving-cert}}
        - {name: nginx-conf, configMap: {name: nginx-conf}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: kubevirt-console-plugin-np
spec:
  podSelector:
    matchLabels: {app: kubevirt-hyperconverged, app.kubernetes.io/component: kubevirt-console-plugin}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: 9443, protocol: TCP}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: openshift-console}}
          podSelector: {matchLabels: {app: console, component: ui}}
---
apiVersion: console.openshift.io/v1
kind: ConsolePlugin
metadata:
  name: kubevirt-plugin
spec:
  displayName: Kubevirt Console Plugin
  i18n: {loadType: ""}
  backend:
    type: Service
    service: {name: kubevirt-console-plugin-service, namespace: "${NAMESPACE}", port: 9443, basePath: /}
  proxy:
    - alias: kubevirt-apiserver-proxy
      authorization: UserToken
      endpoint:
        type: Service
        service: {name: kubevirt-apiserver-proxy-service, namespace: "${NAMESPACE}", port: 8080}
