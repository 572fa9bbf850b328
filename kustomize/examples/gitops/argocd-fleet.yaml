# Installs the chart on every Argo CD cluster that has the label outrigger.dev/mode.
#
# A cluster starts with the value dry-run, in which the controllers only log what they would do. Change its label to
# enforce when you have read those logs. Any other value is also a dry run.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: outrigger
  namespace: argocd
spec:
  goTemplate: true
  goTemplateOptions: [missingkey=error]
  generators:
  - clusters:
      selector:
        matchExpressions:
        - {key: outrigger.dev/mode, operator: Exists}
  # Removing the label deletes the Application, and leaves the controllers running.
  syncPolicy:
    preserveResourcesOnDeletion: true
  template:
    metadata:
      name: outrigger-{{ .nameNormalized }}
    spec:
      project: default
      source:
        # Point this at your copy of the repository.
        repoURL: https://git.example.com/platform/outrigger.git
        targetRevision: main
        path: charts/outrigger
        helm:
          releaseName: outrigger
          values: |
            image: {registry: registry.example.com/platform}
            dryRun: {{ ne (index .metadata.labels "outrigger.dev/mode") "enforce" }}
            jobTtlCtl: {enabled: true}
            finalizerGuard: {enabled: true}
      destination:
        server: "{{ .server }}"
        namespace: outrigger
      syncPolicy:
        automated: {prune: true}
        syncOptions: [ServerSideApply=true, CreateNamespace=true]
