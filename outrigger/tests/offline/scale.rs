//! Large clusters get the answers that small ones do, and the limits are kept.

use std::{fs::File, time::Instant};

use testkit::{
    Value,
    fixtures::large::{self, NOW},
    json,
};

use crate::{check, deleted, folder, list, namespace, object, with};

fn findings(objects: impl IntoIterator<Item = Value>, only: &str) -> Vec<Value> {
    let dump = folder(&[("dump.json", list(objects))]);
    let ran = check(dump.path(), &["--assume-complete", "--as-of", NOW, "--only", only, "-o=json"]);
    serde_json::from_value(serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0]["findings"].take())
        .unwrap()
}

#[test]
fn the_namespaces_that_wait_for_one_operator_are_one_finding() {
    let [finding] = findings(large::outage(200), "deletions").try_into().unwrap();
    assert_eq!(finding["reason"], "ControllerDown");
    assert!(finding["message"].as_str().unwrap().ends_with("and 38 more"), "{finding}");
}

#[test]
fn among_many_instances_of_an_operator_each_namespace_has_its_own() {
    let rbac = "rbac.authorization.k8s.io/v1";
    let rule = json!({"apiGroups": ["example.com"], "resources": ["widgets", "widgets/status"], "verbs": ["update"]});
    let shared_role =
        with(with(object(rbac, "ClusterRole", "widgets"), "rules", json!([rule])), "metadata.namespace", Value::Null);
    let tenants = (0..60).flat_map(|number| {
        let name = format!("tenant-{number:02}");
        let grant =
            with(object(rbac, "RoleBinding", "widgets"), "roleRef", json!({"kind": "ClusterRole", "name": "widgets"}));
        let operator = large::deployment(&name, "widget-operator", &large::template("widget-operator"));
        let mut objects = vec![deleted(object("example.com/v1", "Widget", "blue"), "example.com/cleanup")];
        objects.push(with(grant, "subjects", json!([{"kind": "ServiceAccount", "name": "default"}])));
        objects
            .extend((number != 57).then(|| if number == 59 { with(operator, "status", json!({})) } else { operator }));
        let moved = objects.into_iter().map(|it| with(with(it, "metadata.namespace", &*name), "metadata.uid", ""));
        moved.chain([namespace(&name)]).collect::<Vec<_>>()
    });
    let findings = findings(tenants.chain([shared_role]), "deletions");
    assert_eq!(findings.len(), 60);
    for finding in findings {
        let (home, detail) = (finding["namespace"].as_str().unwrap(), finding["detail"].to_string());
        let (reason, words) = match home {
            "tenant-57" => ("ControllerUnknown", "So could at least 18 more.".to_owned()),
            "tenant-59" => ("ControllerDown", format!("in namespace {home} has")),
            _ => ("ControllerRunning", format!("in namespace {home} is ready")),
        };
        assert!(finding["reason"] == reason && detail.contains(&words), "{home}: {} {detail}", finding["reason"]);
    }
}

#[test]
fn the_timeout_ends_a_check_that_only_computes() {
    let dump = folder(&[("dump.json", list(large::outage(1000)))]);
    let started = Instant::now();
    let whole = check(dump.path(), &["--as-of", NOW]);
    let (needed, started) = (started.elapsed(), Instant::now());
    let cut = check(dump.path(), &["--as-of", NOW, "--timeout=1s"]);
    assert!(!whole.stdout.contains("timed out") && needed.as_secs() >= 2, "{needed:?} is too quick to cut short");
    assert!(cut.code == 2 && format!("{}{}", cut.stdout, cut.stderr).contains("timed out after 1s"), "{}", cut.stdout);
    assert!(started.elapsed() < needed);
}

#[test]
fn a_file_beyond_the_limit_for_a_stream_is_refused_from_its_size() {
    let files = folder(&[("namespaces.json", list([namespace("ci")]))]);
    let path = files.path().join("dump.json");
    File::create(&path).unwrap().set_len(9 << 30).unwrap();
    check(&path, &[]).assert_refused("limit of 8 GiB");
    let ran = check(files.path(), &["--assume-complete"]);
    assert!(ran.code == 2 && ran.stdout.contains("dump.json: it is larger than the limit of 8 GiB"), "{}", ran.stdout);
}
