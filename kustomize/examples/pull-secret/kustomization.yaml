# Pulls the image from a registry that needs credentials. Create the namespace and the Secret first:
#
#   kubectl -n job-cleanup create secret docker-registry registry-credentials \
#     --docker-server=registry.example.com --docker-username=NAME --docker-password=TOKEN
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: job-cleanup
resources:
- ../../base/job-ttl-ctl
images:
- name: localhost/outrigger/job-ttl-ctl
  newName: registry.example.com/platform/job-ttl-ctl
patches:
- target: {kind: Deployment}
  patch: |-
    - {op: add, path: /spec/template/spec/imagePullSecrets, value: [{name: registry-credentials}]}
