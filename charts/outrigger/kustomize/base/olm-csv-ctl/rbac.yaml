apiVersion: v1
kind: ServiceAccount
metadata:
  name: olm-csv-ctl
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-olm-csv-ctl
rules:
# Find stuck Subscriptions, and annotate one to make OLM resolve and to record a delete.
- apiGroups: [operators.coreos.com]
  resources: [subscriptions]
  verbs: [get, list, watch, patch]
# Relink: set installedCSV and currentCSV.
- apiGroups: [operators.coreos.com]
  resources: [subscriptions/status]
  verbs: [patch]
# Find orphaned CSVs.
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [get, list, watch]
# Report a catalog that is down. A CSV is deleted only while OLM has a catalog to reinstall it from.
- apiGroups: [operators.coreos.com]
  resources: [catalogsources]
  verbs: [get, list, watch]
# Name the cause of a stuck Subscription, and delete only with exactly one OperatorGroup and no failed InstallPlan.
- apiGroups: [operators.coreos.com]
  resources: [operatorgroups, installplans]
  verbs: [get, list, watch]
# Report each repair, and what blocks one, on the Subscription.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-olm-csv-ctl
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-olm-csv-ctl}
subjects:
- {kind: ServiceAccount, name: olm-csv-ctl}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: olm-csv-ctl-leader
rules:
# Renew our own Lease.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [olm-csv-ctl]
  verbs: [get, update]
# Create it. RBAC can't limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: olm-csv-ctl-leader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: olm-csv-ctl-leader}
subjects:
- {kind: ServiceAccount, name: olm-csv-ctl}
