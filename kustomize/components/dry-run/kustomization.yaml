# Logs what the controller would do, and writes nothing.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Deployment, labelSelector: app.kubernetes.io/part-of=outrigger}
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: any}
    spec:
      template:
        spec:
          containers:
          - name: controller
            env:
            - {name: OUTRIGGER_DRY_RUN, value: "true"}
# With the usual names, a dry run in another namespace would take the ClusterRoleBinding away from a copy that is at work.
transformers:
- |-
  apiVersion: builtin
  kind: SuffixTransformer
  metadata: {name: dry-run}
  suffix: -dry-run
  fieldSpecs:
  - {kind: ClusterRole, path: metadata/name}
  - {kind: ClusterRoleBinding, path: metadata/name}
