apiVersion: operators.coreos.com/v1alpha1
kind: CatalogSource
metadata: {namespace: operators, name: catalog}
spec: {sourceType: grpc, address: "catalog.invalid:50051"}
status: {connectionState: {lastObservedState: READY}}
