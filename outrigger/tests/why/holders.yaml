# outrigger why pv/detached -n shop
# outrigger why pv/attached -n shop
# outrigger why pv/bound -n shop
# outrigger why pvc/source -n shop
# outrigger why volumesnapshot/origin -n shop
# outrigger why gatewayclass/edge -n shop
# outrigger why gatewayclass/spare -n shop
# outrigger why model/iris -n shop
# outrigger why svc/proxy -n shop
# outrigger why svc/was-public -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: detached, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [external-attacher/disks-example-com, external-provisioner.volume.kubernetes.io/finalizer]}
spec: {}
status: {phase: Released}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-1}
spec: {attacher: disks.example.com, nodeName: worker-1, source: {persistentVolumeName: detached}}
status: {attached: false, attachError: {message: the volume is being deleted}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: attached, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [external-attacher/disks-example-com]}
spec: {}
status: {phase: Released}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttachment
metadata: {name: csi-2}
spec: {attacher: disks.example.com, nodeName: worker-1, source: {persistentVolumeName: attached}}
status: {attached: true}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: bound, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [kubernetes.io/pv-protection, external-attacher/disks-example-com, external-provisioner.volume.kubernetes.io/finalizer]}
spec: {claimRef: {namespace: shop, name: data}}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: data}
spec: {volumeName: bound}
status: {phase: Bound}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: source, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [snapshot.storage.kubernetes.io/pvc-as-source-protection]}
spec: {}
status: {phase: Bound}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshot
metadata: {namespace: shop, name: nightly}
spec: {source: {persistentVolumeClaimName: source}}
status: {readyToUse: false, error: {message: the snapshot limit is reached}}
---
apiVersion: snapshot.storage.k8s.io/v1
kind: VolumeSnapshot
metadata: {namespace: shop, name: origin, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection]}
spec: {source: {persistentVolumeClaimName: source}}
status: {readyToUse: true}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: copy}
spec: {dataSource: {kind: VolumeSnapshot, name: origin}}
status: {phase: Pending}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: clone}
spec: {dataSource: {kind: PersistentVolumeClaim, name: origin}}
status: {phase: Pending}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: edge, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [gateway-exists-finalizer.gateway.networking.k8s.io]}
spec: {controllerName: example.com/edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: GatewayClass
metadata: {name: spare, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [gateway-exists-finalizer.gateway.networking.k8s.io]}
spec: {controllerName: example.com/edge}
---
apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata: {namespace: shop, name: public}
spec: {gatewayClassName: edge}
---
apiVersion: ml.example.com/v1
kind: Model
metadata: {namespace: shop, name: iris, uid: iris, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [foregroundDeletion]}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: iris, creationTimestamp: "2026-03-01T12:58:00Z",
  ownerReferences: [{uid: iris, blockOwnerDeletion: true}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: proxy, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [service.kubernetes.io/load-balancer-cleanup],
  managedFields: [{manager: helm, fieldsV1: {"f:spec": {},
    "f:metadata": {"f:finalizers": {'v:"service.kubernetes.io/load-balancer-cleanup"': {}}}}}]}
spec: {type: ClusterIP}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: was-public, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [service.kubernetes.io/load-balancer-cleanup],
  managedFields: [{manager: cloud-controller-manager, fieldsV1: {
    "f:metadata": {"f:finalizers": {'v:"service.kubernetes.io/load-balancer-cleanup"': {}}}}}]}
spec: {type: ClusterIP}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-9}
type: Warning
involvedObject: {kind: Service, name: was-public}
reason: SyncLoadBalancerFailed
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Error syncing load balancer: access denied'
