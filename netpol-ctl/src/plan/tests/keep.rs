//! Which policies stay after a change to their set, and what they then allow.

use fastrand::Rng;
use serde_json::{Value, json};

use super::world::{NAMESPACE_WATCH, POLICY_WATCH, World, random_entry};

/// An entry whose name says what it is, such as `deny-ingress-web-elsewhere`.
fn entry(name: &str) -> Value {
    let types: Vec<_> = ["Ingress", "Egress"].into_iter().filter(|it| name.contains(&it.to_lowercase())).collect();
    let mut spec = json!({"policyTypes": types});
    for direction in types.iter().filter(|_| name.starts_with("allow")) {
        spec[direction.to_lowercase()] = json!([{"ports": [{"port": 53}]}]);
    }
    spec["podSelector"] = json!(name.contains("web").then(|| json!({"matchLabels": {"app": "web"}})));
    let elsewhere = json!({"matchLabels": {"kubernetes.io/metadata.name": "other"}});
    json!({"name": name, "spec": spec, "namespaceSelector": name.ends_with("elsewhere").then_some(elsewhere)})
}

#[test]
fn a_removed_policy_stays_where_its_replacement_is_missing() {
    // The policy that is removed, the entries that the set then has, and whether the policy stays.
    let cases: [(_, &[_], _); 12] = [
        ("deny-ingress", &["deny-ingress-elsewhere"], true),
        ("allow-ingress", &["deny-egress-elsewhere"], true),
        ("deny-ingress-egress", &["allow-egress", "deny-ingress-egress-elsewhere"], true),
        ("deny-ingress", &["allow-ingress", "deny-ingress-elsewhere"], true),
        ("deny-ingress", &["deny-ingress-web", "deny-ingress-elsewhere"], true),
        ("allow-ingress", &["allow-egress", "allow-ingress-elsewhere"], true),
        ("deny-ingress", &[], false),
        ("deny-ingress", &["allow-egress"], false),
        ("deny-ingress", &["deny-ingress-v2", "allow-ingress-elsewhere"], false),
        ("deny-egress", &["deny-ingress", "allow-ingress-elsewhere"], false),
        ("deny-ingress-web", &["deny-ingress", "deny-ingress-elsewhere"], false),
        ("allow-ingress", &["deny-ingress", "allow-ingress-elsewhere"], false),
    ];
    for (removed, remaining, stays) in cases {
        for on_deselect in ["Keep", "Delete"] {
            let mut world = World::new();
            world.namespace("other", "app");
            for names in [&[removed], remaining] {
                let policies: Vec<_> = names.iter().map(|name| entry(name)).collect();
                world.set("a", &[], &json!({"policies": policies, "onDeselect": on_deselect}));
                world.settle();
            }
            let stays = stays && on_deselect == "Keep";
            let leftovers = world.state.rollups.get("a").unwrap().total().leftover;
            let found = (world.specs().contains_key(removed), leftovers);
            assert_eq!(found, (stays, stays.into()), "{removed} to {remaining:?} with {on_deselect}");
        }
    }
}

#[test]
fn no_series_of_changes_takes_a_namespaces_last_policy() {
    let (mut random, mut deletes) = (Rng::with_seed(11), 0);
    for round in 0..200 {
        let mut world = World::new();
        world.namespace("other", "db");
        let selector = json!({"matchExpressions": [{"key": "tier", "operator": "In", "values": ["app", "db"]}]});
        for _ in 0..8 {
            let names = random.choose_multiple(["p", "q", "r", "s"], 2);
            let policies: Vec<_> = names[random.usize(..2)..].iter().map(|it| random_entry(&mut random, it)).collect();
            world.set("a", &[], &json!({"policies": policies, "namespaceSelector": selector}));
            world.namespace("app", random.choice(["app", "app", "db", "none"]).unwrap());
            while let Some(write) = world.next_write() {
                deletes += usize::from(write.edit.spec().is_none());
                world.carry_out(write);
                assert!(!world.specs().is_empty(), "round {round}");
            }
        }
    }
    assert!(deletes > 200, "only {deletes} deletes");
}

fn peer(key: &str, value: &str) -> Value {
    json!({"namespaceSelector": {"matchLabels": {key: value}}})
}

fn label(world: &mut World, labels: &Value) {
    world.observe(NAMESPACE_WATCH, json!({"metadata": {"name": "app", "labels": labels}}));
}

fn declare(world: &mut World, name: &str, spec: &Value) {
    world.set("a", &[], &json!({"policies": [{"name": name, "spec": spec}]}));
}

/// Leaves the policy `p` with only the label and the ownership annotation.
fn forget_derived_peers(world: &mut World) {
    let metadata = json!({
        "namespace": "app", "name": "p",
        "labels": {"outrigger.dev/policy-set": "a"}, "annotations": {"outrigger.dev/managed-as": "a/app/p"},
    });
    world.observe(POLICY_WATCH, json!({"metadata": metadata, "spec": world.specs()["p"]}));
}

#[test]
fn a_kept_policy_loses_the_peers_of_a_label_that_changed_and_gains_none() {
    let (tenant, team) = (peer("k", "$(namespace.labels.tenant)"), peer("k", "$(namespace.labels.team)"));
    let fixed = [peer("k", "shared"), peer("k", "$(namespace.name)")];
    let declared = json!({"ingress": [{"from": [tenant, fixed[0], fixed[1], team]}], "egress": [{"to": [tenant]}]});
    let cases = [
        (json!({"tenant": "blue", "team": "x"}), &["blue", "shared", "app", "x"][..]),
        (json!({"team": "x"}), &["shared", "app", "x"]),
        (json!({"tenant": "green", "team": "x"}), &["shared", "app", "x"]),
        (json!({"tenant": "", "team": "y"}), &["shared", "app"]),
    ];
    for (labels, values) in cases {
        for has_record in [true, false] {
            let mut world = World::new();
            label(&mut world, &json!({"tier": "app", "tenant": "blue", "team": "x"}));
            declare(&mut world, "p", &declared);
            world.settle();
            if !has_record {
                forget_derived_peers(&mut world);
            }
            let from: Vec<_> = values.iter().map(|value| peer("k", value)).collect();
            let mut expected =
                json!({"podSelector": {}, "policyTypes": ["Ingress", "Egress"], "ingress": [{"from": from}]});
            if values.contains(&"blue") {
                expected["egress"] = json!([{"to": [peer("k", "blue")]}]);
            }
            for labels in [&labels, &json!({"tenant": "blue", "team": "x"})] {
                label(&mut world, labels);
                world.settle();
                assert_eq!((&world.specs()["p"], world.reasons("app")), (&expected, vec!["Kept"]), "{labels}");
            }
        }
    }
}

#[test]
fn a_policy_loses_those_peers_after_its_entry_is_gone_and_while_its_delete_waits() {
    for (tier, reasons) in
        [("none", &["LabelChanged", "Kept"][..]), ("app", &["LabelChanged", "Missing", "Undeclared"])]
    {
        let mut world = World::new();
        label(&mut world, &json!({"tier": "app", "tenant": "blue"}));
        declare(&mut world, "p", &json!({"ingress": [{"from": [peer("tenant", "$(namespace.labels.tenant)")]}]}));
        world.settle();
        declare(&mut world, "renamed", &json!({}));
        label(&mut world, &json!({"tier": tier}));
        assert_eq!(world.reasons("app"), reasons);
        let write = world.next_write().unwrap();
        world.carry_out(write);
        assert_eq!(world.specs()["p"], json!({"podSelector": {}, "policyTypes": ["Ingress"]}));
    }
}
