apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: outrigger-serve
resources:
- namespace.yaml
- ../../base/outrigger
