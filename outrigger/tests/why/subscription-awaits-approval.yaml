# outrigger why subscription/foo -n shop
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: shop, name: foo, creationTimestamp: "2026-03-01T12:00:00Z"}
spec: {name: foo, source: operators, sourceNamespace: olm, installPlanApproval: Manual}
status:
  currentCSV: foo.v1.0.0
  installPlanRef: {namespace: shop, name: install-x7k2p}
  lastUpdated: "2026-03-01T12:00:00Z"
  conditions: [{type: InstallPlanPending, status: "True", reason: RequiresApproval}]
---
apiVersion: operators.coreos.com/v1alpha1
kind: InstallPlan
metadata: {namespace: shop, name: install-x7k2p}
spec: {approved: false, clusterServiceVersionNames: [foo.v1.0.0]}
status: {phase: RequiresApproval}
---
apiVersion: operators.coreos.com/v1
kind: OperatorGroup
metadata: {namespace: shop, name: group}
---
apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {namespace: olm, name: operators}
spec: {sourceType: grpc}
status: {connectionState: {lastObservedState: READY}}
