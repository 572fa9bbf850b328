# Apply after the finalizer-guard overlay, and apart from the operator: a guard has to outlive it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- guard.yaml
- role.yaml
