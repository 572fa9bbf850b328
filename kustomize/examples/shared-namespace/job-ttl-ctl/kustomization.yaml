apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: platform
resources:
- ../../../base/job-ttl-ctl
components:
- ../../../components/monitoring
