//! The real binary on a real API server.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test reports trouble by panicking")]

mod dumps;
mod fleet;
mod permissions;

use testkit::{Cluster, Finished, Launcher, Value};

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

/// One field of each item of a list.
fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap_or_default()).collect()
}
