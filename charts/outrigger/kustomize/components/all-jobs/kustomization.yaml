# job-ttl-ctl cleans every finished Job, not only those labelled outrigger.dev/cleanup=true.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
patches:
- target: {kind: Deployment, name: job-ttl-ctl}
  patch: |-
    - {op: test, path: /spec/template/spec/containers/0/args/3, value: -l}
    - {op: remove, path: /spec/template/spec/containers/0/args/4}
    - {op: remove, path: /spec/template/spec/containers/0/args/3}
