//! The real binary on snapshots. These tests need no control plane.
#![allow(clippy::unwrap_used, clippy::indexing_slicing, reason = "a test reports trouble by panicking")]

mod ages;
mod archives;
mod coverage;
mod crowds;
mod gathers;
mod golden;
mod impact;
mod impact_manifests;
mod installs;
mod jobs;
mod leaks;
mod owners;
mod report;
mod scale;
mod scans;
mod settings;
mod subscriptions;
mod usage;
mod why;

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;
use testkit::{Value, fixtures::jobs::Job, json, tools};

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

/// Sees no kubeconfig, and runs among the committed snapshots.
fn command(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_outrigger"));
    command.env_clear().env("KUBECONFIG", "no-such-kubeconfig");
    command.current_dir(tools::repo("outrigger/tests/snapshots")).args(args);
    command
}

fn run(command: &mut Command) -> Ran {
    run_with_input(command, b"")
}

fn run_with_input(command: &mut Command, input: &[u8]) -> Ran {
    let output = tools::output(command, input);
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ran { code: output.status.code().unwrap(), stdout, stderr }
}

fn check(path: &Path, flags: &[&str]) -> Ran {
    run(command(&["check", "--from"]).arg(path).args(flags))
}

/// The exit code, and the one cluster of `check --only jobs -o json`.
fn check_jobs(path: &Path, flags: &[&str]) -> (i32, Value) {
    let ran = check(path, &[&["--only=jobs", "-o=json"], flags].concat());
    assert_eq!(ran.stderr, "");
    (ran.code, serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0].take())
}

fn folder(files: &[(&str, impl AsRef<[u8]>)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (path, content) in files {
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    folder
}

/// As `kubectl get -o json` prints it.
fn list(items: impl IntoIterator<Item = Value>) -> String {
    json!({"apiVersion": "v1", "items": items.into_iter().collect::<Value>(), "kind": "List"}).to_string()
}

fn namespace(name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}})
}

fn old_job(name: &str) -> Value {
    Job::new("ci", name).metadata("managedFields", json!([{"manager": "kubectl-create"}])).succeeded(30 * 86400).0
}

impl Ran {
    #[track_caller]
    fn assert_refused(&self, words: &str) {
        assert_eq!((self.code, self.stdout.as_str()), (2, ""), "{}", self.stderr);
        assert!(self.stderr.contains(words), "{}", self.stderr);
    }
}

const DELETED: &str = "2026-03-01T12:00:00Z";
const NOW: &str = "2026-03-01T13:00:00Z";

/// `why -o json`, an hour after [`DELETED`], on a cluster of these objects and the namespace `shop`.
fn why(target: &str, objects: &[Value], flags: &[&str]) -> Value {
    let has_namespace = objects.iter().any(|object| object["kind"] == "Namespace");
    let dump =
        folder(&[("dump.json", list(objects.iter().cloned().chain((!has_namespace).then(|| namespace("shop")))))]);
    let ran =
        run(command(&["why", target, "-n=shop", "-o=json", "--as-of", NOW, "--from"]).arg(dump.path()).args(flags));
    assert_eq!(ran.code, 0, "{}", ran.stderr);
    serde_json::from_str(&ran.stdout).unwrap()
}

/// The causes below the root, from the top down.
fn causes(tree: &Value) -> Vec<&str> {
    let below = tree["blockers"].as_array().unwrap().iter();
    below.flat_map(|blocker| [blocker["cause"].as_str().unwrap()].into_iter().chain(causes(blocker))).collect()
}

/// An object in `shop`, whose UID is its name.
fn object(api_version: &str, kind: &str, name: &str) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": "shop", "name": name, "uid": name}})
}

fn deleted(object: Value, finalizer: &str) -> Value {
    with(with(object, "metadata.deletionTimestamp", DELETED), "metadata.finalizers", json!([finalizer]))
}

/// Sets the field at a path with dots.
fn with(mut object: Value, path: &str, value: impl Into<Value>) -> Value {
    let field = path.split('.').fold(&mut object, |parent, key| match key.parse::<usize>() {
        Ok(index) => &mut parent[index],
        Err(_) => &mut parent[key],
    });
    *field = value.into();
    object
}
