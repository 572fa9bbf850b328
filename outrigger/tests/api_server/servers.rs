//! API servers that throttle a user, or whose lists have no resourceVersion.

use std::{collections::BTreeSet, sync::Mutex};

use testkit::{Cluster, Verdict, json};

use crate::{as_admin, causes, each, read_json};

/// A terminating namespace that waits for one ConfigMap.
fn stuck_namespace(cluster: &Cluster) -> String {
    let namespace = cluster.namespace("servers");
    let metadata = json!({"namespace": namespace.name, "name": "settings", "finalizers": ["example.com/cleanup"]});
    let map = cluster.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    namespace.delete();
    map.delete();
    format!("namespace/{}", namespace.name)
}

#[test]
fn a_throttled_read_is_sent_again_and_never_becomes_a_cause() {
    let cluster = Cluster::fresh();
    let (target, proxy) = (stuck_namespace(&cluster), cluster.proxy());
    let outrigger = as_admin(&cluster).via(&proxy);
    let why = || read_json(&outrigger, &["why", &target]).1;
    let expected = causes(&why());

    let seen = Mutex::new(BTreeSet::new());
    proxy.intercept(move |request| {
        if seen.lock().unwrap().insert(request.path.clone()) { Verdict::Throttle(0) } else { Verdict::Pass }
    });
    let tree = why();
    assert_eq!((causes(&tree), &tree["notChecked"]), (expected.clone(), &json!([])));

    proxy.intercept(|request| {
        let is_refused = request.resource == "podtemplates" || request.path == "/apis/autoscaling/v2";
        if is_refused { Verdict::Throttle(0) } else { Verdict::Pass }
    });
    let tree = why();
    assert_eq!(causes(&tree), expected);
    assert!(tree["notChecked"].to_string().contains("keeps throttling this user"), "{tree}");
}

#[test]
fn a_list_needs_no_resource_version_but_has_to_be_a_list() {
    let cluster = Cluster::fresh();
    let proxy = cluster.proxy();
    let cases = [
        (r#"{"kind": "PartialObjectMetadataList", "metadata": {}, "items": null}"#, "Checked"),
        (r#"{"items": []}"#, "NotChecked"),
    ];
    for (body, status) in cases {
        proxy.intercept(move |it| if it.resource == "podtemplates" { Verdict::Text(200, body) } else { Verdict::Pass });
        let (_, report) = read_json(&as_admin(&cluster).via(&proxy), &["check", "--only=deletions"]);
        assert_eq!(each(&report["clusters"][0]["checks"], "status"), [status], "{report}");
    }
}

#[test]
fn a_healthy_cluster_with_finished_jobs_passes_in_a_few_lines() {
    let cluster = Cluster::fresh();
    cluster.create_all(
        (0..4).map(|it| testkit::fixtures::jobs::Job::new("default", &format!("done-{it}")).succeeded(7200).0),
    );
    let finished = as_admin(&cluster).output(&["check"]);
    let table = &finished.stdout;
    assert!(finished.code == 0 && table.lines().count() <= 14 && table.contains("4 info"), "{table}");
    assert!(!table.contains("OLM") && !table.contains("not installed"), "{table}");
}
