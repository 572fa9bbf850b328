# Point the source at your copy of this repository.
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: finalizer-guard
  namespace: argocd
spec:
  project: default
  source:
    repoURL: https://git.example.com/platform/outrigger.git
    targetRevision: main
    # The base has no Namespace, so pruning or deleting this Application never deletes one.
    path: kustomize/base/finalizer-guard
    kustomize:
      namespace: outrigger-finalizer-guard
      images: [localhost/outrigger/finalizer-guard=registry.example.com/platform/finalizer-guard:0.2.0]
  destination:
    server: https://kubernetes.default.svc
    namespace: outrigger-finalizer-guard
  syncPolicy:
    automated: {prune: true}
    syncOptions: [ServerSideApply=true, CreateNamespace=true]
