# The Grafana dashboard for all five controllers, as a ConfigMap that Grafana's sidecar picks up.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
configMapGenerator:
- name: outrigger-dashboard
  files: [outrigger.json]
  options:
    disableNameSuffixHash: true
    labels: {grafana_dashboard: "1"}
