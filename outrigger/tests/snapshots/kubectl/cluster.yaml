apiVersion: v1
items:
- apiVersion: v1
  kind: Namespace
  metadata:
    name: shop
    labels: {tier: tenant}
- apiVersion: outrigger.dev/v1alpha1
  kind: NetworkPolicySet
  metadata: {name: tenants, uid: 6f1c, generation: 1}
  spec:
    namespaceSelector: {matchLabels: {tier: tenant}}
    policies:
    - name: default-deny
      spec: {podSelector: {}, policyTypes: [Ingress]}
- apiVersion: compliance.openshift.io/v1alpha1
  kind: ComplianceScan
  metadata:
    namespace: openshift-compliance
    name: cis
    annotations: {compliance.openshift.io/check-count: "7"}
  spec: {scanType: Platform}
  status: {phase: DONE, result: COMPLIANT, startTimestamp: "2026-03-01T01:00:00Z", endTimestamp: "2026-03-01T01:04:00Z"}
- apiVersion: compliance.openshift.io/v1alpha1
  kind: ComplianceCheckResult
  metadata:
    namespace: openshift-compliance
    name: cis-audit-log
    labels: {compliance.openshift.io/scan-name: cis, compliance.openshift.io/check-status: PASS}
    annotations: {compliance.openshift.io/last-scanned-timestamp: "2026-03-01T01:00:00Z"}
  status: PASS
- apiVersion: v1
  kind: Namespace
  metadata: {name: openshift-compliance}
kind: List
