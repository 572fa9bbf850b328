# Removing the finalizers skips pruning what a Kustomization applied, uninstalling a HelmRelease's release and
# deleting its HelmChart, and removing a source's stored artifact. What Flux deployed keeps running,
# as after `flux uninstall`.
#
# These are the four default controllers. If you run the image controllers or shards, add them: a
# listed operator that never exists keeps the guard Unarmed, and one that is not listed is not waited for.
# The optional source-watcher has its own preset, flux-source-watcher.
apiVersion: outrigger.dev/v1alpha1
kind: FinalizerGuard
metadata:
  name: flux
spec:
  operators:
  - {kind: Deployment, namespace: flux-system, name: source-controller}
  - {kind: Deployment, namespace: flux-system, name: kustomize-controller}
  - {kind: Deployment, namespace: flux-system, name: helm-controller}
  - {kind: Deployment, namespace: flux-system, name: notification-controller}
  resources:
  - {group: source.toolkit.fluxcd.io, resource: buckets, finalizers: [finalizers.fluxcd.io]}
  - {group: source.toolkit.fluxcd.io, resource: gitrepositories, finalizers: [finalizers.fluxcd.io]}
  - {group: source.toolkit.fluxcd.io, resource: helmcharts, finalizers: [finalizers.fluxcd.io]}
  - {group: source.toolkit.fluxcd.io, resource: helmrepositories, finalizers: [finalizers.fluxcd.io]}
  - {group: source.toolkit.fluxcd.io, resource: ocirepositories, finalizers: [finalizers.fluxcd.io]}
  - {group: kustomize.toolkit.fluxcd.io, resource: kustomizations, finalizers: [finalizers.fluxcd.io]}
  - {group: helm.toolkit.fluxcd.io, resource: helmreleases, finalizers: [finalizers.fluxcd.io]}
  - {group: notification.toolkit.fluxcd.io, resource: alerts, finalizers: [finalizers.fluxcd.io]}
  - {group: notification.toolkit.fluxcd.io, resource: providers, finalizers: [finalizers.fluxcd.io]}
  - {group: notification.toolkit.fluxcd.io, resource: receivers, finalizers: [finalizers.fluxcd.io]}
