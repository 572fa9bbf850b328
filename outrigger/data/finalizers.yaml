# Operators whose finalizers leave objects stuck after an uninstall.
#
# workloads   The default install. `labels` are on its pods. Installs get renamed, so a miss does not prove that it has gone.
# mayRunOutside  Some providers run it outside the cluster, so finding no workload proves nothing. No `workloads` means the same.
# names       Each was read in `source` (repository, path). `*` matches any text. `composed` is for a name that the code
#             joins from parts. Some sources are old revisions, so newer names may be missing.
# kinds       By API group; "" is the core group. `*` in a group or a kind is a wildcard.
# risk        Of removing it by hand, at worst. These labels are model-labelled: a language model assigned them.
#               harmless        only in-cluster bookkeeping is skipped
#               leaves-objects  something stays behind in the cluster
#               leaks-external  something stays behind outside it, and may cost money
#               data-loss       data is destroyed, or can no longer be reached
# destructive The cleanup itself deletes workloads or data, so bringing the operator back is not harmless either.
# inUse       It waits for other objects to go. Look for those first.
# unchecked   Fields that come from general knowledge of the project alone. They never let `unstick` write without --accept-risk.
#
# Only the names are proven. No operator was run, and the other fields rest on the code, comments and manifests near them.
operators:
- name: Argo CD
  workloads:
  - {kind: StatefulSet, namespace: argocd, name: argocd-application-controller, labels: {app.kubernetes.io/name: argocd-application-controller}}
  - {kind: Deployment, namespace: argocd, name: argocd-applicationset-controller, labels: {app.kubernetes.io/name: argocd-applicationset-controller}}
  unchecked: [namespace]
  finalizers:
  - names: [resources-finalizer.argocd.argoproj.io, resources-finalizer.argocd.argoproj.io/foreground, resources-finalizer.argocd.argoproj.io/background]
    kinds: {argoproj.io: [Application, ApplicationSet, AppProject]}
    cleansUp: Deletes what the Application deployed, also in other clusters. On a project it waits for the Applications. Users often add it themselves.
    risk: leaves-objects
    destructive: true
    source: [argoproj/argo-cd, pkg/apis/application/v1alpha1/application_defaults.go]
  - names: [pre-delete-finalizer.argocd.argoproj.io, pre-delete-finalizer.argocd.argoproj.io/cleanup, post-delete-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io/cleanup]
    composed: true
    kinds: {argoproj.io: [Application]}
    cleansUp: Runs the delete hooks, which can do anything, and then removes them.
    risk: leaks-external
    source: [argoproj/argo-cd, pkg/apis/application/v1alpha1/application_defaults.go]
  - names: [argocd.argoproj.io/hook-finalizer]
    kinds: {"*": ["*"]}
    cleansUp: Keeps a sync hook, usually a Job, until its result has been read.
    risk: harmless
    source: [argoproj/argo-cd, gitops-engine/pkg/sync/hook/hook.go]
    unchecked: [kinds, cleansUp]

- name: Flux
  workloads:
  - {kind: Deployment, namespace: flux-system, name: source-controller, labels: {app: source-controller}}
  - {kind: Deployment, namespace: flux-system, name: kustomize-controller, labels: {app: kustomize-controller}}
  - {kind: Deployment, namespace: flux-system, name: helm-controller, labels: {app: helm-controller}}
  - {kind: Deployment, namespace: flux-system, name: notification-controller, labels: {app: notification-controller}}
  unchecked: [labels]
  note: All its controllers share one name, so the API group tells the owner. The image controllers are optional.
  finalizers:
  - names: [finalizers.fluxcd.io]
    kinds: {kustomize.toolkit.fluxcd.io: [Kustomization], helm.toolkit.fluxcd.io: [HelmRelease]}
    cleansUp: Prunes what was applied, or uninstalls the release.
    risk: leaves-objects
    destructive: true
    source: [fluxcd/source-controller, api/v1/condition_types.go]
  - names: [finalizers.fluxcd.io]
    kinds:
      source.toolkit.fluxcd.io: [GitRepository, OCIRepository, HelmRepository, HelmChart, Bucket]
      notification.toolkit.fluxcd.io: [Alert, Provider, Receiver]
      image.toolkit.fluxcd.io: [ImageRepository, ImagePolicy, ImageUpdateAutomation]
    cleansUp: Drops the controller's stored artifact or state.
    risk: harmless
    source: [fluxcd/source-controller, api/v1/condition_types.go]

- name: cert-manager
  workloads:
  - {kind: Deployment, namespace: cert-manager, name: cert-manager, labels: {app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}}
  finalizers:
  - names: [finalizer.acme.cert-manager.io, acme.cert-manager.io/finalizer]
    kinds: {acme.cert-manager.io: [Challenge]}
    cleansUp: Removes the challenge's DNS record, or its path on an Ingress.
    risk: leaks-external
    source: [cert-manager/cert-manager, pkg/apis/acme/v1/const.go]

- name: KEDA
  workloads:
  - {kind: Deployment, namespace: keda, name: keda-operator, labels: {app: keda-operator}}
  finalizers:
  - names: [finalizer.keda.sh]
    kinds: {keda.sh: [ScaledObject]}
    cleansUp: Stops scaling, and restores the original replica count if asked to. Without it a target may stay at zero.
    risk: leaves-objects
    source: [kedacore/keda, controllers/keda/scaledobject_finalizer.go]
  - names: [finalizer.keda.sh]
    kinds: {keda.sh: [ScaledJob, TriggerAuthentication, ClusterTriggerAuthentication], eventing.keda.sh: [CloudEventSource, ClusterCloudEventSource]}
    cleansUp: Stops the operator's own loops and metrics.
    risk: harmless
    source: [kedacore/keda, controllers/keda/scaledjob_finalizer.go]

