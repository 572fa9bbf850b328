# Removing the finalizers skips pruneObjectBehavior. The objects that a ConfigurationPolicy created or monitored stay.
#
# The hold needs the controller's `hold` component. With no grace period, a reinstall by delete and create
# also removes the finalizers of every policy, and the new pod puts the finalizers back.
#
# An instance in hosted mode has the same name in the namespace klusterlet-<cluster>, and owns the policies
# there. While one exists, an uninstall removes no finalizer and the guard is Blocked. On a cluster that hosts such
# instances, give the entry below the namespaces that the cluster's own instance watches:
#
#   namespaces: [<this cluster's name>, open-cluster-management-policies]
apiVersion: outrigger.dev/v1alpha1
kind: FinalizerGuard
metadata:
  name: config-policy-controller
spec:
  operators:
  - {kind: Deployment, namespace: open-cluster-management-agent-addon, name: config-policy-controller}
  resources:
  - group: policy.open-cluster-management.io
    resource: configurationpolicies
    finalizers: [policy.open-cluster-management.io/delete-related-objects]
  gracePeriod: 0s
  release: All
  hold: true
  releaseOnCrdDeletion: true
