{{- /* Adds the objects of kustomize/base/<controller>, and keeps the Deployment and its container at hand. */}}
{{- define "outrigger.base" }}
  {{- include "outrigger.addResources" (list . (print "base/" .name)) }}
  {{- $selector := dict "app.kubernetes.io/name" .name }}
  {{- range .objects }}
    {{- $_ := merge .metadata (dict "labels" (merge (dict "app.kubernetes.io/part-of" "outrigger") $selector)) }}
    {{- if eq .kind "Service" }}
      {{- $_ := set .spec "selector" $selector }}
    {{- else if eq .kind "Deployment" }}
      {{- $_ := set .spec "selector" (dict "matchLabels" $selector) }}
      {{- $_ := merge .spec.template (dict "metadata" (dict "labels" (deepCopy .metadata.labels))) }}
      {{- $_ := set $ "deployment" . }}
      {{- $_ := set $ "container" (first .spec.template.spec.containers) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* The text of a file in kustomize/, with the controller's name where kustomize's replacements would put it. */}}
{{- define "outrigger.file" }}
  {{- $controller := first . }}
  {{- $path := print "kustomize/" (last .) }}
  {{- $controller.root.Files.Get $path | required (print $path " is missing from the chart") | replace "CONTROLLER" $controller.name }}
{{- end }}

{{- /* Adds the objects that a folder's kustomization lists under `resources`. */}}
{{- define "outrigger.addResources" }}
  {{- $controller := first . }}
  {{- $folder := last . }}
  {{- $kustomization := include "outrigger.file" (list $controller (print $folder "/kustomization.yaml")) | fromYaml }}
  {{- range $kustomization.resources }}
    {{- range regexSplit "(?m)^---\\s*$" (include "outrigger.file" (list $controller (print $folder "/" .))) -1 }}
      {{- $object := fromYaml . }}
      {{- range list $object.metadata $object.roleRef | compact }}
        {{- $_ := set . "name" (regexReplaceAll "^controller" .name $controller.name) }}
      {{- end }}
      {{- $_ := set $controller "objects" (append $controller.objects $object) }}
    {{- end }}
  {{- end }}
{{- end }}

{{- /* Puts one object in the release's namespace, and gives it Helm's usual labels. */}}
{{- define "outrigger.metadata" }}
  {{- $root := (first .).root }}
  {{- $object := last . }}
  {{- $_ := merge $object.metadata (dict "labels" (include "outrigger.releaseLabels" $root | fromYaml)) }}
  {{- if eq $object.kind "CustomResourceDefinition" }}
    {{- /* Deleting a CRD deletes every object of its kind. */}}
    {{- $keep := dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Prune=false,Delete=false" }}
    {{- $_ := merge $object.metadata (dict "annotations" $keep) }}
  {{- else if not (hasPrefix "Cluster" $object.kind) }}
    {{- $_ := set $object.metadata "namespace" $root.Release.Namespace }}
  {{- end }}
  {{- range $object.subjects }}
    {{- $_ := set . "namespace" (.namespace | default $root.Release.Namespace) }}
  {{- end }}
{{- end }}

{{- define "outrigger.releaseLabels" }}
app.kubernetes.io/instance: {{ quote .Release.Name }}
app.kubernetes.io/managed-by: {{ quote .Release.Service }}
app.kubernetes.io/version: {{ quote .Chart.AppVersion }}
helm.sh/chart: {{ printf "%s-%s" .Chart.Name .Chart.Version | replace "+" "_" | quote }}
{{- end }}
