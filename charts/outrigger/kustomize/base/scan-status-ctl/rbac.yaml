apiVersion: v1
kind: ServiceAccount
metadata:
  name: scan-status-ctl
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-scan-status-ctl
rules:
# Follow scans, and set the check-count annotation of a settled one.
- apiGroups: [compliance.openshift.io]
  resources: [compliancescans]
  verbs: [get, list, watch, patch]
# Follow suites. Their spec, which can apply remediations, is out of our reach.
- apiGroups: [compliance.openshift.io]
  resources: [compliancesuites]
  verbs: [get, list, watch]
# Correct a finished suite's scanStatuses and result.
- apiGroups: [compliance.openshift.io]
  resources: [compliancesuites/status]
  verbs: [patch]
# Count results.
- apiGroups: [compliance.openshift.io]
  resources: [compliancecheckresults]
  verbs: [list, watch]
# See which nodes a scan matches, and which are cordoned.
- apiGroups: [""]
  resources: [nodes]
  verbs: [list, watch]
# Explain stalls. Only labelled objects in --operator-namespace are read, and of ConfigMaps only
# metadata. A Role there would do, but can't be created before that namespace exists. Where it does,
# move this rule into one.
- apiGroups: [""]
  resources: [pods, configmaps, persistentvolumeclaims]
  verbs: [list, watch]
# Optional, to see a result server that admission refuses and an operator that is not running. Only
# --operator-namespace is read, so this rule can move into the same Role.
- apiGroups: [apps]
  resources: [deployments]
  verbs: [list, watch]
# Optional, to explain why a binding creates no scans.
- apiGroups: [compliance.openshift.io]
  resources: [scansettingbindings, scansettings, profilebundles, profiles, tailoredprofiles]
  verbs: [list, watch]
# Warn of a stuck scan or suite.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-scan-status-ctl
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-scan-status-ctl}
subjects:
- {kind: ServiceAccount, name: scan-status-ctl}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: scan-status-ctl-leader
rules:
# Renew our own Lease.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [scan-status-ctl]
  verbs: [get, update]
# Create it. RBAC can't limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: scan-status-ctl-leader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: scan-status-ctl-leader}
subjects:
- {kind: ServiceAccount, name: scan-status-ctl}
