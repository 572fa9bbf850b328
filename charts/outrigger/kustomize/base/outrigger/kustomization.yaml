apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- deployment.yaml
- rbac.yaml
- service.yaml
- settings.yaml
labels:
- pairs:
    app.kubernetes.io/name: outrigger
  includeSelectors: true
- pairs:
    app.kubernetes.io/part-of: outrigger
  includeTemplates: true
images:
- name: localhost/outrigger/outrigger
  newTag: 0.2.0
