# Apply this while the operator is installed, and check first that spec.operators names all its workloads.
# `finalizer-guard rbac -f FILE` prints the role that it needs.
apiVersion: outrigger.dev/v1alpha1
kind: FinalizerGuard
metadata:
  name: keda-operator
spec:
  operators:
  - kind: Deployment
    name: keda-operator
    namespace: keda
  resources:
  - finalizers:
    - finalizer.keda.sh
    group: keda.sh
    resource: scaledobjects
