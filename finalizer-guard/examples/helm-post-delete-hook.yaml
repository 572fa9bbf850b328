# Put this in an operator chart's templates/. After `helm uninstall`, a Job waits until the operator
# and its pods have been gone for 30s, and frees the objects that are stuck. Nothing else is installed.
#
# Change "widget", the guard, the role's last rule and the image.
apiVersion: v1
kind: ConfigMap
metadata:
  name: widget-finalizer-guard
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
data:
  guard.yaml: |
    apiVersion: outrigger.dev/v1alpha1
    kind: FinalizerGuard
    metadata:
      name: widget
    spec:
      operators:
      - {kind: Deployment, namespace: "{{ .Release.Namespace }}", name: widget-operator}
      resources:
      - {group: example.com, resource: widgets, finalizers: [example.com/cleanup]}
      assumeInstalled: true
      gracePeriod: 30s
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: widget-finalizer-guard
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: widget-finalizer-guard
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
rules:
# Leave alone what an installed guard is still guarding.
- apiGroups: [outrigger.dev]
  resources: [finalizerguards]
  verbs: [list, watch]
# See that the operator is gone.
- apiGroups: [apps]
  resources: [deployments, statefulsets]
  verbs: [get, list, watch]
# See that its pods are gone.
- apiGroups: [""]
  resources: [pods]
  verbs: [list, watch]
# Once the operator is gone, see whether another workload could be the operator, before a finalizer is removed.
- apiGroups: [apps]
  resources: [daemonsets, replicasets]
  verbs: [list]
# The same, for the workloads that run only at times.
- apiGroups: [batch]
  resources: [cronjobs, jobs]
  verbs: [list]
# See which of them, and which users, may update the guarded objects.
- apiGroups: [rbac.authorization.k8s.io]
  resources: [clusterrolebindings, clusterroles, rolebindings, roles]
  verbs: [list]
# See whether a leader of that operator still runs.
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  verbs: [list]
# See whether OLM is about to bring the operator back.
- apiGroups: [operators.coreos.com]
  resources: [clusterserviceversions]
  verbs: [list]
# Learn which controller a guarded Ingress or Gateway has chosen.
- apiGroups: [networking.k8s.io, gateway.networking.k8s.io]
  resources: [ingressclasses, gatewayclasses]
  verbs: [list]
# Learn the storage version.
- apiGroups: [apiextensions.k8s.io]
  resources: [customresourcedefinitions]
  verbs: [get, list, watch]
# Optional, to say why an object can't be deleted or patched: its namespace, or a webhook whose Service is gone.
- apiGroups: [""]
  resources: [namespaces, services]
  verbs: [list, watch]
# Optional, to name the configuration of a failing webhook.
- apiGroups: [admissionregistration.k8s.io]
  resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
  verbs: [list, watch]
# Optional, to record an Event that names the objects.
- apiGroups: [events.k8s.io]
  resources: [events]
  verbs: [create]
# Remove the finalizers. `finalizer-guard rbac -f guard.yaml` prints this rule.
- apiGroups: [example.com]
  resources: [widgets]
  verbs: [get, list, watch, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: widget-finalizer-guard
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: widget-finalizer-guard}
subjects:
- {kind: ServiceAccount, name: widget-finalizer-guard, namespace: "{{ .Release.Namespace }}"}
---
apiVersion: batch/v1
kind: Job
metadata:
  name: widget-finalizer-guard
  annotations:
    helm.sh/hook: post-delete
    helm.sh/hook-weight: "1"
    helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded
spec:
  backoffLimit: 1
  template:
    spec:
      serviceAccountName: widget-finalizer-guard
      restartPolicy: Never
      enableServiceLinks: false
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      containers:
      - name: controller
        image: localhost/outrigger/finalizer-guard:0.2.0
        # Helm waits five minutes for a hook.
        args: [run, --once, --timeout=4m, --filename=/guard/guard.yaml]
        volumeMounts:
        - {name: guard, mountPath: /guard}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
          readOnlyRootFilesystem: true
      volumes:
      - name: guard
        configMap: {name: widget-finalizer-guard}
