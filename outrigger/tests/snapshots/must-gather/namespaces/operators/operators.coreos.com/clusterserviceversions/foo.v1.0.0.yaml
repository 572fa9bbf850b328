apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata:
  namespace: operators
  name: foo.v1.0.0
  annotations:
    operatorframework.io/properties: '{"properties": [{"type": "olm.package", "value": {"packageName": "foo", "version": "1.0.0"}}]}'
spec: {displayName: Foo, install: {strategy: deployment}}
status: {phase: Succeeded}
