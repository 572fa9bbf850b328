# The RBAC that version 0.1.0 installed. Do not update it.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: outrigger-olm-csv-ctl
resources:
- rbac.yaml
