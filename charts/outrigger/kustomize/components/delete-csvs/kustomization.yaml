# olm-csv-ctl also deletes an orphaned CSV that only a reinstall can fix. A reinstall resets the bundle's ConfigMaps,
# Secrets and ServiceAccounts. If it fails, the operator is left without its cluster-wide RBAC and its webhooks.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources:
- backups.yaml
patches:
- target: {kind: ClusterRole, name: outrigger-olm-csv-ctl}
  patch: |-
    # Delete an orphaned CSV, so that OLM installs it again.
    - op: add
      path: /rules/-
      value: {apiGroups: [operators.coreos.com], resources: [clusterserviceversions], verbs: [delete]}
- target: {kind: Deployment, name: olm-csv-ctl}
  patch: |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: olm-csv-ctl}
    spec:
      template:
        spec:
          containers:
          - name: controller
            env:
            - {name: OUTRIGGER_REMEDY, value: "relink,delete"}
