# outrigger why pvc/data -n shop
# outrigger why pod/mail -n shop
# outrigger why deployment/web -n shop
# outrigger why deployment/hook -n shop
# outrigger why apiservice/v1.metrics.example.com
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: data, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [kubernetes.io/pvc-protection]}
spec: {}
status: {phase: Bound}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: limits}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [persistentvolumeclaims]}]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: limits}
spec: {policyName: limits, validationActions: [Deny], paramRef: {name: limits, parameterNotFoundAction: Deny}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: lenient}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [persistentvolumeclaims]}]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: lenient}
spec: {policyName: lenient, validationActions: [Deny], paramRef: {name: limits, parameterNotFoundAction: Allow}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: elsewhere}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: ["*"]}]}
  paramKind: {apiVersion: v1, kind: ConfigMap}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: elsewhere}
spec: {policyName: elsewhere, validationActions: [Deny], paramRef: {name: limits},
  matchResources: {namespaceSelector: {matchLabels: {team: bank}}}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: mail, deletionTimestamp: "2026-03-01T12:00:00Z",
  finalizers: [batch.kubernetes.io/job-tracking]}
status: {phase: Succeeded}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: strict}
spec:
  matchConstraints: {resourceRules: [{apiGroups: [""], apiVersions: [v1], operations: [UPDATE], resources: [pods]}]}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: strict}
spec: {policyName: strict, validationActions: [Deny]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web}
spec: {replicas: 1, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate,
  message: 'Internal error occurred: failed calling webhook "pods.example.com": no endpoints available'}], readyReplicas: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: hook}
spec: {replicas: 1, selector: {matchLabels: {app: hook}}, template: {metadata: {labels: {app: hook}}}}
status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate,
  message: 'Internal error occurred: failed calling webhook "pods.example.com": no endpoints available'}], readyReplicas: 0}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: hook}
spec: {selector: {app: hook}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: hook}
webhooks: [{name: pods.example.com, clientConfig: {service: {namespace: shop, name: hook}}}]
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.com}
spec: {service: {namespace: shop, name: metrics}}
status: {conditions: [{type: Available, status: "False", reason: MissingEndpoints, message: it has no addresses}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: metrics}
spec: {selector: {app: metrics}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: metrics}
spec: {replicas: 1, selector: {matchLabels: {app: metrics}}, template: {metadata: {labels: {app: metrics}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: metrics-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: metrics},
  ownerReferences: [{kind: ReplicaSet, name: metrics-7d9f8}]}
spec: {containers: [{name: app}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, image: example.com/app:2, state: {waiting: {reason: ImagePullBackOff}}}
