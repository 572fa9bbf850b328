{{- /* The monitoring component, fitted to the Prometheus that the values describe. */}}
{{- define "outrigger.monitoring" }}
  {{- include "outrigger.addResources" (list . "components/monitoring/shared") }}
  {{- include "outrigger.component" (list . "components/monitoring") }}
  {{- $monitoring := .values.monitoring }}
  {{- $account := $monitoring.prometheus }}
  {{- $kept := list }}
  {{- range .objects }}
    {{- if has .kind (list "ServiceMonitor" "PrometheusRule") }}
      {{- $_ := set .metadata "labels" (deepCopy $monitoring.labels) }}
    {{- end }}
    {{- if eq .kind "PrometheusRule" }}
      {{- range (first .spec.groups).rules }}
        {{- if .annotations.runbook_url }}
          {{- $_ := set .annotations "runbook_url" (regexReplaceAllLiteral "^[^#]*" .annotations.runbook_url $monitoring.runbookUrl) }}
        {{- end }}
        {{- if .labels.namespace }}{{ $_ := set .labels "namespace" $.root.Release.Namespace }}{{ end }}
      {{- end }}
    {{- end }}
    {{- $isDiscovery := hasSuffix ".prometheus" .metadata.name }}
    {{- if $isDiscovery }}
      {{- range .subjects }}
        {{- $_ := mergeOverwrite . (dict "name" $account.serviceAccount "namespace" $account.namespace) }}
      {{- end }}
    {{- end }}
    {{- if or (not $isDiscovery) $account.serviceAccount }}{{ $kept = append $kept . }}{{ end }}
  {{- end }}
  {{- $_ := set . "objects" $kept }}
{{- end }}
