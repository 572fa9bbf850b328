# From `finalizer-guard rbac -f guard.yaml`: find the guarded objects, and remove their finalizers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    outrigger.dev/aggregate-to-finalizer-guard: "true"
  name: outrigger-guard-cert-manager
rules:
- apiGroups:
  - acme.cert-manager.io
  resources:
  - challenges
  verbs:
  - get
  - list
  - watch
  - patch
