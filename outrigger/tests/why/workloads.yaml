# outrigger why deployment/web -n shop
# outrigger why deployment/api -n shop
# outrigger why sts/cache -n shop
# outrigger why ds/agent -n shop
# outrigger why deployment/mail -n shop
# outrigger why deployment/front -n shop
# outrigger why deployment/slow -n shop
# outrigger why deployment/killed -n shop
# outrigger why deployment/batch -n shop
# outrigger why deployment/fresh -n shop
# outrigger why deployment/idle -n shop
# outrigger why deployment/fine -n shop
# outrigger why svc/api -n shop
# outrigger why pod/fine-7d9f8-a -n shop
# outrigger why sts/mixed -n shop
# outrigger why pod/mixed-2 -n shop
# outrigger why svc/fine -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: v1
kind: Node
metadata: {name: worker-1}
spec: {}
status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: web}
spec: {replicas: 3, selector: {matchLabels: {app: web}}, template: {metadata: {labels: {app: web}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: web},
  ownerReferences: [{kind: ReplicaSet, name: web-7d9f8}]}
spec: {containers: [{name: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
status: 
  phase: Pending
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web-7d9f8-b, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: web},
  ownerReferences: [{kind: ReplicaSet, name: web-7d9f8}]}
spec: {containers: [{name: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
status: 
  phase: Pending
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."}]
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web-7d9f8-c, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: web},
  ownerReferences: [{kind: ReplicaSet, name: web-7d9f8}]}
spec: {containers: [{name: app}], volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}
status: 
  phase: Pending
  conditions: [{type: PodScheduled, status: "False", reason: Unschedulable, message: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims."}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {namespace: shop, name: data}
spec: {storageClassName: fastt}
status: {phase: Pending}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: disks.example.com
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: api}
spec: {replicas: 3, selector: {matchLabels: {app: api}}, template: {metadata: {labels: {app: api}}}}
status: {readyReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: api-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: api},
  ownerReferences: [{kind: ReplicaSet, name: api-7d9f8}]}
spec: {containers: [{name: app}]}
status: 
  phase: Running
  containerStatuses:
  - {name: app, restartCount: 7, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: api-7d9f8-b, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: api},
  ownerReferences: [{kind: ReplicaSet, name: api-7d9f8}]}
spec: {containers: [{name: app}]}
status: 
  phase: Running
  containerStatuses:
  - {name: app, restartCount: 12, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 1}}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: api-7d9f8-c, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: api},
  ownerReferences: [{kind: ReplicaSet, name: api-7d9f8}]}
spec: {containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: api}
spec: {selector: {app: api}}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-1}
type: Warning
involvedObject: {kind: Pod, name: api-7d9f8-a}
reason: Unhealthy
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Liveness probe failed: connection refused'
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: shop, name: cache}
spec: {replicas: 1, selector: {matchLabels: {app: cache}}, template: {metadata: {labels: {app: cache}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: cache-0, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: cache},
  ownerReferences: [{kind: StatefulSet, name: cache}]}
spec: {containers: [{name: app, resources: {limits: {memory: 64Mi}}}]}
status: 
  phase: Running
  containerStatuses:
  - {name: app, restartCount: 4, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137, reason: OOMKilled}}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {namespace: shop, name: agent}
spec: {selector: {matchLabels: {app: agent}}}
status: {desiredNumberScheduled: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: agent-x, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: agent},
  ownerReferences: [{kind: DaemonSet, name: agent}]}
