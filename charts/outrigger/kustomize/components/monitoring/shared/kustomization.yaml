# The part of the monitoring component that is the same for every controller.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- scrape.yaml
- alerts.yaml
configurations:
- namespace-label.yaml
replacements:
- source: {kind: Deployment, fieldPath: "metadata.labels.[app.kubernetes.io/name]"}
  targets:
  - select: {kind: PrometheusRule, name: controller}
    fieldPaths: [spec.groups.0.rules.*.expr]
    options: {delimiter: '"', index: 1}
  - select: {kind: PrometheusRule, name: controller}
    fieldPaths: [spec.groups.0.name, metadata.name]
  - select: {kind: ServiceMonitor, name: controller}
    fieldPaths: ["spec.selector.matchLabels.[app.kubernetes.io/name]", metadata.name]
  - select: {kind: RoleBinding, name: controller.prometheus}
    fieldPaths: [roleRef.name, metadata.name]
    options: {delimiter: .}
  - select: {kind: Role, name: controller.prometheus}
    fieldPaths: [metadata.name]
    options: {delimiter: .}
