//! The install manifests of 24 public operators, which `UPSTREAM_OPERATORS` names if they are at hand.

use std::{collections::BTreeSet, env, fs, path::Path};

use testkit::{Value, json};

use super::{Installs, Variant, finalizers, is_workload, score, stuck};
use crate::{NOW, check, folder, list, namespace, with};

/// The owners and the field managers are model-labelled. No operator was run.
const FINALIZERS: &str = "
arc autoscalingrunnerset.actions.github.com/finalizer AutoscalingRunnerSet.actions.github.com arc-gha-rs-controller manager
argo-cd resources-finalizer.argocd.argoproj.io Application.argoproj.io argocd-application-controller kubectl-client-side-apply
aws-load-balancer-controller service.k8s.aws/resources Service aws-load-balancer-controller controller
aws-load-balancer-controller elbv2.k8s.aws/resources TargetGroupBinding.elbv2.k8s.aws aws-load-balancer-controller controller
cert-manager acme.cert-manager.io/finalizer Challenge.acme.cert-manager.io cert-manager cert-manager-challenges
chaos-mesh chaos-mesh/records PodChaos.chaos-mesh.org chaos-controller-manager chaos-controller-manager
clickhouse-operator finalizer.clickhouseinstallation.altinity.com ClickHouseInstallation.clickhouse.altinity.com clickhouse-operator clickhouse-operator
cloudnative-pg cnpg.io/deleteDatabase Database.postgresql.cnpg.io cnpg-controller-manager manager
external-secrets externalsecrets.external-secrets.io/externalsecret-cleanup ExternalSecret.external-secrets.io external-secrets external-secrets
flink-kubernetes-operator flinkdeployments.flink.apache.org/finalizer FlinkDeployment.flink.apache.org flink-kubernetes-operator fabric8-kubernetes-client
fluent-operator fluentbit.fluent.io FluentBit.fluentbit.fluent.io fluent-operator manager
flux finalizers.fluxcd.io Kustomization.kustomize.toolkit.fluxcd.io kustomize-controller kustomize-controller
grafana-operator operator.grafana.com/finalizer GrafanaDashboard.grafana.integreatly.org grafana-operator v5
keda finalizer.keda.sh ScaledObject.keda.sh keda-operator keda
kuberay-operator ray.io/rayjob-finalizer RayJob.ray.io kuberay-operator kuberay-operator
longhorn longhorn.io Volume.longhorn.io longhorn-manager longhorn-manager
mariadb-operator database.k8s.mariadb.com/finalizer Database.k8s.mariadb.com mariadb-operator mariadb-operator
mysql-operator mysql.oracle.com/cluster InnoDBCluster.mysql.oracle.com mysql-operator OpenAPI-Generator
mysql-operator mysql.oracle.com/membership Pod mysql-operator OpenAPI-Generator
percona-mongodb percona.com/delete-psmdb-pods-in-order PerconaServerMongoDB.psmdb.percona.com percona-server-mongodb-operator kubectl-client-side-apply
postgres-operator postgres-operator.acid.zalan.do postgresql.acid.zalan.do postgres-operator postgres-operator
rabbitmq-cluster-operator deletion.finalizers.rabbitmqclusters.rabbitmq.com RabbitmqCluster.rabbitmq.com rabbitmq-cluster-operator manager
redis-operator redisClusterFinalizer RedisCluster.redis.redis.opstreelabs.in redis-operator operator
rook cephcluster.ceph.rook.io CephCluster.ceph.rook.io rook-ceph-operator rook
rook ceph.rook.io/disaster-protection Secret rook-ceph-operator rook
snapshot-controller snapshot.storage.kubernetes.io/volumesnapshot-bound-protection VolumeSnapshot.snapshot.storage.k8s.io snapshot-controller snapshot-controller
snapshot-controller snapshot.storage.kubernetes.io/pvc-as-source-protection PersistentVolumeClaim snapshot-controller snapshot-controller
tailscale-operator tailscale.com/finalizer Service operator operator
tailscale-operator tailscale.com/finalizer Connector.tailscale.com operator operator
";

fn installs() -> Option<Installs> {
    let folder = env::var_os("UPSTREAM_OPERATORS")?;
    Some(serde_json::from_slice(&fs::read(Path::new(&folder).join("manifests.json")).unwrap()).unwrap())
}

#[test]
fn no_answer_is_wrong_among_real_operators() {
    let Some(installs) = installs() else { return };
    let scores = [Variant::AsPublished, Variant::Renamed, Variant::WithoutHints].map(|variant| {
        // Outside the catalogue, a finalizer under kubernetes.io counts as Kubernetes' own.
        let mut finalizers = finalizers(FINALIZERS);
        finalizers.retain(|it| variant != Variant::WithoutHints || !it.name.contains(".kubernetes.io/"));
        let score = score(&installs, &finalizers, variant);
        println!("{variant:?}: {score:#?}");
        score.wrong.is_empty() && score.unsure.len() <= 8
    });
    assert_eq!(scores, [true; 3]);
}

#[test]
fn real_operators_that_are_all_installed_have_no_leftovers() {
    let Some(installs) = installs() else { return };
    let all = finalizers(FINALIZERS);
    let ready =
        |it: &Value| if is_workload(it) { with(it.clone(), "status", json!({"readyReplicas": 1})) } else { it.clone() };
    let held = all.iter().enumerate().map(|(number, finalizer)| {
        let object = with(stuck(&installs, finalizer, Variant::AsPublished), "metadata.deletionTimestamp", Value::Null);
        with(object, "metadata.name", format!("object-{number}"))
    });
    let objects: Vec<_> =
        installs.values().flatten().filter(|it| it["kind"] != "Namespace").map(ready).chain(held).collect();
    let namespaces: BTreeSet<_> = objects.iter().filter_map(|it| it["metadata"]["namespace"].as_str()).collect();
    let dump = folder(&[("dump.json", list(namespaces.into_iter().map(namespace).chain(objects.iter().cloned())))]);
    let ran = check(dump.path(), &["--only=leftovers", "--assume-complete", "--as-of", NOW, "--fail-on=info"]);
    assert_eq!(ran.code, 0, "{}", ran.stdout);
}
