# Removing the finalizers skips deleting the ExternalArtifacts that an ArtifactGenerator made, and their stored files.
#
# source-watcher is not part of a default Flux install. If you run it, apply this beside the flux preset.
apiVersion: outrigger.dev/v1alpha1
kind: FinalizerGuard
metadata:
  name: flux-source-watcher
spec:
  operators:
  - {kind: Deployment, namespace: flux-system, name: source-watcher}
  resources:
  - group: source.extensions.fluxcd.io
    resource: artifactgenerators
    finalizers: [source.extensions.fluxcd.io/finalizer]
