# The controller's pod accepts scrapes, and reaches only DNS and the API server's ports.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- policy.yaml
replacements:
- source: {kind: Deployment, fieldPath: "metadata.labels.[app.kubernetes.io/name]"}
  targets:
  - select: {kind: NetworkPolicy, name: controller}
    fieldPaths: ["spec.podSelector.matchLabels.[app.kubernetes.io/name]", metadata.name]
