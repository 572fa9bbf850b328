apiVersion: v1
kind: ServiceAccount
metadata:
  name: netpol-ctl
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-netpol-ctl
rules:
# Read the NetworkPolicySets.
- apiGroups: [outrigger.dev]
  resources: [networkpolicysets]
  verbs: [get, list, watch]
# Write each set's status.
- apiGroups: [outrigger.dev]
  resources: [networkpolicysets/status]
  verbs: [patch]
# Match namespaces against each set's selector.
- apiGroups: [""]
  resources: [namespaces]
  verbs: [get, list, watch]
# Notice drift and conflicts; create, restore and prune policies.
- apiGroups: [networking.k8s.io]
  resources: [networkpolicies]
  verbs: [get, list, watch, create, patch, delete]
# Check that several policies that allow traffic all fit, before the first one isolates the pods.
- apiGroups: [""]
  resources: [resourcequotas]
  verbs: [list]
# Record an Event for each change, and a Warning for a write loop.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-netpol-ctl
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-netpol-ctl}
subjects:
- {kind: ServiceAccount, name: netpol-ctl}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: netpol-ctl-leader
rules:
# Renew our own Lease.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [netpol-ctl]
  verbs: [get, update]
# Create it. RBAC can't limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: netpol-ctl-leader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: netpol-ctl-leader}
subjects:
- {kind: ServiceAccount, name: netpol-ctl}
