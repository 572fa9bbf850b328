apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: controller
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: CONTROLLER}
  policyTypes: [Ingress, Egress]
  # The kubelet's probes need no rule: a pod's own node always gets through.
  ingress:
  - ports:
    - {protocol: TCP, port: 8080}
  egress:
  # No selector can name the API server, so this goes by port. Add yours if it is another.
  - ports:
    - {protocol: TCP, port: 443}
    - {protocol: TCP, port: 6443}
    - {protocol: TCP, port: 8443}
  # OpenShift's DNS pods listen on 5353.
  - ports:
    - {protocol: UDP, port: 53}
    - {protocol: TCP, port: 53}
    - {protocol: UDP, port: 5353}
    - {protocol: TCP, port: 5353}
