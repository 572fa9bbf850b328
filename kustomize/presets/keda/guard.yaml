# Removing the finalizers skips scaling a ScaledObject's target back to its original replica count, where
# restoreToOriginalReplicaCount asks for that. A workload that KEDA scaled to zero stays at zero.
#
# If an uninstall leaves the APIService v1beta1.external.metrics.k8s.io behind, no namespace in the cluster
# can finish terminating until you delete it. Removing finalizers does not help with that.
apiVersion: outrigger.dev/v1alpha1
kind: FinalizerGuard
metadata:
  name: keda
spec:
  operators:
  - {kind: Deployment, namespace: keda, name: keda-operator}
  resources:
  - {group: keda.sh, resource: scaledobjects, finalizers: [finalizer.keda.sh]}
  - {group: keda.sh, resource: scaledjobs, finalizers: [finalizer.keda.sh]}
  - {group: keda.sh, resource: triggerauthentications, finalizers: [finalizer.keda.sh]}
  - {group: keda.sh, resource: clustertriggerauthentications, finalizers: [finalizer.keda.sh]}
  - {group: eventing.keda.sh, resource: cloudeventsources, finalizers: [finalizer.keda.sh]}
  - {group: eventing.keda.sh, resource: clustercloudeventsources, finalizers: [finalizer.keda.sh]}
