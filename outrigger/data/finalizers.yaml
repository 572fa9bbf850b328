# Operators whose finalizers leave objects stuck after an uninstall. Nothing here ever permits a write.
#
# workloads      The default install. `labels` are on its pods. Installs get renamed, so a miss does not prove that it has gone.
# components     Further workloads of the install, which remove none of these finalizers.
# mayRunOutside  Some providers run it outside the cluster, so finding no workload proves nothing. No `workloads` means the same.
# names          Each was read in `source` (repository, path). `*` matches any text. `composed` is for a name that the code
#                joins from parts. Some sources are old revisions, so newer names may be missing.
# kinds          By API group; "" is the core group. `*` in a group or a kind is a wildcard.
# removedBy      Which of the `workloads` remove it, if not all do.
# cleansUp       Completes "Removing this finalizer skips the cleanup of OPERATOR, which ...".
# deletes        Instead of that, completes "Removing this finalizer keeps ..." and "Reinstalling OPERATOR would delete ...".
# caution        Sentences on what else follows from removing it.
# risk           Of removing it by hand, at worst. These labels are model-labelled: a language model assigned them.
#                  harmless        only in-cluster bookkeeping is skipped
#                  leaves-objects  something stays behind in the cluster
#                  leaks-external  something stays behind outside it, and may cost money
#                  outage          other workloads stop working
#                  data-loss       data is destroyed, or can no longer be reached
# inUse          It waits for other objects to go. Look for those first.
# unchecked      Fields that come from general knowledge of the project alone.
#
# Only the names are proven. No operator was run, and the other fields rest on the code, comments and manifests near them.
operators:
- name: Argo CD
  # EKS can run it outside the cluster.
  mayRunOutside: true
  workloads:
  - {kind: StatefulSet, namespace: argocd, name: argocd-application-controller, labels: {app.kubernetes.io/name: argocd-application-controller}}
  - {kind: Deployment, namespace: argocd, name: argocd-applicationset-controller, labels: {app.kubernetes.io/name: argocd-applicationset-controller}}
  unchecked: [namespace]
  finalizers:
  - names: [resources-finalizer.argocd.argoproj.io, resources-finalizer.argocd.argoproj.io/foreground, resources-finalizer.argocd.argoproj.io/background]
    kinds: {argoproj.io: [Application]}
    removedBy: [argocd-application-controller]
    deletes: what the Application deployed, also in other clusters
    risk: leaks-external
    source: [argoproj/argo-cd, pkg/apis/application/v1alpha1/application_defaults.go]
  - names: [resources-finalizer.argocd.argoproj.io]
    kinds: {argoproj.io: [ApplicationSet]}
    removedBy: [argocd-applicationset-controller]
    cleansUp: takes the set's owner references off the Applications that are to be kept
    caution: The garbage collector then deletes its Applications, and a running Argo CD may delete what they deployed.
    risk: data-loss
    source: [argoproj/argo-cd, pkg/apis/application/v1alpha1/application_defaults.go]
    unchecked: [cleansUp]
  - names: [resources-finalizer.argocd.argoproj.io]
    kinds: {argoproj.io: [AppProject]}
    removedBy: [argocd-application-controller]
    cleansUp: waits until no Application is in the project
    risk: leaves-objects
    inUse: true
    source: [argoproj/argo-cd, pkg/apis/application/v1alpha1/application_defaults.go]
  - names: [pre-delete-finalizer.argocd.argoproj.io, pre-delete-finalizer.argocd.argoproj.io/cleanup, post-delete-finalizer.argocd.argoproj.io, post-delete-finalizer.argocd.argoproj.io/cleanup]
    composed: true
    kinds: {argoproj.io: [Application]}
    removedBy: [argocd-application-controller]
    cleansUp: runs the Application's delete hooks
    risk: leaks-external
    source: [argoproj/argo-cd, pkg/apis/application/v1alpha1/application_defaults.go]
  - names: [argocd.argoproj.io/hook-finalizer]
    kinds: {"*": ["*"]}
    removedBy: [argocd-application-controller]
    cleansUp: protects a sync hook until its result has been read
    risk: harmless
    source: [argoproj/argo-cd, gitops-engine/pkg/sync/hook/hook.go]
    unchecked: [kinds, cleansUp]

