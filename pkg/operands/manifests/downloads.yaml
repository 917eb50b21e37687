apiVersion: v1
kind: Service
metadata:
  name: hyperconverged-cluster-cli-download
spec:
  selector: {name: hyperconverged-cluster-cli-download}
  ports:
    - {name: "8080", port: 8080, targetPort: 8080, protocol: TCP}
---
apiVersion: route.openshift.io/v1
kind: Route
metadata:
  name: hyperconverged-cluster-cli-download
spec:
  host: ${HOST}
  to: {kind: Service, name: hyperconverged-cluster-cli-download, weight: 100}
  port: {targetPort: 8080}
  tls: {termination: edge, insecureEdgeTerminationPolicy: Redirect}
  wildcardPolicy: None
---
apiVersion: console.openshift.io/v1
kind: ConsoleCLIDownload
metadata:
  name: virtctl-clidownloads-kubevirt-hyperconverged
spec:
  displayName: virtctl - KubeVirt command line interface
  description: With virtctl you start, stop and migrate virtual machines, open their consoles and upload their disks.
  links:
    - {href: "https://${HOST}/amd64/linux/virtctl.tar.gz", text: Download virtctl for Linux for x86_64}
    - {href: "https://${HOST}/arm64/linux/virtctl.tar.gz", text: Download virtctl for Linux for ARM 64}
    - {href: "https://${HOST}/s390x/linux/virtctl.tar.gz", text: Download virtctl for Linux for IBM Z}
    - {href: "https://${HOST}/amd64/mac/virtctl.zip", text: Download virtctl for Mac for x86_64}
    - {href: "https://${HOST}/arm64/mac/virtctl.zip", text: Download virtctl for Mac for ARM 64}
    - {href: "https://${HOST}/amd64/windows/virtctl.zip", text: Download virtctl for Windows for x86_64}
    - {href: "https://${HOST}/arm64/windows/virtctl.zip", text: Download virtctl for Windows for ARM 64}
