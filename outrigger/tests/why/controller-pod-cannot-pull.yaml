# outrigger why widget.example.com/one -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: example.com/v1
kind: Widget
metadata:
  namespace: shop
  name: one
  deletionTimestamp: "2026-03-01T12:00:00Z"
  finalizers: [example.com/cleanup]
  managedFields:
  - manager: widget-operator
    operation: Update
    fieldsV1: {"f:metadata": {"f:finalizers": {"v:\"example.com/cleanup\"": {}}}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: widget-operator}
spec:
  nodeName: worker-1
  containers: [{name: widget-operator, image: example.com/widget-operator:2}]
status:
  phase: Pending
  containerStatuses:
  - name: widget-operator
    image: example.com/widget-operator:2
    state: {waiting: {reason: ImagePullBackOff}}