- name: Strimzi topic operator
  workloads:
  - {kind: Deployment, name: "*-entity-operator", labels: {app.kubernetes.io/name: entity-operator}}
  unchecked: [name, labels]
  note: It runs beside each Kafka cluster and goes with it. A healthy strimzi-cluster-operator does not remove this finalizer.
  finalizers:
  - names: [strimzi.io/topic-operator]
    kinds: {kafka.strimzi.io: [KafkaTopic]}
    cleansUp: Deletes the topic in Kafka. Nothing leaks if the Kafka cluster and its disks have gone.
    risk: leaks-external
    destructive: true
    source: [strimzi/strimzi-kafka-operator, topic-operator/src/main/java/io/strimzi/operator/topic/KubernetesHandler.java]
    unchecked: [cleansUp]

- name: Crossplane
  workloads:
  - {kind: Deployment, namespace: crossplane-system, name: crossplane, labels: {app: crossplane}}
  unchecked: [namespace]
  finalizers:
  - names: [finalizer.apiextensions.crossplane.io]
    kinds: {"*": ["*"]}
    cleansUp: On a claim, deletes its composite, and so the cloud resources.
    risk: leaks-external
    destructive: true
    source: [crossplane/crossplane, internal/controller/apiextensions/claim/reconciler.go]
    unchecked: [cleansUp]
  - names: [composite.apiextensions.crossplane.io]
    kinds: {"*": ["*"]}
    cleansUp: On a composite, little. Its composed resources go by owner reference, and have finalizers of their own.
    risk: leaves-objects
    source: [crossplane/crossplane, internal/controller/apiextensions/composite/reconciler.go]
    unchecked: [cleansUp]
  - names: [defined.apiextensions.crossplane.io]
    kinds: {apiextensions.crossplane.io: [CompositeResourceDefinition]}
    cleansUp: Deletes every composite of the kind, and then its controller and CRD.
    risk: leaks-external
    destructive: true
    source: [crossplane/crossplane, internal/controller/apiextensions/definition/reconciler.go]
  - names: [offered.apiextensions.crossplane.io]
    kinds: {apiextensions.crossplane.io: [CompositeResourceDefinition]}
    cleansUp: Deletes every claim of the kind, and then its controller and CRD.
    risk: leaks-external
    destructive: true
    source: [crossplane/crossplane, internal/controller/apiextensions/offered/reconciler.go]
    unchecked: [cleansUp]
  - names: [revision.pkg.crossplane.io]
    kinds: {pkg.crossplane.io: [ProviderRevision, ConfigurationRevision, FunctionRevision]}
    cleansUp: Takes the package out of the Lock and the cache.
    risk: leaves-objects
    source: [crossplane/crossplane, internal/controller/pkg/revision/reconciler.go]
    unchecked: [kinds, cleansUp]
  - names: [lock.pkg.crossplane.io]
    kinds: {pkg.crossplane.io: [Lock]}
    cleansUp: Waits until no package is listed.
    risk: harmless
    inUse: true
    source: [crossplane/crossplane, internal/controller/pkg/resolver/reconciler.go]
    unchecked: [cleansUp]
  - names: [usage.apiextensions.crossplane.io]
    kinds: {protection.crossplane.io: [Usage, ClusterUsage], apiextensions.crossplane.io: [Usage]}
    cleansUp: Waits for the using resource, and then takes the in-use label off the used one.
    risk: leaves-objects
    inUse: true
    source: [crossplane/crossplane, internal/controller/protection/usage/reconciler.go]
    unchecked: [kinds, cleansUp]

- name: Crossplane providers
  workloads:
  - {kind: Deployment, namespace: crossplane-system, name: "*provider-*", labels: {pkg.crossplane.io/provider: "*"}}
  unchecked: [namespace, name, labels]
  note: Each provider has its own Deployment. A healthy Crossplane says nothing about it.
  finalizers:
  - names: [finalizer.managedresource.crossplane.io]
    kinds: {"*": ["*"]}
    cleansUp: On a managed resource, deletes the cloud resource unless its policy orphans it.
    risk: leaks-external
    destructive: true
    source: [crossplane/crossplane-runtime, pkg/reconciler/managed/reconciler.go]
  - names: [in-use.crossplane.io]
    kinds: {"*": [ProviderConfig]}
    cleansUp: Waits until no ProviderConfigUsage is left. Without the config, its managed resources can't be deleted.
    risk: leaks-external
    inUse: true
    source: [crossplane/crossplane-runtime, pkg/reconciler/providerconfig/reconciler.go]

- name: Rook
  workloads:
  - {kind: Deployment, namespace: rook-ceph, name: rook-ceph-operator, labels: {app: rook-ceph-operator}}
  finalizers:
  - names: ["*.ceph.rook.io"]
    composed: true
    kinds: {ceph.rook.io: ["*"]}
    cleansUp: >-
      The name starts with the kind in lower case, as in cephcluster.ceph.rook.io. It waits for dependents (the condition
      DeletionIsBlocked), and then deletes the pool, file system or store. Without it the daemons go while volumes are in use.
    risk: data-loss
    destructive: true
    inUse: true
    source: [rook/rook, pkg/operator/ceph/controller/finalizer.go]
  - names: [ceph.rook.io/disaster-protection]
    composed: true
    kinds: {"": [Secret, ConfigMap]}
    cleansUp: Keeps rook-ceph-mon and rook-ceph-mon-endpoints, which recovery needs, until the CephCluster is deleted.
    risk: data-loss
    source: [rook/rook, pkg/operator/ceph/cluster/mon/mon.go]

