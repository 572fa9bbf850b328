//! A running operator is relinked to its Subscription. The CSV of one that needs a reinstall is backed up and deleted.

use super::{Stage, say};
use crate::{
    fixtures::olm::{self, Scene, V1},
    json, wait_eq,
};

pub(super) fn show(stage: &Stage) {
    let cluster = &stage.cluster;
    olm::install_crds(cluster);
    let running_operator = Scene::orphan("operators", "Succeeded").healthy_neighbour().accusing(V1, "foo", &[V1]);
    for scene in [running_operator, Scene::broken_orphan("broken-operator")] {
        cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": scene.namespace}}));
        scene.create(cluster);
    }
    let [relinked, reinstalled] = ["operators", "broken-operator"].map(|name| olm::subscription(cluster, name, "foo"));
    let [kept, deleted] = ["operators", "broken-operator"].map(|name| olm::csv(cluster, name, V1));
    let deployment = olm::create_deployment(cluster, &deleted);
    let kept_version = kept.field("/metadata/resourceVersion");
    let columns = "custom-columns=NAMESPACE:.metadata.namespace,KIND:.kind,NAME:.metadata.name,\
                   INSTALLED:.status.installedCSV,PHASE:.status.phase";
    let show_operators = || stage.kubectl(&["get", "subscriptions,clusterserviceversions", "-A", "-o", columns]);

    say(
        "OLM installed foo in two namespaces, and lost the race to record that. Nothing there upgrades now, not even bar.",
    );
    show_operators();
    let message = r#"jsonpath={.status.conditions[?(@.type=="ResolutionFailed")].message}"#;
    stage.kubectl(&["get", "subscription", "bar", "-n", "operators", "-o", message]);
    let home = stage.controller.install().namespace;
    let flags = ["--grace", "2s", "--backup-namespace", &home];
    stage.check(&[&flags[..], &["--verbose"]].concat());

    say("The delete ends once the garbage collector knows OLM's new CRDs, which can take 30 s.");
    let running = stage.run(&flags);
    wait_eq(|| cluster.event_reasons(&relinked), ["Relinked"]);
    wait_eq(|| cluster.event_reasons(&reinstalled), ["CsvDeleted", "Nudged"]);
    running.stop();
    assert_eq!(relinked.field("/status/installedCSV"), V1);
    assert_eq!(kept.field("/metadata/resourceVersion"), kept_version, "the running operator was touched");
    assert!(!deleted.exists(), "the broken CSV is still there");
    assert!(deployment.exists(), "the operator's Deployment went with its CSV");
    assert_eq!(olm::backups(cluster, &home, "broken-operator").len(), 1);
    say("The foo that runs is linked again, with no downtime. The other one lost its ServiceAccount, so its CSV is \
         saved and deleted for OLM to reinstall. Its Deployment stays.");
    show_operators();
    stage.kubectl(&["get", "configmaps", "-n", &home, "-l", "outrigger.dev/csv-backup-of=broken-operator"]);
    stage.kubectl(&["get", "deployments", "-n", "broken-operator"]);
    say("No OLM runs here, so the CSV is not back. After five minutes, AwaitingReinstall would become a Warning.");
    stage.check(&["-n", "broken-operator"]);
}
