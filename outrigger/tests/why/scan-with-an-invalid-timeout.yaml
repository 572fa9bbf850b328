# outrigger why compliancescan/cis -n openshift-compliance
apiVersion: compliance.openshift.io/v1alpha1
kind: ComplianceScan
metadata: {namespace: openshift-compliance, name: cis, creationTimestamp: "2026-03-01T12:00:00Z"}
spec: {scanType: Platform, timeout: 1d}
status: {phase: RUNNING, result: NOT-AVAILABLE, startTimestamp: "2026-03-01T12:00:00Z"}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: openshift-compliance, name: compliance-operator}
spec: {replicas: 1}
status: {readyReplicas: 1, availableReplicas: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: openshift-compliance, name: cis-rs}
spec: {replicas: 1}
status: {readyReplicas: 1, availableReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata:
  namespace: openshift-compliance
  name: cis-api-checks-pod
  labels: {compliance.openshift.io/scan-name: cis, workload: scanner}
status: {phase: Running}
