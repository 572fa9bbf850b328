apiVersion: v1
kind: ServiceAccount
metadata:
  name: outrigger
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: outrigger-serve
rules:
# The core resources, without Secrets.
- apiGroups: [""]
  resources: [componentstatuses, configmaps, endpoints, events, limitranges, namespaces, nodes, persistentvolumeclaims,
    persistentvolumes, pods, podtemplates, replicationcontrollers, resourcequotas, serviceaccounts, services]
  verbs: [get, list]
# Workloads, and what scales or protects them.
- apiGroups: [apps, autoscaling, batch, policy]
  resources: [controllerrevisions, cronjobs, daemonsets, deployments, horizontalpodautoscalers, jobs,
    poddisruptionbudgets, replicasets, statefulsets]
  verbs: [get, list]
# What can refuse or fail a write.
- apiGroups: [admissionregistration.k8s.io, apiextensions.k8s.io, apiregistration.k8s.io]
  resources: [apiservices, customresourcedefinitions, mutatingadmissionpolicies, mutatingadmissionpolicybindings,
    mutatingwebhookconfigurations, validatingadmissionpolicies, validatingadmissionpolicybindings,
    validatingwebhookconfigurations]
  verbs: [get, list]
# The evidence of which controller owns a finalizer, and of whether it runs.
- apiGroups: [coordination.k8s.io, events.k8s.io, rbac.authorization.k8s.io]
  resources: [clusterrolebindings, clusterroles, events, leasecandidates, leases, rolebindings, roles]
  verbs: [get, list]
# Any object can be stuck in deletion, so the other built-in resources are read too: networking,
- apiGroups: [discovery.k8s.io, networking.k8s.io]
  resources: [endpointslices, ingressclasses, ingresses, ipaddresses, networkpolicies, servicecidrs]
  verbs: [get, list]
# storage and devices,
- apiGroups: [resource.k8s.io, storage.k8s.io]
  resources: [csidrivers, csinodes, csistoragecapacities, deviceclasses, devicetaintrules, resourceclaims,
    resourceclaimtemplates, resourceslices, storageclasses, volumeattachments, volumeattributesclasses]
  verbs: [get, list]
# and the rest.
- apiGroups: [certificates.k8s.io, flowcontrol.apiserver.k8s.io, node.k8s.io, scheduling.k8s.io]
  resources: [certificatesigningrequests, clustertrustbundles, flowschemas, podcertificaterequests, priorityclasses,
    prioritylevelconfigurations, runtimeclasses]
  verbs: [get, list]
# The policies and deletions checks.
- apiGroups: [outrigger.dev]
  resources: [finalizerguards, networkpolicysets]
  verbs: [get, list]
# The olm check.
- apiGroups: [operators.coreos.com]
  resources: [catalogsources, clusterserviceversions, installplans, operatorgroups, subscriptions]
  verbs: [get, list]
# The same for OLM v1.
- apiGroups: [olm.operatorframework.io]
  resources: [clustercatalogs, clusterextensions]
  verbs: [get, list]
# The scans check.
- apiGroups: [compliance.openshift.io]
  resources: [compliancecheckresults, compliancescans, compliancesuites, profilebundles, profiles, scansettingbindings,
    scansettings, tailoredprofiles]
  verbs: [get, list]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-serve
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: outrigger-serve}
subjects:
- {kind: ServiceAccount, name: outrigger}
---
# A custom resource can hold credentials. The authors of those that don't add them to the role view.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: outrigger-serve-view
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: view}
subjects:
- {kind: ServiceAccount, name: outrigger}