- name: Flux
  workloads:
  - {kind: Deployment, namespace: flux-system, name: source-controller, labels: {app: source-controller}}
  - {kind: Deployment, namespace: flux-system, name: kustomize-controller, labels: {app: kustomize-controller}}
  - {kind: Deployment, namespace: flux-system, name: helm-controller, labels: {app: helm-controller}}
  - {kind: Deployment, namespace: flux-system, name: notification-controller, labels: {app: notification-controller}}
  - {kind: Deployment, namespace: flux-system, name: image-reflector-controller, labels: {app: image-reflector-controller}}
  - {kind: Deployment, namespace: flux-system, name: image-automation-controller, labels: {app: image-automation-controller}}
  unchecked: [labels]
  # All its controllers share one name, so the API group tells the owner. The image controllers are optional.
  finalizers:
  - names: [finalizers.fluxcd.io]
    kinds: {kustomize.toolkit.fluxcd.io: [Kustomization]}
    removedBy: [kustomize-controller]
    deletes: what the Kustomization applied, if it prunes, also in the cluster of its spec.kubeConfig
    risk: leaks-external
    source: [fluxcd/source-controller, api/v1/condition_types.go]
  - names: [finalizers.fluxcd.io]
    kinds: {helm.toolkit.fluxcd.io: [HelmRelease]}
    removedBy: [helm-controller]
    deletes: the Helm release, also in the cluster of its spec.kubeConfig
    risk: leaks-external
    source: [fluxcd/source-controller, api/v1/condition_types.go]
  - names: [finalizers.fluxcd.io]
    kinds: {source.toolkit.fluxcd.io: [GitRepository, OCIRepository, HelmRepository, HelmChart, Bucket]}
    removedBy: [source-controller]
    cleansUp: drops the stored artifact
    risk: harmless
    source: [fluxcd/source-controller, api/v1/condition_types.go]
  - names: [finalizers.fluxcd.io]
    kinds: {notification.toolkit.fluxcd.io: [Alert, Provider, Receiver]}
    removedBy: [notification-controller]
    cleansUp: drops the controller's state
    risk: harmless
    source: [fluxcd/source-controller, api/v1/condition_types.go]
  - names: [finalizers.fluxcd.io]
    kinds: {image.toolkit.fluxcd.io: [ImageRepository, ImagePolicy]}
    removedBy: [image-reflector-controller]
    cleansUp: drops the controller's state
    risk: harmless
    source: [fluxcd/source-controller, api/v1/condition_types.go]
  - names: [finalizers.fluxcd.io]
    kinds: {image.toolkit.fluxcd.io: [ImageUpdateAutomation]}
    removedBy: [image-automation-controller]
    cleansUp: drops the controller's state
    risk: harmless
    source: [fluxcd/source-controller, api/v1/condition_types.go]

- name: cert-manager
  workloads:
  - {kind: Deployment, namespace: cert-manager, name: cert-manager, labels: {app.kubernetes.io/name: cert-manager, app.kubernetes.io/component: controller}}
  finalizers:
  - names: [finalizer.acme.cert-manager.io, acme.cert-manager.io/finalizer]
    kinds: {acme.cert-manager.io: [Challenge]}
    cleansUp: removes the challenge's DNS record, or its path on an Ingress
    risk: leaks-external
    source: [cert-manager/cert-manager, pkg/apis/acme/v1/const.go]

- name: KEDA
  workloads:
  - {kind: Deployment, namespace: keda, name: keda-operator, labels: {app: keda-operator}}
  finalizers:
  - names: [finalizer.keda.sh]
    kinds: {keda.sh: [ScaledObject]}
    cleansUp: stops scaling, and restores the original replica count if asked to
    caution: The target may stay at zero replicas.
    risk: leaves-objects
    source: [kedacore/keda, controllers/keda/scaledobject_finalizer.go]
  - names: [finalizer.keda.sh]
    kinds: {keda.sh: [ScaledJob, TriggerAuthentication, ClusterTriggerAuthentication], eventing.keda.sh: [CloudEventSource, ClusterCloudEventSource]}
    cleansUp: stops the operator's own loops and metrics
    risk: harmless
    source: [kedacore/keda, controllers/keda/scaledjob_finalizer.go]

- name: Strimzi's topic operator
  workloads:
  - {kind: Deployment, name: "*-entity-operator", labels: {app.kubernetes.io/name: entity-operator}}
  unchecked: [name, labels]
  # It runs beside each Kafka cluster and goes with it. The cluster operator holds its role only to hand it on.
  components:
  - {kind: Deployment, name: strimzi-cluster-operator, labels: {name: strimzi-cluster-operator}}
  finalizers:
  - names: [strimzi.io/topic-operator]
    kinds: {kafka.strimzi.io: [KafkaTopic]}
    deletes: the topic and its messages in Kafka
    risk: leaks-external
    source: [strimzi/strimzi-kafka-operator, topic-operator/src/main/java/io/strimzi/operator/topic/KubernetesHandler.java]
    unchecked: [deletes]

- name: Crossplane
  workloads:
  - {kind: Deployment, namespace: crossplane-system, name: crossplane, labels: {app: crossplane}}
  unchecked: [namespace]
  finalizers:
  - names: [finalizer.apiextensions.crossplane.io]
    kinds: {"*": ["*"]}
    deletes: the claim's composite resource, and so its cloud resources
    risk: leaks-external
    source: [crossplane/crossplane, internal/controller/apiextensions/claim/reconciler.go]
    unchecked: [deletes]
  - names: [composite.apiextensions.crossplane.io]
    kinds: {"*": ["*"]}
    cleansUp: does little
    caution: The garbage collector then deletes the composed resources, and their providers delete the cloud resources.
    risk: data-loss
    source: [crossplane/crossplane, internal/controller/apiextensions/composite/reconciler.go]
    unchecked: [cleansUp]
  - names: [defined.apiextensions.crossplane.io]
    kinds: {apiextensions.crossplane.io: [CompositeResourceDefinition]}
    deletes: every composite resource of this kind, and their cloud resources
    risk: leaks-external
    source: [crossplane/crossplane, internal/controller/apiextensions/definition/reconciler.go]
  - names: [offered.apiextensions.crossplane.io]
    kinds: {apiextensions.crossplane.io: [CompositeResourceDefinition]}
    deletes: every claim of this kind, and their cloud resources
    risk: leaks-external
    source: [crossplane/crossplane, internal/controller/apiextensions/offered/reconciler.go]
    unchecked: [deletes]
  - names: [revision.pkg.crossplane.io]
    kinds: {pkg.crossplane.io: [ProviderRevision, ConfigurationRevision, FunctionRevision]}
    cleansUp: takes the package out of the Lock and the cache
    risk: leaves-objects
    source: [crossplane/crossplane, internal/controller/pkg/revision/reconciler.go]
    unchecked: [kinds, cleansUp]
  - names: [lock.pkg.crossplane.io]
    kinds: {pkg.crossplane.io: [Lock]}
    cleansUp: waits until no package is listed
    risk: harmless
    inUse: true
    source: [crossplane/crossplane, internal/controller/pkg/resolver/reconciler.go]
    unchecked: [cleansUp]
  - names: [usage.apiextensions.crossplane.io]
    kinds: {protection.crossplane.io: [Usage, ClusterUsage], apiextensions.crossplane.io: [Usage]}
    cleansUp: waits for the using resource, and then takes the in-use label off the used one
    risk: leaves-objects
    inUse: true
    source: [crossplane/crossplane, internal/controller/protection/usage/reconciler.go]
    unchecked: [kinds, cleansUp]

