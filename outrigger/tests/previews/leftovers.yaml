# outrigger check --only=leftovers -v
# outrigger check --only=leftovers -n blog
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
apiVersion: v1
kind: Namespace
metadata: {name: new}
---
apiVersion: v1
kind: Namespace
metadata: {name: mesh}
---
apiVersion: v1
kind: Namespace
metadata: {name: tools}
---
# One uninstall, in a namespace that is still there.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: scaledobjects.keda.sh}
spec: {group: keda.sh, scope: Namespaced, names: {kind: ScaledObject, plural: scaledobjects}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1beta1.external.metrics.k8s.io}
spec: {group: external.metrics.k8s.io, service: {namespace: keda, name: metrics}}
status: {conditions: [{type: Available, status: 'False'}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: keda-admission}
webhooks:
- name: keda-admission.example.com
  failurePolicy: Fail
  clientConfig: {service: {namespace: keda, name: admission}}
  rules: [{apiGroups: ['keda.sh'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]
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
metadata: {namespace: blog, name: web, uid: blog-web, finalizers: [orphan, finalizer.keda.sh]}
---
# A release whose namespace was deleted. One of its roles is in use, one CRD has an object, and one was kept on purpose.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: relay, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system}}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: relay, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system}}
roleRef: {kind: ClusterRole, name: relay}
subjects: [{kind: ServiceAccount, namespace: relay-system, name: relay}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: relay-viewer, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system}}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [patch]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: relay-viewer}
roleRef: {kind: ClusterRole, name: relay-viewer}
subjects: [{kind: ServiceAccount, namespace: shop, name: web}]
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: routes.relay.example.com, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system}}
spec: {group: relay.example.com, scope: Namespaced, names: {kind: Route, plural: routes}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: relay.example.com/v1alpha1
kind: Route
metadata: {namespace: shop, name: web}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: filters.relay.example.com, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system}}
spec: {group: relay.example.com, scope: Namespaced, names: {kind: Filter, plural: filters}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: keys.relay.example.com, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system, helm.sh/resource-policy: keep}}
spec: {group: relay.example.com, scope: Namespaced, names: {kind: Key, plural: keys}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: relay, annotations: {meta.helm.sh/release-name: relay, meta.helm.sh/release-namespace: relay-system}}
webhooks:
- name: relay.example.com
  failurePolicy: Ignore
  clientConfig: {service: {namespace: relay-system, name: relay}}
  rules: [{apiGroups: ['relay.example.com'], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]
---
# A release that is stored in another cluster, and still runs.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: agent, annotations: {meta.helm.sh/release-name: agent, meta.helm.sh/release-namespace: provider}}
rules: [{apiGroups: [apps], resources: [deployments], verbs: [patch]}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: tools, name: agent, uid: agent, annotations: {meta.helm.sh/release-name: agent, meta.helm.sh/release-namespace: provider}}
spec: {template: {metadata: {labels: {app: agent}}, spec: {serviceAccountName: agent, containers: [{name: agent, image: example.com/agent}]}}}
status: {readyReplicas: 1}
---
# A server that is down, and an install in progress.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: mesh}
webhooks:
- name: mesh.example.com
  failurePolicy: Fail
  clientConfig: {service: {namespace: mesh, name: injector}}
  rules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]
---
apiVersion: v1
kind: Service
metadata: {namespace: mesh, name: injector}
spec: {selector: {app: injector}}
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {namespace: mesh, name: injector, labels: {kubernetes.io/service-name: injector}}
endpoints: [{conditions: {ready: false}}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: new, creationTimestamp: '2026-03-01T12:58:00Z'}
webhooks:
- name: new.example.com
  failurePolicy: Fail
  clientConfig: {service: {namespace: new, name: admission}}
  rules: [{apiGroups: [''], apiVersions: ['*'], operations: [CREATE, UPDATE], resources: ['*']}]
---
# The highest revision counts, as a number.
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.ledger.v8, labels: {owner: helm, name: ledger, version: '8', status: deployed, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.ledger.v9, labels: {owner: helm, name: ledger, version: '9', status: failed, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.ledger.v10, labels: {owner: helm, name: ledger, version: '10', status: pending-upgrade, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.first.v1, labels: {owner: helm, name: first, version: '1', status: pending-install, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.old.v3, labels: {owner: helm, name: old, version: '3', status: uninstalling, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.fine.v1, labels: {owner: helm, name: fine, version: '1', status: pending-upgrade, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.fine.v2, labels: {owner: helm, name: fine, version: '2', status: deployed, modifiedAt: '1767225600'}}
---
apiVersion: v1
kind: Secret
metadata: {namespace: shop, name: sh.helm.release.v1.busy.v1, labels: {owner: helm, name: busy, version: '1', status: pending-install, modifiedAt: '1772369000'}}
---
# OLM
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: etcdclusters.etcd.example.com, labels: {operators.coreos.com/etcd.tools: ''}}
spec: {group: etcd.example.com, scope: Namespaced, names: {kind: EtcdCluster, plural: etcdclusters}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {namespace: tools, name: manual.v1, labels: {operators.coreos.com/manual.tools: ''}}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: manuals.example.com, labels: {operators.coreos.com/manual.tools: ''}}
spec: {group: example.com, scope: Namespaced, names: {kind: Manual, plural: manuals}, versions: [{name: v1alpha1, served: true, storage: true}]}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {namespace: shop, name: manual.v1, labels: {olm.copiedFrom: tools}}
---
apiVersion: operators.coreos.com/v1alpha1
kind: ClusterServiceVersion
metadata: {namespace: tools, name: packageserver}
