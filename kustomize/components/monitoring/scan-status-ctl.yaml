- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerScanStalled
    expr: max by (namespace, target_namespace, scan, reason) (outrigger_scan_stalled) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Scan {{ $labels.target_namespace }}/{{ $labels.scan }} is stalled ({{ $labels.reason }}).
      runbook: docs/runbook.md#outriggerscanstalled
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerscanstalled
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerSuiteStalled
    expr: max by (namespace, target_namespace, suite, reason) (outrigger_suite_stalled) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Suite {{ $labels.target_namespace }}/{{ $labels.suite }} is stalled ({{ $labels.reason }}).
      runbook: docs/runbook.md#outriggersuitestalled
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggersuitestalled
