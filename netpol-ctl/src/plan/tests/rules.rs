//! Which policies are created, restored and deleted.

use outrigger_common::{Change, Controller, Level, Mode, Name, ObjectRef, kinds};
use serde_json::json;

use super::world::{World, context, random_entry};
use crate::{action::Edit, objects::policy::POLICIES, state::Key};

#[test]
fn the_label_and_the_ownership_annotation_say_whose_a_policy_is() {
    // Label, annotation; then the reason if set `a` declares the name, if it also adopts, and if it does not declare it.
    let cases = [
        ("a", "a/app/p", ["AsDeclared", "AsDeclared", "Undeclared"]),
        ("", "a/app/p", ["Drifted", "Drifted", ""]),
        ("b", "a/app/p", ["Drifted", "Drifted", "NotOurs"]),
        ("a", "", ["Drifted", "Drifted", "NotOurs"]),
        ("a", "a/other/p", ["Conflict", "Unmanaged", "NotOurs"]),
        ("a", "a/app/other", ["Conflict", "Unmanaged", "NotOurs"]),
        ("", "", ["Conflict", "Unmanaged", ""]),
        ("gone", "gone/app/p", ["Conflict", "Unmanaged", "Orphaned"]),
        ("paused", "paused/app/p", ["Conflict", "Conflict", ""]),
        ("invalid", "invalid/app/p", ["Conflict", "Conflict", ""]),
        ("elsewhere", "elsewhere/app/p", ["ConflictKept", "Unmanaged", "Kept"]),
    ];
    for (label, annotation, expected) in cases {
        let reasons = [(&["p"][..], false), (&["p"], true), (&[], true)].map(|(policies, adopt)| {
            let mut world = World::new();
            world.set("paused", &[], &json!({"suspend": true}));
            world.set("invalid", &[], &json!({"polices": []}));
            world.set("elsewhere", &["p"], &json!({"namespaceSelector": {"matchLabels": {"tier": "db"}}}));
            world.set("a", policies, &json!({"adopt": adopt}));
            world.policy("p", label, annotation);
            world.reasons("app").concat()
        });
        assert_eq!(reasons, expected, "label {label:?}, annotation {annotation:?}");
    }
}

#[test]
fn a_protected_namespace_has_to_be_named() {
    let key = "kubernetes.io/metadata.name";
    let expression =
        |operator, values| json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
    for namespace in ["kube-system", "openshift-dns", "own", "kubernetes-dashboard"] {
        let is_ordinary = namespace == "kubernetes-dashboard";
        let cases = [
            (json!({"matchLabels": {"tier": "app"}}), is_ordinary),
            (expression("Exists", json!([])), is_ordinary),
            (expression("NotIn", json!(["other"])), is_ordinary),
            (expression("DoesNotExist", json!([])), false),
            (expression("In", json!(["other", namespace])), true),
            (json!({"matchLabels": {key: namespace}}), true),
            (json!({"matchLabels": {key: namespace, "tier": null}}), false),
        ];
        for (selector, selected) in cases {
            let mut world = World::new();
            world.namespace(namespace, "app");
            world.set("a", &["p"], &json!({"namespaceSelector": selector}));
            assert_eq!(world.reasons(namespace) == ["Missing"], selected, "{namespace} by {selector}");
        }
    }
}

#[test]
fn repairs_come_first_and_a_conflict_postpones_the_deletes() {
    let mut world = World::new();
    world.set("a", &["m", "z"], &json!({}));
    world.policy("b", "a", "a/app/b");
    world.policy("z", "a", "");
    assert_eq!(world.reasons("app"), ["Drifted", "Missing", "Undeclared"]);
    world.policy("m", "", "");
    assert_eq!(world.reasons("app"), ["Conflict", "Drifted", "PruneHeld"]);
}

#[test]
fn a_deleted_policy_goes_back_to_the_set_that_had_it() {
    let mut world = World::new();
    world.policy("p", "b", "b/app/p");
    world.set("a", &["p"], &json!({}));
    world.set("b", &["p"], &json!({}));
    assert_eq!(world.reasons("app"), ["Conflict", "AsDeclared"]);
    world.state.observe_policy(Change::gone(ObjectRef::named(POLICIES, Name::namespaced("app", "p"))));
    assert_eq!(world.next_write().unwrap().set.name(), "b");
}

#[test]
fn no_status_is_written_until_every_namespace_is_planned_for_the_generation() {
    let mut world = World::new();
    world.namespace("other", "app");
    for _ in 0..2 {
        world.set("a", &[], &json!({}));
        world.reasons("app");
        assert!(world.plan(&Key::Set("a".into())).is_empty());
        world.reasons("other");
        assert_eq!(world.plan(&Key::Set("a".into()))[0].reason, "Status");
    }
}

