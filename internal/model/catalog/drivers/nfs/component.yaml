# The NFS driver keeps each disk in a folder of a file server. It has no resource, and nothing checks the server.
csiDriver: nfs.csi.k8s.io
conditionPrefix: NFS
namespace: kube-system
deployment: csi-nfs-controller
needs:
  - an NFS server that every node reaches, and that lets root write to the share
  - the kubelet's folder at /var/lib/kubelet
parameters:
  server:
    description: the host name or address of the NFS server, without a folder
    pattern: '[^/]+'
  share: {description: "the folder that it exports, such as /vms"}
  nfsVersion:
    description: "the version of the protocol: 3, 4, 4.0, 4.1 or 4.2"
    default: "4.1"
    pattern: '3|4(\.[012])?'
health:
  workloads:
    - {kind: Deployment, name: csi-nfs-controller}
    - {kind: DaemonSet, name: csi-nfs-node}
objects:
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: nfs-vms
      annotations: {storageclass.kubevirt.io/is-default-virt-class: "true"}
    provisioner: nfs.csi.k8s.io
    allowVolumeExpansion: true
    mountOptions: ["nfsvers=${PARAMETER_NFSVERSION}"]
    parameters:
      server: ${PARAMETER_SERVER}
      share: ${PARAMETER_SHARE}
