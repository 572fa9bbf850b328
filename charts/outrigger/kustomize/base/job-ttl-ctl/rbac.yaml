apiVersion: v1
kind: ServiceAccount
metadata:
  name: job-ttl-ctl
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-job-ttl-ctl
rules:
# Find finished Jobs and delete them. The garbage collector deletes their pods.
- apiGroups: [batch]
  resources: [jobs]
  verbs: [get, list, watch, delete]
# Read outrigger.dev/keep-for on a Job's Namespace.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
# Keep a Job that an init container waits for. These are read only while a Job is due.
- apiGroups: [apps]
  resources: [deployments, statefulsets, daemonsets]
  verbs: [list, watch]
# The same for the init containers of a CronJob.
- apiGroups: [batch]
  resources: [cronjobs]
  verbs: [list, watch]
# Warn of a mistake in a label or annotation, a bulk delete or a stalled Job. With --events, record deletes.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-job-ttl-ctl
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-job-ttl-ctl}
subjects:
- {kind: ServiceAccount, name: job-ttl-ctl}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: job-ttl-ctl-leader
rules:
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
  name: job-ttl-ctl-leader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: job-ttl-ctl-leader}
subjects:
- {kind: ServiceAccount, name: job-ttl-ctl}
