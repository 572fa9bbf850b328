# For finalizer-guard: the permission that guards with `hold: true` need.
# It can't come with a guard's role, because a hold has to be dropped after its guard is deleted.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: ClusterRole, name: outrigger-finalizer-guard}
  patch: |
    # Add and remove guard.outrigger.dev/<guard> on an operator's workload.
    - op: add
      path: /rules/-
      value:
        apiGroups: [apps]
        resources: [deployments, statefulsets]
        verbs: [patch]