- name: Longhorn
  workloads:
  - {kind: DaemonSet, namespace: longhorn-system, name: longhorn-manager, labels: {app: longhorn-manager}}
  unchecked: [namespace]
  finalizers:
  - names: [longhorn.io]
    composed: true
    kinds: {longhorn.io: [Volume, Engine, Replica, EngineImage, BackingImage, BackingImageManager, BackingImageDataSource, Node, ShareManager, BackupTarget, BackupVolume, Backup, Snapshot, Orphan, SupportBundle, SystemBackup, VolumeAttachment, BackupBackingImage]}
    cleansUp: Stops engines, and deletes replica data and remote backups. Without it data stays on the disks with no record of its volume.
    risk: data-loss
    destructive: true
    source: [longhorn/longhorn-manager, datastore/longhorn.go]
    unchecked: [cleansUp]

- name: Rancher
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: cattle-system, name: rancher, labels: {app: rancher}}
  unchecked: [name]
  note: For a downstream cluster the owner may run in the management cluster. Fleet, K3s and RKE2 also use the wrangler prefix.
  finalizers:
  - names: ["controller.cattle.io/*", "clusterscoped.controller.cattle.io/*"]
    kinds: {management.cattle.io: ["*"], "": [Namespace, Secret, Node]}
    cleansUp: The suffix names a handler. Most remove RBAC and copies; those on clusters and nodes tear down machines.
    risk: leaks-external
    source: [rancher/norman, lifecycle/object.go]
    unchecked: [kinds, cleansUp]
  - names: ["wrangler.cattle.io/*"]
    kinds: {"*": ["*"]}
    cleansUp: The suffix names a handler. Most remove RBAC and copies; those on clusters and nodes tear down machines.
    risk: leaks-external
    source: [rancher/wrangler, pkg/generic/remove.go]
    unchecked: [kinds, cleansUp]

- name: Velero
  workloads:
  - {kind: Deployment, namespace: velero, name: velero, labels: {component: velero}}
  - {kind: DaemonSet, namespace: velero, name: node-agent, labels: {component: velero}}
  unchecked: [namespace, name]
  finalizers:
  - names: [restores.velero.io/external-resources-finalizer]
    kinds: {velero.io: [Restore]}
    cleansUp: Deletes the restore's own files in object storage.
    risk: leaks-external
    source: [vmware-tanzu/velero, pkg/controller/restore_controller.go]
  - names: [velero.io/data-upload-download-finalizer]
    kinds: {velero.io: [DataUpload, DataDownload]}
    cleansUp: Cancels the transfer, and removes its temporary pod, claim and snapshot.
    risk: leaks-external
    source: [vmware-tanzu/velero, pkg/controller/data_upload_controller.go]
    unchecked: [cleansUp]
  - names: [velero.io/pod-volume-finalizer]
    kinds: {velero.io: [PodVolumeBackup, PodVolumeRestore]}
    cleansUp: Cancels the transfer, and removes its pod.
    risk: leaves-objects
    source: [vmware-tanzu/velero, pkg/controller/pod_volume_backup_controller.go]
    unchecked: [kinds, cleansUp]

- name: External Secrets
  workloads:
  - {kind: Deployment, namespace: external-secrets, name: external-secrets, labels: {app.kubernetes.io/name: external-secrets}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [externalsecrets.external-secrets.io/externalsecret-cleanup]
    kinds: {external-secrets.io: [ExternalSecret]}
    cleansUp: Deletes the target Secret if deletionPolicy is Delete.
    risk: leaves-objects
    source: [external-secrets/external-secrets, pkg/controllers/externalsecret/externalsecret_controller.go]
  - names: [externalsecrets.external-secrets.io/clusterexternalsecret-cleanup, "externalsecrets.external-secrets.io/ces-*"]
    kinds: {external-secrets.io: [ClusterExternalSecret], "": [Namespace]}
    cleansUp: Deletes the ExternalSecrets that it made. The second name ends in the ClusterExternalSecret's, and sits on namespaces.
    risk: leaves-objects
    source: [external-secrets/external-secrets, pkg/controllers/clusterexternalsecret/clusterexternalsecret_controller.go]
  - names: [pushsecret.externalsecrets.io/finalizer]
    kinds: {external-secrets.io: [PushSecret]}
    cleansUp: Deletes the secret at the provider.
    risk: leaks-external
    destructive: true
    source: [external-secrets/external-secrets, pkg/controllers/pushsecret/pushsecret_controller.go]
    unchecked: [cleansUp]
  - names: [secretstore.externalsecrets.io/finalizer]
    kinds: {external-secrets.io: [SecretStore, ClusterSecretStore]}
    cleansUp: Waits for PushSecrets whose deletionPolicy is Delete.
    risk: leaks-external
    inUse: true
    source: [external-secrets/external-secrets, pkg/controllers/secretstore/common.go]
  - names: [generatorstate.externalsecrets.io/finalizer]
    kinds: {generators.external-secrets.io: [GeneratorState]}
    cleansUp: Revokes the generated credential.
    risk: leaks-external
    source: [external-secrets/external-secrets, pkg/controllers/generatorstate/generatorstate_controller.go]
    unchecked: [cleansUp]

- name: AWS Load Balancer Controller
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: kube-system, name: aws-load-balancer-controller, labels: {app.kubernetes.io/name: aws-load-balancer-controller}}
  finalizers:
  - names: [ingress.k8s.aws/resources, "group.ingress.k8s.aws/*", service.k8s.aws/resources, gateway.k8s.aws/nlb, gateway.k8s.aws/alb]
    kinds: {networking.k8s.io: [Ingress], "": [Service], gateway.networking.k8s.io: [Gateway]}
    cleansUp: Deletes the load balancer, its target groups and its security groups, or leaves a shared one.
    risk: leaks-external
    source: [kubernetes-sigs/aws-load-balancer-controller, pkg/shared_constants/finalizers.go]
  - names: [gateway.k8s.aws/targetgroupconfigurations, gateway.k8s.aws/loadbalancerconfigurations]
    kinds: {gateway.k8s.aws: [TargetGroupConfiguration, LoadBalancerConfiguration]}
    cleansUp: Waits until nothing refers to it.
    risk: harmless
    inUse: true
    source: [kubernetes-sigs/aws-load-balancer-controller, pkg/shared_constants/finalizers.go]
    unchecked: [cleansUp]
  - names: [elbv2.k8s.aws/resources]
    kinds: {elbv2.k8s.aws: [TargetGroupBinding]}
    cleansUp: Deregisters the targets, and removes security group rules.
    risk: leaks-external
    source: [kubernetes-sigs/aws-load-balancer-controller, controllers/elbv2/targetgroupbinding_controller.go]
    unchecked: [cleansUp]

