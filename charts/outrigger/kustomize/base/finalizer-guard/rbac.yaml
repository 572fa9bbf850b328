apiVersion: v1
kind: ServiceAccount
metadata:
  name: finalizer-guard
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-finalizer-guard
rules:
# Read the guards.
- apiGroups: [outrigger.dev]
  resources: [finalizerguards]
  verbs: [get, list, watch]
# Write each guard's status, and remember which operators have been seen.
- apiGroups: [outrigger.dev]
  resources: [finalizerguards/status]
  verbs: [patch]
# See whether an operator exists, and find holds whose guard is gone.
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [get, list, watch]
# See whether its pods have gone, and whether another pod could be the operator.
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
# Once the operator is gone, see whether another workload could be the operator, before a finalizer is removed.
- apiGroups: [apps]
  resources: [daemonsets, replicasets]
  verbs: [list]
# The same, for the workloads that run only at times.
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [list]
# See which of them, and which users, may update the guarded objects.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings, clusterroles, rolebindings, roles]
  verbs: [list]
# See whether a leader of that operator still runs.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
# See whether OLM is about to bring the operator back.
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [list]
# Learn which controller a guarded Ingress or Gateway has chosen.
- apiGroups: [networking.k8s.io, gateway.networking.k8s.io]
  resources: [ingressclasses, gatewayclasses]
  verbs: [list]
# Learn a guarded kind's storage version, and whether its CRD is being deleted.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
# Optional, to say why an object can't be deleted or patched: its namespace, or a webhook whose Service is gone.
- apiGroups: [""]
  resources: [namespaces, services]
  verbs: [list, watch]
# Optional, to name the configuration of a failing webhook.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list, watch]
# Record Events about removed finalizers, and about what blocks a guard.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-finalizer-guard
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-finalizer-guard}
subjects:
- {kind: ServiceAccount, name: finalizer-guard}
---
# Kubernetes fills this role with the rules of each guard's own, which `finalizer-guard rbac` prints.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-finalizer-guard-resources
aggregationRule:
  clusterRoleSelectors:
  - matchLabels:
      outrigger.dev/aggregate-to-finalizer-guard: "true"
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-finalizer-guard-resources
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-finalizer-guard-resources}
subjects:
- {kind: ServiceAccount, name: finalizer-guard}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: finalizer-guard-leader
rules:
# Renew our own Lease.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [finalizer-guard]
  verbs: [get, update]
# Create it. RBAC can't limit a create by name.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [create]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: finalizer-guard-leader
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: finalizer-guard-leader}
subjects:
- {kind: ServiceAccount, name: finalizer-guard}
