# Pods in a namespace labelled tier=tenant may look up names, and nothing else until someone allows it.
apiVersion: outrigger.dev/v1alpha1
kind: NetworkPolicySet
metadata:
  name: tenant-default-deny
spec:
  namespaceSelector:
    matchLabels: {tier: tenant}
  policies:
  - name: allow-dns
    spec:
      podSelector: {}
      policyTypes: [Egress]
      egress:
      - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: kube-system}
          podSelector:
            matchLabels: {k8s-app: kube-dns}
        # NodeLocal DNSCache runs on the node's network, where no selector matches it. It answers at its own
        # address, and at that of the kube-dns Service. Replace the second if yours is not kubeadm's default.
        - ipBlock: {cidr: 169.254.20.10/32}
        - ipBlock: {cidr: 10.96.0.10/32}
        ports:
        - {protocol: UDP, port: 53}
        - {protocol: TCP, port: 53}
      # OpenShift's DNS pods listen on 5353, and a policy sees the pod's port, not the Service's.
      - to:
        - namespaceSelector:
            matchLabels: {kubernetes.io/metadata.name: openshift-dns}
          podSelector:
            matchLabels: {dns.operator.openshift.io/daemonset-dns: default}
        ports:
        - {protocol: UDP, port: 5353}
        - {protocol: TCP, port: 5353}
  - name: default-deny
    spec:
      podSelector: {}
      policyTypes: [Ingress, Egress]
