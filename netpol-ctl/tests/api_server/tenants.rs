//! One set for many tenants.

use testkit::{
    Object, Value,
    fixtures::network_policies::{
        MANAGED_AS, PolicySet, SET_LABEL, create_policy, deny_all, policies_in, policy, tenant, wait_until_ready,
    },
    json, tools, wait_eq,
};

use crate::{controller, example, scene::Scene};

fn label(namespace: &Object, key: &str, value: Option<&str>) {
    namespace.patch(json!({"metadata": {"labels": {key: value}}}));
}

#[test]
fn the_same_tenant_example_follows_each_relabel_and_is_then_silent() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let (blue, unlabelled) = (scene.tenant(), scene.tenant());
    label(&blue, "tenant", Some("blue"));
    let policies = tools::yaml(&example("same-tenant"))[0]["spec"]["policies"].clone();
    let set = PolicySet::new(name).with("policies", policies).with("onDeselect", json!("Delete")).apply(cluster);
    wait_until_ready(&set);
    let second_peer = |namespace: &Object| {
        policy(cluster, &namespace.name, "allow-same-tenant")
            .field("/spec/ingress/0/from/1/namespaceSelector/matchLabels")
    };
    assert_eq!([second_peer(&blue), second_peer(&unlabelled)], [json!({"tenant": "blue"}), Value::Null]);
    assert_eq!(set.field("/status/missingLabels"), json!([{"namespace": unlabelled.name, "labels": ["tenant"]}]));

    label(&unlabelled, "tenant", Some("green"));
    label(&blue, "monitoring", Some("off"));
    wait_eq(|| second_peer(&unlabelled), json!({"tenant": "green"}));
    wait_eq(|| policies_in(cluster, &blue.name), ["allow-same-tenant"]);
    let status = || ["missingLabels", "desiredPolicies", "readyPolicies"].map(|it| set.field(&format!("/status/{it}")));
    wait_eq(status, [Value::Null, json!(3), json!(3)]);
    wait_eq(|| cluster.event_reasons(&set).len(), 6);
    scene.assert_quiet();
}

#[test]
fn a_preview_prints_one_diff_for_the_namespaces_that_share_it() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let tenants = ["blue", "blue", "green"].map(|tenant| {
        let namespace = scene.tenant();
        label(&namespace, "tenant", Some(tenant));
        namespace.name
    });
    let peer = json!({"namespaceSelector": {"matchLabels": {"tenant": "$(namespace.labels.tenant)"}}});
    let set = PolicySet::new(name).policy("deny", deny_all()).policy("own", json!({"ingress": [{"from": [peer]}]}));
    let table = &controller(cluster).stdin(set.0.to_string()).output(&["check", "-f", "-"]).stdout;
    let headings: Vec<_> = table.lines().filter(|line| line.starts_with("NetworkPolicy ")).collect();
    assert_eq!(headings.len(), 3, "{table}");
    assert!(headings[0].starts_with("NetworkPolicy deny in 3 namespaces ("), "{table}");
    assert!(headings.contains(&&*format!("NetworkPolicy {}/own:", tenants[2])), "{table}");
    assert_eq!(table.matches(&format!(r#"managed-as":"{name}/<namespace>/"#)).count(), 2, "{table}");
}

#[test]
fn a_namespace_that_leaves_the_set_is_closed_to_its_former_tenant() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let (leaving, earlier) = (scene.tenant(), tenant(cluster, "none"));
    label(&leaving, "tenant", Some("blue"));
    let spec = |tenant: &[&str]| {
        let peers = tenant.iter().map(|it| json!({"namespaceSelector": {"matchLabels": {"tenant": it}}}));
        json!({"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"from": peers.collect::<Value>()}]})
    };
    // As version 0.2.0 wrote it, with no record of where its peers came from.
    let metadata = json!({
        "labels": {SET_LABEL: name},
        "annotations": {MANAGED_AS: format!("{name}/{}/own", earlier.name), "note": "n".repeat(500)},
    });
    let unrecorded = create_policy(cluster, &earlier.name, "own", metadata.clone(), spec(&["shared", "blue"]));
    let set = PolicySet::new(name).policy("own", spec(&["shared", "$(namespace.labels.tenant)"])).apply(cluster);
    wait_until_ready(&set);
    assert_eq!(unrecorded.field("/spec"), spec(&["shared"]));
    assert_eq!(unrecorded.field("/metadata/annotations"), metadata["annotations"]);

    let recorded = policy(cluster, &leaving.name, "own");
    assert_eq!(recorded.field("/spec"), spec(&["shared", "blue"]));
    leaving.patch(json!({"metadata": {"labels": {"tier": null, "tenant": "green"}}}));
    wait_eq(|| recorded.field("/spec"), spec(&["shared"]));
    wait_eq(|| set.field("/status/leftoverPolicies"), 2);
    assert_eq!(scene.findings_in(&leaving.name), ["own Kept"]);
}
