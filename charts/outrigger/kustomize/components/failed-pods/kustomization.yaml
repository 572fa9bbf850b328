# scan-status-ctl: also delete the Failed scanner and aggregator pods that a scan would wait for for ever.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: ClusterRole, name: outrigger-scan-status-ctl}
  patch: |-
    # Delete a Failed pod, and read it again after a conflict. Only pods in --operator-namespace are
    # touched, but a kustomization that sets `namespace:` can't place a Role there.
    - op: add
      path: /rules/-
      value: {apiGroups: [""], resources: [pods], verbs: [get, delete]}
- target: {kind: Deployment, name: scan-status-ctl}
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: scan-status-ctl
    spec:
      template:
        spec:
          containers:
          - name: controller
            env:
            - {name: OUTRIGGER_REPAIR, value: "check-count,suite-status,failed-pods"}