- name: a Crossplane provider
  workloads:
  - {kind: Deployment, namespace: crossplane-system, name: "*provider-*", labels: {pkg.crossplane.io/provider: "*"}}
  unchecked: [namespace, name, labels]
  # Each provider has its own Deployment. A healthy Crossplane says nothing about it.
  finalizers:
  - names: [finalizer.managedresource.crossplane.io]
    kinds: {"*": ["*"]}
    deletes: the cloud resource, unless its policy orphans it
    risk: leaks-external
    source: [crossplane/crossplane-runtime, pkg/reconciler/managed/reconciler.go]
  - names: [in-use.crossplane.io]
    kinds: {"*": [ProviderConfig]}
    cleansUp: waits until no ProviderConfigUsage is left
    caution: Without the config, its managed resources can't be deleted.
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
    deletes: the Ceph pool, file system or store, with its data
    caution: The garbage collector deletes the daemons that the object owns, even while volumes use them.
    risk: data-loss
    inUse: true
    source: [rook/rook, pkg/operator/ceph/controller/finalizer.go]
  - names: [ceph.rook.io/disaster-protection]
    composed: true
    kinds: {"": [Secret, ConfigMap]}
    cleansUp: protects rook-ceph-mon and rook-ceph-mon-endpoints, which recovery needs, until the CephCluster is deleted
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
    deletes: the replicas' data and remote backups
    caution: Nothing will record any more which volume that data belongs to.
    risk: data-loss
    source: [longhorn/longhorn-manager, datastore/longhorn.go]
    unchecked: [deletes]

- name: Rancher
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: cattle-system, name: rancher, labels: {app: rancher}}
  unchecked: [name]
  # For a downstream cluster the owner may run in the management cluster. Fleet, K3s and RKE2 also use the wrangler prefix.
  finalizers:
  - names: ["controller.cattle.io/*", "clusterscoped.controller.cattle.io/*"]
    kinds: {management.cattle.io: ["*"], "": [Namespace, Secret, Node]}
    cleansUp: removes RBAC objects and copies, and for a cluster or a node tears down machines
    risk: leaks-external
    source: [rancher/norman, lifecycle/object.go]
    unchecked: [kinds, cleansUp]
  - names: ["wrangler.cattle.io/*"]
    kinds: {"*": ["*"]}
    cleansUp: removes RBAC objects and copies, and for a cluster or a node tears down machines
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
    removedBy: [velero]
    cleansUp: deletes the restore's own files in object storage
    risk: leaks-external
    source: [vmware-tanzu/velero, pkg/controller/restore_controller.go]
  - names: [velero.io/data-upload-download-finalizer]
    kinds: {velero.io: [DataUpload, DataDownload]}
    removedBy: [node-agent]
    cleansUp: cancels the transfer, and removes its temporary pod, claim and snapshot
    risk: leaks-external
    source: [vmware-tanzu/velero, pkg/controller/data_upload_controller.go]
    unchecked: [cleansUp]
  - names: [velero.io/pod-volume-finalizer]
    kinds: {velero.io: [PodVolumeBackup, PodVolumeRestore]}
    removedBy: [node-agent]
    cleansUp: cancels the transfer, and removes its pod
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
    cleansUp: deletes the target Secret if deletionPolicy is Delete
    risk: leaves-objects
    source: [external-secrets/external-secrets, pkg/controllers/externalsecret/externalsecret_controller.go]
  - names: [externalsecrets.external-secrets.io/clusterexternalsecret-cleanup, "externalsecrets.external-secrets.io/ces-*"]
    kinds: {external-secrets.io: [ClusterExternalSecret], "": [Namespace]}
    cleansUp: deletes the ExternalSecrets that it made
    risk: leaves-objects
    source: [external-secrets/external-secrets, pkg/controllers/clusterexternalsecret/clusterexternalsecret_controller.go]
  - names: [pushsecret.externalsecrets.io/finalizer]
    kinds: {external-secrets.io: [PushSecret]}
    deletes: the secret at the provider
    risk: leaks-external
    source: [external-secrets/external-secrets, pkg/controllers/pushsecret/pushsecret_controller.go]
    unchecked: [deletes]
  - names: [secretstore.externalsecrets.io/finalizer]
    kinds: {external-secrets.io: [SecretStore, ClusterSecretStore]}
    cleansUp: waits for PushSecrets whose deletionPolicy is Delete
    risk: leaks-external
    inUse: true
    source: [external-secrets/external-secrets, pkg/controllers/secretstore/common.go]
  - names: [generatorstate.externalsecrets.io/finalizer]
    kinds: {generators.external-secrets.io: [GeneratorState]}
    cleansUp: revokes the generated credential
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
    cleansUp: deletes the load balancer, its target groups and its security groups, or leaves a shared one
    risk: leaks-external
    source: [kubernetes-sigs/aws-load-balancer-controller, pkg/shared_constants/finalizers.go]
  - names: [gateway.k8s.aws/targetgroupconfigurations, gateway.k8s.aws/loadbalancerconfigurations]
    kinds: {gateway.k8s.aws: [TargetGroupConfiguration, LoadBalancerConfiguration]}
    cleansUp: waits until nothing refers to it
    risk: harmless
    inUse: true
    source: [kubernetes-sigs/aws-load-balancer-controller, pkg/shared_constants/finalizers.go]
    unchecked: [cleansUp]
  - names: [elbv2.k8s.aws/resources]
    kinds: {elbv2.k8s.aws: [TargetGroupBinding]}
    cleansUp: deregisters the targets, and removes security group rules
    risk: leaks-external
    source: [kubernetes-sigs/aws-load-balancer-controller, controllers/elbv2/targetgroupbinding_controller.go]
    unchecked: [cleansUp]

