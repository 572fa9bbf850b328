# For `promtool test rules`. Each alert has a series that must fire it and one that must not.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
- name: each alert fires for its own fault alone, and only once the fault has lasted
  interval: 1m
  input_series:
  # job-ttl-ctl vanishes after ten minutes.
  - {series: 'outrigger_build_info{job="job-ttl-ctl"}', values: 1x10 stale}
  - {series: 'outrigger_build_info{job="netpol-ctl"}', values: 1x90}
  - {series: 'outrigger_build_info{job="olm-csv-ctl"}', values: 1x90}
  - {series: 'outrigger_build_info{job="scan-status-ctl"}', values: 1x90}
  - {series: 'outrigger_build_info{job="finalizer-guard"}', values: 1x90}
  - {series: 'leader_election_master_status{job="netpol-ctl", pod="a"}', values: 0x90}
  - {series: 'leader_election_master_status{job="olm-csv-ctl", pod="leader"}', values: 1x90}
  - {series: 'leader_election_master_status{job="olm-csv-ctl", pod="standby"}', values: 0x90}
  - {series: 'outrigger_ready{job="scan-status-ctl"}', values: 0x90}
  - {series: 'outrigger_ready{job="netpol-ctl"}', values: 1x90}
  # One blip is no alert.
  - {series: 'controller_runtime_reconcile_errors_total{job="finalizer-guard"}', values: 0+2x90}
  - {series: 'controller_runtime_reconcile_errors_total{job="netpol-ctl"}', values: 0x65 3x25}
  - {series: 'outrigger_write_loops_total{job="netpol-ctl"}', values: 0+1x90}
  - {series: 'outrigger_write_loops_total{job="olm-csv-ctl"}', values: 4x90}
  - {series: 'outrigger_jobs_bulk_delayed{job="waiting"}', values: 0x68 500x10}
  - {series: 'outrigger_jobs_bulk_delayed{job="cancelled"}', values: 0x60 500x5 0x25}
  - {series: 'outrigger_policy_set_leftover_policies{set="reverted"}', values: 13x90}
  - {series: 'outrigger_policy_set_leftover_policies{set="fine"}', values: 0x90}
  - {series: 'outrigger_policy_set_ready{set="broken"}', values: 0x90}
  - {series: 'outrigger_policy_set_ready{set="fine"}', values: 1x90}
  - {series: 'outrigger_policy_set_ready{set="suspended"}', values: 0x90}
  - {series: 'outrigger_policy_set_suspended{set="broken"}', values: 0x90}
  - {series: 'outrigger_policy_set_suspended{set="suspended"}', values: 1x90}
  - {series: 'outrigger_olm_stuck_subscriptions{target_namespace="stuck", reason="a"}', values: 1x90}
  - {series: 'outrigger_olm_stuck_subscriptions{target_namespace="in-grace", reason="a"}', values: _x68 1x2}
  - {series: 'outrigger_olm_stuck_subscriptions{target_namespace="not-back", reason="ReinstallFailed"}', values: _x60 1x30}
  - {series: 'outrigger_scan_stalled{target_namespace="n", scan="stalled", reason="a"}', values: 1x90}
  - {series: 'outrigger_scan_stalled{target_namespace="n", scan="healed", reason="a"}', values: 1x30 stale}
  - {series: 'outrigger_suite_stalled{target_namespace="n", suite="stalled", reason="a"}', values: 1x90}
  - {series: 'outrigger_suite_stalled{target_namespace="n", suite="healed", reason="a"}', values: 1x30 stale}
  - {series: 'outrigger_guard_phase{guard="blocked", phase="Blocked"}', values: 1x90}
  - {series: 'outrigger_guard_phase{guard="blocked", phase="Unarmed"}', values: 0x90}
  - {series: 'outrigger_guard_phase{guard="typo", phase="Blocked"}', values: 0x90}
  - {series: 'outrigger_guard_phase{guard="typo", phase="Unarmed"}', values: 1x90}
  promql_expr_test:
  - {eval_time: 4m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
  - eval_time: 70m
    expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
    exp_samples:
    - {value: 1, labels: '{alertname="OutriggerDown", job="job-ttl-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerLeaderless", job="netpol-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerNotReady", job="scan-status-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerFailing", job="finalizer-guard"}'}
    - {value: 1, labels: '{alertname="OutriggerWriteLoop", job="netpol-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerBulkDeleteDelayed", job="waiting"}'}
    - {value: 1, labels: '{alertname="OutriggerPolicySetLeftovers", set="reverted"}'}
    - {value: 1, labels: '{alertname="OutriggerPolicySetNotReady", set="broken"}'}
    - {value: 1, labels: '{alertname="OutriggerSubscriptionStuck", target_namespace="stuck"}'}
    - {value: 1, labels: '{alertname="OutriggerReinstallFailed", target_namespace="not-back"}'}
    - {value: 1, labels: '{alertname="OutriggerScanStalled", target_namespace="n", scan="stalled", reason="a"}'}
    - {value: 1, labels: '{alertname="OutriggerSuiteStalled", target_namespace="n", suite="stalled", reason="a"}'}
    - {value: 1, labels: '{alertname="OutriggerGuardBlocked", guard="blocked"}'}
    - {value: 1, labels: '{alertname="OutriggerGuardUnarmed", guard="typo"}'}
