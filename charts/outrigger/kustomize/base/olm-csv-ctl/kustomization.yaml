apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- deployment.yaml
- rbac.yaml
- service.yaml
labels:
- pairs:
    app.kubernetes.io/name: olm-csv-ctl
  includeSelectors: true
- pairs:
    app.kubernetes.io/part-of: outrigger
  includeTemplates: true
images:
- name: localhost/outrigger/olm-csv-ctl
  newTag: 0.2.0
