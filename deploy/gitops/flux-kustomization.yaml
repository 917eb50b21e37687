# A merge patch for the Flux Kustomization that applies the HyperConverged.
spec:
  wait: true
  healthCheckExprs:
    - apiVersion: hco.kubevirt.io/v1
      kind: HyperConverged
      # KubeVirt calls itself degraded during an update, and Flux asks this first.
      inProgress: >-
        !has(status.observedGeneration) || status.observedGeneration != metadata.generation
        || status.conditions.exists(c, c.type == 'Progressing' && c.status == 'True')
      failed: >-
        status.conditions.exists(c, c.type == 'Degraded' && c.status == 'True' || c.reason == 'InvalidRequest')
      current: >-
        ['ReconcileComplete', 'Available'].all(t, status.conditions.exists(c, c.type == t && c.status == 'True'))
