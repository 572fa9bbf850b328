{{- /* Applies the values that shape the pod. */}}
{{- define "outrigger.pod" }}
  {{- $values := .values }}
  {{- $image := printf "%s/%s:%s" (trimSuffix "/" $values.image.registry) .name ($values.image.tag | default .root.Chart.AppVersion) }}
  {{- $_ := set .container "image" (list $image $values.image.digest | compact | join "@") }}
  {{- $_ := set .container "imagePullPolicy" $values.image.pullPolicy }}
  {{- $_ := set .container "args" (concat .container.args ($values.extraArgs | default list)) }}
  {{- $_ := mergeOverwrite .container.resources ($values.resources | default dict) }}
  {{- include "outrigger.setEnv" (list .container $values.extraEnv) }}

  {{- $pod := .deployment.spec.template }}
  {{- range $field, $value := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
    {{- if $value }}{{ $_ := set $pod.spec $field $value }}{{ end }}
  {{- end }}
  {{- /* The base's labels win, because the selector names them. */}}
  {{- with $values.podLabels }}{{ $_ := merge $pod.metadata.labels . }}{{ end }}
  {{- with $values.podAnnotations }}{{ $_ := set $pod.metadata "annotations" . }}{{ end }}
{{- end }}

{{- /* Sets environment variables of a container. Each replaces an earlier one of the same name. */}}
{{- define "outrigger.setEnv" }}
  {{- $container := first . }}
  {{- range $variable := last . }}
    {{- $others := list }}
    {{- range $container.env }}
      {{- if ne .name $variable.name }}{{ $others = append $others . }}{{ end }}
    {{- end }}
    {{- $_ := set $container "env" (append $others $variable) }}
  {{- end }}
{{- end }}
