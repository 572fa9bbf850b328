# The alerts, for OpenShift's monitoring of user-defined projects.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: platform
resources:
- ../../../base/olm-csv-ctl
components:
- ../../../components/monitoring
patches:
# This Prometheus may already discover pods in every namespace, so it needs no Role of ours.
- target: {group: rbac.authorization.k8s.io, name: '.*\.prometheus'}
  patch: "{$patch: delete, kind: Role, metadata: {name: any}}"
replacements:
# The address at which your on-call engineers can read docs/runbook.md.
- sourceValue: https://docs.example.com/outrigger/runbook
  targets:
  - select: {kind: PrometheusRule}
    fieldPaths: [spec.groups.0.rules.*.annotations.runbook_url]
    options: {delimiter: "#"}
