apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: controller
spec:
  maxUnavailable: 1
  # A controller that is not ready must not block a node drain.
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {app.kubernetes.io/name: CONTROLLER}
