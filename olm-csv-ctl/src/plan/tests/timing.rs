//! Grace periods, and what is remembered from one plan to the next.

use super::*;

/// The engine keeps a finding's clock while its object, reason and subject stay the same.
fn identity(mut finding: Finding) -> String {
    (finding.message, finding.action, finding.verb, finding.blocked) = (String::new(), None, "", false);
    (finding.detail, finding.diagnosis, finding.advice) = Default::default();
    format!("{:?}", finding.past_tense(""))
}

#[test]
fn the_grace_period_continues_while_the_message_names_another_csv() {
    let both = broken().healthy_neighbour();
    let mut world = World::new(&both, "");
    let before = identity(world.only());
    world.see_all(&both.accusing("bar.v1.0.0", "bar", &["bar.v1.0.0"]));
    assert_eq!(world.told(), "foo OrphanedCsv", "it may be deleted only while the message names it");
    assert_eq!(identity(world.only()), before);
}

#[test]
fn the_grace_period_restarts_for_a_new_csv_of_the_same_name() {
    for scene in [running(), broken()] {
        let again = scene.clone().set(V1, &["metadata", "uid"], "new");
        assert_ne!(identity(World::new(&scene, "").only()), identity(World::new(&again, "").only()));
    }
}

#[test]
fn a_package_from_the_message_is_remembered_for_that_csv_alone() {
    let scene = running().without(V1).bare_csv(V1, "Succeeded");
    let mut world = World::new(&scene, "");
    let silent = scene.message("constraints not satisfiable: subscription foo exists");
    world.see_all(&silent);
    assert_eq!(world.told(), "foo LinkLost relink");
    world.see_all(&silent.set(V1, &["metadata", "uid"], "new"));
    assert_eq!(world.told(), "foo ResolutionFailed");
}

#[test]
fn a_blocker_from_the_message_persists_while_the_message_names_something_else() {
    let cases = [
        (Scene::hand_installed(NS, "Succeeded"), "foo HandInstalledCsv"),
        (broken().accusing(V1, "foo", &[V2]), "foo VersionWouldChange"),
    ];
    for (scene, expected) in cases {
        let mut world = World::new(&scene, "--remedy delete");
        world.see_all(&scene.healthy_neighbour().accusing("bar.v1.0.0", "bar", &["bar.v1.0.0"]));
        assert_eq!(world.told(), expected);
    }
}

#[test]
fn an_overwritten_link_is_patched_at_once_five_times_and_then_left_for_an_hour() {
    let mut world = World::new(&running(), "");
    for patch in 0..5 {
        assert_eq!((world.only().verb, world.only().due), ("relink", if patch == 0 { GRACE } else { Due::Now }));
        world.state.count_relink(&reference(SUBSCRIPTIONS, "foo"), &reference(CSVS, V1), world.now);
    }
    world.wait(Duration::from_mins(59));
    assert_eq!(world.told(), "foo RelinkOverwritten");
    assert!(world.wakes_in(Duration::from_mins(1)), "nothing would wake the plan");
    world.wait(Duration::from_mins(1));
    assert_eq!((world.only().verb, world.only().due), ("relink", GRACE));
}

#[test]
fn a_link_that_is_lost_later_or_by_a_new_subscription_gets_a_new_grace_period() {
    for (uid, minutes) in [("foo", 2), ("new", 0)] {
        let mut world = World::new(&running().set("foo", &["metadata", "uid"], uid), "");
        world.state.count_relink(&reference(SUBSCRIPTIONS, "foo"), &reference(CSVS, V1), world.now);
        world.wait(Duration::from_mins(minutes));
        assert_eq!(world.only().due, GRACE);
    }
}

#[test]
fn the_grace_period_of_a_delete_continues_while_it_waits_for_another_subscription() {
    let unlinked = broken().healthy_neighbour().linked("bar", "");
    let held = World::new(&unlinked, "").plan().into_iter().find(|finding| finding.object.name() == "foo").unwrap();
    assert_eq!(identity(held), identity(World::new(&broken(), "").only()));
}

#[test]
fn a_catalog_requeues_its_namespaces_only_when_its_connection_changes() {
    let mut world = World::new(&broken(), "");
    for (connection, woken) in [("READY", 0), ("CONNECTING", 1), ("CONNECTING", 0), ("READY", 1)] {
        let catalog = &Scene::with_catalog(NS).catalog_is(connection).objects[0];
        assert_eq!(world.state.observe(seen(catalog)).len(), woken, "{connection}");
    }
}
