//! A change requeues every key whose plan it alters, and few others.

use std::collections::BTreeSet;

use fastrand::Rng;
use outrigger_common::{Change, Name, ObjectRef, kinds};
use serde_json::{Value, json};

use super::world::{NAMESPACE_WATCH, World, random_entry};
use crate::{action::Action, api::SETS, objects::set::rules_in_force, state::Key};

const NAMESPACES: [&str; 4] = ["app", "b", "c", "d"];
const TIERS: [&str; 3] = ["app", "db", "web"];

fn random_selector(random: &mut Rng) -> Value {
    let (key, values) = (random.choice(["tier", "team"]), [(); 2].map(|()| random.choice(TIERS)));
    match random.choice(["Labels", "In", "NotIn", "Exists", "DoesNotExist"]).unwrap() {
        "Labels" => json!({"matchLabels": {key.unwrap(): values[0], "tier": values[1]}}),
        operator @ ("In" | "NotIn") => {
            json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]})
        }
        operator => json!({"matchExpressions": [{"key": key, "operator": operator}]}),
    }
}

fn change_something(world: &mut World, random: &mut Rng) {
    let (namespace, set) = (random.choice(NAMESPACES).unwrap(), random.choice(["a", "b", "c"]).unwrap());
    match random.u8(..8) {
        0 => {
            let gone = Change::gone(ObjectRef::named(kinds::NAMESPACES.metadata_only(), Name::cluster(namespace)));
            world.woken.extend(world.state.observe_namespace(gone));
        }
        1 => {
            let gone = Change::gone(ObjectRef::stored(SETS, Name::cluster(set), "uid", "1"));
            world.woken.extend(world.state.observe_set(gone));
        }
        2 => world.namespace(namespace, random.choice(TIERS).unwrap()),
        3 => {
            let labels = json!({"tier": random.choice(TIERS), "team": random.choice(TIERS)});
            world.observe(NAMESPACE_WATCH, json!({"metadata": {"name": namespace, "labels": labels}}));
        }
        4 => world.policy("p", set, &format!("{set}/app/p")),
        _ => {
            let policies = [random.choice(["p", "q"]).unwrap(), set].map(|name| random_entry(random, name));
            let spec = json!({
                "namespaceSelector": random_selector(random), "policies": policies,
                "suspend": random.u8(..6) == 0, "adopt": random.bool(), "onDeselect": random.choice(["Keep", "Delete"]),
            });
            world.set(set, &[], &spec);
        }
    }
}

/// Plans a key, and carries out its first write. Returns whether there was one.
fn step(world: &mut World, key: &Key) -> bool {
    let write = world.plan(key).into_iter().find_map(|finding| match finding.action {
        Some(Action::Write(write)) => Some(write),
        _ => None,
    });
    write.map(|write| world.carry_out(write)).is_some()
}

fn totals(world: &World) -> Vec<String> {
    let rollups = world.state.rollups.all();
    let totals = rollups.map(|(set, it)| format!("{set}: {:?} {:?}", it.total(), it.missing_labels));
    totals.collect()
}

#[test]
fn planning_only_the_requeued_keys_leaves_nothing_to_do_and_every_count_correct() {
    let (mut random, mut writes) = (Rng::with_seed(9), 0);
    for round in 0..60 {
        let mut world = World::new();
        for _ in 0..30 {
            for _ in 0..random.u8(1..4) {
                change_something(&mut world, &mut random);
            }
            while let Some(key) = world.woken.pop_first() {
                writes += usize::from(step(&mut world, &key));
            }
            let incremental = totals(&world);
            for namespace in NAMESPACES {
                assert!(
                    !step(&mut world, &Key::Namespace(namespace.into())),
                    "round {round}: {namespace} was not woken"
                );
            }
            assert_eq!(incremental, totals(&world), "round {round}");
            // Without the index.
            for set in world.state.sets.readable() {
                let selects = |(name, labels): &(&std::sync::Arc<str>, &crate::api::Labels)| {
                    rules_in_force(&set).is_some_and(|rules| rules.selects(name, labels, "own"))
                };
                let rollup = world.state.rollups.get(set.name()).unwrap();
                let selected = world.state.namespaces.iter().filter(selects).count();
                assert_eq!(
                    (rollup.is_complete(), rollup.total().namespaces as usize),
                    (true, selected),
                    "round {round}"
                );
            }
        }
    }
    assert!(writes > 1000, "only {writes} writes");
}

#[test]
fn with_a_set_for_each_namespace_a_change_touches_only_its_own() {
    let selector = |name: &str| json!({"namespaceSelector": {"matchLabels": {"tier": "app", "kubernetes.io/metadata.name": name}}});
    for sets_come_first in [true, false] {
        let mut world = World::new();
        let names: Vec<_> = (0..50).map(|number| format!("n{number}")).collect();
        for is_set in [sets_come_first, !sets_come_first] {
            for name in &names {
                if is_set { world.set(name, &["p"], &selector(name)) } else { world.namespace(name, "app") }
            }
        }
        // While nothing is known, one set may be filed under the label that all of them share.
        assert!(world.state.sets_in("n7").len() <= 2);
        while let Some(key) = world.woken.pop_first() {
            step(&mut world, &key);
        }
        world.set("n7", &["q"], &selector("n7"));
        assert_eq!(world.woken, BTreeSet::from([Key::Namespace("n7".into()), Key::Set("n7".into())]));
    }
}
