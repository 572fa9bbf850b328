# Two replicas on different nodes. The standby keeps its watches warm, and takes over with the lease.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- disruption-budget.yaml
patches:
- target: {kind: Deployment, labelSelector: app.kubernetes.io/part-of=outrigger}
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: any}
    spec:
      replicas: 2
      template:
        spec:
          topologySpreadConstraints:
          - topologyKey: kubernetes.io/hostname
            maxSkew: 1
            whenUnsatisfiable: ScheduleAnyway
            labelSelector:
              matchLabels: {app.kubernetes.io/name: CONTROLLER}
replacements:
- source: {kind: Deployment, fieldPath: "metadata.labels.[app.kubernetes.io/name]"}
  targets:
  - select: {kind: Deployment}
    fieldPaths: ["spec.template.spec.topologySpreadConstraints.0.labelSelector.matchLabels.[app.kubernetes.io/name]"]
  - select: {kind: PodDisruptionBudget, name: controller}
    fieldPaths: ["spec.selector.matchLabels.[app.kubernetes.io/name]", metadata.name]
