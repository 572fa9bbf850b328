{{- /*
Applies the components that the values turn on. The value fooBar stands for kustomize/components/foo-bar, so a new
component needs only its line in values.yaml and in values.schema.json.
*/}}
{{- define "outrigger.components" }}
  {{- range $key, $value := omit .values "enabled" "allJobs" "singleNamespace" }}
    {{- if and (kindIs "bool" $value) $value }}
      {{- include "outrigger.component" (list $ (print "components/" (kebabcase $key))) }}
    {{- end }}
  {{- end }}
  {{- if .values.monitoring.enabled }}{{ include "outrigger.monitoring" . }}{{ end }}
  {{- if .values.allJobs }}{{ include "outrigger.allJobs" . }}{{ end }}
  {{- if .values.singleNamespace }}{{ include "outrigger.singleNamespace" . }}{{ end }}
{{- end }}

{{- /* Adds a component's resources, and applies its patches to the objects that they target. */}}
{{- define "outrigger.component" }}
  {{- $controller := first . }}
  {{- $folder := last . }}
  {{- include "outrigger.addResources" . }}
  {{- range (include "outrigger.file" (list $controller (print $folder "/kustomization.yaml")) | fromYaml).patches }}
    {{- $target := .target }}
    {{- $text := .patch }}
    {{- with .path }}{{ $text = include "outrigger.file" (list $controller (print $folder "/" .)) }}{{ end }}
    {{- $patch := (print "patch:" (nindent 2 $text) | fromYaml).patch }}
    {{- range $controller.objects }}
      {{- if and (eq .kind $target.kind) (eq .metadata.name ($target.name | default .metadata.name)) }}
        {{- include (kindIs "slice" $patch | ternary "outrigger.jsonPatch" "outrigger.mergePatch") (list . $patch) }}
      {{- end }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* The one JSON patch operation that components use to add a permission, an argument or an alert: append to a list. */}}
{{- define "outrigger.jsonPatch" }}
  {{- $object := first . }}
  {{- range last . }}
    {{- if not (and (eq .op "add") (hasSuffix "/-" .path)) }}
      {{- fail (printf "templates/_components.tpl cannot apply the patch %s" (toJson .)) }}
    {{- end }}
    {{- $steps := .path | trimPrefix "/" | trimSuffix "/-" | splitList "/" }}
    {{- $parent := $object }}
    {{- range initial $steps }}
      {{- $parent = index $parent (kindIs "slice" $parent | ternary (atoi .) .) }}
    {{- end }}
    {{- $_ := set $parent (last $steps) (append (get $parent (last $steps)) .value) }}
  {{- end }}
{{- end }}

{{- /* A strategic merge patch of the Deployment, which has one container. */}}
{{- define "outrigger.mergePatch" }}
  {{- $spec := (first .).spec }}
  {{- $patch := (last .).spec }}
  {{- $container := first $spec.template.spec.containers }}
  {{- range $patch.template.spec.containers }}
    {{- include "outrigger.setEnv" (list $container .env) }}
    {{- $_ := mergeOverwrite $container (omit . "env") }}
  {{- end }}
  {{- $_ := unset $patch.template.spec "containers" }}
  {{- $_ := mergeOverwrite $spec $patch }}
{{- end }}

{{- define "outrigger.allJobs" }}
  {{- $_ := set .container "args" (without .container.args "-l" "outrigger.dev/cleanup=true") }}
{{- end }}

{{- define "outrigger.singleNamespace" }}
  {{- $own := dict "fieldRef" (dict "fieldPath" "metadata.namespace") }}
  {{- include "outrigger.setEnv" (list .container (list (dict "name" "OUTRIGGER_NAMESPACE" "valueFrom" $own))) }}
  {{- range .objects }}
    {{- range list . .roleRef | compact }}
      {{- $_ := set . "kind" (trimPrefix "Cluster" .kind) }}
    {{- end }}
  {{- end }}
{{- end }}
