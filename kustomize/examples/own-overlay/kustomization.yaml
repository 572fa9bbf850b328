# An overlay of your own: your namespace, your registry, two components and a changed flag.
# The base has no Namespace, so create job-cleanup first. Applying and deleting this leave it as it is.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: job-cleanup
resources:
- ../../base/job-ttl-ctl
components:
- ../../components/all-jobs
- ../../components/high-availability
images:
- name: localhost/outrigger/job-ttl-ctl
  newName: registry.example.com/platform/job-ttl-ctl
patches:
- target: {kind: Deployment}
  patch: |-
    - {op: add, path: /spec/template/spec/containers/0/args/-, value: --keep-failed=7d}
