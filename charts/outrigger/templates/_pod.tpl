{{- /* Applies the values that shape the pod. */}}
{{- define "outrigger.pod" }}
  {{- $values := .values }}
  {{- $image := printf "%s/%s:%s" (trimSuffix "/" $values.image.registry) .name ($values.image.tag | default .root.Chart.AppVersion) }}
  {{- $_ := set .container "image" (list $image $values.image.digest | compact | join "@") }}
  {{- $_ := set .container "imagePullPolicy" $values.image.pullPolicy }}
  {{- $_ := set .container "args" (concat .container.args ($values.extraArgs | default list)) }}
  {{- range list .root.Values .own }}
    {{- include "outrigger.setResources" (list $.container .resources) }}
    {{- include "outrigger.setEnv" (list $.container .extraEnv) }}
  {{- end }}
  {{- include "outrigger.scope" .container }}

  {{- $pod := .deployment.spec.template }}
  {{- range $field, $value := pick $values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
    {{- if $value }}{{ $_ := set $pod.spec $field $value }}{{ end }}
  {{- end }}
  {{- /* The base's labels win, because the selector names them. */}}
  {{- with $values.podLabels }}{{ $_ := merge $pod.metadata.labels . }}{{ end }}
  {{- with $values.podAnnotations }}{{ $_ := set $pod.metadata "annotations" . }}{{ end }}
{{- end }}

{{- /* Turns the base's -A off if a flag or a variable names a namespace, because the controller refuses both together. */}}
{{- define "outrigger.scope" }}
  {{- $isLimited := false }}
  {{- range .args }}
    {{- if regexMatch "^(-n|--namespace(=|$))" . }}{{ $isLimited = true }}{{ end }}
  {{- end }}
  {{- range .env }}
    {{- if eq .name "OUTRIGGER_NAMESPACE" }}{{ $isLimited = true }}{{ end }}
  {{- end }}
  {{- $args := list }}
  {{- range .args }}
    {{- $args = append $args (and $isLimited (eq . "-A") | ternary "--all-namespaces=false" .) }}
  {{- end }}
  {{- $_ := set . "args" $args }}
{{- end }}

{{- /* Sets requests and limits of a container. A quantity of null removes the earlier one. */}}
{{- define "outrigger.setResources" }}
  {{- $resources := (first .).resources }}
  {{- range $section, $quantities := last . }}
    {{- range $name, $quantity := $quantities }}
      {{- if kindIs "invalid" $quantity }}
        {{- $_ := unset (get $resources $section) $name }}
      {{- else }}
        {{- $_ := set (get $resources $section) $name $quantity }}
      {{- end }}
    {{- end }}
  {{- end }}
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
