apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- crd.yaml
- deployment.yaml
- rbac.yaml
- service.yaml
labels:
- pairs:
    app.kubernetes.io/name: finalizer-guard
  includeSelectors: true
- pairs:
    app.kubernetes.io/part-of: outrigger
  includeTemplates: true
images:
- name: localhost/outrigger/finalizer-guard
  newTag: 0.2.0
