apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: controller
spec:
  groups:
  # kustomize puts the controller's name in the first quoted text of each expression.
  # Every alert keeps the label `namespace`, which is the controller's, because Alertmanager routes on it.
  - name: CONTROLLER
    rules:
    - alert: OutriggerDown
      expr: absent(outrigger_build_info{job="CONTROLLER"})
      for: 5m
      # There is no series to take the namespace from, so namespace-label.yaml has kustomize fill it in.
      labels: {severity: warning, namespace: NAMESPACE}
      annotations:
        summary: No replica of {{ $labels.job }} can be scraped.
        runbook: docs/runbook.md#outriggerdown
        runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerdown
    - alert: OutriggerLeaderless
      expr: max by (namespace, job) (leader_election_master_status{job="CONTROLLER"}) == 0
      for: 5m
      labels: {severity: warning}
      annotations:
        summary: No replica of {{ $labels.job }} holds its Lease, so nothing is repaired.
        runbook: docs/runbook.md#outriggerleaderless
        runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerleaderless
    - alert: OutriggerNotReady
      expr: min by (namespace, job) (outrigger_ready{job="CONTROLLER"}) == 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: A replica of {{ $labels.job }} cannot watch a resource that it needs.
        runbook: docs/runbook.md#outriggernotready
        runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggernotready
    - alert: OutriggerFailing
      expr: sum by (namespace, job) (increase(controller_runtime_reconcile_errors_total{job="CONTROLLER"}[10m])) > 0
      for: 15m
      labels: {severity: warning}
      annotations:
        summary: Repairs by {{ $labels.job }} keep failing.
        runbook: docs/runbook.md#outriggerfailing
        runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerfailing
    - alert: OutriggerWriteLoop
      expr: sum by (namespace, job) (increase(outrigger_write_loops_total{job="CONTROLLER"}[5m])) > 0
      for: 10m
      labels: {severity: warning}
      annotations:
        summary: Another client keeps undoing a repair by {{ $labels.job }}.
        runbook: docs/runbook.md#outriggerwriteloop
        runbook_url: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md#outriggerwriteloop
