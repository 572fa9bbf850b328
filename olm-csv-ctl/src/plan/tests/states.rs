//! What each state of a namespace leads to.

use testkit::ago;

use super::*;

const PROPERTIES: &str = "operatorframework.io/properties";

#[track_caller]
fn assert_told(cases: &[(Scene, &str)]) {
    for (row, (scene, expected)) in cases.iter().enumerate() {
        assert_eq!(World::new(scene, "").told(), *expected, "row {row}");
    }
}

fn status(scene: Scene, field: &str, value: &str) -> Scene {
    scene.set("foo", &["status", field], value)
}

#[test]
fn a_running_orphan_is_relinked_unless_another_csv_is_on_its_way() {
    assert_told(&[
        (running().set("foo", &["status", "conditions"], json!([])), RELINK),
        (running().manual("foo").catalog_is("TRANSIENT_FAILURE"), "foo CatalogNotReady; foo LinkLost relink"),
        (running().linked("foo", ""), RELINK),
        (running().linked("foo", "foo.v0"), RELINK),
        (status(running(), "currentCSV", V1), RELINK),
        (status(running(), "currentCSV", "foo.v0").set(V1, &["spec", "replaces"], "foo.v0"), RELINK),
        (status(running(), "currentCSV", V2), "foo OtherCsvOnItsWay"),
        (status(running().linked("foo", "foo.v0"), "currentCSV", V2), "foo OtherCsvOnItsWay"),
        (status(broken(), "currentCSV", V2), "foo OtherCsvOnItsWay"),
    ]);
}

#[test]
fn what_only_looks_like_an_orphan_is_left() {
    let quiet = || Scene::with_catalog(NS).subscription("foo", "foo");
    assert_told(&[
        (running().linked("foo", V1), ""),
        (running().subscription("other", "other").linked("other", V1), "foo Stalled"),
        (quiet().bare_csv(V1, "Succeeded"), "foo Stalled"),
        (quiet().csv(V1, "another-package", "Succeeded"), "foo Stalled"),
        (quiet().csv(V1, "foo", "Succeeded").set(V1, &["status", "reason"], "Copied"), "foo Stalled"),
        (running().without(V1).csv(V1, "another-package", "Succeeded"), "foo HandInstalledCsv"),
        (running().set(V1, &["metadata", "deletionTimestamp"], ago(1)), "foo CsvTerminating"),
        (broken().set("foo", &["metadata", "deletionTimestamp"], ago(1)), ""),
        (running().csv(V2, "foo", "Succeeded").linked("foo", V2), "foo SeveralCsvs"),
        (running().csv(V2, "foo", "Failed"), "foo SeveralCsvs; foo SeveralCsvs"),
        (running().bare_csv("mine", "Succeeded").linked("foo", "mine"), "foo SeveralCsvs"),
        (running().subscription("twin", "foo"), "foo DuplicateSubscriptions; twin DuplicateSubscriptions"),
        (running().subscription("twin", "foo").linked("twin", V1), "foo DuplicateSubscriptions"),
    ]);
}

#[test]
fn only_an_upgrade_that_makes_no_progress_is_reported() {
    let aged = |phase, seconds| Scene::upgrade(NS, phase).set(V2, &["metadata", "creationTimestamp"], ago(seconds));
    assert_told(&[
        (aged("Pending", 5), ""),
        (aged("Pending", 5).set(V1, &["status", "phase"], "Succeeded").linked("foo", V1), ""),
        (aged("Installing", 600), ""),
        (aged("Installing", 600).without(V1).bare_csv(V1, "Replacing"), ""),
        (aged("Installing", 600).set(V2, &["spec", "replaces"], ""), ""),
        (aged("Succeeded", 600).set(V1, &["status", "phase"], "Deleting"), ""),
        (aged("Pending", 600), "foo UpgradeWedged"),
        (aged("Failed", 600).healthy_neighbour(), "foo UpgradeWedged"),
        (aged("Failed", 600).linked("foo", ""), "foo UpgradeWedged"),
        (aged("Installing", 3600), "foo UpgradeWedged"),
    ]);
}

#[test]
fn an_orphan_that_is_installing_gets_time() {
    let aged = |seconds| Scene::orphan(NS, "Installing").set(V1, &["metadata", "creationTimestamp"], ago(seconds));
    assert_told(&[(aged(600), ""), (aged(3600), "foo CsvUnsettled")]);
}

#[test]
fn an_object_that_does_not_parse_stops_only_what_it_may_affect() {
    let neighbour = || running().healthy_neighbour();
    assert_told(&[
        (neighbour().set("bar", &["spec", "name"], 7), "bar Unreadable; foo UnreadableNeighbour"),
        (
            running().bare_csv("odd", "Failed").annotation("odd", PROPERTIES, "{"),
            "odd Unreadable; foo UnreadableNeighbour",
        ),
        (neighbour().annotation("bar.v1.0.0", PROPERTIES, "{"), "bar.v1.0.0 Unreadable; foo LinkLost relink"),
        (running().annotation(V1, PROPERTIES, "{"), "foo.v1.0.0 Unreadable"),
    ]);
}

#[test]
fn a_stale_condition_gets_one_nudge_on_the_subscription_that_it_is_about() {
    let stale = || Scene::upgrade(NS, "Succeeded").healthy_neighbour().accusing(V1, "foo", &[V2]).without(V1);
    assert_told(&[
        (stale(), "foo StaleCondition nudge"),
        (stale().annotation("foo", "outrigger.dev/nudged-for", "foo.v0"), "foo StaleCondition nudge"),
        (stale().annotation("foo", "outrigger.dev/nudged-for", V1), "foo AwaitingResolution"),
        (stale().without("foo"), "bar StaleCondition nudge"),
    ]);
}

#[test]
fn a_condition_that_names_a_deleted_subscription_gets_one_nudge() {
    let said =
        "no operators found in package typo in the catalog referenced by subscription typo, subscription typo exists";
    let scene = healthy().message(said);
    let mut world = World::new(&scene, "--remedy relink");
    assert_eq!((&*world.told(), world.only().due), ("foo StaleCondition nudge", GRACE));
    assert!(world.only().note().contains("Subscription typo, which no longer exists"));
    world.annotate(scene.clone());
    assert_eq!(world.told(), "foo AwaitingResolution");
    assert_told(&[(scene.subscription("typo", "typo").set("typo", &["spec", "name"], 7), "typo Unreadable")]);
}
