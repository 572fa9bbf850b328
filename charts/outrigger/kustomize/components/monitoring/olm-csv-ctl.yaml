- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerSubscriptionStuck
    expr: max by (namespace, target_namespace) (outrigger_olm_stuck_subscriptions) > 0
    for: 15m
    labels: {severity: warning}
    annotations:
      summary: A Subscription in {{ $labels.target_namespace }} is stuck, so its operator may be down or unable to upgrade.
      runbook: docs/runbook.md#outriggersubscriptionstuck
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggersubscriptionstuck
- op: add
  path: /spec/groups/0/rules/-
  value:
    alert: OutriggerReinstallFailed
    expr: max by (namespace, target_namespace) (outrigger_olm_stuck_subscriptions{reason="ReinstallFailed"}) > 0
    for: 5m
    labels: {severity: critical}
    annotations:
      summary: An operator in {{ $labels.target_namespace }} is not back after olm-csv-ctl deleted its CSV.
      runbook: docs/runbook.md#outriggerreinstallfailed
      runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerreinstallfailed
