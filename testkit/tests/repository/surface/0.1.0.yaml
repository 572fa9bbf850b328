# What version 0.1.0 made public. The exit codes and the JSON of `check` need a cluster, and are recorded in
# job-ttl-ctl/tests/api_server/contract.rs.
paths:
- kustomize/base/finalizer-guard
- kustomize/base/job-ttl-ctl
- kustomize/base/netpol-ctl
- kustomize/base/olm-csv-ctl
- kustomize/base/scan-status-ctl
- kustomize/components/all-jobs
- kustomize/components/dry-run
- kustomize/components/failed-pods
- kustomize/components/high-availability
- kustomize/components/hold
- kustomize/components/monitoring
- kustomize/components/monitoring/shared
- kustomize/components/network-policy
- kustomize/components/single-namespace
- kustomize/dashboard
- kustomize/examples/own-overlay
- kustomize/examples/sidecar
- kustomize/examples/single-namespace/job-ttl-ctl
- kustomize/examples/single-namespace/olm-csv-ctl
- kustomize/examples/single-namespace/scan-status-ctl
- kustomize/overlays/all
- kustomize/overlays/finalizer-guard
- kustomize/overlays/job-ttl-ctl
- kustomize/overlays/netpol-ctl
- kustomize/overlays/olm-csv-ctl
- kustomize/overlays/scan-status-ctl
- kustomize/presets/cert-manager
- kustomize/presets/config-policy-controller
- kustomize/presets/flux
- kustomize/presets/keda
common:
  reasons: [Unreadable, WriteLoop]
  metrics:
    controller_runtime_active_workers: [controller]
    controller_runtime_reconcile_errors_total: [controller]
    controller_runtime_reconcile_time_seconds: [controller]
    controller_runtime_reconcile_total: [controller, result]
    leader_election_master_status: [name]
    outrigger_api_available: [group, resource]
    outrigger_build_info: [controller, version]
    outrigger_conflicts_total: [controller]
    outrigger_findings: [controller, reason]
    outrigger_ready: [controller]
    outrigger_watch_errors_total: [controller]
    outrigger_write_loops_total: [controller]
    outrigger_writes_total: [controller, verb, outcome]
    rest_client_requests_total: [code, method, host]