- name: AWS Controllers for Kubernetes
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: ack-system, name: "ack-*-controller", labels: {app.kubernetes.io/name: "ack-*-controller"}}
  note: One controller for each service. Only S3's was read, where the name is finalizers.s3.services.k8s.aws/Bucket. The code is generated.
  finalizers:
  - names: ["finalizers.*.services.k8s.aws/*"]
    kinds: {"*.services.k8s.aws": ["*"]}
    cleansUp: Deletes the AWS resource.
    risk: leaks-external
    destructive: true
    source: [aws-controllers-k8s/s3-controller, pkg/resource/bucket/descriptor.go]

- name: Config Connector
  workloads:
  - {kind: StatefulSet, namespace: cnrm-system, name: "cnrm-controller-manager*"}
  - {kind: StatefulSet, namespace: cnrm-system, name: cnrm-deletiondefender}
  unchecked: [kind, name]
  finalizers:
  - names: [cnrm.cloud.google.com/finalizer, cnrm.cloud.google.com/deletion-defender]
    kinds: {"*.cnrm.cloud.google.com": ["*"]}
    cleansUp: The first deletes the Google Cloud resource. The second holds that back, so that an uninstall abandons it instead. Never remove only the second.
    risk: data-loss
    destructive: true
    source: [GoogleCloudPlatform/k8s-config-connector, pkg/k8s/constants.go]
    unchecked: [cleansUp]

- name: GKE load balancing
  workloads: []
  note: It runs in the managed control plane, so no pod is ever found.
  finalizers:
  - names: [networking.gke.io/ingress-finalizer, networking.gke.io/ingress-finalizer-V2, networking.gke.io/neg-finalizer, gke.networking.io/l4-ilb-v1, gke.networking.io/l4-ilb-v2, gke.networking.io/l4-netlb-v1, gke.networking.io/l4-netlb-v2, gke.networking.io/l4-netlb-v3]
    kinds: {networking.k8s.io: [Ingress], "": [Service], networking.gke.io: [ServiceNetworkEndpointGroup]}
    cleansUp: Deletes the load balancer or the network endpoint groups.
    risk: leaks-external
    source: [kubernetes/ingress-gce, pkg/utils/common/finalizer.go]

- name: Karpenter
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: kube-system, name: karpenter, labels: {app.kubernetes.io/name: karpenter}}
  unchecked: [namespace, name, labels]
  note: Older installs use the namespace karpenter. Under EKS Auto Mode and AKS node auto-provisioning it runs outside the cluster.
  finalizers:
  - names: [karpenter.sh/termination]
    composed: true
    kinds: {karpenter.sh: [NodeClaim], "": [Node]}
    cleansUp: Drains the node, which a PodDisruptionBudget can block, and terminates the instance.
    risk: leaks-external
    destructive: true
    source: [kubernetes-sigs/karpenter, pkg/apis/v1/labels.go]
    unchecked: [kinds, cleansUp]
  - names: [karpenter.k8s.aws/termination]
    composed: true
    kinds: {karpenter.k8s.aws: [EC2NodeClass]}
    cleansUp: Waits for its NodeClaims, and then deletes the instance profile and launch templates.
    risk: leaks-external
    inUse: true
    source: [aws/karpenter-provider-aws, pkg/apis/v1/labels.go]
    unchecked: [cleansUp]

- name: Knative Serving
  workloads:
  - {kind: Deployment, namespace: knative-serving, name: controller, labels: {app: controller}}
  - {kind: Deployment, namespace: knative-serving, name: net-istio-controller, labels: {app: net-istio-controller}}
  note: Generated controllers name their finalizer after the CRD. The Ingress's belongs to whichever networking layer is installed.
  finalizers:
  - names: [routes.serving.knative.dev]
    kinds: {serving.knative.dev: [Route]}
    cleansUp: Takes the route's labels off its configurations and revisions.
    risk: harmless
    source: [knative/serving, pkg/client/injection/reconciler/serving/v1/route/controller.go]
    unchecked: [cleansUp]
  - names: [domainmappings.serving.knative.dev]
    kinds: {serving.knative.dev: [DomainMapping]}
    cleansUp: Deletes the ClusterDomainClaim.
    risk: leaves-objects
    source: [knative/serving, pkg/client/injection/reconciler/serving/v1beta1/domainmapping/controller.go]
    unchecked: [cleansUp]
  - names: [ingresses.networking.internal.knative.dev]
    kinds: {networking.internal.knative.dev: [Ingress]}
    cleansUp: Removes its routes and copied certificates from the shared gateway.
    risk: leaves-objects
    source: [knative/serving, pkg/client/injection/reconciler/networking/v1alpha1/ingress/controller.go]
    unchecked: [cleansUp]

