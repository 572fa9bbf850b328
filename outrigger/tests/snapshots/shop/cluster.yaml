# A shop with a webhook, an Ingress and a database, beside DNS, monitoring and an ingress controller.
apiVersion: v1
kind: List
items:
- {apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tier: tenant, tenant: blue}}}
- {apiVersion: v1, kind: Namespace, metadata: {name: kube-system}}
- {apiVersion: v1, kind: Namespace, metadata: {name: monitoring}}
- {apiVersion: v1, kind: Namespace, metadata: {name: ingress}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: shop, name: web}
  spec:
    replicas: 2
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, ports: [{name: http, containerPort: 8080}, {name: metrics, containerPort: 9090}]}]}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {namespace: shop, name: db}
  spec: {template: {metadata: {labels: {app: db}}, spec: {containers: [{name: db}]}}}
- apiVersion: v1
  kind: Pod
  metadata:
    namespace: shop
    name: hook-5d9c7b6f4-x2x9q
    labels: {app: hook, pod-template-hash: 5d9c7b6f4}
    ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: hook-5d9c7b6f4, uid: "1", controller: true}]
  spec: {containers: [{name: hook, ports: [{name: https, containerPort: 9443}]}]}
  status: {phase: Running, podIP: 10.244.1.7}
- apiVersion: v1
  kind: Pod
  metadata: {namespace: shop, name: finished}
  spec: {containers: [{name: once}]}
  status: {phase: Succeeded}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: kube-system, name: coredns}
  spec: {template: {metadata: {labels: {k8s-app: kube-dns}}, spec: {containers: [{name: coredns}]}}}
- apiVersion: apps/v1
  kind: StatefulSet
  metadata: {namespace: monitoring, name: prometheus}
  spec: {template: {metadata: {labels: {app.kubernetes.io/name: prometheus}}, spec: {containers: [{name: prometheus}]}}}
- apiVersion: apps/v1
  kind: Deployment
  metadata: {namespace: ingress, name: traefik}
  spec: {template: {metadata: {labels: {app.kubernetes.io/name: traefik}}, spec: {containers: [{name: traefik}]}}}
- apiVersion: v1
  kind: Service
  metadata: {namespace: shop, name: web}
  spec: {selector: {app: web}, ports: [{port: 80, targetPort: http}]}
- apiVersion: v1
  kind: Service
  metadata: {namespace: shop, name: hook}
  spec: {selector: {app: hook}, ports: [{port: 443, targetPort: 9443}]}
- apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {namespace: shop, name: storefront}
  spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
- apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingWebhookConfiguration
  metadata: {name: orders}
  webhooks: [{name: orders.example.com, clientConfig: {service: {namespace: shop, name: hook}}}]
- apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata: {namespace: shop, name: db}
  spec:
    podSelector: {matchLabels: {app: db}}
    ingress: [{from: [{podSelector: {matchLabels: {app: web}}}], ports: [{port: 5432}]}]