controllers:
  job-ttl-ctl:
    commands:
      run: [--namespace=name, -nname, --all-namespaces, -A, --selector=a=b, -la=b, --exclude-namespace=name,
        --keep-succeeded=1h30m, --keep-failed=1h30m, --keep-failed=forever,
        "--include=cronjob,owned,managed-by,helm,argocd,flux,kueue", --dry-run, --once, --timeout=1h30m,
        --concurrency=5, "--metrics-bind-address=:9000", "--health-probe-bind-address=:9000", --leader-elect,
        --leader-election-namespace=name, --leader-election-id=name, --kubeconfig=file, --context=name,
        --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug, --log-format=json]
      check: [--namespace=name, -nname, --all-namespaces, -A, --selector=a=b, -la=b, --exclude-namespace=name,
        --keep-succeeded=1h30m, --keep-failed=1h30m, --keep-failed=forever,
        "--include=cronjob,owned,managed-by,helm,argocd,flux,kueue", --output=json, -otable, --verbose, -v,
        --kubeconfig=file, --context=name, --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug,
        --log-format=json]
    defaults: {--keep-succeeded: "1h", --keep-failed: "24h", --timeout: "10m", --concurrency: "16",
      --metrics-bind-address: ":8080", --health-probe-bind-address: ":8081", --kube-api-qps: "100",
      --request-timeout: "35s", --log-level: "info", --log-format: "text", --output: "table"}
    variables: [OUTRIGGER_ALL_NAMESPACES, OUTRIGGER_CONCURRENCY, OUTRIGGER_CONTEXT, OUTRIGGER_DRY_RUN,
      OUTRIGGER_EXCLUDE_NAMESPACE, OUTRIGGER_HEALTH_PROBE_BIND_ADDRESS, OUTRIGGER_INCLUDE,
      OUTRIGGER_KEEP_FAILED, OUTRIGGER_KEEP_SUCCEEDED, OUTRIGGER_KUBECONFIG, OUTRIGGER_KUBE_API_QPS,
      OUTRIGGER_LEADER_ELECT, OUTRIGGER_LEADER_ELECTION_ID, OUTRIGGER_LEADER_ELECTION_NAMESPACE,
      OUTRIGGER_LOG_FORMAT, OUTRIGGER_LOG_LEVEL, OUTRIGGER_METRICS_BIND_ADDRESS, OUTRIGGER_NAMESPACE,
      OUTRIGGER_ONCE, OUTRIGGER_OUTPUT, OUTRIGGER_REQUEST_TIMEOUT, OUTRIGGER_SELECTOR, OUTRIGGER_TIMEOUT,
      OUTRIGGER_VERBOSE]
    names:
      reasons: [Excluded, FinishedWithoutTtl, HasTtl, InvalidKeepFor, KeptForever, Managed, NamespaceUnknown,
        NoFinishTime, NotFinished, Suspended, Terminating]
      keys: [outrigger.dev/keep-for]
      metrics:
        outrigger_job_deletion_lag_seconds: []
        outrigger_jobs_deleted_total: [outcome]
        outrigger_jobs_waiting: []
  netpol-ctl:
    commands:
      run: [--own-namespace=name, --dry-run, --once, --timeout=1h30m, --concurrency=5,
        "--metrics-bind-address=:9000", "--health-probe-bind-address=:9000", --leader-elect,
        --leader-election-namespace=name, --leader-election-id=name, --kubeconfig=file, --context=name,
        --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug, --log-format=json]
      check: [--filename=file, -ffile, --own-namespace=name, --output=json, -otable, --verbose, -v,
        --kubeconfig=file, --context=name, --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug,
        --log-format=json]
      crd: [--kubeconfig=file, --context=name, --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug,
        --log-format=json]
    defaults: {--own-namespace: "outrigger-netpol-ctl", --timeout: "10m", --concurrency: "16",
      --metrics-bind-address: ":8080", --health-probe-bind-address: ":8081", --kube-api-qps: "100",
      --request-timeout: "35s", --log-level: "info", --log-format: "text", --output: "table"}
    variables: [OUTRIGGER_CONCURRENCY, OUTRIGGER_CONTEXT, OUTRIGGER_DRY_RUN, OUTRIGGER_FILENAME,
      OUTRIGGER_HEALTH_PROBE_BIND_ADDRESS, OUTRIGGER_KUBECONFIG, OUTRIGGER_KUBE_API_QPS,
      OUTRIGGER_LEADER_ELECT, OUTRIGGER_LEADER_ELECTION_ID, OUTRIGGER_LEADER_ELECTION_NAMESPACE,
      OUTRIGGER_LOG_FORMAT, OUTRIGGER_LOG_LEVEL, OUTRIGGER_METRICS_BIND_ADDRESS, OUTRIGGER_ONCE,
      OUTRIGGER_OUTPUT, OUTRIGGER_OWN_NAMESPACE, OUTRIGGER_REQUEST_TIMEOUT, OUTRIGGER_TIMEOUT,
      OUTRIGGER_VERBOSE]
    names:
      reasons: [AsDeclared, Conflict, Deselected, Drifted, FieldOmitted, InvalidSpec, Kept, Missing,
        NetworkPolicyCreated, NetworkPolicyDeleted, NetworkPolicyUpdated, NotOurs, Orphaned, Progressing,
        PruneHeld, Ready, Reconciled, Suspended, Terminating, Undeclared, Unmanaged, Unreadable, WriteFailed]
      keys: [outrigger.dev/declared-annotations, outrigger.dev/declared-labels, outrigger.dev/managed-as,
        outrigger.dev/policy-set]
      metrics:
        outrigger_policy_set_namespaces: [set]
        outrigger_policy_set_policies: [set, state]
        outrigger_policy_set_ready: [set]
        outrigger_policy_set_suspended: [set]
    fields:
      v1alpha1.metadata.name: string
      v1alpha1.spec.adopt: boolean
      v1alpha1.spec.allNamespaces: boolean
      v1alpha1.spec.namespaceSelector.matchExpressions.[].key: string
      v1alpha1.spec.namespaceSelector.matchExpressions.[].operator: string
      v1alpha1.spec.namespaceSelector.matchExpressions.[].values.[]: string
      v1alpha1.spec.namespaceSelector.matchLabels: object
      v1alpha1.spec.onDeselect: string
      v1alpha1.spec.policies.[].annotations: object
      v1alpha1.spec.policies.[].labels: object
      v1alpha1.spec.policies.[].name: string
      v1alpha1.spec.policies.[].spec.egress.[].ports.[].endPort: integer
      v1alpha1.spec.policies.[].spec.egress.[].ports.[].protocol: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].ipBlock.cidr: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].ipBlock.except.[]: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].namespaceSelector.matchExpressions.[].key: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].namespaceSelector.matchExpressions.[].operator: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].namespaceSelector.matchExpressions.[].values.[]: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].namespaceSelector.matchLabels: object
      v1alpha1.spec.policies.[].spec.egress.[].to.[].podSelector.matchExpressions.[].key: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].podSelector.matchExpressions.[].operator: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].podSelector.matchExpressions.[].values.[]: string
      v1alpha1.spec.policies.[].spec.egress.[].to.[].podSelector.matchLabels: object
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].ipBlock.cidr: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].ipBlock.except.[]: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].namespaceSelector.matchExpressions.[].key: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].namespaceSelector.matchExpressions.[].operator: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].namespaceSelector.matchExpressions.[].values.[]: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].namespaceSelector.matchLabels: object
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].podSelector.matchExpressions.[].key: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].podSelector.matchExpressions.[].operator: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].podSelector.matchExpressions.[].values.[]: string
      v1alpha1.spec.policies.[].spec.ingress.[].from.[].podSelector.matchLabels: object
      v1alpha1.spec.policies.[].spec.ingress.[].ports.[].endPort: integer
      v1alpha1.spec.policies.[].spec.ingress.[].ports.[].protocol: string
      v1alpha1.spec.policies.[].spec.podSelector.matchExpressions.[].key: string
      v1alpha1.spec.policies.[].spec.podSelector.matchExpressions.[].operator: string
      v1alpha1.spec.policies.[].spec.podSelector.matchExpressions.[].values.[]: string
      v1alpha1.spec.policies.[].spec.podSelector.matchLabels: object
      v1alpha1.spec.policies.[].spec.policyTypes.[]: string
      v1alpha1.spec.suspend: boolean
      v1alpha1.status.conditions.[].lastTransitionTime: string
      v1alpha1.status.conditions.[].message: string
      v1alpha1.status.conditions.[].observedGeneration: integer
      v1alpha1.status.conditions.[].reason: string
      v1alpha1.status.conditions.[].status: string
      v1alpha1.status.conditions.[].type: string
      v1alpha1.status.desiredPolicies: integer
      v1alpha1.status.failedPolicies: integer
      v1alpha1.status.failures.[].message: string
      v1alpha1.status.failures.[].name: string
      v1alpha1.status.failures.[].namespace: string
      v1alpha1.status.failures.[].reason: string
      v1alpha1.status.observedGeneration: integer
      v1alpha1.status.readyPolicies: integer
      v1alpha1.status.selectedNamespaces: integer
  olm-csv-ctl:
    commands:
      run: [--namespace=name, -nname, "--remedy=relink,delete", --grace=1h30m, --backup-namespace=name, --dry-run,
        --once, --timeout=1h30m, --concurrency=5, "--metrics-bind-address=:9000",
        "--health-probe-bind-address=:9000", --leader-elect, --leader-election-namespace=name,
        --leader-election-id=name, --kubeconfig=file, --context=name, --kube-api-qps=5,
        --request-timeout=1h30m, --log-level=debug, --log-format=json]
      check: [--namespace=name, -nname, "--remedy=relink,delete", --grace=1h30m, --backup-namespace=name,
        --output=json, -otable, --verbose, -v, --kubeconfig=file, --context=name, --kube-api-qps=5,
        --request-timeout=1h30m, --log-level=debug, --log-format=json]
    defaults: {--grace: "2m", --timeout: "10m", --concurrency: "16",
      --metrics-bind-address: ":8080", --health-probe-bind-address: ":8081", --kube-api-qps: "100",
      --request-timeout: "35s", --log-level: "info", --log-format: "text", --output: "table"}
    variables: [OUTRIGGER_BACKUP_NAMESPACE, OUTRIGGER_CONCURRENCY, OUTRIGGER_CONTEXT, OUTRIGGER_DRY_RUN,
      OUTRIGGER_GRACE, OUTRIGGER_HEALTH_PROBE_BIND_ADDRESS, OUTRIGGER_KUBECONFIG, OUTRIGGER_KUBE_API_QPS,
      OUTRIGGER_LEADER_ELECT, OUTRIGGER_LEADER_ELECTION_ID, OUTRIGGER_LEADER_ELECTION_NAMESPACE,
      OUTRIGGER_LOG_FORMAT, OUTRIGGER_LOG_LEVEL, OUTRIGGER_METRICS_BIND_ADDRESS, OUTRIGGER_NAMESPACE,
      OUTRIGGER_ONCE, OUTRIGGER_OUTPUT, OUTRIGGER_REMEDY, OUTRIGGER_REQUEST_TIMEOUT, OUTRIGGER_TIMEOUT,
      OUTRIGGER_VERBOSE]
    names:
      reasons: [AwaitingReinstall, AwaitingResolution, BackupsUnknown, CatalogNotReady, CatalogUnknown, CsvDeleted,
        CsvTerminating, CsvUnsettled, DeleteBudgetSpent, DeleteNotAllowed, DuplicateSubscriptions,
        HandInstalledCsv, InstalledCsvGone, Installing, LinkLost, ManualApproval, NamespaceBlocked,
        NoSubscription, NotAtFault, NotStuck, Nudged, OrphanedCsv, OtherCsvOnItsWay, OtherFailure,
        RelinkOverwritten, Relinked, RepairRefused, Resting, SeveralCsvs, StaleCondition, Terminating,
        UnreadableNeighbour, UpgradeWedged, Upgrading, VersionWouldChange]
      keys: [outrigger.dev/csv-backup-of, outrigger.dev/csv-generation, outrigger.dev/csv-name,
        outrigger.dev/csv-namespace, outrigger.dev/csv-uid, outrigger.dev/deleted-csv-uid,
        outrigger.dev/nudged-for, outrigger.dev/package, outrigger.dev/saved-at]
      metrics:
        outrigger_olm_repairs_total: [remedy, outcome]
        outrigger_olm_stuck_subscriptions: [target_namespace, reason]
  scan-status-ctl:
    commands:
      run: [--namespace=name, -nname, "--repair=check-count,suite-status,failed-pods", --repair=none,
        --settle=1h30m, --stall-after=1h30m, --operator-namespace=name, --dry-run, --once, --timeout=1h30m,
        --concurrency=5, "--metrics-bind-address=:9000", "--health-probe-bind-address=:9000", --leader-elect,
        --leader-election-namespace=name, --leader-election-id=name, --kubeconfig=file, --context=name,
        --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug, --log-format=json]
      check: [--namespace=name, -nname, "--repair=check-count,suite-status,failed-pods", --repair=none,
        --settle=1h30m, --stall-after=1h30m, --operator-namespace=name, --output=json, -otable, --verbose, -v,
        --kubeconfig=file, --context=name, --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug,
        --log-format=json]
    defaults: {--repair: "check-count,suite-status", --settle: "30s", --stall-after: "5m",
      --operator-namespace: "openshift-compliance", --timeout: "10m", --concurrency: "16",
      --metrics-bind-address: ":8080", --health-probe-bind-address: ":8081", --kube-api-qps: "100",
      --request-timeout: "35s", --log-level: "info", --log-format: "text", --output: "table"}
    variables: [OUTRIGGER_CONCURRENCY, OUTRIGGER_CONTEXT, OUTRIGGER_DRY_RUN, OUTRIGGER_HEALTH_PROBE_BIND_ADDRESS,
      OUTRIGGER_KUBECONFIG, OUTRIGGER_KUBE_API_QPS, OUTRIGGER_LEADER_ELECT, OUTRIGGER_LEADER_ELECTION_ID,
      OUTRIGGER_LEADER_ELECTION_NAMESPACE, OUTRIGGER_LOG_FORMAT, OUTRIGGER_LOG_LEVEL,
      OUTRIGGER_METRICS_BIND_ADDRESS, OUTRIGGER_NAMESPACE, OUTRIGGER_ONCE, OUTRIGGER_OPERATOR_NAMESPACE,
      OUTRIGGER_OUTPUT, OUTRIGGER_REPAIR, OUTRIGGER_REQUEST_TIMEOUT, OUTRIGGER_SETTLE, OUTRIGGER_STALL_AFTER,
      OUTRIGGER_TIMEOUT, OUTRIGGER_VERBOSE]
    names:
      reasons: [AggregatorPodFailed, CheckCountCorrect, CheckCountWrong, FailedPod, ImagePullFailing,
        InitContainerStuck, NodeCordoned, NotSettled, PodUnschedulable, ResultConfigMapMissing,
        ResultsVolumePending, ScanRemovedWhileRunning, ScannerPodFailed, StallsUnknown, SuiteNotReady,
        SuiteStatusCorrect, SuiteStatusWrong]
      metrics:
        outrigger_scan_checks: [target_namespace, scan, status, severity]
        outrigger_scan_last_success_timestamp_seconds: [target_namespace, scan]
        outrigger_scan_phase: [target_namespace, scan, phase]
        outrigger_scan_repairs_total: [repair]
        outrigger_scan_result: [target_namespace, scan, result]
        outrigger_scan_stale_results: [target_namespace, scan]
        outrigger_scan_stalled: [target_namespace, scan, reason]
        outrigger_scan_start_timestamp_seconds: [target_namespace, scan]
        outrigger_suite_result: [target_namespace, suite, result]
        outrigger_suite_stalled: [target_namespace, suite, reason]
  finalizer-guard:
    commands:
      run: [--filename=file, -ffile, --dry-run, --once, --timeout=1h30m, --concurrency=5,
        "--metrics-bind-address=:9000", "--health-probe-bind-address=:9000", --leader-elect,
        --leader-election-namespace=name, --leader-election-id=name, --kubeconfig=file, --context=name,
        --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug, --log-format=json]
      check: [--filename=file, -ffile, --output=json, -otable, --verbose, -v, --kubeconfig=file, --context=name,
        --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug, --log-format=json]
      unhold: [--dry-run, --once, --timeout=1h30m, --concurrency=5, "--metrics-bind-address=:9000",
        "--health-probe-bind-address=:9000", --leader-elect, --leader-election-namespace=name,
        --leader-election-id=name, --kubeconfig=file, --context=name, --kube-api-qps=5,
        --request-timeout=1h30m, --log-level=debug, --log-format=json]
      rbac: [--filename=file, -ffile, --kubeconfig=file, --context=name, --kube-api-qps=5, --request-timeout=1h30m,
        --log-level=debug, --log-format=json]
      crd: [--kubeconfig=file, --context=name, --kube-api-qps=5, --request-timeout=1h30m, --log-level=debug,
        --log-format=json]
    defaults: {--timeout: "10m", --concurrency: "16", --metrics-bind-address: ":8080",
      --health-probe-bind-address: ":8081", --kube-api-qps: "100", --request-timeout: "35s",
      --log-level: "info", --log-format: "text", --output: "table"}
    variables: [OUTRIGGER_CONCURRENCY, OUTRIGGER_CONTEXT, OUTRIGGER_DRY_RUN, OUTRIGGER_FILENAME,
      OUTRIGGER_HEALTH_PROBE_BIND_ADDRESS, OUTRIGGER_KUBECONFIG, OUTRIGGER_KUBE_API_QPS,
      OUTRIGGER_LEADER_ELECT, OUTRIGGER_LEADER_ELECTION_ID, OUTRIGGER_LEADER_ELECTION_NAMESPACE,
      OUTRIGGER_LOG_FORMAT, OUTRIGGER_LOG_LEVEL, OUTRIGGER_METRICS_BIND_ADDRESS, OUTRIGGER_ONCE,
      OUTRIGGER_OUTPUT, OUTRIGGER_REQUEST_TIMEOUT, OUTRIGGER_TIMEOUT, OUTRIGGER_VERBOSE]
    names:
      reasons: [ApiFailing, Armed, AssumeInstalled, Blocked, CrdDeleted, FinalizerPutBack, GuardUnreadable, Guarded,
        Guarding, Held, HoldMissing, HoldOver, HoldStale, HoldUnneeded, InvalidSpec, MissingRight, NotDeleted,
        OperatorGone, OperatorNotSeen, OperatorsSeen, Ready, Released, Releasing, Stripped, Stuck, Unarmed,
        WebhookFailing, WriteRefused]
      keys: [guard.outrigger.dev/, outrigger.dev/aggregate-to-finalizer-guard]
      metrics:
        outrigger_guard_objects: [guard]
        outrigger_guard_phase: [guard, phase]
        outrigger_guard_strips_total: [group, resource]
        outrigger_guard_terminating_objects: [guard]
    fields:
      v1alpha1.spec.assumeInstalled: boolean
      v1alpha1.spec.gracePeriod: string
      v1alpha1.spec.hold: boolean
      v1alpha1.spec.operators.[].kind: string
      v1alpha1.spec.operators.[].name: string
      v1alpha1.spec.operators.[].namespace: string
      v1alpha1.spec.release: string
      v1alpha1.spec.releaseOnCrdDeletion: boolean
      v1alpha1.spec.resources.[].finalizers.[]: string
      v1alpha1.spec.resources.[].group: string
      v1alpha1.spec.resources.[].namespaces.[]: string
      v1alpha1.spec.resources.[].resource: string
      v1alpha1.status.conditions.[].lastTransitionTime: string
      v1alpha1.status.conditions.[].message: string
      v1alpha1.status.conditions.[].observedGeneration: integer
      v1alpha1.status.conditions.[].reason: string
      v1alpha1.status.conditions.[].status: string
      v1alpha1.status.conditions.[].type: string
      v1alpha1.status.objects: integer
      v1alpha1.status.observedGeneration: integer
      v1alpha1.status.operators.[].seen: boolean
      v1alpha1.status.operators.[].workload.kind: string
      v1alpha1.status.operators.[].workload.name: string
      v1alpha1.status.operators.[].workload.namespace: string
      v1alpha1.status.pending: integer
      v1alpha1.status.phase: string
      v1alpha1.status.putBack.generation: integer
      v1alpha1.status.putBack.object: string
      v1alpha1.status.terminating: integer
