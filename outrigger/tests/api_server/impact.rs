//! `outrigger impact` on a cluster.

use testkit::{
    Cluster,
    fixtures::network_policies::{PolicySet, allow_port, deployment_manifest, tenant},
    json, unique,
};

use crate::{BINARY, as_admin, each, read_json};

#[test]
fn it_previews_a_set_without_a_write_and_names_what_it_may_not_read() {
    let (cluster, tier) = (Cluster::shared(), unique("tier"));
    let namespace = tenant(&cluster, &tier).name;
    cluster.create_all(["web", "db"].map(|name| deployment_manifest(&namespace, name)));
    let set = PolicySet::new(&tier).policy("only-80", allow_port(80)).0.to_string();

    let (finished, report) = read_json(&as_admin(&cluster).stdin(set.clone()), &["impact", "-f", "-"]);
    assert_eq!((finished.code, &report["notChecked"]), (1, &json!([])));
    let rows = report["changes"].as_array().unwrap();
    let from_outside = rows.iter().find(|row| each(&row["sources"], "cidr") == ["0.0.0.0/0", "::/0"]).unwrap();
    assert_eq!(each(&from_outside["destinations"], "name"), ["db", "web"]);
    assert_eq!(from_outside["after"], json!([{"protocol": "TCP", "port": 80, "endPort": 80}]));

    let reading = |resources: &[&str]| {
        let rules = json!([{"apiGroups": ["*"], "resources": resources, "verbs": ["list"]}]);
        cluster.controller(BINARY).account(cluster.account_with_cluster_role(rules)).stdin(set.clone())
    };
    let limited = reading(&["namespaces", "networkpolicies", "networkpolicysets", "deployments"]);
    let (finished, report) = read_json(&limited, &["impact", "-f", "-", "--fail-on=opens"]);
    let gaps = report["notChecked"].to_string();
    assert!(finished.code == 2 && gaps.contains("cannot read pods") && !gaps.contains("cilium"), "{gaps}");
    reading(&["namespaces", "deployments"]).output(&["impact", "-f", "-"]).assert_refused(&["networkpolicies"]);
}
