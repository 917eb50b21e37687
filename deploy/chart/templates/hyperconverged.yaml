{{- if .Values.hyperConverged.create }}
{{- include "hyperconverged.awaitCRD" . }}
{{- $spec := deepCopy .Values.hyperConverged.spec }}
{{- with .Values.mirrors }}
  {{- $deployment := default dict $spec.deployment }}
  {{- if not (hasKey $deployment "imageMirrors") }}
    {{- $_ := set $spec "deployment" (set $deployment "imageMirrors" .) }}
  {{- end }}
{{- end }}
{{- /* On a first install this arrives before the webhook that would switch KSM on. */}}
{{- $virtualization := default dict $spec.virtualization }}
{{- if not (hasKey $virtualization "ksmConfiguration") }}
  {{- $_ := set $spec "virtualization" (set $virtualization "ksmConfiguration" dict) }}
{{- end }}
apiVersion: hco.kubevirt.io/v1
kind: HyperConverged
metadata:
  name: kubevirt-hyperconverged
  namespace: {{ .Release.Namespace | quote }}
  # Deleting it removes the platform, so that is left to the admin.
  annotations: {{ merge (dict "helm.sh/resource-policy" "keep") .Values.hyperConverged.annotations | toJson }}
spec: {{ toJson $spec }}
{{- end }}
