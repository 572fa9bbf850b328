# For `promtool test rules`. Each alert has a series that must fire it and one that must not.
rule_files: [rules.json]
evaluation_interval: 1m
tests:
- name: each alert fires for its own fault alone, and only once the fault has lasted
  interval: 1m
  input_series:
  # job-ttl-ctl vanishes after ten minutes.
  - {series: 'outrigger_build_info{namespace="any", job="job-ttl-ctl"}', values: 1x10 stale}
  - {series: 'outrigger_build_info{namespace="any", job="netpol-ctl"}', values: 1x90}
  - {series: 'outrigger_build_info{namespace="any", job="olm-csv-ctl"}', values: 1x90}
  - {series: 'outrigger_build_info{namespace="any", job="scan-status-ctl"}', values: 1x90}
  - {series: 'outrigger_build_info{namespace="any", job="finalizer-guard"}', values: 1x90}
  - {series: 'leader_election_master_status{namespace="any", job="netpol-ctl", pod="a"}', values: 0x90}
  - {series: 'leader_election_master_status{namespace="any", job="olm-csv-ctl", pod="leader"}', values: 1x90}
  - {series: 'leader_election_master_status{namespace="any", job="olm-csv-ctl", pod="standby"}', values: 0x90}
  - {series: 'outrigger_ready{namespace="any", job="scan-status-ctl"}', values: 0x90}
  - {series: 'outrigger_ready{namespace="any", job="netpol-ctl"}', values: 1x90}
  # One blip is no alert.
  - {series: 'controller_runtime_reconcile_errors_total{namespace="any", job="finalizer-guard"}', values: 0+2x90}
  - {series: 'controller_runtime_reconcile_errors_total{namespace="any", job="netpol-ctl"}', values: 0x65 3x25}
  - {series: 'outrigger_write_loops_total{namespace="any", job="netpol-ctl"}', values: 0+1x90}
  - {series: 'outrigger_write_loops_total{namespace="any", job="olm-csv-ctl"}', values: 4x90}
  - {series: 'outrigger_jobs_bulk_delayed{namespace="any", job="waiting"}', values: 0x68 500x10}
  - {series: 'outrigger_pods_bulk_delayed{namespace="any", job="waiting"}', values: 0x90}
  - {series: 'outrigger_jobs_bulk_delayed{namespace="any", job="cancelled"}', values: 0x60 500x5 0x25}
  - {series: 'outrigger_pods_bulk_delayed{namespace="any", job="cancelled"}', values: 0x90}
  - {series: 'outrigger_policy_set_leftover_policies{namespace="any", set="reverted"}', values: 13x90}
  - {series: 'outrigger_policy_set_leftover_policies{namespace="any", set="fine"}', values: 0x90}
  - {series: 'outrigger_policy_set_ready{namespace="any", set="broken"}', values: 0x90}
  - {series: 'outrigger_policy_set_ready{namespace="any", set="fine"}', values: 1x90}
  - {series: 'outrigger_policy_set_ready{namespace="any", set="suspended"}', values: 0x90}
  - {series: 'outrigger_policy_set_suspended{namespace="any", set="broken"}', values: 0x90}
  - {series: 'outrigger_policy_set_suspended{namespace="any", set="suspended"}', values: 1x90}
  - {series: 'outrigger_olm_stuck_subscriptions{namespace="any", target_namespace="stuck", reason="a"}', values: 1x90}
  - {series: 'outrigger_olm_stuck_subscriptions{namespace="any", target_namespace="in-grace", reason="a"}', values: _x68 1x2}
  - {series: 'outrigger_olm_stuck_subscriptions{namespace="any", target_namespace="not-back", reason="ReinstallFailed"}', values: _x60 1x30}
  - {series: 'outrigger_scan_stalled{namespace="any", target_namespace="n", scan="stalled", reason="a"}', values: 1x90}
  - {series: 'outrigger_scan_failed{namespace="any", target_namespace="n", scan="failed", reason="a"}', values: 1x90}
  - {series: 'outrigger_scan_setup_blocked{namespace="any", target_namespace="n", kind="k", name="b", reason="a"}', values: 1x90}
  - {series: 'outrigger_findings{namespace="any", controller="scan-status-ctl", reason="OrphanedPod"}', values: 1x90}
  - {series: 'outrigger_scan_stalled{namespace="any", target_namespace="n", scan="healed", reason="a"}', values: 1x30 stale}
  - {series: 'outrigger_suite_stalled{namespace="any", target_namespace="n", suite="stalled", reason="a"}', values: 1x90}
  - {series: 'outrigger_suite_stalled{namespace="any", target_namespace="n", suite="healed", reason="a"}', values: 1x30 stale}
  - {series: 'outrigger_guard_phase{namespace="any", guard="blocked", phase="Blocked"}', values: 1x90}
  - {series: 'outrigger_guard_phase{namespace="any", guard="blocked", phase="Unarmed"}', values: 0x90}
  - {series: 'outrigger_guard_phase{namespace="any", guard="typo", phase="Blocked"}', values: 0x90}
  - {series: 'outrigger_guard_phase{namespace="any", guard="typo", phase="Unarmed"}', values: 1x90}
  - {series: 'outrigger_guard_strips_total{namespace="any", group="g", resource="freed"}', values: 0x60 3x30}
  - {series: 'outrigger_guard_strips_total{namespace="any", group="g", resource="earlier"}', values: 3x90}
  - {series: 'outrigger_jobs_stalled{namespace="any", job="stalled"}', values: 2x90}
  - {series: 'outrigger_jobs_stalled{namespace="any", job="fine"}', values: 0x90}
  - {series: 'outrigger_build_info{namespace="any", job="outrigger"}', values: 1x90}
  - {series: 'outrigger_check_findings{namespace="any", check="deletions", reason="new", severity="error"}', values: _x69 3x5}
  - {series: 'outrigger_check_findings{namespace="any", check="jobs", reason="lasting", severity="warning"}', values: 1x90}
  - {series: 'outrigger_check_findings{namespace="any", check="jobs", reason="recent", severity="warning"}', values: _x40 1x50}
  - {series: 'outrigger_check_findings{namespace="any", check="jobs", reason="fine", severity="info"}', values: 9x90}
  - {series: 'outrigger_check_status{namespace="any", check="olm", status="NotChecked"}', values: 1x90}
  - {series: 'outrigger_check_status{namespace="any", check="jobs", status="NotChecked"}', values: 0x60 1x30}
  - {series: 'outrigger_check_last_run_timestamp_seconds{namespace="any", job="hangs"}', values: 0x90}
  - {series: 'outrigger_check_interval_seconds{namespace="any", job="hangs"}', values: 600x90}
  - {series: 'outrigger_check_last_run_timestamp_seconds{namespace="any", job="hourly"}', values: 0x90}
  - {series: 'outrigger_check_interval_seconds{namespace="any", job="hourly"}', values: 3600x90}
  promql_expr_test:
  - {eval_time: 4m, expr: 'ALERTS{alertstate="firing"}', exp_samples: []}
  - eval_time: 70m
    expr: sum without (alertstate, severity) (ALERTS{alertstate="firing"})
    exp_samples:
    - {value: 1, labels: '{alertname="OutriggerDown", namespace="any", job="job-ttl-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerLeaderless", namespace="any", job="netpol-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerNotReady", namespace="any", job="scan-status-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerFailing", namespace="any", job="finalizer-guard"}'}
    - {value: 1, labels: '{alertname="OutriggerWriteLoop", namespace="any", job="netpol-ctl"}'}
    - {value: 1, labels: '{alertname="OutriggerBulkDeleteDelayed", namespace="any", job="waiting"}'}
    - {value: 1, labels: '{alertname="OutriggerPolicySetLeftovers", namespace="any", set="reverted"}'}
    - {value: 1, labels: '{alertname="OutriggerPolicySetNotReady", namespace="any", set="broken"}'}
    - {value: 1, labels: '{alertname="OutriggerSubscriptionStuck", namespace="any", target_namespace="stuck"}'}
    - {value: 1, labels: '{alertname="OutriggerReinstallFailed", namespace="any", target_namespace="not-back"}'}
    - {value: 1, labels: '{alertname="OutriggerScanStalled", namespace="any", target_namespace="n", scan="stalled", reason="a"}'}
    - {value: 1, labels: '{alertname="OutriggerScanFailed", namespace="any", target_namespace="n", scan="failed", reason="a"}'}
    - {value: 1, labels: '{alertname="OutriggerScanSetupBlocked", namespace="any", target_namespace="n", kind="k", name="b", reason="a"}'}
    - {value: 1, labels: '{alertname="OutriggerScanPodOrphaned", namespace="any", reason="OrphanedPod"}'}
    - {value: 1, labels: '{alertname="OutriggerSuiteStalled", namespace="any", target_namespace="n", suite="stalled", reason="a"}'}
    - {value: 1, labels: '{alertname="OutriggerGuardBlocked", namespace="any", guard="blocked"}'}
    - {value: 1, labels: '{alertname="OutriggerGuardUnarmed", namespace="any", guard="typo"}'}
    - {value: 1, labels: '{alertname="OutriggerFinalizersRemoved", namespace="any", group="g", resource="freed"}'}
    - {value: 1, labels: '{alertname="OutriggerJobsStalled", namespace="any", job="stalled"}'}
    - {value: 1, labels: '{alertname="OutriggerCheckErrors", namespace="any", check="deletions", reason="new"}'}
    - {value: 1, labels: '{alertname="OutriggerCheckWarnings", namespace="any", check="jobs", reason="lasting"}'}
    - {value: 1, labels: '{alertname="OutriggerCheckIncomplete", namespace="any", check="olm"}'}
    - {value: 1, labels: '{alertname="OutriggerCheckStale", namespace="any", job="hangs"}'}
