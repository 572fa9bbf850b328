# A pod has one identity, so the operator gets these permissions too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: job-ttl-ctl-sidecar
rules:
# Find finished Jobs and delete them.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, delete]
# Read outrigger.dev/keep-for on this Namespace, the only one that a Role reaches.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get]
# Keep a Job that an init container waits for.
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [list, watch]
# The same for the init containers of a CronJob.
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [list, watch]
# Warn of an annotation that does not parse.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
# Renew our own Lease.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [job-ttl-ctl]
  verbs: [get, update]
# Create it. RBAC can't limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: job-ttl-ctl-sidecar
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: job-ttl-ctl-sidecar}
subjects:
- {kind: ServiceAccount, name: scanner-operator}
