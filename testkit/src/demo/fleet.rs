//! One command checks two clusters, of which one is down.

use std::path::Path;

use super::{say, transcript};
use crate::{
    Cluster,
    control_plane::free_port,
    fixtures::{
        jobs::Job,
        kubeconfig::{Context, kubeconfig},
        olm::{self, Scene},
    },
    json,
};

pub(super) fn show(cluster: &Cluster, binary: &Path) {
    let namespaces = ["ci", "databases"]
        .map(|name| cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})));
    olm::install_crds(cluster);
    Scene::orphan("databases", "Succeeded").create(cluster);
    cluster.create_all((1..=40).map(|number| Job::new("ci", &format!("build-{number}")).succeeded(7200).0));
    let down = Context::new("staging").server(&format!("127.0.0.1:{}", free_port()));
    let contexts = kubeconfig(cluster, &[Context::new("prod"), down]);

    say("The kubeconfig has two contexts. prod has two faults, and staging is down.");
    let args = ["check", "--all-contexts"];
    let finished = cluster.controller(binary).as_admin().env("KUBECONFIG", &contexts).output(&args);
    transcript("outrigger", &args, &finished.stdout);
    assert_eq!(finished.code, 1);
    assert!(["LinkLost", "40 × Job", "not checked"].iter().all(|words| finished.stdout.contains(words)));
    for namespace in namespaces {
        namespace.delete();
    }
    olm::subscription(cluster, "databases", "foo").wait_until_gone();
    olm::csv(cluster, "databases", olm::V1).wait_until_gone();
}
