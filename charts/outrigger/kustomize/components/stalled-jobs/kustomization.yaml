# job-ttl-ctl reports the Jobs that have not finished after six hours, with the cause.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: ClusterRole, name: outrigger-job-ttl-ctl}
  patch: |-
    # Find the cause, in the namespaces that have a stalled Job.
    - op: add
      path: /rules/-
      value: {apiGroups: [""], resources: [pods, events], verbs: [list, watch]}
- target: {kind: Deployment, name: job-ttl-ctl}
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: job-ttl-ctl}
    spec:
      template:
        spec:
          containers:
          - name: controller
            env:
            - {name: OUTRIGGER_STALLED_AFTER, value: 6h}
