# Point the source at your copy of this repository.
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata:
  name: outrigger
  namespace: flux-system
spec:
  url: https://git.example.com/platform/outrigger.git
  ref: {branch: main}
  interval: 1h
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata:
  name: netpol-ctl
  namespace: flux-system
spec:
  sourceRef: {kind: GitRepository, name: outrigger}
  # The base has no Namespace, so pruning never deletes one. Create the target namespace first.
  path: ./kustomize/base/netpol-ctl
  targetNamespace: outrigger-netpol-ctl
  components: [../../components/high-availability]
  images:
  - name: localhost/outrigger/netpol-ctl
    newName: registry.example.com/platform/netpol-ctl
  interval: 1h
  prune: true
  # Put your NetworkPolicySets in a second Kustomization that has dependsOn: [{name: netpol-ctl}].
  wait: true
