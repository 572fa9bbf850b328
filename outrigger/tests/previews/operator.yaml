# outrigger impact --delete namespace/keda
# outrigger impact --delete namespace/keda -o markdown
# outrigger impact --delete deploy/keda-operator -n keda -v
# outrigger impact --delete deploy/keda-operator -n keda --cascade=orphan
# outrigger impact --delete clusterrolebinding/keda-operator
# outrigger impact --delete sa/keda-operator -n keda
# outrigger impact --delete deploy keda-metrics keda-admission -n keda
# outrigger impact --delete crd/scaledobjects.keda.sh
# outrigger impact --delete namespace/shop
# outrigger impact --delete scaledobject/web -n shop -o json
# outrigger check --only=leftovers
# outrigger impact --delete deploy/keda-operator sa/keda-operator -n keda --cascade=orphan
---
apiVersion: v1
kind: Namespace
metadata: {name: keda}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Namespace
metadata: {name: blog}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
spec: {group: keda.sh, scope: Namespaced, names: {kind: ScaledObject, plural: scaledobjects}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: keda, name: keda-operator, uid: keda-operator, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
spec: {template: {metadata: {labels: {app: keda-operator}}, spec: {serviceAccountName: keda-operator, containers: [{name: keda-operator, image: example.com/keda-operator}]}}}
status: {readyReplicas: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: keda, name: keda-metrics, uid: keda-metrics, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
spec: {template: {metadata: {labels: {app: keda-metrics}}, spec: {serviceAccountName: keda-metrics, containers: [{name: keda-metrics, image: example.com/keda-metrics}]}}}
status: {readyReplicas: 1}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: keda, name: keda-admission, uid: keda-admission, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
spec: {template: {metadata: {labels: {app: keda-admission}}, spec: {serviceAccountName: keda-admission, containers: [{name: keda-admission, image: example.com/keda-admission}]}}}
status: {readyReplicas: 1}
---
apiVersion: v1
kind: ServiceAccount
metadata: {namespace: keda, name: keda-operator, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: keda-operator, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
rules: [{apiGroups: [keda.sh], resources: [scaledobjects, scaledobjects/status], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: keda-operator, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
roleRef: {kind: ClusterRole, name: keda-operator}
subjects: [{kind: ServiceAccount, namespace: keda, name: keda-operator}]
---
apiVersion: v1
kind: Service
metadata: {namespace: keda, name: metrics}
spec: {selector: {app: keda-metrics}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {namespace: keda, name: metrics, labels: {kubernetes.io/service-name: metrics}}
endpoints: [{conditions: {ready: true}}]
---
apiVersion: v1
kind: Service
metadata: {namespace: keda, name: admission}
spec: {selector: {app: keda-admission}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {namespace: keda, name: admission, labels: {kubernetes.io/service-name: admission}}
endpoints: [{conditions: {ready: true}}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
spec: {group: external.metrics.k8s.io, service: {namespace: keda, name: metrics}}
status: {conditions: [{type: Available, status: 'True'}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: keda-admission, annotations: {meta.helm.sh/release-name: keda, meta.helm.sh/release-namespace: keda}}
webhooks:
- name: keda-admission.example.com
  failurePolicy: Fail
  clientConfig: {service: {namespace: keda, name: admission}}
  rules: [{apiGroups: ['keda.sh'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {namespace: keda, name: own, uid: keda-own, finalizers: [finalizer.keda.sh]}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {namespace: shop, name: web, uid: shop-web, finalizers: [finalizer.keda.sh]}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {namespace: shop, name: api, uid: shop-api, finalizers: [finalizer.keda.sh]}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {namespace: blog, name: web, uid: blog-web, finalizers: [finalizer.keda.sh]}
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {namespace: shop, name: keda-hpa-web, ownerReferences: [{uid: shop-web}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web, uid: web}
spec: {template: {metadata: {labels: {app: web}}, spec: {serviceAccountName: web, containers: [{name: web, image: example.com/web}]}}}
status: {readyReplicas: 1}
