apiVersion: v1
kind: Namespace
metadata: {name: shop, deletionTimestamp: "2026-03-01T12:00:00Z"}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: data, deletionTimestamp: "2026-03-01T12:00:05Z", finalizers: [kubernetes.io/pvc-protection]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db-0, deletionTimestamp: "2026-03-01T12:00:35Z", deletionGracePeriodSeconds: 30}
spec:
  nodeName: worker-3
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
---
apiVersion: v1
kind: Node
metadata: {name: worker-3}
status:
  conditions: [{type: Ready, status: Unknown, lastTransitionTime: "2026-03-01T11:30:00Z", message: Kubelet stopped posting node status.}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {namespace: shop, name: web, deletionTimestamp: "2026-03-01T12:00:05Z", finalizers: [finalizer.keda.sh]}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {namespace: shop, name: worker, deletionTimestamp: "2026-03-01T12:00:05Z", finalizers: [finalizer.keda.sh]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io}
spec:
  service: {namespace: keda, name: keda-metrics-apiserver}
status:
  conditions: [{type: Available, status: "False", reason: ServiceNotFound, message: service/keda-metrics-apiserver in "keda" is not present}]
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: forced, name: settings}
