apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: controller
spec:
  selector:
    matchLabels: {app.kubernetes.io/name: CONTROLLER}
  # The alerts find the controller by this label's value in `job`.
  jobLabel: app.kubernetes.io/name
  endpoints:
  - port: metrics
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: controller.prometheus
rules:
# Prometheus discovers the controller's pods through its Service.
- apiGroups: [""]
  resources: [services, endpoints, pods]
  verbs: [get, list, watch]
# The same, where it uses EndpointSlices.
- apiGroups: [discovery.k8s.io]
  resources: [endpointslices]
  verbs: [get, list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: controller.prometheus
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: controller.prometheus}
# kube-prometheus's account. Patch this if yours has another name.
subjects:
- {kind: ServiceAccount, name: prometheus-k8s, namespace: monitoring}
