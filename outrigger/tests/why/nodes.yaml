# outrigger why node/worker-1
# outrigger why node/worker-2
# outrigger why node/worker-3
# outrigger why node/worker-4
# outrigger why node/worker-5
# outrigger why deployment/lost -n shop
# outrigger why node/doomed
# outrigger why node/deadlocked
# outrigger why node/repaired
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: v1
kind: Node
metadata: {name: worker-1}
spec: {unschedulable: true}
status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: v1
kind: Node
metadata: {name: worker-2}
spec: {}
status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: v1
kind: Node
metadata: {name: worker-3}
spec: {}
status: {conditions: [{type: Ready, status: "Unknown", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: v1
kind: Node
metadata: {name: worker-4}
spec: {}
status: {conditions: [{type: Ready, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"},
  {type: DiskPressure, status: "True", reason: KubeletHasDiskPressure, message: kubelet has disk pressure}]}
---
apiVersion: v1
kind: Node
metadata: {name: worker-5}
spec: {}
status: {conditions: [{type: Ready, status: "False", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: shop, name: db}
spec: {selector: {matchLabels: {app: db}}}
status: {disruptionsAllowed: 0, currentHealthy: 1, expectedPods: 1, desiredHealthy: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db-0, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: db},
  ownerReferences: [{kind: ReplicaSet, name: db-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: shop, name: api}
spec: {selector: {matchLabels: {app: api}}}
status: {disruptionsAllowed: 0, currentHealthy: 1, expectedPods: 2, desiredHealthy: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: api-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: api},
  ownerReferences: [{kind: ReplicaSet, name: api-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: api-b, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: api},
  ownerReferences: [{kind: ReplicaSet, name: api-7d9f8}]}
spec: {nodeName: worker-2, containers: [{name: app}]}
status: 
  phase: Running
  containerStatuses:
  - {name: app, restartCount: 9, state: {waiting: {reason: CrashLoopBackOff}}, lastState: {terminated: {exitCode: 2}}}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: shop, name: web}
spec: {selector: {matchLabels: {app: web}}}
status: {disruptionsAllowed: 1, currentHealthy: 2, expectedPods: 2, desiredHealthy: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: web-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: web},
  ownerReferences: [{kind: ReplicaSet, name: web-7d9f8}]}
spec: {nodeName: worker-1, containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {namespace: shop, name: agent}
spec: {selector: {matchLabels: {app: agent}}}
status: {disruptionsAllowed: 0, currentHealthy: 1, expectedPods: 1, desiredHealthy: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: agent-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: agent},
  ownerReferences: [{kind: DaemonSet, name: agent}]}
spec: {nodeName: worker-1, containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {namespace: shop, name: lost}
spec: {replicas: 1, selector: {matchLabels: {app: lost}}, template: {metadata: {labels: {app: lost}}}}
status: {readyReplicas: 0}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: lost-7d9f8-a, creationTimestamp: "2026-03-01T11:00:00Z", labels: {app: lost},
  ownerReferences: [{kind: ReplicaSet, name: lost-7d9f8}]}
spec: {nodeName: worker-3, containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "False"}]}
---
apiVersion: v1
kind: Node
metadata: {name: doomed, deletionTimestamp: "2026-03-01T12:00:00Z", finalizers: [karpenter.sh/termination]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: db-1, labels: {app: db}}
spec: {nodeName: doomed}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata: {name: deadlocked}
status: {conditions: [{type: Ready, status: "True"}, {type: KernelDeadlock, status: "True"}]}
---
apiVersion: v1
kind: Node
metadata: {name: repaired}
spec: {taints: [{key: node.kubernetes.io/out-of-service}]}
status: {conditions: [{type: Ready, status: "True"}]}
