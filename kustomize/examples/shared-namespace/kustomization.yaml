# Two controllers in a namespace that you already have.
# Each has a folder of its own, because a component applies to one controller.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- job-ttl-ctl
- netpol-ctl
