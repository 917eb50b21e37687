{{/* An image's name after the mirrors. Takes a list of the name and the mirrors. */}}
{{- define "hyperconverged.mirrored" -}}
  {{- $image := first . -}}
  {{- $result := $image -}}
  {{- $longest := 0 -}}
  {{- range last . -}}
    {{- if and (regexMatch (printf "^%s([/@]|:[^/]*$|$)" (regexQuoteMeta .source)) $image) (gt (len .source) $longest) -}}
      {{- $longest = len .source -}}
      {{- $result = print .mirror (trimPrefix .source $image) -}}
    {{- end -}}
  {{- end -}}
  {{- $result -}}
{{- end -}}

{{- define "hyperconverged.image" -}}
  {{- $image := printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) -}}
  {{- with .Values.image.digest -}}
    {{- $image = printf "%s@%s" $.Values.image.repository . -}}
  {{- end -}}
  {{- include "hyperconverged.mirrored" (list $image .Values.mirrors) | toJson -}}
{{- end -}}

{{- define "hyperconverged.env" -}}
  {{- $env := .Files.Get "files/env.yaml" | fromYaml -}}
  {{- $proxy := .Values.proxy -}}
  {{- $monitoring := .Values.monitoring -}}
  {{- $labels := list -}}
  {{- range $key, $value := $monitoring.labels -}}
    {{- $labels = append $labels (printf "%s=%s" $key $value) -}}
  {{- end -}}
  {{- range $name, $value := dict
      "HTTP_PROXY" $proxy.httpProxy
      "HTTPS_PROXY" $proxy.httpsProxy
      "MONITORING_ENABLED" (ternary "" "false" $monitoring.enabled)
      "MONITORING_NAMESPACE" $monitoring.namespace
      "MONITORING_SERVICE_ACCOUNT" $monitoring.serviceAccount
      "MONITORING_LABELS" (join "," $labels)
      "RUNBOOK_URL_TEMPLATE" $monitoring.runbookURLTemplate -}}
    {{- if $value -}}
      {{- $_ := set $env $name $value -}}
    {{- end -}}
  {{- end -}}
  {{- range $name, $value := .Values.env -}}
    {{- /* A file's numbers are floats, and toString would spell a large one as 1e+07. */ -}}
    {{- $_ := set $env $name (ternary (toJson $value) (toString $value) (kindIs "float64" $value)) -}}
  {{- end -}}

  {{- $list := list (dict "name" "OPERATOR_NAMESPACE" "valueFrom" (dict "fieldRef" (dict "fieldPath" "metadata.namespace"))) -}}
  {{- range $name, $value := $env -}}
    {{- if regexMatch "_(IMAGE|CONTAINER)$" $name -}}
      {{- $value = include "hyperconverged.mirrored" (list $value $.Values.mirrors) -}}
    {{- end -}}
    {{- /* The kubelet would expand $(NAME). */ -}}
    {{- $list = append $list (dict "name" $name "value" (replace "$" "$$" $value)) -}}
  {{- end -}}
  {{- if or $env.HTTP_PROXY $env.HTTPS_PROXY $proxy.existingSecret -}}
    {{- $list = append $list (dict "name" "NO_PROXY" "value" (list "$(KUBERNETES_SERVICE_HOST)" $proxy.noProxy | compact | join ",")) -}}
  {{- end -}}
  {{- toJson $list -}}
{{- end -}}

{{- define "hyperconverged.envFrom" -}}
  {{- with .Values.proxy.existingSecret -}}
    {{- list (dict "secretRef" (dict "name" .)) | toJson -}}
  {{- else -}}
    []
  {{- end -}}
{{- end -}}

{{/* Without --wait, Helm 4 goes on before the CRD that it has just created is served, and then cannot map its kind. */}}
{{- define "hyperconverged.awaitCRD" -}}
  {{- $isEstablished := false -}}
  {{- range until 300 -}}
    {{- $crd := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "hyperconvergeds.hco.kubevirt.io" -}}
    {{- /* Discovery follows the condition, so it gets one more round. Offline there is no CRD. */ -}}
    {{- if or $isEstablished (not $crd) -}}
      {{- break -}}
    {{- end -}}
    {{- range dig "status" "conditions" list $crd -}}
      {{- $isEstablished = or $isEstablished (and (eq .type "Established") (eq .status "True")) -}}
    {{- end -}}
  {{- end -}}
{{- end -}}
