apiVersion: perses.dev/v1alpha1
kind: PersesDatasource
metadata:
  name: perses-thanos-datasource
spec:
  client:
    tls:
      enable: true
      caCert: {type: file, certPath: /ca/service-ca.crt}
  config:
    default: true
    display: {name: OpenShift Monitoring (Thanos Querier)}
    plugin:
      kind: PrometheusDatasource
      spec:
        proxy:
          kind: HTTPProxy
          spec:
            url: https://thanos-querier.openshift-monitoring.svc.cluster.local:9091
            secret: perses-thanos-datasource-secret
