//! The real binary on a real API server.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test reports trouble by panicking")]

mod admission;
mod dumps;
mod fixes;
mod fleet;
mod impact;
mod installs;
mod leftovers;
mod permissions;
mod previews;
mod requests;
mod roles;
mod serve;
mod servers;
mod truth;
mod uninstall;
mod unstick;
mod why;

use std::sync::LazyLock;

use testkit::{Cluster, Finished, Launcher, Value, guide::Terminal, wait_eq};

const BINARY: &str = env!("CARGO_BIN_EXE_outrigger");

fn as_admin(cluster: &Cluster) -> Launcher {
    cluster.controller(BINARY).as_admin()
}

/// Runs a command that must not write, and parses its output.
#[track_caller]
fn read_json(outrigger: &Launcher, args: &[&str]) -> (Finished, Value) {
    let finished = outrigger.output(&[args, &["-o=json"]].concat());
    assert_eq!(finished.writes(), []);
    let output = serde_json::from_str(&finished.stdout).unwrap();
    (finished, output)
}

/// The causes in a tree, from the top down.
fn causes(tree: &Value) -> Vec<String> {
    let below = tree["blockers"].as_array().unwrap().iter().flat_map(causes);
    [tree["cause"].as_str().unwrap().to_owned()].into_iter().chain(below).collect()
}

/// Waits until `outrigger why` shows these causes below the object itself.
#[track_caller]
fn wait_for_causes(outrigger: &Launcher, args: &[&str], expected: &[&str]) {
    wait_eq(|| causes(&read_json(outrigger, &[&["why"], args].concat()).1).split_off(1), expected);
}

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}

/// A control plane that runs Jobs and frees claims and pods, and has no garbage collector. Older API servers have no
/// ValidatingAdmissionPolicy, and other names for these controllers.
fn with_more_controllers() -> Option<Cluster> {
    const CONTROLLERS: &str = "deployment-controller,replicaset-controller,resourcequota-controller,job-controller,\
        persistentvolumeclaim-protection-controller,pod-garbage-collector-controller";
    static CLUSTER: LazyLock<Cluster> = LazyLock::new(|| Cluster::fresh_with(CONTROLLERS));
    (testkit::tools::minor_version() >= 30).then(|| CLUSTER.clone())
}

/// The tree of `outrigger why`, once it has these causes, from the object itself down.
#[track_caller]
fn tree_with(cluster: &Cluster, args: &[&str], expected: &[&str]) -> Value {
    let tree = || read_json(&as_admin(cluster), &[&["why"], args].concat()).1;
    wait_eq(|| causes(&tree()), expected);
    tree()
}

/// Runs the command that a tree prints first, which is the deepest one.
#[track_caller]
fn run_fix(cluster: &Cluster, tree: &Value) {
    let chain = std::iter::successors(Some(tree), |above| above["blockers"].get(0));
    let fixes = chain.filter(|node| node["advice"].is_string()).map(|node| node["fix"].as_str().unwrap());
    let words = shlex::split(fixes.last().unwrap()).unwrap();
    assert_eq!(words[0], "kubectl");
    // The context is named for the kubeconfig that the command was given.
    cluster.kubectl(
        &words[1..].iter().map(String::as_str).filter(|word| !word.starts_with("--context=")).collect::<Vec<_>>(),
    );
}

/// Runs a printed line in a shell, on the cluster of the test.
#[track_caller]
fn run_line(cluster: &Cluster, line: &Value) {
    Terminal::new(cluster.kubeconfig()).prepare(line.as_str().unwrap());
}
