- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerCheckErrors
    # Without `for`, because a check waits before it calls something stuck.
    expr: max by (namespace, check, reason) (outrigger_check_findings{severity="error"}) > 0
    labels: {severity: warning}
    annotations:
      summary: The {{ $labels.check }} check finds that something is stuck, with the reason {{ $labels.reason }}.
      runbook: docs/runbook.md#outriggercheckerrors
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggercheckerrors
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerCheckWarnings
    expr: max by (namespace, check, reason) (outrigger_check_findings{severity="warning"}) > 0
    for: 1h
    labels: {severity: info}
    annotations:
      summary: The {{ $labels.check }} check finds something that needs a repair, with the reason {{ $labels.reason }}.
      runbook: docs/runbook.md#outriggercheckwarnings
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggercheckwarnings
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerCheckIncomplete
    expr: max by (namespace, check) (outrigger_check_status{status="NotChecked"}) == 1
    for: 30m
    labels: {severity: warning}
    annotations:
      summary: The {{ $labels.check }} check cannot read all that it needs, so it may miss what is stuck.
      runbook: docs/runbook.md#outriggercheckincomplete
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggercheckincomplete
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerCheckStale
    expr: min by (namespace, job) (time() - outrigger_check_last_run_timestamp_seconds - 2 * outrigger_check_interval_seconds) > 600
    labels: {severity: warning}
    annotations:
      summary: The checks have not finished for more than two intervals, so their metrics are out of date.
      runbook: docs/runbook.md#outriggercheckstale
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggercheckstale
