# outrigger impact --delete sts/db -n shop
# outrigger impact --delete pvc/data-db-0 -n shop
# outrigger impact --delete pvc logs scratch -n shop
# outrigger impact --delete pv/disk-1
# outrigger impact --delete ns/shop
# outrigger impact --delete pvc/cache -n other
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: shop, name: db, uid: db}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db-0, ownerReferences: [{uid: db}]}
spec: {nodeName: up, volumes: [{name: data, persistentVolumeClaim: {claimName: data-db-0}}]}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: data-db-0, uid: data-db-0, finalizers: [kubernetes.io/pvc-protection], ownerReferences: [{uid: db}]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-1}
spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: data-db-0, uid: data-db-0}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: logs, uid: logs, finalizers: [kubernetes.io/pvc-protection]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-2}
spec: {persistentVolumeReclaimPolicy: Retain, claimRef: {namespace: shop, name: logs, uid: logs}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: scratch, uid: scratch, finalizers: [kubernetes.io/pvc-protection]}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-of-an-earlier-claim}
spec: {persistentVolumeReclaimPolicy: Delete, claimRef: {namespace: shop, name: scratch, uid: earlier}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: report}
spec: {nodeName: down, volumes: [{name: data, persistentVolumeClaim: {claimName: none}}]}
---
apiVersion: v1
kind: Node
metadata: {name: up}
status: {conditions: [{type: Ready, status: 'True'}]}
---
apiVersion: v1
kind: Node
metadata: {name: down}
status: {conditions: [{type: Ready, status: Unknown, lastTransitionTime: '2026-03-01T10:00:00Z'}]}
---
apiVersion: v1
kind: Namespace
metadata: {name: other}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: other, name: cache}
---
apiVersion: v1
kind: Pod
metadata: {namespace: other, name: cache, deletionTimestamp: '2026-03-01T12:00:00Z'}
spec: {nodeName: down, volumes: [{name: data, persistentVolumeClaim: {claimName: cache}}]}
