# outrigger impact --delete locker/main -n shop
# outrigger impact --delete locker/main -n shop --cascade=foreground
# outrigger impact --delete application/site -n shop
# outrigger impact --delete ns/shop
# outrigger impact --delete ns/gears
# outrigger impact --delete platform/main -n tools
# outrigger impact --delete platform/main -n tools --cascade=foreground
# outrigger impact --delete clusterserviceversion/etcd.v1 -n tools
# outrigger impact --delete ns/legacy ns/kube-system
# outrigger impact --delete deploy/policy -n policy
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
---
apiVersion: v1
kind: Namespace
metadata: {name: gears}
---
apiVersion: v1
kind: Namespace
metadata: {name: tools}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: lockers.vault.example.com}
spec: {group: vault.example.com, scope: Namespaced, names: {kind: Locker, plural: lockers}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: vault.example.com/v1alpha1
kind: Locker
metadata: {namespace: shop, name: main, uid: main, finalizers: [vault.example.com/cleanup]}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: keys, ownerReferences: [{uid: main}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: applications.argoproj.io}
spec: {group: argoproj.io, scope: Namespaced, names: {kind: Application, plural: applications}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {namespace: shop, name: site, finalizers: [resources-finalizer.argocd.argoproj.io]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: jobs}
webhooks:
- name: jobs.example.com
  failurePolicy: Fail
  clientConfig: {service: {namespace: gone, name: admission}}
  rules: [{apiGroups: ['batch'], apiVersions: ['*'], operations: [DELETE], resources: ['*']}]
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: report}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: gears.example.org}
spec: {group: example.org, scope: Namespaced, names: {kind: Gear, plural: gears}, versions: [{name: v1, served: true, storage: true}, {name: v2, served: true, storage: false}], conversion: {webhook: {clientConfig: {service: {namespace: gears, name: converter}}}}}
---
apiVersion: v1
kind: Service
metadata: {namespace: gears, name: converter}
spec: {selector: {app: converter}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {namespace: gears, name: converter, labels: {kubernetes.io/service-name: converter}}
endpoints: [{conditions: {ready: true}}]
---
apiVersion: example.org/v2
kind: Gear
metadata: {namespace: gears, name: first}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: platforms.platform.example.net}
spec: {group: platform.example.net, scope: Namespaced, names: {kind: Platform, plural: platforms}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: platform.example.net/v1alpha1
kind: Platform
metadata: {namespace: tools, name: main, uid: platform, finalizers: [platform.example.net/cleanup]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: tools, name: platform-operator, uid: platform-operator, ownerReferences: [{uid: platform}]}
spec: {template: {metadata: {labels: {app: platform-operator}}, spec: {serviceAccountName: platform-operator, containers: [{name: platform-operator, image: example.com/platform-operator}]}}}
status: {readyReplicas: 1}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: platform-operator}
rules: [{apiGroups: [platform.example.net], resources: [platforms, platforms/status], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: platform-operator}
roleRef: {kind: ClusterRole, name: platform-operator}
subjects: [{kind: ServiceAccount, namespace: tools, name: platform-operator}]
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {namespace: tools, name: etcd.v1, uid: etcd}
---
apiVersion: operators.coreos.com/v1alpha1
kind: Subscription
metadata: {namespace: tools, name: etcd}
status: {installedCSV: etcd.v1}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: etcd.v1-abc, labels: {olm.owner: etcd.v1, olm.owner.namespace: tools}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: etcd.v1-other, labels: {olm.owner: etcd.v1, olm.owner.namespace: other}}
---
apiVersion: v1
kind: Namespace
metadata: {name: kube-system}
---
apiVersion: v1
kind: Namespace
metadata: {name: legacy}
spec: {finalizers: [kubernetes, gone.example.com/cleanup]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: legacy}
roleRef: {kind: ClusterRole, name: view}
subjects: [{kind: Group, name: 'system:serviceaccounts:legacy'}]
---
apiVersion: v1
kind: Namespace
metadata: {name: policy, labels: {protected: deployments}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: policy, name: policy}
spec: {template: {metadata: {labels: {app: policy}}}}
---
apiVersion: v1
kind: Service
metadata: {namespace: policy, name: policy}
spec: {selector: {app: policy}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: policy}
webhooks:
- name: policy.example.com
  clientConfig: {service: {namespace: policy, name: policy}}
  namespaceSelector: {matchLabels: {protected: deployments}}
  rules: [{apiGroups: [apps], apiVersions: [v1], operations: [DELETE], resources: [deployments]}]
