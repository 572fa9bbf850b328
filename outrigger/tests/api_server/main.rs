//! The real binary on a real API server.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test reports trouble by panicking")]

mod dumps;
mod fleet;
mod impact;
mod installs;
mod permissions;
mod roles;
mod unstick;
mod why;

use testkit::{Cluster, Finished, Launcher, Value, wait_eq};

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
