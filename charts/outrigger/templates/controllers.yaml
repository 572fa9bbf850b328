{{- /*
The chart has no manifests of its own. Its kustomize/ is a copy of the repository's, which `make chart` writes.
A symbolic link would not do, because Flux drops those.

For each enabled controller, the helpers work on one dictionary, which they change in place:
  name      the controller's name, such as job-ttl-ctl
  values    the shared values, overridden by the controller's own
  own       only the controller's own values
  objects   the objects to install
  root      the chart's root context
*/}}
{{- range $key := list "jobTtlCtl" "netpolCtl" "olmCsvCtl" "scanStatusCtl" "finalizerGuard" "outrigger" }}
  {{- $own := get $.Values $key }}
  {{- if $own.enabled }}
    {{- $values := mergeOverwrite (deepCopy $.Values) (deepCopy $own) }}
    {{- if and $values.highAvailability (semverCompare "<1.26.0-0" $.Capabilities.KubeVersion.Version) }}
      {{- fail (printf "highAvailability needs Kubernetes 1.26 or later, but the cluster runs %s." $.Capabilities.KubeVersion.Version) }}
    {{- end }}
    {{- $controller := dict "name" (kebabcase $key) "values" $values "own" $own "objects" list "root" $ }}
    {{- include "outrigger.base" $controller }}
    {{- include "outrigger.components" $controller }}
    {{- include "outrigger.pod" $controller }}
    {{- range $controller.objects }}
      {{- if and $own.config (eq .kind "ConfigMap") }}{{ $_ := set .data "outrigger.yaml" (toYaml $own.config) }}{{ end }}
      {{- if or (ne .kind "CustomResourceDefinition") $.Values.crds.install }}
        {{- include "outrigger.metadata" (list $controller .) }}
---
{{ toYaml . }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}
