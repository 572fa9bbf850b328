# job-ttl-ctl also deletes the finished pods that nothing else will, a day after they finished.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: ClusterRole, name: outrigger-job-ttl-ctl}
  patch: |-
    # Find finished pods and delete them. RBAC cannot limit this to one phase.
    - op: add
      path: /rules/-
      value: {apiGroups: [""], resources: [pods], verbs: [get, list, watch, delete]}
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
            - {name: OUTRIGGER_KEEP_PODS, value: 24h}
