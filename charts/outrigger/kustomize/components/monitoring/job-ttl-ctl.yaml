- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerBulkDeleteDelayed
    # Without `for`, because the Jobs are deleted when --bulk-delay ends.
    expr: max by (namespace, job) (outrigger_jobs_bulk_delayed + outrigger_pods_bulk_delayed) > 0
    labels: {severity: warning}
    annotations:
      summary: '{{ $value }} Jobs or pods became overdue together, and will be deleted unless the change is undone.'
      runbook: docs/runbook.md#outriggerbulkdeletedelayed
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerbulkdeletedelayed
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerJobsStalled
    expr: max by (namespace, job) (outrigger_jobs_stalled) > 0
    for: 5m
    labels: {severity: warning}
    annotations:
      summary: '{{ $value }} Jobs have not finished within --stalled-after.'
      runbook: docs/runbook.md#outriggerjobsstalled
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerjobsstalled
