# From `finalizer-guard rbac -f guard.yaml`: find the guarded objects, and remove their finalizers.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  labels:
    outrigger.dev/aggregate-to-finalizer-guard: "true"
  name: outrigger-guard-keda
rules:
- apiGroups:
  - eventing.keda.sh
  resources:
  - cloudeventsources
  - clustercloudeventsources
  verbs:
  - get
  - list
  - watch
  - patch
- apiGroups:
  - keda.sh
  resources:
  - clustertriggerauthentications
  - scaledjobs
  - scaledobjects
  - triggerauthentications
  verbs:
  - get
  - list
  - watch
  - patch
