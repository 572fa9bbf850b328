apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: platform
resources:
- ../../../base/netpol-ctl
components:
- ../../../components/monitoring