- name: AWS Controllers for Kubernetes
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: ack-system, name: "ack-*-controller", labels: {app.kubernetes.io/name: "ack-*-controller"}}
  # One controller for each service. Only S3's was read, where the name is finalizers.s3.services.k8s.aws/Bucket. The code is generated.
  finalizers:
  - names: ["finalizers.*.services.k8s.aws/*"]
    kinds: {"*.services.k8s.aws": ["*"]}
    deletes: the AWS resource
    risk: leaks-external
    source: [aws-controllers-k8s/s3-controller, pkg/resource/bucket/descriptor.go]

- name: Config Connector
  workloads:
  - {kind: StatefulSet, namespace: cnrm-system, name: "cnrm-controller-manager*"}
  - {kind: StatefulSet, namespace: cnrm-system, name: cnrm-deletiondefender}
  unchecked: [kind, name]
  finalizers:
  - names: [cnrm.cloud.google.com/finalizer, cnrm.cloud.google.com/deletion-defender]
    kinds: {"*.cnrm.cloud.google.com": ["*"]}
    deletes: the Google Cloud resource
    caution: Never remove only the deletion-defender finalizer, which holds that deletion back.
    risk: data-loss
    source: [GoogleCloudPlatform/k8s-config-connector, pkg/k8s/constants.go]
    unchecked: [deletes]

- name: GKE load balancing
  workloads: []
  # It runs in the managed control plane, so no pod is ever found.
  finalizers:
  - names: [networking.gke.io/ingress-finalizer, networking.gke.io/ingress-finalizer-V2, networking.gke.io/neg-finalizer, gke.networking.io/l4-ilb-v1, gke.networking.io/l4-ilb-v2, gke.networking.io/l4-netlb-v1, gke.networking.io/l4-netlb-v2, gke.networking.io/l4-netlb-v3]
    kinds: {networking.k8s.io: [Ingress], "": [Service], networking.gke.io: [ServiceNetworkEndpointGroup]}
    cleansUp: deletes the load balancer or the network endpoint groups
    risk: leaks-external
    source: [kubernetes/ingress-gce, pkg/utils/common/finalizer.go]

- name: GKE's Gateway controller
  workloads: []
  finalizers:
  - names: [gateway.finalizer.networking.gke.io]
    kinds: {gateway.networking.k8s.io: [Gateway]}
    cleansUp: deletes the load balancer
    risk: leaks-external
    # The controller's source is not public. The name is from published output of `kubectl describe gateway`.
    unchecked: [cleansUp, source]

- name: EKS load balancing
  workloads: []
  finalizers:
  - names: [service.eks.amazonaws.com/resources]
    kinds: {"": [Service]}
    cleansUp: deletes the load balancer and its target groups
    risk: leaks-external
    # The controller's source is not public. The name is from published Services of EKS Auto Mode.
    unchecked: [cleansUp, source]

- name: EKS's network policy controller
  workloads: []
  finalizers:
  - names: [networking.k8s.aws/resources, networking.k8s.aws/anp-resources, networking.k8s.aws/cnp-resources]
    kinds: {networking.k8s.io: [NetworkPolicy], networking.k8s.aws: [ApplicationNetworkPolicy, ClusterNetworkPolicy]}
    cleansUp: deletes the policy's PolicyEndpoints
    risk: leaves-objects
    source: [aws/amazon-network-policy-controller-k8s, internal/controllers/policy_controller.go]
    unchecked: [kinds]

- name: Karpenter
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: kube-system, name: karpenter, labels: {app.kubernetes.io/name: karpenter}}
  unchecked: [namespace, name, labels]
  # Older installs use the namespace karpenter. Under EKS Auto Mode and AKS node auto-provisioning it runs outside the cluster.
  finalizers:
  - names: [karpenter.sh/termination]
    composed: true
    kinds: {karpenter.sh: [NodeClaim], "": [Node]}
    deletes: the instance, after it has drained the node
    risk: leaks-external
    source: [kubernetes-sigs/karpenter, pkg/apis/v1/labels.go]
    unchecked: [kinds, deletes]
  - names: [karpenter.k8s.aws/termination]
    composed: true
    kinds: {karpenter.k8s.aws: [EC2NodeClass]}
    cleansUp: waits for its NodeClaims, and then deletes the instance profile and launch templates
    risk: leaks-external
    inUse: true
    source: [aws/karpenter-provider-aws, pkg/apis/v1/labels.go]
    unchecked: [cleansUp]

