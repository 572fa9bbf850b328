apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: operators, name: foo}
spec: {name: foo, channel: stable, source: catalog, sourceNamespace: operators}
status:
  lastUpdated: "2026-03-01T09:00:00Z"
  conditions:
  - type: ResolutionFailed
    status: "True"
    reason: ConstraintsNotSatisfiable
    message: >-
      constraints not satisfiable: @existing/operators//foo.v1.0.0 and catalog/operators/stable/foo.v1.0.0 originate
      from package foo, clusterserviceversion foo.v1.0.0 exists and is not referenced by a subscription, subscription
      foo exists, subscription foo requires catalog/operators/stable/foo.v1.0.0