- name: Tekton Operator
  workloads:
  - {kind: Deployment, namespace: tekton-operator, name: tekton-operator, labels: {app: tekton-operator}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [tektoninstallersets.operator.tekton.dev]
    kinds: {operator.tekton.dev: [TektonInstallerSet]}
    cleansUp: Deletes the manifests that the set installed.
    risk: leaves-objects
    source: [tektoncd/operator, pkg/client/injection/reconciler/operator/v1alpha1/tektoninstallerset/controller.go]
    unchecked: [cleansUp]

- name: Tekton Chains
  workloads:
  - {kind: Deployment, namespace: tekton-chains, name: tekton-chains-controller, labels: {app: tekton-chains-controller}}
  finalizers:
  - names: [chains.tekton.dev]
    kinds: {tekton.dev: [TaskRun]}
    cleansUp: Keeps the run until it is signed. Only the provenance of a run that is not yet signed is lost.
    risk: data-loss
    source: [tektoncd/chains, pkg/reconciler/taskrun/controller.go]
    unchecked: [cleansUp]
  - names: [chains.tekton.dev/pipelinerun]
    kinds: {tekton.dev: [PipelineRun]}
    cleansUp: Keeps the run until it is signed. Only the provenance of a run that is not yet signed is lost.
    risk: data-loss
    source: [tektoncd/chains, pkg/reconciler/pipelinerun/controller.go]
    unchecked: [cleansUp]

- name: Tekton Results
  workloads:
  - {kind: Deployment, namespace: tekton-pipelines, name: tekton-results-watcher, labels: {app.kubernetes.io/name: tekton-results-watcher}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [results.tekton.dev/pipelinerun, results.tekton.dev/taskrun, results.tekton.dev/customrun]
    kinds: {tekton.dev: [PipelineRun, TaskRun, CustomRun]}
    cleansUp: Keeps the run until it is archived. Only the record of a run that is not yet stored is lost.
    risk: data-loss
    source: [tektoncd/results, "pkg/watcher/reconciler/*/controller.go"]
    unchecked: [cleansUp, source]

- name: Istio in-cluster operator
  workloads:
  - {kind: Deployment, namespace: istio-operator, name: "istio-operator*", labels: {name: istio-operator}}
  unchecked: [namespace]
  note: Istio has retired it, so the owner is usually gone for good.
  finalizers:
  - names: [istio-finalizer.install.istio.io]
    kinds: {install.istio.io: [IstioOperator]}
    cleansUp: Deletes the control plane and the gateways that it installed.
    risk: leaves-objects
    destructive: true
    source: [istio/istio, operator/pkg/controller/istiocontrolplane/istiocontrolplane_controller.go]

- name: Istio Sail operator
  workloads:
  - {kind: Deployment, namespace: sail-operator, name: sail-operator}
  unchecked: [namespace, name]
  finalizers:
  - names: [sailoperator.io/sail-operator]
    composed: true
    kinds: {sailoperator.io: [IstioRevision, IstioRevisionTag, IstioCNI, ZTunnel]}
    cleansUp: Uninstalls the component's Helm release.
    risk: leaves-objects
    destructive: true
    source: [istio-ecosystem/sail-operator, pkg/constants/constants.go]
    unchecked: [kinds, cleansUp]

- name: Kiali
  workloads:
  - {kind: Deployment, namespace: kiali-operator, name: kiali-operator, labels: {app.kubernetes.io/name: kiali-operator}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [kiali.io/finalizer]
    kinds: {kiali.io: [Kiali, OSSMConsole]}
    cleansUp: Runs the playbook that removes the server or the console plugin.
    risk: leaves-objects
    source: [kiali/kiali-operator, watches-os.yaml]

- name: KubeVirt
  workloads:
  - {kind: Deployment, namespace: kubevirt, name: virt-operator, labels: {kubevirt.io: virt-operator}}
  - {kind: Deployment, namespace: kubevirt, name: virt-controller, labels: {kubevirt.io: virt-controller}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [foregroundDeleteKubeVirt]
    kinds: {kubevirt.io: [KubeVirt]}
    cleansUp: Uninstalls KubeVirt. Its APIServices and webhooks, if left, block other deletions.
    risk: leaves-objects
    destructive: true
    source: [kubevirt/kubevirt, pkg/virt-operator/util/client.go]
    unchecked: [cleansUp]
  - names: [kubevirt.io/virtOperatorFinalizer]
    kinds: {apiextensions.k8s.io: [CustomResourceDefinition]}
    cleansUp: Orders the deletion of the operator's components.
    risk: harmless
    source: [kubevirt/api, core/v1/types.go]
    unchecked: [kinds]
  - names: [kubevirt.io/foregroundDeleteVirtualMachine, foregroundDeleteVirtualMachine, kubevirt.io/virtualMachineControllerFinalize, kubevirt.io/migrationJobFinalize]
    kinds: {kubevirt.io: [VirtualMachineInstance, VirtualMachine, VirtualMachineInstanceMigration]}
    cleansUp: Waits for the guest or the migration to stop. Without it a second guest may start on a disk that is still in use.
    risk: data-loss
    source: [kubevirt/api, core/v1/types.go]
    unchecked: [cleansUp]

- name: Containerized Data Importer
  workloads:
  - {kind: Deployment, namespace: cdi, name: cdi-operator, labels: {name: cdi-operator}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [operator.cdi.kubevirt.io]
    kinds: {cdi.kubevirt.io: [CDI]}
    cleansUp: Removes what its controllers made. Its APIService and webhooks, if left, block other deletions.
    risk: leaves-objects
    source: [kubevirt/containerized-data-importer, pkg/operator/controller/controller.go]
    unchecked: [cleansUp]

- name: OpenTelemetry Operator
  workloads:
  - {kind: Deployment, namespace: opentelemetry-operator-system, name: opentelemetry-operator-controller-manager, labels: {app.kubernetes.io/name: opentelemetry-operator}}
  finalizers:
  - names: [opentelemetrycollector.opentelemetry.io/finalizer]
    kinds: {opentelemetry.io: [OpenTelemetryCollector]}
    cleansUp: Deletes the collector's ClusterRoles and their bindings.
    risk: leaves-objects
    source: [open-telemetry/opentelemetry-operator, internal/controllers/opentelemetrycollector_controller.go]

- name: RabbitMQ Cluster Operator
  workloads:
  - {kind: Deployment, namespace: rabbitmq-system, name: rabbitmq-cluster-operator, labels: {app.kubernetes.io/name: rabbitmq-cluster-operator}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [deletion.finalizers.rabbitmqclusters.rabbitmq.com]
    kinds: {rabbitmq.com: [RabbitmqCluster]}
    cleansUp: Labels the pods for their preStop hook, and deletes the StatefulSet. Without the label the pods may hang for their whole grace.
    risk: leaves-objects
    source: [rabbitmq/cluster-operator, controllers/reconcile_finalizer.go]

- name: RabbitMQ Messaging Topology Operator
  workloads:
  - {kind: Deployment, namespace: rabbitmq-system, name: messaging-topology-operator, labels: {app.kubernetes.io/name: messaging-topology-operator}}
  unchecked: [namespace, name]
  finalizers:
  - names: ["deletion.finalizers.*.rabbitmq.com"]
    composed: true
    kinds: {rabbitmq.com: [Queue, Exchange, Binding, User, Permission, Vhost, Policy, Federation, Shovel]}
    cleansUp: Deletes the object in the broker. The name holds the kind's plural; rabbitmqclusters belongs to the cluster operator.
    risk: leaks-external
    destructive: true
    source: [rabbitmq/messaging-topology-operator, controllers/utils.go]
    unchecked: [kinds]

- name: Zalando Postgres Operator
  workloads:
  - {kind: Deployment, name: postgres-operator, labels: {name: postgres-operator}}
  finalizers:
  - names: [postgres-operator.acid.zalan.do]
    kinds: {acid.zalan.do: [postgresql]}
    cleansUp: Deletes the cluster's objects, which by default have no owner references. It is only added under enable_finalizers.
    risk: leaves-objects
    destructive: true
    source: [zalando/postgres-operator, pkg/cluster/cluster.go]

- name: Crunchy Postgres Operator
  workloads:
  - {kind: Deployment, namespace: postgres-operator, name: pgo, labels: {postgres-operator.crunchydata.com/control-plane: "*"}}
  unchecked: [name]
  finalizers:
  - names: [postgres-operator.crunchydata.com/finalizer]
    composed: true
    kinds: {postgres-operator.crunchydata.com: [PostgresCluster]}
    cleansUp: Shuts the instances down. Once it is removed, by anyone, owner references take the volumes too.
    risk: data-loss
    destructive: true
    source: [CrunchyData/postgres-operator, internal/naming/annotations.go]
    unchecked: [cleansUp]

- name: Percona XtraDB Cluster Operator
  workloads:
  - {kind: Deployment, name: percona-xtradb-cluster-operator, labels: {app.kubernetes.io/name: percona-xtradb-cluster-operator}}
  unchecked: [labels]
  note: Users add these to choose what a deletion removes. Percona's other operators share the domain.
  finalizers:
  - names: [percona.com/delete-pxc-pods-in-order, percona.com/delete-ssl, percona.com/delete-proxysql-pvc, percona.com/delete-pxc-pvc]
    composed: true
    kinds: {pxc.percona.com: [PerconaXtraDBCluster]}
    cleansUp: Stops the pods in order, and deletes the certificates and the claims.
    risk: leaves-objects
    destructive: true
    source: [percona/percona-xtradb-cluster-operator, pkg/naming/naming.go]
    unchecked: [kinds]
  - names: [percona.com/delete-backup]
    composed: true
    kinds: {pxc.percona.com: [PerconaXtraDBClusterBackup]}
    cleansUp: Deletes the backup from its storage.
    risk: leaks-external
    destructive: true
    source: [percona/percona-xtradb-cluster-operator, pkg/naming/naming.go]
    unchecked: [kinds]

- name: Cluster API
  workloads:
  - {kind: Deployment, namespace: capi-system, name: capi-controller-manager, labels: {cluster.x-k8s.io/provider: cluster-api}}
  - {kind: Deployment, namespace: capi-kubeadm-control-plane-system, name: capi-kubeadm-control-plane-controller-manager, labels: {cluster.x-k8s.io/provider: control-plane-kubeadm}}
  note: Each infrastructure provider adds finalizers of its own, and is often the real blocker.
  finalizers:
  - names: [cluster.cluster.x-k8s.io, machine.cluster.x-k8s.io, machinepool.cluster.x-k8s.io, cluster.x-k8s.io/machinedeployment, cluster.x-k8s.io/machineset]
    kinds: {cluster.x-k8s.io: [Cluster, Machine, MachinePool, MachineDeployment, MachineSet]}
    cleansUp: Drains nodes, and deletes machines and infrastructure in order.
    risk: leaks-external
    destructive: true
    source: [kubernetes-sigs/cluster-api, "api/core/v1beta2/*_types.go"]
    unchecked: [cleansUp]
  - names: [kubeadm.controlplane.cluster.x-k8s.io]
    kinds: {controlplane.cluster.x-k8s.io: [KubeadmControlPlane]}
    cleansUp: Deletes the control plane's machines after the workers.
    risk: leaks-external
    destructive: true
    source: [kubernetes-sigs/cluster-api, api/controlplane/kubeadm/v1beta2/kubeadm_control_plane_types.go]
    unchecked: [cleansUp]
  - names: [machinedeployment.topology.cluster.x-k8s.io, machineset.topology.cluster.x-k8s.io]
    kinds: {cluster.x-k8s.io: [MachineDeployment, MachineSet]}
    cleansUp: Deletes templates that are no longer used.
    risk: leaves-objects
    source: [kubernetes-sigs/cluster-api, "api/core/v1beta2/*_types.go"]
    unchecked: [cleansUp]

- name: Metal3 Bare Metal Operator
  workloads:
  - {kind: Deployment, namespace: baremetal-operator-system, name: baremetal-operator-controller-manager, labels: {control-plane: controller-manager}}
  unchecked: [labels]
  finalizers:
  - names: [baremetalhost.metal3.io]
    kinds: {metal3.io: [BareMetalHost]}
    cleansUp: Deprovisions the host and powers it off. Without it the host keeps running with its data.
    risk: leaks-external
    destructive: true
    source: [metal3-io/baremetal-operator, apis/metal3.io/v1alpha1/baremetalhost_types.go]

- name: Grafana Operator
  workloads:
  - {kind: Deployment, name: "grafana-operator*", labels: {app.kubernetes.io/name: grafana-operator}}
  unchecked: [name, labels]
  finalizers:
  - names: [operator.grafana.com/finalizer]
    kinds: {grafana.integreatly.org: ["*"]}
    cleansUp: Deletes the dashboard, folder, data source or alert rule in Grafana.
    risk: leaks-external
    source: [grafana/grafana-operator, controllers/controller_shared.go]
    unchecked: [kinds, cleansUp]

- name: VictoriaMetrics Operator
  workloads:
  - {kind: Deployment, namespace: vm, name: "*operator", labels: {app.kubernetes.io/name: victoria-metrics-operator}}
  finalizers:
  - names: [apps.victoriametrics.com/finalizer]
    kinds: {operator.victoriametrics.com: ["*"], apps: [Deployment, StatefulSet], "": [Service, ServiceAccount, Secret, ConfigMap], rbac.authorization.k8s.io: ["*"]}
    cleansUp: Releases the objects that it made, which carry the same finalizer, so it has to be removed from them all.
    risk: leaves-objects
    source: [VictoriaMetrics/operator, api/operator/v1beta1/vmextra_types.go]
    unchecked: [kinds, cleansUp]

- name: OLM
  workloads:
  - {kind: Deployment, namespace: olm, name: olm-operator, labels: {app: olm-operator}}
  note: On OpenShift the namespace is openshift-operator-lifecycle-manager.
  finalizers:
  - names: [operators.coreos.com/csv-cleanup]
    kinds: {operators.coreos.com: [ClusterServiceVersion]}
    cleansUp: Deletes the CSV's ClusterRoles, their bindings and its webhook configurations. A webhook that is left blocks other writes.
    risk: leaves-objects
    source: [operator-framework/operator-lifecycle-manager, pkg/controller/operators/olm/operator.go]

- name: OLM v1
  workloads:
  - {kind: Deployment, namespace: olmv1-system, name: operator-controller-controller-manager, labels: {control-plane: operator-controller-controller-manager}}
  - {kind: Deployment, namespace: olmv1-system, name: catalogd-controller-manager, labels: {control-plane: catalogd-controller-manager}}
  finalizers:
  - names: [olm.operatorframework.io/cleanup-unpack-cache, olm.operatorframework.io/cleanup-contentmanager-cache]
    kinds: {olm.operatorframework.io: [ClusterExtension]}
    cleansUp: Drops the controller's caches.
    risk: harmless
    source: [operator-framework/operator-controller, internal/operator-controller/controllers/clusterextension_controller.go]
  - names: [olm.operatorframework.io/delete-server-cache]
    kinds: {olm.operatorframework.io: [ClusterCatalog]}
    cleansUp: Drops the served catalog.
    risk: harmless
    source: [operator-framework/operator-controller, internal/catalogd/controllers/core/clustercatalog_controller.go]

- name: Compliance Operator
  workloads:
  - {kind: Deployment, namespace: openshift-compliance, name: compliance-operator, labels: {name: compliance-operator}}
  unchecked: [namespace]
  finalizers:
  - names: [scan.finalizers.compliance.openshift.io]
    kinds: {compliance.openshift.io: [ComplianceScan]}
    cleansUp: Deletes the scan's workloads, result ConfigMaps and raw results.
    risk: leaves-objects
    destructive: true
    source: [ComplianceAsCode/compliance-operator, pkg/apis/compliance/v1alpha1/compliancescan_types.go]
  - names: [suite.finalizers.compliance.openshift.io]
    kinds: {compliance.openshift.io: [ComplianceSuite]}
    cleansUp: Deletes the suite's rerunner and its metric.
    risk: leaves-objects
    source: [ComplianceAsCode/compliance-operator, pkg/apis/compliance/v1alpha1/compliancesuite_types.go]
  - names: [profilebundle.finalizers.compliance.openshift.io]
    kinds: {compliance.openshift.io: [ProfileBundle]}
    cleansUp: Deletes the profile parser's workload.
    risk: leaves-objects
    source: [ComplianceAsCode/compliance-operator, pkg/apis/compliance/v1alpha1/profilebundle_types.go]

- name: config-policy-controller
  workloads:
  - {kind: Deployment, namespace: open-cluster-management-agent-addon, name: config-policy-controller, labels: {name: config-policy-controller}}
  finalizers:
  - names: [policy.open-cluster-management.io/delete-related-objects]
    kinds: {policy.open-cluster-management.io: [ConfigurationPolicy]}
    cleansUp: Deletes the policy's objects, as pruneObjectBehavior asks.
    risk: leaves-objects
    destructive: true
    source: [open-cluster-management-io/config-policy-controller, controllers/configurationpolicy_controller.go]

- name: Kueue
  workloads:
  - {kind: Deployment, namespace: kueue-system, name: kueue-controller-manager, labels: {app.kubernetes.io/name: kueue}}
  note: It also serves an APIService, v1beta1.visibility.kueue.x-k8s.io, which blocks namespaces while it is down.
  finalizers:
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: {kueue.x-k8s.io: [ClusterQueue, ResourceFlavor, AdmissionCheck, Workload]}
    cleansUp: Waits until nothing uses the object.
    risk: harmless
    inUse: true
    source: [kubernetes-sigs/kueue, apis/kueue/v1beta1/constants.go]
    unchecked: [kinds, cleansUp]
  - names: [kueue.x-k8s.io/managed]
    composed: true
    kinds: {"": [Pod]}
    cleansUp: Keeps the pod until its quota is accounted for. A webhook adds it.
    risk: harmless
    source: [kubernetes-sigs/kueue, pkg/controller/jobs/pod/constants/constants.go]
    unchecked: [cleansUp]

- name: KServe
  workloads:
  - {kind: Deployment, namespace: kserve, name: kserve-controller-manager, labels: {control-plane: kserve-controller-manager}}
  finalizers:
  - names: [inferenceservice.finalizers]
    kinds: {serving.kserve.io: [InferenceService]}
    cleansUp: Deletes the service's TrainedModels.
    risk: leaves-objects
    source: [kserve/kserve, pkg/controller/v1beta1/inferenceservice/controller.go]

- name: Tigera Operator (Calico)
  workloads:
  - {kind: Deployment, namespace: tigera-operator, name: tigera-operator, labels: {name: tigera-operator}}
  unchecked: [namespace]
  finalizers:
  - names: [tigera.io/operator-cleanup, operator.tigera.io/installation-controller, operator.tigera.io/apiserver-controller, operator.tigera.io/whisker-controller, operator.tigera.io/guardian-controller, operator.tigera.io/goldmane-controller, operator.tigera.io/gatewayapi-controller]
    kinds: {operator.tigera.io: [Installation]}
    cleansUp: Keeps the CNI until Calico's own pods have stopped, as they can't stop without it.
    risk: leaves-objects
    destructive: true
    source: [tigera/operator, pkg/render/finalizers.go]
  - names: [tigera.io/cni-protector]
    kinds: {"": [ServiceAccount], rbac.authorization.k8s.io: [ClusterRole, ClusterRoleBinding]}
    cleansUp: Keeps the CNI's permissions until Calico's own pods have stopped.
    risk: leaves-objects
    source: [tigera/operator, pkg/render/node.go]

- name: CSI snapshot controller
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: kube-system, name: snapshot-controller, labels: {app.kubernetes.io/name: snapshot-controller}}
  unchecked: [kind, labels]
  note: Older releases run a StatefulSet, and some providers run it outside the cluster. The content's finalizer belongs to the driver's sidecar.
  finalizers:
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection, snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection, groupsnapshot.storage.kubernetes.io/volumegroupsnapshot-bound-protection, groupsnapshot.storage.kubernetes.io/volumegroupsnapshotcontent-bound-protection]
    kinds: {snapshot.storage.k8s.io: [VolumeSnapshot, VolumeSnapshotContent], groupsnapshot.storage.k8s.io: [VolumeGroupSnapshot, VolumeGroupSnapshotContent]}
    cleansUp: Deletes the content, and the snapshot in the storage system, if deletionPolicy is Delete.
    risk: leaks-external
    destructive: true
    source: [kubernetes-csi/external-snapshotter, pkg/utils/util.go]
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection, snapshot.storage.kubernetes.io/volumesnapshot-in-group-protection, snapshot.storage.kubernetes.io/pvc-as-source-protection]
    kinds: {snapshot.storage.k8s.io: [VolumeSnapshot], "": [PersistentVolumeClaim]}
    cleansUp: Keeps the source of a snapshot or restore that is under way, or a member of a group.
    risk: data-loss
    inUse: true
    source: [kubernetes-csi/external-snapshotter, pkg/utils/util.go]

- name: CSI sidecars
  workloads: []
  note: They run in each driver's controller pod. The PV's spec.csi.driver names the driver.
  finalizers:
  - names: [external-provisioner.volume.kubernetes.io/finalizer]
    kinds: {"": [PersistentVolume]}
    cleansUp: Deletes the disk, if the reclaim policy is Delete.
    risk: leaks-external
    destructive: true
    source: [kubernetes-sigs/sig-storage-lib-external-provisioner, controller/controller.go]
  - names: ["external-attacher/*"]
    kinds: {storage.k8s.io: [VolumeAttachment], "": [PersistentVolume]}
    cleansUp: Detaches the disk from its node. The suffix is the driver's name with dashes for dots.
    risk: leaks-external
    source: [kubernetes-csi/external-attacher, pkg/controller/util.go]

- name: Gateway API
  workloads: []
  note: The class's spec.controllerName names the owner.
  finalizers:
  - names: [gateway-exists-finalizer.gateway.networking.k8s.io]
    kinds: {gateway.networking.k8s.io: [GatewayClass]}
    cleansUp: Waits until no Gateway uses the class.
    risk: leaves-objects
    inUse: true
    source: [kubernetes-sigs/gateway-api, apis/v1/gatewayclass_types.go]

- name: OpenShift etcd encryption
  workloads:
  - {kind: Deployment, namespace: openshift-kube-apiserver-operator, name: kube-apiserver-operator}
  mayRunOutside: true
  note: With a hosted control plane, the API servers' operators run in another cluster.
  unchecked: [name]
  finalizers:
  - names: [encryption.apiserver.operator.openshift.io/deletion-protection]
    kinds: {"": [Secret]}
    cleansUp: Guards the keys that etcd's data is encrypted with against an accidental delete. OpenShift's own pruning can leave an old revision's Secret terminating.
    risk: data-loss
    source: [openshift/library-go, pkg/operator/encryption/secrets/types.go]
    unchecked: [cleansUp, source]
