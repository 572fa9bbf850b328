# job-ttl-ctl as a second container of an operator that leaves Jobs behind.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: scanner
resources:
- operator.yaml # represents the manifests that you already have
- rbac.yaml
patches:
- path: sidecar.yaml