- name: Knative Serving
  workloads:
  - {kind: Deployment, namespace: knative-serving, name: controller, labels: {app: controller}}
  - {kind: Deployment, namespace: knative-serving, name: net-istio-controller, labels: {app: net-istio-controller}}
  # Generated controllers name their finalizer after the CRD. The Ingress's belongs to whichever networking layer is installed.
  finalizers:
  - names: [routes.serving.knative.dev]
    kinds: {serving.knative.dev: [Route]}
    removedBy: [controller]
    cleansUp: takes the route's labels off its configurations and revisions
    risk: harmless
    source: [knative/serving, pkg/client/injection/reconciler/serving/v1/route/controller.go]
    unchecked: [cleansUp]
  - names: [domainmappings.serving.knative.dev]
    kinds: {serving.knative.dev: [DomainMapping]}
    removedBy: [controller]
    cleansUp: deletes the ClusterDomainClaim
    risk: leaves-objects
    source: [knative/serving, pkg/client/injection/reconciler/serving/v1beta1/domainmapping/controller.go]
    unchecked: [cleansUp]
  - names: [ingresses.networking.internal.knative.dev]
    kinds: {networking.internal.knative.dev: [Ingress]}
    removedBy: [net-istio-controller]
    cleansUp: removes its routes and copied certificates from the shared gateway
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
    cleansUp: deletes the manifests that the set installed
    risk: leaves-objects
    source: [tektoncd/operator, pkg/client/injection/reconciler/operator/v1alpha1/tektoninstallerset/controller.go]
    unchecked: [cleansUp]

- name: Tekton Chains
  workloads:
  - {kind: Deployment, namespace: tekton-chains, name: tekton-chains-controller, labels: {app: tekton-chains-controller}}
  finalizers:
  - names: [chains.tekton.dev]
    kinds: {tekton.dev: [TaskRun]}
    cleansUp: protects the run until it is signed
    caution: A run that is not signed yet loses its provenance.
    risk: data-loss
    source: [tektoncd/chains, pkg/reconciler/taskrun/controller.go]
    unchecked: [cleansUp]
  - names: [chains.tekton.dev/pipelinerun]
    kinds: {tekton.dev: [PipelineRun]}
    cleansUp: protects the run until it is signed
    caution: A run that is not signed yet loses its provenance.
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
    cleansUp: protects the run until it is archived
    caution: A run that is not stored yet loses its record.
    risk: data-loss
    source: [tektoncd/results, "pkg/watcher/reconciler/*/controller.go"]
    unchecked: [cleansUp, source]

- name: Istio in-cluster operator
  workloads:
  - {kind: Deployment, namespace: istio-operator, name: "istio-operator*", labels: {name: istio-operator}}
  unchecked: [namespace]
  # Istio has retired it, so the owner is usually gone for good.
  finalizers:
  - names: [istio-finalizer.install.istio.io]
    kinds: {install.istio.io: [IstioOperator]}
    deletes: the control plane and the gateways that it installed
    risk: leaves-objects
    source: [istio/istio, operator/pkg/controller/istiocontrolplane/istiocontrolplane_controller.go]

- name: Istio Sail operator
  workloads:
  - {kind: Deployment, namespace: sail-operator, name: sail-operator}
  unchecked: [namespace, name]
  finalizers:
  - names: [sailoperator.io/sail-operator]
    composed: true
    kinds: {sailoperator.io: [IstioRevision, IstioRevisionTag, IstioCNI, ZTunnel]}
    deletes: the component's Helm release
    risk: leaves-objects
    source: [istio-ecosystem/sail-operator, pkg/constants/constants.go]
    unchecked: [kinds, deletes]

