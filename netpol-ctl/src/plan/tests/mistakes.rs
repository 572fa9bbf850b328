//! Selectors that are too wide or match nothing, and policies that have an owner.

use serde_json::{Value, json};

use super::world::{POLICY_WATCH, World};
use crate::{api::Status, state::Key};

fn selecting(tier: &str, on_deselect: &str) -> Value {
    json!({"namespaceSelector": {"matchLabels": {"tier": tier}}, "onDeselect": on_deselect})
}

#[test]
fn leftovers_get_one_warning_and_one_write_even_if_the_crd_drops_their_count() {
    let crds: [fn(&mut Status); 2] = [|_| {}, |status| status.leftover_policies = None];
    for (crd, count) in crds.into_iter().zip([json!(2), Value::Null]) {
        let mut world = World::new();
        world.policy("p", "a", "a/app/p");
        world.policy("q", "a", "a/app/q");
        world.set("a", &["p", "q"], &selecting("db", "Keep"));
        let warnings = world.record_status(crd).unwrap();
        assert!(
            matches!(&warnings[..], [only] if only.starts_with("2 policies are left over") && only.contains("such as app."))
        );
        assert_eq!(world.last_set["status"]["leftoverPolicies"], count);
        assert_eq!(world.last_set["status"]["conditions"][0]["status"], "True");
        assert_eq!(world.record_status(crd), None);

        world.namespace("db", "db");
        assert_eq!(world.record_status(crd), Some(Vec::new()), "another change to the status is no cause to warn");
    }
}

#[test]
fn a_selector_that_is_changed_to_match_nothing_deletes_nothing() {
    let ways_out: [fn(&mut World); 2] =
        [|world| world.namespace("other", "ap"), |world| world.set("a", &[], &selecting("ap", "Delete"))];
    for way_out in ways_out {
        let mut world = World::new();
        world.policy("p", "a", "a/app/p");
        world.set("a", &["p"], &selecting("ap", "Delete"));
        world.record_status(|_| {}).unwrap();
        assert_eq!(world.last_set["status"]["conditions"][0]["reason"], "NothingSelected");
        assert_eq!(world.reasons("app"), ["NothingSelected"]);
        world.woken.clear();
        way_out(&mut world);
        assert!(world.woken.contains(&Key::Namespace("app".into())));
        assert_eq!(world.reasons("app"), ["Deselected"]);
    }
}

#[test]
fn the_last_namespace_to_be_relabelled_still_loses_its_policies() {
    let mut world = World::new();
    world.policy("p", "a", "a/app/p");
    world.set("a", &["p"], &selecting("app", "Delete"));
    world.record_status(|_| {}).unwrap();
    world.namespace("app", "none");
    assert_eq!(world.reasons("app"), ["Deselected"]);
}

#[test]
fn an_owner_reference_is_removed_from_a_policy_that_is_adopted_or_is_ours_already() {
    for (labels, reason) in [(json!({}), "Unmanaged"), (json!({"outrigger.dev/policy-set": "a"}), "Drifted")] {
        let mut world = World::new();
        world.set("a", &["p"], &json!({"adopt": true}));
        let annotations = if reason == "Drifted" { json!({"outrigger.dev/managed-as": "a/app/p"}) } else { json!({}) };
        let owners = json!([{"kind": "Cache", "name": "main", "uid": "1"}]);
        let metadata = json!({"namespace": "app", "name": "p", "labels": labels, "annotations": annotations, "ownerReferences": owners});
        world.observe(POLICY_WATCH, json!({"metadata": metadata, "spec": {"policyTypes": ["Ingress"]}}));
        assert_eq!(world.reasons("app"), [reason]);
        let write = world.next_write().unwrap();
        let removal = r#"- metadata.ownerReferences: [{"kind":"Cache","name":"main"}]"#;
        assert!(write.edit.diff(write.policy.key()).lines().any(|line| line == removal));
        world.carry_out(write);
        assert_eq!(world.reasons("app"), ["AsDeclared"]);
    }
}

#[test]
fn a_policy_stays_while_its_replacement_selects_no_namespace() {
    let replace = |world: &mut World, key: &str| {
        let replacement = json!({"name": "deny-v2", "namespaceSelector": {"matchLabels": {key: "app"}}, "spec": {}});
        world.set("a", &[], &json!({"policies": [replacement, {"name": "dns", "spec": {}}]}));
    };
    let mut world = World::new();
    world.policy("deny", "a", "a/app/deny");
    world.policy("dns", "a", "a/app/dns");
    replace(&mut world, "teir");
    world.record_status(|_| {}).unwrap();
    assert_eq!(world.last_set["status"]["conditions"][0]["reason"], "NothingSelected");
    assert_eq!(world.reasons("app"), ["AsDeclared", "NothingSelected"]);
    replace(&mut world, "tier");
    assert_eq!(world.reasons("app"), ["AsDeclared", "Missing", "Undeclared"]);
}

#[test]
fn the_status_allows_for_a_leftover_in_a_namespace_that_the_set_still_selects() {
    let mut world = World::new();
    world.policy("p", "a", "a/app/p");
    let exempting = json!({"name": "p", "namespaceSelector": {"matchLabels": {"strict": "true"}}, "spec": {}});
    world.set("a", &[], &json!({"policies": [exempting]}));
    world.record_status(|_| {}).unwrap();
    let message = world.last_set["status"]["conditions"][0]["message"].as_str().unwrap();
    assert!(message.ends_with("the set's or the policy's own namespaceSelector leaves out"), "{message}");
}
