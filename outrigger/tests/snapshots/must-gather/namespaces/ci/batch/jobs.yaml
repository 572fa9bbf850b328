apiVersion: batch/v1
items:
- apiVersion: batch/v1
  kind: Job
  metadata: {namespace: ci, name: build-17}
  status:
    completionTime: "2026-02-20T09:00:00Z"
    conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-02-20T09:00:00Z"}]
- apiVersion: batch/v1
  kind: Job
  metadata: {namespace: ci, name: build-18}
  status:
    completionTime: "2026-03-01T11:50:00Z"
    conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T11:50:00Z"}]
kind: JobList
