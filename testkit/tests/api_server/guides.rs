//! The commands in the README and the guides print what those pages show.

use std::path::Path;

use testkit::{
    Cluster,
    fixtures::{
        compliance::{self, scan, scanner},
        deletions::{dead_node, pod_on},
        jobs::Job,
        kubeconfig::{Context, kubeconfig},
        olm::{self, Scene, V1},
    },
    guide, json, wait_until,
};

/// A Subscription that lost its CSV, old Jobs, a hung scan, and a namespace whose pod is on a dead node.
fn stage_faults(cluster: &Cluster) {
    let [.., shop] = ["ci", "databases", "openshift-compliance", "shop"]
        .map(|name| cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})));
    let mut node = dead_node("worker-3");
    node["status"]["conditions"][0]["message"] = "Kubelet stopped posting node status.".into();
    cluster.create(node);
    let pod = cluster.create(pod_on("worker-3", "shop", "db-0"));
    shop.delete();

    olm::install_crds(cluster);
    Scene::orphan("databases", "Succeeded").healthy_neighbour().accusing(V1, "foo", &[V1]).create(cluster);
    cluster.create_all((1..=40).map(|number| Job::new("ci", &format!("build-{number}")).succeeded(7200).0));
    compliance::install_crds(cluster);
    scan("openshift-compliance", "cis").in_phase("RUNNING").create(cluster);
    scanner("openshift-compliance", "cis", None).evicted(900).create(cluster);
    wait_until("the pod to be deleted", || pod.field("/metadata/deletionTimestamp").is_string());
}

#[test]
fn each_command_prints_what_its_page_shows() {
    let cluster = Cluster::fresh();
    let contexts = kubeconfig(&cluster, &[Context::new("prod")]);
    let use_prod = ["--kubeconfig", &contexts, "config", "use-context", "prod"];
    cluster.kubectl(&use_prod);
    let follow = |name: &str| guide::follow(Path::new(&contexts), &format!("docs/guides/{name}.md"));

    stage_faults(&cluster);
    // These come first, so that the pod's grace period has passed when a page asks about it.
    let mut differences = ["install", "upgrade", "monitoring"].map(follow).concat();
    differences += &guide::follow(Path::new(&contexts), "README.md");
    differences += &["check-a-cluster", "stuck-namespace", "stuck-subscription", "hung-scan"].map(follow).concat();
    assert!(differences.is_empty(), "the pages do not show what these commands print:\n\n{differences}");
}
