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
- apiGroups: [operators.coreos.com]
  resources: [subscriptions]
  verbs: [get, list, watch, patch]
- apiGroups: [operators.coreos.com]
  resources: [subscriptions/status]
  verbs: [patch]
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [get, list, watch, delete]
- apiGroups: [operators.coreos.com]
  resources: [catalogsources]
  verbs: [get, list, watch]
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
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [olm-csv-ctl]
  verbs: [get, update]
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
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: olm-csv-ctl-backups
rules:
- apiGroups: [""]
  resources: [configmaps]
  verbs: [get, list, watch, create, delete]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: olm-csv-ctl-backups
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: olm-csv-ctl-backups}
subjects:
- {kind: ServiceAccount, name: olm-csv-ctl}
