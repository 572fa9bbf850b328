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
