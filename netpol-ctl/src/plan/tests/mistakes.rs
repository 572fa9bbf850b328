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