- name: Kiali
  workloads:
  - {kind: Deployment, namespace: kiali-operator, name: kiali-operator, labels: {app.kubernetes.io/name: kiali-operator}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [kiali.io/finalizer]
    kinds: {kiali.io: [Kiali, OSSMConsole]}
    cleansUp: runs the playbook that removes the server or the console plugin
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
    removedBy: [virt-operator]
    deletes: KubeVirt's components
    caution: Its APIServices and webhooks can block other deletions.
    risk: leaves-objects
    source: [kubevirt/kubevirt, pkg/virt-operator/util/client.go]
    unchecked: [deletes]
  - names: [kubevirt.io/virtOperatorFinalizer]
    kinds: {apiextensions.k8s.io: [CustomResourceDefinition]}
    removedBy: [virt-operator]
    cleansUp: orders the deletion of the operator's components
    risk: harmless
    source: [kubevirt/api, core/v1/types.go]
    unchecked: [kinds]
  - names: [kubevirt.io/foregroundDeleteVirtualMachine, foregroundDeleteVirtualMachine, kubevirt.io/virtualMachineControllerFinalize, kubevirt.io/migrationJobFinalize]
    kinds: {kubevirt.io: [VirtualMachineInstance, VirtualMachine, VirtualMachineInstanceMigration]}
    removedBy: [virt-controller]
    cleansUp: waits for the guest or the migration to stop
    caution: A second guest may start on a disk that is still in use.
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
    cleansUp: removes what its controllers made
    caution: Its APIService and webhooks can block other deletions.
    risk: leaves-objects
    source: [kubevirt/containerized-data-importer, pkg/operator/controller/controller.go]
    unchecked: [cleansUp]

- name: OpenTelemetry Operator
  workloads:
  - {kind: Deployment, namespace: opentelemetry-operator-system, name: opentelemetry-operator-controller-manager, labels: {app.kubernetes.io/name: opentelemetry-operator}}
  finalizers:
  - names: [opentelemetrycollector.opentelemetry.io/finalizer]
    kinds: {opentelemetry.io: [OpenTelemetryCollector]}
    cleansUp: deletes the collector's ClusterRoles and their bindings
    risk: leaves-objects
    source: [open-telemetry/opentelemetry-operator, internal/controllers/opentelemetrycollector_controller.go]

- name: RabbitMQ Cluster Operator
  workloads:
  - {kind: Deployment, namespace: rabbitmq-system, name: rabbitmq-cluster-operator, labels: {app.kubernetes.io/name: rabbitmq-cluster-operator}}
  unchecked: [namespace, name, labels]
  finalizers:
  - names: [deletion.finalizers.rabbitmqclusters.rabbitmq.com]
    kinds: {rabbitmq.com: [RabbitmqCluster]}
    cleansUp: lets the pods stop without waiting for a quorum
    caution: The garbage collector then deletes the brokers and their claims, and the pods may hang for their whole grace period.
    risk: data-loss
    source: [rabbitmq/cluster-operator, controllers/reconcile_finalizer.go]

- name: RabbitMQ Messaging Topology Operator
  workloads:
  - {kind: Deployment, namespace: rabbitmq-system, name: messaging-topology-operator, labels: {app.kubernetes.io/name: messaging-topology-operator}}
  unchecked: [namespace, name]
  finalizers:
  - names: ["deletion.finalizers.*.rabbitmq.com"]
    composed: true
    kinds: {rabbitmq.com: [Queue, Exchange, Binding, User, Permission, Vhost, Policy, Federation, Shovel]}
    deletes: the object in the broker, and a queue's messages
    risk: leaks-external
    source: [rabbitmq/messaging-topology-operator, controllers/utils.go]
    unchecked: [kinds]

- name: Zalando Postgres Operator
  workloads:
  - {kind: Deployment, name: postgres-operator, labels: {name: postgres-operator}}
  finalizers:
  - names: [postgres-operator.acid.zalan.do]
    kinds: {acid.zalan.do: [postgresql]}
    deletes: the database's pods, Services, Secrets and claims
    caution: If they have owner references, the garbage collector deletes them anyway.
    risk: data-loss
    source: [zalando/postgres-operator, pkg/cluster/cluster.go]

- name: Crunchy Postgres Operator
  workloads:
  - {kind: Deployment, namespace: postgres-operator, name: pgo, labels: {postgres-operator.crunchydata.com/control-plane: "*"}}
  unchecked: [name]
  finalizers:
  - names: [postgres-operator.crunchydata.com/finalizer]
    composed: true
    kinds: {postgres-operator.crunchydata.com: [PostgresCluster]}
    cleansUp: shuts the instances down in order
    caution: The garbage collector then deletes the database and its claims.
    risk: data-loss
    source: [CrunchyData/postgres-operator, internal/naming/annotations.go]
    unchecked: [cleansUp]

- name: Percona XtraDB Cluster Operator
  workloads:
  - {kind: Deployment, name: percona-xtradb-cluster-operator, labels: {app.kubernetes.io/name: percona-xtradb-cluster-operator}}
  unchecked: [labels]
  # Users add these to choose what a deletion removes. Percona's other operators share the domain.
  finalizers:
  - names: [percona.com/delete-pxc-pods-in-order, percona.com/delete-ssl, percona.com/delete-proxysql-pvc, percona.com/delete-pxc-pvc]
    composed: true
    kinds: {pxc.percona.com: [PerconaXtraDBCluster]}
    deletes: the certificates and the claims that the finalizer names
    risk: leaves-objects
    source: [percona/percona-xtradb-cluster-operator, pkg/naming/naming.go]
    unchecked: [kinds]
  - names: [percona.com/delete-backup]
    composed: true
    kinds: {pxc.percona.com: [PerconaXtraDBClusterBackup]}
    deletes: the backup in its storage
    risk: leaks-external
    source: [percona/percona-xtradb-cluster-operator, pkg/naming/naming.go]
    unchecked: [kinds]

- name: Cluster API
  workloads:
  - {kind: Deployment, namespace: capi-system, name: capi-controller-manager, labels: {cluster.x-k8s.io/provider: cluster-api}}
  - {kind: Deployment, namespace: capi-kubeadm-control-plane-system, name: capi-kubeadm-control-plane-controller-manager, labels: {cluster.x-k8s.io/provider: control-plane-kubeadm}}
  # Each infrastructure provider adds finalizers of its own, and is often the real blocker.
  finalizers:
  - names: [cluster.cluster.x-k8s.io, machine.cluster.x-k8s.io, machinepool.cluster.x-k8s.io, cluster.x-k8s.io/machinedeployment, cluster.x-k8s.io/machineset]
    kinds: {cluster.x-k8s.io: [Cluster, Machine, MachinePool, MachineDeployment, MachineSet]}
    removedBy: [capi-controller-manager]
    deletes: the machines and their infrastructure
    risk: leaks-external
    source: [kubernetes-sigs/cluster-api, "api/core/v1beta2/*_types.go"]
    unchecked: [deletes]
  - names: [kubeadm.controlplane.cluster.x-k8s.io]
    kinds: {controlplane.cluster.x-k8s.io: [KubeadmControlPlane]}
    removedBy: [capi-kubeadm-control-plane-controller-manager]
    deletes: the control plane's machines
    risk: leaks-external
    source: [kubernetes-sigs/cluster-api, api/controlplane/kubeadm/v1beta2/kubeadm_control_plane_types.go]
    unchecked: [deletes]
  - names: [machinedeployment.topology.cluster.x-k8s.io, machineset.topology.cluster.x-k8s.io]
    kinds: {cluster.x-k8s.io: [MachineDeployment, MachineSet]}
    removedBy: [capi-controller-manager]
    cleansUp: deletes templates that are no longer used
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
    deletes: the host's operating system and data
    risk: leaks-external
    source: [metal3-io/baremetal-operator, apis/metal3.io/v1alpha1/baremetalhost_types.go]

- name: Grafana Operator
  workloads:
  - {kind: Deployment, name: "grafana-operator*", labels: {app.kubernetes.io/name: grafana-operator}}
  unchecked: [name, labels]
  finalizers:
  - names: [operator.grafana.com/finalizer]
    kinds: {grafana.integreatly.org: ["*"]}
    cleansUp: deletes the dashboard, folder, data source or alert rule in Grafana
    risk: leaks-external
    source: [grafana/grafana-operator, controllers/controller_shared.go]
    unchecked: [kinds, cleansUp]

- name: VictoriaMetrics Operator
  workloads:
  - {kind: Deployment, namespace: vm, name: "*operator", labels: {app.kubernetes.io/name: victoria-metrics-operator}}
  finalizers:
  - names: [apps.victoriametrics.com/finalizer]
    kinds: {operator.victoriametrics.com: ["*"], apps: [Deployment, StatefulSet], "": [Service, ServiceAccount, Secret, ConfigMap], rbac.authorization.k8s.io: ["*"]}
    cleansUp: removes the same finalizer from the objects that it made
    risk: leaves-objects
    source: [VictoriaMetrics/operator, api/operator/v1beta1/vmextra_types.go]
    unchecked: [kinds, cleansUp]

- name: OLM
  # With a hosted control plane, it runs in the management cluster.
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: olm, name: olm-operator, labels: {app: olm-operator}}
  # On OpenShift the namespace is openshift-operator-lifecycle-manager.
  finalizers:
  - names: [operators.coreos.com/csv-cleanup]
    kinds: {operators.coreos.com: [ClusterServiceVersion]}
    cleansUp: deletes the CSV's ClusterRoles, their bindings and its webhook configurations
    caution: A webhook that is left can block other writes.
    risk: leaves-objects
    source: [operator-framework/operator-lifecycle-manager, pkg/controller/operators/olm/operator.go]

