- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerGuardBlocked
    expr: max by (namespace, guard) (outrigger_guard_phase{phase="Blocked"}) == 1
    for: 10m
    labels: {severity: warning}
    annotations:
      summary: FinalizerGuard {{ $labels.guard }} is blocked.
      runbook: docs/runbook.md#outriggerguardblocked
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerguardblocked
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerGuardUnarmed
    expr: max by (namespace, guard) (outrigger_guard_phase{phase="Unarmed"}) == 1
    for: 1h
    labels: {severity: warning}
    annotations:
      summary: FinalizerGuard {{ $labels.guard }} has never seen its operator, so it protects nothing.
      runbook: docs/runbook.md#outriggerguardunarmed
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerguardunarmed
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerFinalizersRemoved
    expr: sum by (namespace, group, resource) (increase(outrigger_guard_strips_total[1h])) > 0
    labels: {severity: info}
    annotations:
      summary: finalizer-guard removed finalizers from {{ $labels.resource }} in the last hour, which skipped their operator's cleanup.
      runbook: docs/runbook.md#outriggerfinalizersremoved
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerfinalizersremoved
