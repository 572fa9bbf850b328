//! A label without a value, as in `team:`, never widens a selector.

use testkit::{
    Value,
    fixtures::network_policies::{PolicySet, policies_in, policy, wait_for_reason, wait_until_ready},
    json,
};

use crate::scene::Scene;

fn manifest(name: &str) -> PolicySet {
    let (one, two) = (json!({"matchLabels": {"team": "a"}}), json!({"matchLabels": {"tier": name, "team": "a"}}));
    let from = json!([{"namespaceSelector": one}, {"podSelector": two}, {"namespaceSelector": {}, "podSelector": one}]);
    let entry =
        json!({"name": "p", "namespaceSelector": two, "spec": {"podSelector": one, "ingress": [{"from": from}]}});
    PolicySet::new(name).with("namespaceSelector", two).with("policies", json!([entry]))
}

fn send(scene: &Scene, command: &[&str], set: &Value) {
    scene.cluster.try_kubectl(&[command, &["-f", "-"]].concat(), &set.to_string()).unwrap();
}

fn team_namespace(scene: &Scene) -> String {
    let namespace = scene.tenant();
    namespace.patch(json!({"metadata": {"labels": {"team": "a"}}}));
    namespace.name
}

#[test]
fn a_client_side_apply_that_drops_a_label_makes_the_set_invalid() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = team_namespace(scene);
    let (valid, set) = (manifest(name).0, cluster.object_of(&manifest(name).0));
    let places = [
        "spec.namespaceSelector",
        "spec.policies[0].namespaceSelector",
        "spec.policies[0].spec.podSelector",
        "spec.policies[0].spec.ingress[0].from[1].podSelector",
    ];
    // The first creates the set, and the others update it.
    for place in places {
        let mut emptied = valid.clone();
        let pointer = format!("/{}/matchLabels/team", place.replace(['.', '['], "/").replace(']', ""));
        *emptied.pointer_mut(&pointer).unwrap() = Value::Null;
        send(scene, &["apply"], &emptied);
        assert!(wait_for_reason(&set, "InvalidSpec").starts_with(&format!("{place}.matchLabels.team: has no value")));
        send(scene, &["apply"], &valid);
        wait_until_ready(&set);
    }
    assert_eq!(scene.policy_writes(), ["create p"]);
    assert_eq!(
        policy(cluster, &namespace, "p").field("/spec/ingress"),
        valid["spec"]["policies"][0]["spec"]["ingress"]
    );
}

/// Helm upgrades a custom resource with a merge patch, which leaves no record of the label.
#[test]
fn the_api_server_refuses_a_peer_that_has_lost_its_only_label() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    for (direction, peers, selector) in [
        ("ingress", "from", "namespaceSelector"),
        ("ingress", "from", "podSelector"),
        ("egress", "to", "namespaceSelector"),
        ("egress", "to", "podSelector"),
    ] {
        let with = |value| PolicySet::new(name).policy("p", json!({direction: [{peers: [{selector: value}]}]})).0;
        send(scene, &["apply"], &with(json!({})));
        let emptied = with(json!({"matchLabels": {"team": null}}));
        let patch = json!({"spec": emptied["spec"]}).to_string();
        for command in [&["apply", "-f", "-"][..], &["patch", "netpolset", name, "--type=merge", "-p", &patch]] {
            let refusal = cluster.try_kubectl(command, &emptied.to_string()).unwrap_err();
            assert!(
                refusal.contains(&format!("{peers}[0].{selector}.matchLabels in body should have at least 1")),
                "{refusal}"
            );
        }
    }
}

#[test]
fn removing_the_label_from_the_file_resolves_it_without_a_new_generation() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let with = |labels| PolicySet::new(name).policy("p", json!({"podSelector": {"matchLabels": labels}})).0;
    let set = cluster.object_of(&with(json!({})));
    send(scene, &["apply"], &with(json!({"app": "web", "team": null})));
    wait_for_reason(&set, "InvalidSpec");
    send(scene, &["apply"], &with(json!({"app": "web"})));
    wait_until_ready(&set);
    assert_eq!((set.field("/metadata/generation"), policies_in(cluster, &namespace)), (json!(1), vec!["p".to_owned()]));
}

#[test]
fn a_label_that_is_stored_without_a_value_asks_for_the_empty_one() {
    for command in [&["create"][..], &["create", "--save-config"], &["apply", "--server-side"]] {
        let scene @ Scene { cluster, name, .. } = &Scene::served();
        let namespace = team_namespace(scene);
        let (mut set, peer) = (manifest(name).0, "/spec/ingress/0/from/0/namespaceSelector/matchLabels");
        *set.pointer_mut(&format!("/spec/policies/0{peer}/team")).unwrap() = Value::Null;
        send(scene, command, &set);
        wait_until_ready(&cluster.object_of(&set));
        assert_eq!(policy(cluster, &namespace, "p").field(peer), json!({"team": ""}), "{command:?}");
    }
}