- name: OLM v1
  workloads:
  - {kind: Deployment, namespace: olmv1-system, name: operator-controller-controller-manager, labels: {control-plane: operator-controller-controller-manager}}
  - {kind: Deployment, namespace: olmv1-system, name: catalogd-controller-manager, labels: {control-plane: catalogd-controller-manager}}
  finalizers:
  - names: [olm.operatorframework.io/cleanup-unpack-cache, olm.operatorframework.io/cleanup-contentmanager-cache]
    kinds: {olm.operatorframework.io: [ClusterExtension]}
    removedBy: [operator-controller-controller-manager]
    cleansUp: drops the controller's caches
    caution: The garbage collector then deletes what the extension installed, including its CRDs and all their objects.
    risk: data-loss
    source: [operator-framework/operator-controller, internal/operator-controller/controllers/clusterextension_controller.go]
  - names: [olm.operatorframework.io/delete-server-cache]
    kinds: {olm.operatorframework.io: [ClusterCatalog]}
    removedBy: [catalogd-controller-manager]
    cleansUp: drops the served catalog
    risk: harmless
    source: [operator-framework/operator-controller, internal/catalogd/controllers/core/clustercatalog_controller.go]

- name: Compliance Operator
  workloads:
  - {kind: Deployment, namespace: openshift-compliance, name: compliance-operator, labels: {name: compliance-operator}}
  unchecked: [namespace]
  finalizers:
  - names: [scan.finalizers.compliance.openshift.io]
    kinds: {compliance.openshift.io: [ComplianceScan]}
    deletes: the scan's workloads, result ConfigMaps and raw results
    risk: leaves-objects
    source: [ComplianceAsCode/compliance-operator, pkg/apis/compliance/v1alpha1/compliancescan_types.go]
  - names: [suite.finalizers.compliance.openshift.io]
    kinds: {compliance.openshift.io: [ComplianceSuite]}
    cleansUp: deletes the suite's rerunner and its metric
    risk: leaves-objects
    source: [ComplianceAsCode/compliance-operator, pkg/apis/compliance/v1alpha1/compliancesuite_types.go]
  - names: [profilebundle.finalizers.compliance.openshift.io]
    kinds: {compliance.openshift.io: [ProfileBundle]}
    cleansUp: deletes the profile parser's workload
    risk: leaves-objects
    source: [ComplianceAsCode/compliance-operator, pkg/apis/compliance/v1alpha1/profilebundle_types.go]

- name: config-policy-controller
  workloads:
  - {kind: Deployment, namespace: open-cluster-management-agent-addon, name: config-policy-controller, labels: {name: config-policy-controller}}
  finalizers:
  - names: [policy.open-cluster-management.io/delete-related-objects]
    kinds: {policy.open-cluster-management.io: [ConfigurationPolicy]}
    deletes: the policy's objects, as its pruneObjectBehavior asks, which in hosted mode are in another cluster
    risk: leaks-external
    source: [open-cluster-management-io/config-policy-controller, controllers/configurationpolicy_controller.go]

- name: Kueue
  workloads:
  - {kind: Deployment, namespace: kueue-system, name: kueue-controller-manager, labels: {app.kubernetes.io/name: kueue}}
  # It also serves an APIService, v1beta1.visibility.kueue.x-k8s.io, which blocks namespaces while it is down.
  finalizers:
  - names: [kueue.x-k8s.io/resource-in-use]
    kinds: {kueue.x-k8s.io: [ClusterQueue, ResourceFlavor, AdmissionCheck, Workload]}
    cleansUp: waits until nothing uses the object
    risk: harmless
    inUse: true
    source: [kubernetes-sigs/kueue, apis/kueue/v1beta1/constants.go]
    unchecked: [kinds, cleansUp]
  - names: [kueue.x-k8s.io/managed]
    composed: true
    kinds: {"": [Pod]}
    cleansUp: protects the pod until its quota is accounted for
    risk: harmless
    source: [kubernetes-sigs/kueue, pkg/controller/jobs/pod/constants/constants.go]
    unchecked: [cleansUp]

