use outrigger_common::{Context, Name};
use serde_json::json;

use super::world::{HOLD, LISTED, NOW, World, change, metadata, widgets};
use crate::{
    api::{
        GUARDS,
        Kind::{Deployment, StatefulSet},
    },
    state::{
        Event,
        Origin::{Cluster, File},
    },
};

#[test]
fn a_workload_that_may_be_the_operator_stops_the_strips_while_it_exists() {
    // The guard lists Deployment ns/keda. It may have seen it, or be limited to namespace shop. The other workload may
    // be ignored by flag, or guarded by a second guard.
    let cases = [
        (Cluster, "seen", Deployment, "other/keda", "OperatorMoved"),
        (File, "", Deployment, "other/keda", "OperatorMoved"),
        (Cluster, "seen limited", Deployment, "other/keda", "Releasing"),
        (File, "limited", Deployment, "other/keda", "Releasing"),
        (File, "limited", Deployment, "sn/keda", "SimilarName"),
        (Cluster, "limited", Deployment, "sn/keda", "SimilarName"),
        (Cluster, "seen limited", Deployment, "sn/keda", "Releasing"),
        (File, "limited", Deployment, "shop/keda", "SimilarName"),
        (Cluster, "seen", StatefulSet, "other/keda", "Releasing"),
        (Cluster, "seen", Deployment, "ns/keda2", "Releasing"),
        (Cluster, "", StatefulSet, "ns/keda", "SimilarName"),
        (Cluster, "", Deployment, "ns/kead", "SimilarName"),
        (Cluster, "guarded", Deployment, "ns/kead", "Releasing"),
        (Cluster, "", Deployment, "other/kead", "Releasing"),
        (File, "", Deployment, "other/kead", "SimilarName"),
        (File, "", Deployment, "ns/keda-2", "SimilarName"),
        (File, "", Deployment, "ns/keda-v2", "Releasing"),
        (File, "ignored", Deployment, "ns/kead", "Releasing"),
        (Cluster, "seen ignored", Deployment, "other/keda", "Releasing"),
    ];
    for ((origin, traits, kind, other, reason), guard_first) in
        cases.into_iter().flat_map(|it| [(it, true), (it, false)])
    {
        let (mut world, context) = (World::new(), Context::at(NOW));
        let (namespace, name) = other.split_once('/').unwrap();
        let other = Name::namespaced(namespace, name);
        world.0.ignored_workloads.extend(traits.contains("ignored").then(|| other.clone()));
        let show = |exists: bool| {
            Event::Workload(kind, change(GUARDS, other.clone(), metadata(&[], false).filter(|_| exists)))
        };
        let mut entry = json!({"group": "example.com", "resource": "widgets", "finalizers": [LISTED]});
        if traits.contains("limited") {
            entry["namespaces"] = json!(["shop"]);
        }
        let operators = json!([{"kind": "Deployment", "namespace": "ns", "name": "keda"}]);
        if traits.contains("guarded") {
            world.guard(name, &json!({"resources": [{"resource": "secrets", "finalizers": [LISTED]}]}));
        }
        world.see(show(!guard_first));
        world.guard("a", &json!({"assumeInstalled": true, "operators": operators, "resources": [entry]}));
        world.0.guards.get_mut("a").unwrap().origin = origin;
        if guard_first {
            world.see(show(true));
        }
        world.operator("keda", metadata(&[], false).filter(|_| traits.contains("seen")));
        world.operator("keda", None);
        let stuck = change(GUARDS, Name::namespaced("shop", "stuck"), metadata(&[LISTED], true));
        world.see(Event::Object(widgets(), stuck));

        let found = (world.report(&context).0, world.due(&context).is_empty());
        assert_eq!(found, (reason, reason != "Releasing"), "{origin:?} {traits} {kind:?} {other}");
        world.see(show(false));
        assert_eq!(world.due(&context), "strip stuck");
    }
}

#[test]
fn a_hold_ends_without_a_strip_when_the_operator_has_moved() {
    let (mut world, context) = (World::new(), Context::at(NOW));
    world.guard("a", &json!({"hold": true, "release": "All"}));
    world.widget("alive", metadata(&[LISTED], false));
    world.see(Event::Workload(Deployment, change(GUARDS, Name::namespaced("new", "a"), metadata(&[], false))));
    world.operator("a", metadata(&[HOLD], false));
    assert_eq!((world.report(&context).0, &*world.due(&context)), ("Guarding", ""));
    world.operator("a", metadata(&[HOLD], true));
    assert_eq!((world.report(&context).0, &*world.due(&context)), ("OperatorMoved", "unhold a"));
}
