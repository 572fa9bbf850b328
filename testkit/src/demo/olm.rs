//! A running operator is relinked to its Subscription. So is one that lacks a ServiceAccount, which is then reported.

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
    let subscriptions = ["operators", "broken-operator"].map(|name| olm::subscription(cluster, name, "foo"));
    let csvs = ["operators", "broken-operator"].map(|name| olm::csv(cluster, name, V1));
    let versions = || csvs.each_ref().map(|csv| csv.field("/metadata/resourceVersion"));
    let before = versions();
    let columns = "custom-columns=NAMESPACE:.metadata.namespace,KIND:.kind,NAME:.metadata.name,\
                   INSTALLED:.status.installedCSV,PHASE:.status.phase";
    let show_operators = || stage.kubectl(&["get", "subscriptions,clusterserviceversions", "-A", "-o", columns]);

    say(
        "OLM installed foo in two namespaces, and lost the race to record that. Nothing there upgrades now, not even bar.",
    );
    show_operators();
    let message = r#"jsonpath={.status.conditions[?(@.type=="ResolutionFailed")].message}"#;
    stage.kubectl(&["get", "subscription", "bar", "-n", "operators", "-o", message]);
    stage.check(&["--grace", "2s", "--verbose"]);

    let running = stage.run(&["--grace", "2s"]);
    for subscription in &subscriptions {
        wait_eq(|| subscription.field("/status/installedCSV"), V1);
    }
    running.stop();
    assert_eq!(versions(), before, "an operator was touched");
    say("Both are linked again, with no downtime.");
    show_operators();
    say("One of them has also lost its ServiceAccount. A reinstall can do harm, so that is left to you.");
    stage.check(&["-n", "broken-operator", "--grace", "0s"]);
}
