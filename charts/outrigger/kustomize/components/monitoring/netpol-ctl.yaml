- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerPolicySetNotReady
    expr: max by (namespace, set) (outrigger_policy_set_ready) == 0 unless max by (namespace, set) (outrigger_policy_set_suspended) == 1
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: NetworkPolicySet {{ $labels.set }} is not ready.
      runbook: docs/runbook.md#outriggerpolicysetnotready
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerpolicysetnotready
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerPolicySetLeftovers
    expr: max by (namespace, set) (outrigger_policy_set_leftover_policies) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: NetworkPolicySet {{ $labels.set }} has policies in namespaces that its namespaceSelector, or the policy's own, no longer selects.
      runbook: docs/runbook.md#outriggerpolicysetleftovers
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerpolicysetleftovers
