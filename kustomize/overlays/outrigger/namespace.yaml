apiVersion: v1
kind: Namespace
metadata:
  name: outrigger-serve
  labels:
    app.kubernetes.io/part-of: outrigger
    pod-security.kubernetes.io/enforce: restricted
