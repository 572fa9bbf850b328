# For the Prometheus Operator: a ServiceMonitor, the Role to discover it, and this controller's alerts.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
components:
- shared
patches:
- {path: job-ttl-ctl.yaml, target: {kind: PrometheusRule, name: job-ttl-ctl}}
- {path: netpol-ctl.yaml, target: {kind: PrometheusRule, name: netpol-ctl}}
- {path: olm-csv-ctl.yaml, target: {kind: PrometheusRule, name: olm-csv-ctl}}
- {path: scan-status-ctl.yaml, target: {kind: PrometheusRule, name: scan-status-ctl}}
- {path: finalizer-guard.yaml, target: {kind: PrometheusRule, name: finalizer-guard}}
- {path: outrigger.yaml, target: {kind: PrometheusRule, name: outrigger}}
