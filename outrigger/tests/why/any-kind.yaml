# outrigger why clusterextension/keeper -n shop
# outrigger why kustomization/apps -n shop
# outrigger why kustomization/busy -n shop
# outrigger why certificate/web -n shop
# outrigger why certificate/edited -n shop
# outrigger why widget/odd -n shop
# outrigger why configmap/plain -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: olm.operatorframework.io/v1
kind: ClusterExtension
metadata: {name: keeper}
status:
  conditions:
  - {type: Installed, status: "False", reason: Failed, message: nothing is installed}
  - {type: Progressing, status: "True", reason: Retrying, message: the ServiceAccount may not list pods}
  - {type: Deprecated, status: "False"}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {namespace: shop, name: apps}
status:
  conditions:
  - {type: Ready, status: "False", reason: BuildFailed, message: "no such file:\n\e[2J base"}
  - {type: Stalled, status: "True", reason: BuildFailed, message: "no such file:\n\e[2J base"}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {namespace: shop, name: busy}
status:
  conditions:
  - {type: Ready, status: Unknown, reason: Progressing, message: Running health checks}
  - {type: Reconciling, status: "True", reason: Progressing}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {namespace: shop, name: web}
status:
  conditions:
  - {type: Ready, status: "True"}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata: {namespace: shop, name: edited, generation: 2}
status:
  conditions:
  - {type: Ready, status: "True", observedGeneration: 1}
---
apiVersion: example.com/v1
kind: Widget
metadata: {namespace: shop, name: odd}
status:
  conditions:
  - {type: Spinning, status: "False"}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-10}
type: Warning
involvedObject: {kind: Widget, name: odd}
reason: Wobbling
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'the axle is loose'
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: plain}