- name: KServe
  workloads:
  - {kind: Deployment, namespace: kserve, name: kserve-controller-manager, labels: {control-plane: kserve-controller-manager}}
  finalizers:
  - names: [inferenceservice.finalizers]
    kinds: {serving.kserve.io: [InferenceService]}
    cleansUp: deletes the service's TrainedModels
    risk: leaves-objects
    source: [kserve/kserve, pkg/controller/v1beta1/inferenceservice/controller.go]

- name: Tigera Operator (Calico)
  workloads:
  - {kind: Deployment, namespace: tigera-operator, name: tigera-operator, labels: {name: tigera-operator}}
  unchecked: [namespace]
  finalizers:
  - names: [tigera.io/operator-cleanup, operator.tigera.io/installation-controller, operator.tigera.io/apiserver-controller, operator.tigera.io/whisker-controller, operator.tigera.io/guardian-controller, operator.tigera.io/goldmane-controller, operator.tigera.io/gatewayapi-controller]
    kinds: {operator.tigera.io: [Installation]}
    cleansUp: holds back the network plugin's deletion until Calico's own pods have stopped
    caution: The garbage collector then deletes calico-node, the cluster's network plugin, and no new pod gets a network.
    risk: outage
    source: [tigera/operator, pkg/render/finalizers.go]
  - names: [tigera.io/cni-protector]
    kinds: {"": [ServiceAccount], rbac.authorization.k8s.io: [ClusterRole, ClusterRoleBinding]}
    cleansUp: protects the network plugin's permissions until Calico's own pods have stopped
    risk: outage
    source: [tigera/operator, pkg/render/node.go]

- name: the CSI snapshot controller
  mayRunOutside: true
  workloads:
  - {kind: Deployment, namespace: kube-system, name: snapshot-controller, labels: {app.kubernetes.io/name: snapshot-controller}}
  unchecked: [kind, labels]
  # Older releases run a StatefulSet, and some providers run it outside the cluster. The content's finalizer belongs to the driver's sidecar.
  finalizers:
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-bound-protection, snapshot.storage.kubernetes.io/volumesnapshotcontent-bound-protection, groupsnapshot.storage.kubernetes.io/volumegroupsnapshot-bound-protection, groupsnapshot.storage.kubernetes.io/volumegroupsnapshotcontent-bound-protection]
    kinds: {snapshot.storage.k8s.io: [VolumeSnapshot, VolumeSnapshotContent], groupsnapshot.storage.k8s.io: [VolumeGroupSnapshot, VolumeGroupSnapshotContent]}
    deletes: the snapshot in the storage system, if its deletionPolicy is Delete
    risk: leaks-external
    source: [kubernetes-csi/external-snapshotter, pkg/utils/util.go]
  - names: [snapshot.storage.kubernetes.io/volumesnapshot-as-source-protection, snapshot.storage.kubernetes.io/volumesnapshot-in-group-protection, snapshot.storage.kubernetes.io/pvc-as-source-protection]
    kinds: {snapshot.storage.k8s.io: [VolumeSnapshot], "": [PersistentVolumeClaim]}
    cleansUp: protects the source of a snapshot or restore that is under way, or a member of a group
    risk: data-loss
    inUse: true
    source: [kubernetes-csi/external-snapshotter, pkg/utils/util.go]

- name: a CSI driver
  workloads: []
  # They run in each driver's controller pod. The PV's spec.csi.driver names the driver.
  finalizers:
  - names: [external-provisioner.volume.kubernetes.io/finalizer]
    kinds: {"": [PersistentVolume]}
    deletes: the disk, if the reclaim policy is Delete
    risk: leaks-external
    source: [kubernetes-sigs/sig-storage-lib-external-provisioner, controller/controller.go]
  - names: ["external-attacher/*"]
    kinds: {storage.k8s.io: [VolumeAttachment], "": [PersistentVolume]}
    cleansUp: detaches the disk from its node
    risk: leaks-external
    source: [kubernetes-csi/external-attacher, pkg/controller/util.go]

- name: a Gateway controller
  workloads: []
  # The class's spec.controllerName names the owner.
  finalizers:
  - names: [gateway-exists-finalizer.gateway.networking.k8s.io]
    kinds: {gateway.networking.k8s.io: [GatewayClass]}
    cleansUp: waits until no Gateway uses the class
    risk: leaves-objects
    inUse: true
    source: [kubernetes-sigs/gateway-api, apis/v1/gatewayclass_types.go]

- name: OpenShift etcd encryption
  workloads:
  - {kind: Deployment, namespace: openshift-kube-apiserver-operator, name: kube-apiserver-operator}
  mayRunOutside: true
  # With a hosted control plane, the API servers' operators run in another cluster.
  unchecked: [name]
  finalizers:
  - names: [encryption.apiserver.operator.openshift.io/deletion-protection]
    kinds: {"": [Secret]}
    cleansUp: protects the keys that etcd's data is encrypted with against an accidental delete
    risk: data-loss
    source: [openshift/library-go, pkg/operator/encryption/secrets/types.go]
    unchecked: [cleansUp, source]
