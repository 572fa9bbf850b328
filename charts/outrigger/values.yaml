# Every controller is off until you enable it.
#
# Besides the values that are listed under it, a controller takes any of the shared values at the end of this file, which
# then apply to that controller alone. For example, `jobTtlCtl.dryRun: true`.

# Deletes finished Jobs that have the label outrigger.dev/cleanup=true.
jobTtlCtl:
  enabled: false
  # Delete every finished Job, whether or not it has that label.
  allJobs: false
  # Also delete the finished pods that nothing else will, after a day. Unless allJobs is set, only the pods that have
  # that label are deleted. This adds the permission to delete pods.
  finishedPods: false
  # Report Jobs that have not finished after six hours. This adds the permission to read pods and Events.
  stalledJobs: false
  # Work only in the release's namespace, with Roles instead of ClusterRoles.
  singleNamespace: false
  # Appended to the container's arguments. For example, [--keep-failed=7d]. To work only in some namespaces, add
  # [--namespace=ci, --namespace=shop].
  extraArgs: []

# Keeps the NetworkPolicies that a NetworkPolicySet declares in place.
netpolCtl:
  enabled: false
  extraArgs: []

# Fixes OLM Subscriptions that have lost track of their ClusterServiceVersion.
olmCsvCtl:
  enabled: false
  # Also delete a CSV that only a reinstall can fix. A reinstall resets the bundle's ConfigMaps, Secrets and
  # ServiceAccounts, and can fail. This adds the permissions to delete CSVs, and to back them up in ConfigMaps.
  deleteCsvs: false
  singleNamespace: false
  extraArgs: []

# Corrects the status of compliance scans, and reports scans that hang.
scanStatusCtl:
  enabled: false
  # Also delete the pods that a scan would otherwise wait for for ever. This adds the permission to delete pods.
  failedPods: false
  singleNamespace: false
  extraArgs: []

# Removes the finalizers that a FinalizerGuard lists, once their operator is gone.
finalizerGuard:
  enabled: false
  # Add the permission to patch Deployments and StatefulSets, which a FinalizerGuard with `hold: true` needs.
  hold: false
  extraArgs: []

# Runs `outrigger serve`, which checks the cluster every ten minutes and exports the results as metrics. It only reads.
outrigger:
  enabled: false
  # The contents of outrigger.yaml. For example, {ignore: [{namespace: legacy, note: Retired in March}]}.
  config: {}
  # For example, [--interval=5m, --serve-report].
  extraArgs: []

crds:
  # Install and upgrade the CRDs of the enabled controllers. `helm uninstall` leaves them in place.
  install: true

dashboard:
  # Create a ConfigMap with the Grafana dashboard, for Grafana's sidecar to pick up.
  enabled: false

# The shared values.

image:
  # A controller's image is <registry>/<controller>:<tag>.
  registry: localhost/outrigger
  # The default is the chart's appVersion.
  tag: ""
  # A digest pins one image, so set it under a controller, as in jobTtlCtl.image.digest.
  pullPolicy: IfNotPresent
# For example, [{name: registry-credentials}].
imagePullSecrets: []

# Log what would be done, and write nothing.
dryRun: false
# Run two replicas on different nodes, with a PodDisruptionBudget. This needs Kubernetes 1.26 or later.
highAvailability: false
# Add a NetworkPolicy that lets the pod accept only scrapes, and reach only DNS and the ports 443, 6443 and 8443.
networkPolicy: false

monitoring:
  # Create a ServiceMonitor and a PrometheusRule. The Prometheus Operator's CRDs must be installed.
  enabled: false
  # The labels that your Prometheus selects those two by. For example, {release: kube-prometheus-stack}.
  labels: {}
  # The address of docs/runbook.md, which each alert links to in its runbook_url annotation.
  runbookUrl: https://git.example.com/platform/outrigger/blob/main/docs/runbook.md
  # The ServiceAccount that gets a Role to discover the pods. Set the name to "" if Prometheus needs none.
  prometheus:
    namespace: monitoring
    serviceAccount: prometheus-k8s

# Merged into the controller's default requests and limits. For example, {limits: {memory: 512Mi}}.
# To remove a default, set it to null.
resources: {}
# For example, [{name: OUTRIGGER_LOG_FORMAT, value: json}]. A controller's own extraEnv adds to this list, and wins
# where both have the same name. A controller does not start with an OUTRIGGER_ variable for a flag that it lacks.
extraEnv: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
podLabels: {}
podAnnotations: {}
