apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: olm-csv-ctl-backups
rules:
# Save a CSV before deleting it, count past deletes, and keep the last three. Only in our own namespace.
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
