# outrigger why persistentvolumeclaim/data -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  namespace: shop
  name: data
  deletionTimestamp: "2026-03-01T12:00:00Z"
  finalizers: [kubernetes.io/pvc-protection]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db-0}
spec:
  nodeName: worker-1
  volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]
status: {phase: Running}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: bystander}
spec:
  nodeName: worker-1
  volumes: [{name: data, persistentVolumeClaim: {claimName: other}}]
status: {phase: Running}
