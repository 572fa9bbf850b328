# outrigger why pvc/quota -n shop
# outrigger why pvc/unused -n shop
# outrigger why pvc/late -n shop
# outrigger why pod/big -n shop
# outrigger why pvc/manual -n shop
# outrigger why pvc/classless -n shop
# outrigger why pvc/lost -n shop
# outrigger why pod/db -n shop
# outrigger why pvc/good -n shop
# outrigger why pv/old -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: v1
kind: Node
metadata: {name: worker-1}
spec: {}
status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disks.example.com
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: zonal}
provisioner: disks.example.com
volumeBindingMode: WaitForFirstConsumer
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: quota}
spec: {storageClassName: fast}
status: {phase: Pending}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-6}
type: Warning
involvedObject: {kind: PersistentVolumeClaim, name: quota}
reason: ProvisioningFailed
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'failed to provision volume: the quota of disks is exhausted'
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: unused}
spec: {storageClassName: zonal}
status: {phase: Pending}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: late}
spec: {storageClassName: zonal}
status: {phase: Pending}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: big, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: big},
  ownerReferences: [{kind: ReplicaSet, name: big-7d9f8}]}
spec: {containers: [{name: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: late}}]}
status: 
  phase: Pending
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available: 3 Insufficient memory."}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: manual}
spec: {storageClassName: manual}
status: {phase: Pending}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: old}
spec: {storageClassName: manual, persistentVolumeReclaimPolicy: Retain}
status: {phase: Released}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: classless}
spec: {}
status: {phase: Pending}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: lost}
spec: {volumeName: gone}
status: {phase: Lost}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: db},
  ownerReferences: [{kind: ReplicaSet, name: db-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: db}}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, state: {waiting: {reason: ContainerCreating}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: db}
spec: {volumeName: disk-1}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-1}
spec: {}
status: {phase: Bound}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-1}
spec: {attacher: disks.example.com, nodeName: worker-1, source: {persistentVolumeName: disk-1}}
status: {attached: false, attachError: {message: the disk is in another zone}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: good}
spec: {volumeName: disk-2}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: disk-2}
spec: {}
status: {phase: Bound}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-2}
spec: {attacher: disks.example.com, nodeName: worker-1, source: {persistentVolumeName: disk-2}}
status: {attached: true}