spec: {containers: [{name: app}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, image: example.com/app:2, state: {waiting: {reason: ImagePullBackOff}}}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-2}
type: Warning
involvedObject: {kind: Pod, name: agent-x}
reason: Failed
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Failed to pull image "example.com/app:2": manifest unknown'
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-3}
type: Warning
involvedObject: {kind: Pod, name: agent-x}
reason: FailedMount
lastTimestamp: "2026-02-28T12:00:00Z"
message: 'This Event is too old to count'
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: mail}
spec: {replicas: 1, selector: {matchLabels: {app: mail}}, template: {metadata: {labels: {app: mail}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: mail-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: mail},
  ownerReferences: [{kind: ReplicaSet, name: mail-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app, envFrom: [{secretRef: {name: smtp}}, {secretRef: {name: left-out}}]}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, state: {waiting: {reason: CreateContainerConfigError, message: secret "smtp" not found}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: front}
spec: {replicas: 1, selector: {matchLabels: {app: front}}, template: {metadata: {labels: {app: front}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: front-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: front},
  ownerReferences: [{kind: ReplicaSet, name: front-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app}],
  volumes: [{name: a, configMap: {name: setings}}, {name: b, configMap: {name: extra, optional: true}}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, state: {waiting: {reason: ContainerCreating}}}
---
apiVersion: v1
kind: ConfigMap
metadata: {namespace: shop, name: settings}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: slow}
spec: {replicas: 1, selector: {matchLabels: {app: slow}}, template: {metadata: {labels: {app: slow}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: slow-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: slow},
  ownerReferences: [{kind: ReplicaSet, name: slow-7d9f8}]}
spec: {containers: [{name: app, readinessProbe: {}}]}
status: 
  phase: Running
  containerStatuses:
  - {name: app, ready: false, state: {running: {}}}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-4}
type: Warning
involvedObject: {kind: Pod, name: slow-7d9f8-a}
reason: Unhealthy
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Readiness probe failed: HTTP probe failed with statuscode: 503'
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: killed}
spec: {replicas: 1, selector: {matchLabels: {app: killed}}, template: {metadata: {labels: {app: killed}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: killed-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: killed},
  ownerReferences: [{kind: ReplicaSet, name: killed-7d9f8}]}
spec: {containers: [{name: app}]}
status: 
  phase: Running
  containerStatuses:
  - {name: app, restartCount: 5, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 137}}}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-5}
type: Warning
involvedObject: {kind: Pod, name: killed-7d9f8-a}
reason: Unhealthy
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Liveness probe failed: context deadline exceeded'
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: batch}
spec: {replicas: 1, selector: {matchLabels: {app: batch}}, template: {metadata: {labels: {app: batch}}}}
status: {conditions: [{type: ReplicaFailure, status: "True", reason: FailedCreate,
  message: 'pods "batch-5c-x" is forbidden: exceeded quota: pods, requested: pods=1, used: pods=9, limited: pods=9'}], readyReplicas: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: fresh}
spec: {replicas: 1, selector: {matchLabels: {app: fresh}}, template: {metadata: {labels: {app: fresh}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: fresh-7d9f8-a, creationTimestamp: "2026-03-01T12:58:00Z", labels: {app: fresh},
  ownerReferences: [{kind: ReplicaSet, name: fresh-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, state: {waiting: {reason: ContainerCreating}}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: idle}
spec: {replicas: 0, selector: {matchLabels: {app: idle}}, template: {metadata: {labels: {app: idle}}}}
status: {readyReplicas: 0}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: fine}
spec: {replicas: 1, selector: {matchLabels: {app: fine}}, template: {metadata: {labels: {app: fine}}}}
status: {readyReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: fine-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: fine},
  ownerReferences: [{kind: ReplicaSet, name: fine-7d9f8}]}
spec: {containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: fine-7d9f8-b, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: fine},
  ownerReferences: [{kind: ReplicaSet, name: fine-7d9f8}]}
spec: {containers: [{name: app}]}
status: {phase: Failed, reason: Evicted}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: fine-migrate-x, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: fine},
  ownerReferences: [{kind: Job, name: fine-migrate}]}
spec: {containers: [{name: app}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, image: example.com/app:2, state: {waiting: {reason: ImagePullBackOff}}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {namespace: shop, name: mixed}
spec: {replicas: 4}
status: {readyReplicas: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: mixed-0, creationTimestamp: "2026-03-01T12:30:00Z", ownerReferences: [{kind: StatefulSet, name: mixed}]}
status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", message: Insufficient memory}]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: mixed-1, creationTimestamp: "2026-03-01T12:30:00Z", ownerReferences: [{kind: StatefulSet, name: mixed}]}
status: {phase: Pending, conditions: [{type: PodScheduled, status: "False", message: volume node affinity conflict}]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: mixed-2, creationTimestamp: "2026-03-01T12:30:00Z", ownerReferences: [{kind: StatefulSet, name: mixed}]}
status:
  phase: Running
  conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T12:31:00Z"}]
  containerStatuses:
  - name: app
    restartCount: 2
    state: {running: {startedAt: "2026-03-01T12:31:00Z"}}
    lastState: {terminated: {exitCode: 137, reason: OOMKilled, startedAt: "2026-02-01T00:00:00Z", finishedAt: "2026-03-01T12:31:00Z"}}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: before-the-pods}
type: Warning
involvedObject: {kind: StatefulSet, name: mixed}
reason: FailedCreate
lastTimestamp: "2026-03-01T12:00:00Z"
message: 'exceeded quota: pods, requested: pods=1'
---
apiVersion: v1
kind: Service
metadata: {namespace: shop, name: fine}
spec: {selector: {app: fine}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {namespace: shop, name: pods}
spec: {hard: {pods: "9"}}