#[test]
fn planning_every_key_takes_a_namespace_that_is_gone_out_of_the_status() {
    let mut world = World::new();
    world.set("a", &["p"], &json!({}));
    world.reasons("app");
    world
        .state
        .observe_namespace(Change::gone(ObjectRef::named(kinds::NAMESPACES.metadata_only(), Name::cluster("app"))));
    for key in world.state.keys() {
        world.plan(&key);
    }
    let rollup = world.state.rollups.get("a").unwrap();
    assert_eq!((rollup.is_complete(), rollup.total().namespaces), (true, 0));
    assert_eq!(world.state.keys(), [Key::Set("a".into())]);
}

/// Three policies and three sets. Also returns the set and name of each policy that may be deleted.
fn random_world(random: &mut fastrand::Rng) -> (World, Vec<(&'static str, &'static str)>) {
    let (mut world, names, sets) = (World::new(), ["p", "q", "r"], ["a", "b", "c"]);
    let mut deletable = Vec::new();
    for name in names {
        let [label, annotated] = [(); 2].map(|()| random.choice(["", "a", "b", "gone"]).unwrap());
        let place = random.choice(["app", "app", "other"]).unwrap();
        world.policy(
            name,
            label,
            &if annotated.is_empty() { String::new() } else { format!("{annotated}/{place}/{name}") },
        );
        deletable.extend((label == annotated && place == "app").then_some((label, name)));
    }
    for set in sets {
        let declared: Vec<_> = ["p", "q", "r", "s"].into_iter().filter(|_| random.bool()).collect();
        let entries: Vec<_> = declared.iter().map(|name| random_entry(random, name)).collect();
        let overrides = json!({
            "policies": entries,
            "adopt": random.bool(), "suspend": random.u8(..5) == 0, "onDeselect": random.choice(["Keep", "Delete"]),
            "namespaceSelector": {"matchLabels": {"tier": random.choice(["app", "app", "db"])}},
        });
        world.set(set, &[], &overrides);
    }
    (world, deletable)
}

#[test]
fn explaining_changes_no_decision() {
    let mut random = fastrand::Rng::with_seed(7);
    let mut compared = 0;
    for round in 0..200 {
        let (mut world, _) = random_world(&mut random);
        for key in world.state.keys() {
            let mode = random.choice([Mode::Run, Mode::DryRun, Mode::Check]).unwrap();
            let [quiet, explained] = [false, true].map(|explain| {
                let mut context = context().with_mode(mode);
                context.explain = explain;
                let findings = world.controller.plan(&world.state, &key, &context).into_iter();
                let decisions = findings.filter(|it| it.level != Level::Fine);
                decisions
                    .map(|it| (it.object, it.level, it.reason, it.due, it.blocked, format!("{:?}", it.action)))
                    .collect::<Vec<_>>()
            });
            assert_eq!(quiet, explained, "round {round}");
            compared += quiet.len();
            world.plan(&key);
        }
    }
    assert!(compared > 500, "only {compared} findings were compared");
}

#[test]
fn only_check_lists_each_policy_that_is_kept_or_orphaned() {
    let mut world = World::new();
    world.set("elsewhere", &["p"], &json!({"namespaceSelector": {"matchLabels": {"tier": "db"}}}));
    world.policy("p", "elsewhere", "elsewhere/app/p");
    world.policy("q", "gone", "gone/app/q");
    assert_eq!(world.reasons("app"), ["Orphaned", "Kept"]);
    assert!(
        world.controller.plan(&world.state, &Key::Namespace("app".into()), &context().with_mode(Mode::Run)).is_empty()
    );
}

#[test]
fn random_sets_converge_and_delete_only_their_own_policies() {
    let mut random = fastrand::Rng::with_seed(4);
    for round in 0..500 {
        let (mut world, deletable) = random_world(&mut random);
        let mut written = Vec::new();
        while let Some(write) = world.next_write() {
            let is_delete = matches!(write.edit, Edit::Delete(_));
            assert!(!is_delete || deletable.contains(&(write.set.name(), write.policy.name())), "round {round}");
            // A name may be freed by one set and then taken by another, but never written twice.
            let done = (write.policy.name().to_owned(), is_delete);
            assert!(!written.contains(&done), "round {round}: {write:?}");
            written.push(done);
            world.carry_out(write);
        }
        assert!(world.state.rollups.all().all(|(_, rollup)| rollup.total().pending == 0), "round {round}");
    }
}
