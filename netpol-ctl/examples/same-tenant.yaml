# One set for every tenant: pods take traffic from the namespaces that have the same tenant label, and from no others.
# Whoever may label a namespace can join a tenant.
apiVersion: outrigger.dev/v1alpha1
kind: NetworkPolicySet
metadata:
  name: same-tenant
spec:
  namespaceSelector:
    matchLabels: {tier: tenant}
  policies:
  - name: allow-same-tenant
    spec:
      podSelector: {}
      policyTypes: [Ingress]
      ingress:
      - from:
        - podSelector: {}
        - namespaceSelector:
            matchLabels: {tenant: $(namespace.labels.tenant)}
  # A namespace labelled monitoring=off is exempt from this one.
  - name: allow-monitoring
    namespaceSelector:
      matchExpressions:
      - {key: monitoring, operator: NotIn, values: ["off"]}
    spec:
      podSelector: {}
      policyTypes: [Ingress]
      ingress:
      - from:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: monitoring}
