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
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerScanFailed
    expr: max by (namespace, target_namespace, scan, reason) (outrigger_scan_failed) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Scan {{ $labels.target_namespace }}/{{ $labels.scan }} ended without results ({{ $labels.reason }}).
      runbook: docs/runbook.md#outriggerscanfailed
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerscanfailed
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerScanSetupBlocked
    expr: max by (namespace, target_namespace, kind, name, reason) (outrigger_scan_setup_blocked) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: Scans are not created because of {{ $labels.kind }} {{ $labels.target_namespace }}/{{ $labels.name }} ({{ $labels.reason }}).
      runbook: docs/runbook.md#outriggerscansetupblocked
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerscansetupblocked
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerScanPodOrphaned
    expr: max by (namespace, reason) (outrigger_findings{controller="scan-status-ctl", reason="OrphanedPod"}) > 0
    for: 1h
    labels: {severity: info}
    annotations:
      summary: A scanner pod is waiting for a node that no longer exists.
      runbook: docs/runbook.md#outriggerscanpodorphaned
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerscanpodorphaned
