# A merge patch for Argo CD's ConfigMap argocd-cm.
data:
  resource.customizations.health.hco.kubevirt.io_HyperConverged: |
    if obj.status == nil or obj.status.conditions == nil or obj.status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "The operator has not seen this generation"}
    end
    local conditions = {ReconcileComplete = {}, Available = {}, Progressing = {}, Degraded = {}}
    for _, condition in ipairs(obj.status.conditions) do
      conditions[condition.type] = condition
    end

    if conditions.ReconcileComplete.reason == "InvalidRequest" then
      return {status = "Degraded", message = conditions.ReconcileComplete.message}
    end
    -- KubeVirt calls itself degraded during an update, so progress comes first.
    if conditions.Progressing.status == "True" then
      return {status = "Progressing", message = conditions.Progressing.message}
    end
    if conditions.Degraded.status == "True" then
      return {status = "Degraded", message = conditions.Degraded.message}
    end
    for _, awaited in ipairs({conditions.ReconcileComplete, conditions.Available}) do
      if awaited.status ~= "True" then
        return {status = "Progressing", message = awaited.message}
      end
    end
    return {status = "Healthy", message = conditions.Available.message}
