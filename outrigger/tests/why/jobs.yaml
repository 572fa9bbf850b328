# outrigger why job/migrate -n shop
# outrigger why job/young -n shop
# outrigger why job/long -n shop
# outrigger why job/import -n shop
# outrigger why job/broken -n shop
# outrigger why job/done -n shop
# outrigger why job/train -n shop
# outrigger why cronjob/report -n shop
# outrigger why job/report-1 -n shop
# outrigger why cronjob/backup -n shop
# outrigger why cronjob/tidy -n shop
apiVersion: v1
kind: Namespace
metadata: {name: shop, labels: {team: shop}}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: migrate, uid: migrate}
spec: {}
status: {startTime: "2026-03-01T11:00:00Z", active: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: migrate-x, labels: {job-name: migrate},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: migrate, uid: migrate}]}
spec: {restartPolicy: Never, containers: [{name: app}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, image: example.com/app:2, state: {waiting: {reason: ImagePullBackOff}}}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: young, uid: young}
spec: {}
status: {startTime: "2026-03-01T12:58:00Z", active: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: young-x, labels: {job-name: young},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: young, uid: young}]}
spec: {restartPolicy: Never, containers: [{name: app}]}
status: 
  phase: Pending
  containerStatuses:
  - {name: app, image: example.com/app:2, state: {waiting: {reason: ImagePullBackOff}}}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: long, uid: long}
spec: {}
status: {startTime: "2026-03-01T11:00:00Z", active: 1}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: long-x, labels: {job-name: long},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: long, uid: long}]}
spec: {restartPolicy: Never, containers: [{name: app}]}
status: {phase: Running, conditions: [{type: Ready, status: "True"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: import, uid: import}
spec: {}
status: {startTime: "2026-03-01T11:00:00Z", uncountedTerminatedPods: {succeeded: [a]}}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: import-x, labels: {job-name: import},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: import, uid: import}], finalizers: [batch.kubernetes.io/job-tracking]}
spec: {restartPolicy: Never, containers: [{name: app}]}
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
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: broken, uid: broken}
spec: {}
status: {conditions: [{type: Failed, status: "True", reason: BackoffLimitExceeded, lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: v1
kind: Pod
metadata: {namespace: shop, name: broken-x, labels: {job-name: broken},
  ownerReferences: [{apiVersion: batch/v1, kind: Job, name: broken, uid: broken}]}
spec: {restartPolicy: Never, containers: [{name: app}]}
status: 
  phase: Failed
  containerStatuses:
  - {name: app, state: {terminated: {exitCode: 3, reason: Error}}}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: done, uid: done}
spec: {}
status: {conditions: [{type: Complete, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: train, uid: train, labels: {kueue.x-k8s.io/queue-name: gpus}}
spec: {suspend: true}
status: {conditions: [{type: Suspended, status: "True", lastTransitionTime: "2026-03-01T11:00:00Z"}]}
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: report}
spec: {schedule: "*/5 * * * *"}
status: {lastScheduleTime: "2026-03-01T12:55:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: report-0, uid: report-0,
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, controller: true}]}
spec: {}
status: {startTime: "2026-03-01T11:00:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: report-1, uid: report-1,
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, controller: true}]}
spec: {}
status: {startTime: "2026-03-01T11:01:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: report-2, uid: report-2,
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, controller: true}]}
spec: {}
status: {startTime: "2026-03-01T11:02:00Z"}
---
apiVersion: batch/v1
kind: Job
metadata: {namespace: shop, name: report-3, uid: report-3,
  ownerReferences: [{apiVersion: batch/v1, kind: CronJob, name: report, controller: true}]}
spec: {}
status: {startTime: "2026-03-01T11:03:00Z"}
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-7}
type: Warning
involvedObject: {kind: Job, name: report-0, uid: report-0}
reason: FailedCreate
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Error creating: pods "x" is forbidden: exceeded quota: pods, requested: pods=1'
---
apiVersion: v1
kind: Event
metadata: {namespace: shop, name: event-8}
type: Warning
involvedObject: {kind: Job, name: report-1, uid: report-1}
reason: FailedCreate
lastTimestamp: "2026-03-01T12:58:00Z"
message: 'Error creating: pods "x" is forbidden: exceeded quota: pods, requested: pods=1'
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: backup}
spec: {schedule: "*/5 * * * *"}
status: {lastScheduleTime: "2026-03-01T11:00:00Z"}
---
apiVersion: batch/v1
kind: CronJob
metadata: {namespace: shop, name: tidy}
spec: {schedule: "*/5 * * * *"}
status: {lastScheduleTime: "2026-03-01T12:55:00Z"}
---
apiVersion: v1
kind: ResourceQuota
metadata: {namespace: shop, name: pods}
spec: {hard: {pods: "9"}}
