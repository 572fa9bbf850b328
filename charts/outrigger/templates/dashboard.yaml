{{- if .Values.dashboard.enabled }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: outrigger-dashboard
  namespace: {{ quote .Release.Namespace }}
  labels:
    grafana_dashboard: "1"
    {{- include "outrigger.releaseLabels" . | trim | nindent 4 }}
data:
  {{- (.Files.Glob "kustomize/dashboard/outrigger.json").AsConfig | nindent 2 }}
{{- end }}
