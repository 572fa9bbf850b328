# The controller works in the namespace that it runs in, with Roles alone.
# For job-ttl-ctl, olm-csv-ctl and scan-status-ctl, on top of the base. List it after other components.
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
            - name: OUTRIGGER_NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
- target: {kind: Deployment, name: job-ttl-ctl}
  patch: |-
    - {op: test, path: /spec/template/spec/containers/0/args/2, value: -A}
    - {op: replace, path: /spec/template/spec/containers/0/args/2, value: --all-namespaces=false}
- target: {kind: ClusterRole}
  options: {allowKindChange: true}
  patch: |-
    - {op: replace, path: /kind, value: Role}
- target: {kind: ClusterRoleBinding}
  options: {allowKindChange: true}
  patch: |-
    - {op: replace, path: /kind, value: RoleBinding}
    - {op: replace, path: /roleRef/kind, value: Role}
