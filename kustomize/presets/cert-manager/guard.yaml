# Removing the finalizers skips cleaning up after an unfinished ACME challenge. Its _acme-challenge TXT record
# stays at your DNS provider, and so does the path that an HTTP-01 solver added to an Ingress of yours.
#
# cert-manager's webhook validates every update of a Challenge. If an uninstall leaves its configuration
# behind, as deleting the namespace does, the patches fail and the guard is Blocked until you run:
#
#   kubectl delete validatingwebhookconfiguration cert-manager-webhook
apiVersion: outrigger.dev/v1alpha1
kind: FinalizerGuard
metadata:
  name: cert-manager
spec:
  operators:
  - {kind: Deployment, namespace: cert-manager, name: cert-manager}
  resources:
  - group: acme.cert-manager.io
    resource: challenges
    # The old name and the new one.
    finalizers: [finalizer.acme.cert-manager.io, acme.cert-manager.io/finalizer]
