apiVersion: v1
items:
- apiVersion: v1
  kind: Pod
  metadata: {name: debug, namespace: ci}
  status:
    conditions: [{type: DisruptionTarget, status: "True", lastTransitionTime: "2026-02-20T09:00:00Z"}]
    phase: Failed
    reason: Evicted
    startTime: "2026-02-20T08:00:00Z"
- apiVersion: v1
  kind: Pod
  metadata: {name: shell, namespace: ci}
  status: {phase: Running, startTime: "2026-02-20T09:00:00Z"}
kind: PodList
