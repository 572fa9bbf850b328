//! What is ours to restore and to delete, and what is not.

use testkit::{
    Value,
    fixtures::network_policies::{
        MANAGED_AS, PolicySet, SET_LABEL, allow_port, copy_policy, create_policy, deny_all, move_to_tier, policies_in,
        policy, wait_for_reason, wait_until_ready,
    },
    json, wait_eq,
};

use crate::{policy_writes, scene::Scene};

#[test]
fn edits_and_deletes_are_undone() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let set = PolicySet::new(name).policy("a", deny_all()).policy("b", deny_all()).apply(cluster);
    wait_until_ready(&set);
    let edits = [
        ("a", json!({"spec": {"ingress": [{}]}})),
        ("a", json!({"spec": {"podSelector": {"matchLabels": {"no": "pod"}}, "policyTypes": ["Egress"]}})),
        ("b", json!({"metadata": {"labels": null}})),
        ("b", json!({"metadata": {"annotations": null}})),
    ];
    let view = |name| {
        ["/spec", "/metadata/labels", "/metadata/annotations"].map(|at| policy(cluster, &namespace, name).field(at))
    };
    let declared = |it| [deny_all(), json!({SET_LABEL: name}), json!({MANAGED_AS: format!("{name}/{namespace}/{it}")})];
    for (edited, edit) in edits {
        policy(cluster, &namespace, edited).patch(edit);
        wait_eq(|| view(edited), declared(edited));
    }
    policy(cluster, &namespace, "a").delete();
    wait_eq(|| view("a"), declared("a"));
    assert_eq!(policy(cluster, &namespace, "a").field("/metadata/ownerReferences"), Value::Null);
    wait_eq(|| scene.policy_writes().len(), 7);
}

#[test]
fn keys_that_the_set_drops_are_removed_and_other_keys_stay() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let deny = policy(cluster, &scene.tenant().name, "deny");
    let [ours, theirs] = ["o", "t"].map(|letter| letter.repeat(50_000));
    let declare = |labels: Value, annotations: Value| {
        let entry = json!({"name": "deny", "labels": labels, "annotations": annotations, "spec": deny_all()});
        wait_until_ready(&PolicySet::new(name).with("policies", json!([entry])).apply(cluster));
    };
    declare(json!({"team": "a", "old": "x"}), json!({"note": ours}));
    assert_eq!(deny.field("/metadata/annotations/note"), ours);
    deny.patch(json!({"metadata": {"labels": {"theirs": "y"}, "annotations": {"theirs": theirs}}}));
    assert_eq!(scene.findings_in(&deny.namespace), [""; 0]);

    declare(json!({"team": "b"}), json!({}));
    assert_eq!(deny.field("/metadata/labels"), json!({SET_LABEL: name, "team": "b", "theirs": "y"}));
    let place = format!("{name}/{}/deny", deny.namespace);
    let annotations = json!({MANAGED_AS: place, "outrigger.dev/declared-labels": "team", "theirs": theirs});
    assert!(deny.field("/metadata/annotations") == annotations);
    scene.assert_quiet();
    assert_eq!(scene.policy_writes(), ["create deny", "patch deny"]);
}

#[test]
fn only_a_policy_that_the_set_created_there_is_deleted_and_only_after_its_replacement() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let home = scene.tenant().name;
    wait_until_ready(&PolicySet::new(name).policy("old", deny_all()).apply(cluster));
    let (original, abroad) = (policy(cluster, &home, "old"), cluster.namespace(name));
    copy_policy(cluster, &original, &abroad.name, "old");
    copy_policy(cluster, &original, &home, "copy");
    create_policy(cluster, &home, "labelled", json!({"labels": {SET_LABEL: name}}), deny_all());

    let set = PolicySet::new(name).policy("replacement", deny_all()).apply(cluster);
    wait_until_ready(&set);
    move_to_tier(&abroad, name);
    wait_eq(|| policies_in(cluster, &abroad.name), ["old", "replacement"]);
    let at_home: Vec<_> = scene.writes().into_iter().filter(|write| write.namespace == home).collect();
    assert_eq!(policy_writes(&at_home), ["create old", "create replacement", "delete old"]);
    assert_eq!(scene.findings_in(&abroad.name), [""; 0]);
    assert!(cluster.event_reasons(&set).contains(&"NetworkPolicyDeleted".to_owned()));
}

#[test]
fn policies_outlive_their_set_and_their_selection_until_told_otherwise() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let [staying, leaving] = [(); 2].map(|()| scene.tenant());
    let manifest = PolicySet::new(name).policy("deny", deny_all());
    let set = manifest.apply(cluster);
    wait_until_ready(&set);

    move_to_tier(&leaving, "none");
    wait_eq(|| set.field("/status/selectedNamespaces"), 1);
    assert_eq!(scene.findings_in(&leaving.name), ["deny Kept"]);
    set.delete();
    assert_eq!(scene.findings_in(&staying.name), ["deny Orphaned"]);
    assert_eq!(scene.policy_writes(), ["create deny"; 2]);

    wait_until_ready(&manifest.with("onDeselect", json!("Delete")).apply(cluster));
    assert_eq!(scene.policy_writes()[2..], ["delete deny"]);
    assert_eq!(policies_in(cluster, &staying.name), ["deny"]);
    wait_until_ready(&PolicySet::new(name).apply(cluster));
    assert_eq!(scene.policy_writes()[2..], ["delete deny"; 2]);
}

#[test]
fn someone_elses_policy_is_a_conflict_until_it_is_adopted() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let theirs = create_policy(cluster, &namespace, "deny", json!({"labels": {"theirs": "y"}}), allow_port(80));
    let manifest = PolicySet::new(name).policy("deny", deny_all()).policy("web", allow_port(443));
    let set = manifest.apply(cluster);
    wait_for_reason(&set, "Conflict");
    wait_eq(|| scene.policy_writes(), ["create web"]);
    let message = "it exists already, and no set manages it; delete it, or set adopt: true";
    let failure = json!({"namespace": namespace, "name": "deny", "reason": "Conflict", "message": message});
    assert_eq!(set.field("/status/failures"), json!([failure]));

    manifest.with("adopt", json!(true)).apply(cluster);
    wait_until_ready(&set);
    assert_eq!([theirs.field("/spec"), theirs.field("/metadata/labels/theirs")], [deny_all(), json!("y")]);
    assert_eq!(set.field("/status/failures"), json!([]));
}

#[test]
fn two_sets_never_overwrite_each_other_even_if_both_adopt() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let shared = policy(cluster, &scene.tenant().name, "shared");
    let [first, second] = [("a", 1), ("b", 2)].map(|(suffix, port)| {
        let set = PolicySet::new(&format!("{name}-{suffix}")).policy("shared", allow_port(port));
        set.with("namespaceSelector", json!({"matchLabels": {"tier": name}})).with("adopt", json!(true)).apply(cluster)
    });
    wait_until_ready(&first);
    assert!(wait_for_reason(&second, "Conflict").contains(&first.name));
    scene.assert_quiet();
    assert_eq!(scene.policy_writes(), ["create shared"]);

    first.delete();
    wait_until_ready(&second);
    assert_eq!(shared.field("/spec"), allow_port(2));
}
