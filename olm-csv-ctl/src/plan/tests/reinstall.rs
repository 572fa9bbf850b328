//! What follows a delete, and the nudges.

use testkit::{ago, fixtures::olm::earlier_backup};

use super::*;

const MINUTE: Duration = Duration::from_mins(1);

/// We have deleted the CSV and nudged, and OLM has cleared its condition.
fn after_the_nudge() -> (World, Scene) {
    let mut world = World::new(&broken(), "");
    world.back_up();
    world.lose_csv(V1);
    let scene = world.annotate(broken().without(V1).without_conditions());
    (world, scene)
}

fn reinstalled(scene: Scene, phase: &str) -> Scene {
    scene.csv(V1, "foo", phase).set(V1, &["metadata", "uid"], "new").linked("foo", V1)
}

#[test]
fn a_csv_that_is_not_back_and_succeeded_in_five_minutes_is_a_warning_for_any_later_process() {
    let (_, gone) = after_the_nudge();
    let cases = [
        (gone.clone(), "has not installed it again"),
        (gone.clone().linked("foo", V1), "has not installed it again"),
        (reinstalled(gone.clone(), "Installing"), "is Installing"),
        (reinstalled(gone, "Failed").because(V1, "Odd", &"long ".repeat(500)), "is Failed (Odd: long"),
    ];
    for (scene, words) in cases {
        let mut world = World::new(&scene, "--remedy relink");
        world.now = deletion_time(&world);
        world.wait(4 * MINUTE);
        assert_eq!(world.told(), "foo AwaitingReinstall");
        assert!(world.wakes_in(MINUTE));
        for wait in [MINUTE, Duration::from_hours(100)] {
            world.wait(wait);
            let (Finding { reason, level, blocked, .. }, message) = (world.only(), world.only().note());
            assert_eq!((reason.as_str(), level, blocked), ("ReinstallFailed", Level::Warning, true));
            assert!(message.contains(words), "{message}");
            assert_eq!(message.ends_with("kubectl apply --server-side -f -`"), words.starts_with("has not"));
        }
    }
}

fn deletion_time(world: &World) -> Timestamp {
    world.state.subscriptions.readable().find_map(|one| one.annotations.deletion_time()).unwrap()
}

#[test]
fn once_the_csv_has_succeeded_later_trouble_is_not_blamed_on_the_delete() {
    let (mut world, gone) = after_the_nudge();
    let back = reinstalled(gone, "Succeeded");
    world.see_all(&back);
    let back = world.annotate(back);
    assert!(world.plan().is_empty());
    world.wait(6 * MINUTE);
    world.see_all(&back.set(V1, &["status", "phase"], "Failed"));
    assert_eq!(world.told(), "foo CsvUnhealthy");
    world.lose_csv(V1);
    assert_eq!(world.told(), "foo CsvMissing");
}

#[test]
fn a_reinstall_that_beats_the_nudge_is_followed_too() {
    let mut world = World::new(&broken(), "");
    world.back_up();
    let back = reinstalled(broken().without(V1).without_conditions(), "Failed");
    world.see_all(&back);
    world.annotate(back);
    world.wait(5 * MINUTE);
    assert_eq!(world.told(), "foo ReinstallFailed");
}

#[test]
fn a_restored_csv_is_relinked_and_not_deleted_again() {
    let (mut world, gone) = after_the_nudge();
    world.wait(5 * MINUTE);
    world.see_all(&reinstalled(gone, "Pending").linked("foo", "").without_service_account(V1).accusing(
        V1,
        "foo",
        &[V1],
    ));
    assert_eq!(world.told(), format!("foo ReinstallFailed; {RELINK}"));
}

#[test]
fn a_backup_is_no_delete_for_a_later_subscription_or_beside_a_newer_csv() {
    let waiting = || Scene::with_catalog(NS).subscription("foo", "foo");
    let cases = [
        (waiting(), true),
        (waiting().annotation("foo", "outrigger.dev/deleted-csv-uid", "ns-2h"), true),
        (waiting().set("foo", &["metadata", "creationTimestamp"], ago(60)), false),
        (waiting().csv(V2, "foo", "Succeeded"), false),
        (waiting().linked("foo", V1), false),
    ];
    for (row, (scene, expected)) in cases.into_iter().enumerate() {
        let mut world = World::new(&scene, "");
        world.see(&earlier_backup(NS, NS, 2));
        assert_eq!(world.told().contains("AwaitingReinstall"), expected, "row {row}");
    }
}

#[test]
fn edited_annotations_neither_hide_the_warning_nor_reach_its_command() {
    let (_, gone) = after_the_nudge();
    let edited = gone.annotation("foo", "outrigger.dev/deleted-csv-at", "yesterday");
    let finding =
        World::new(&edited.annotation("foo", "outrigger.dev/deleted-csv-backup", "ns/csv-backup-a b"), "").only();
    assert!(finding.reason == "ReinstallFailed" && !finding.note().contains("kubectl"), "{finding:?}");
}

#[test]
fn a_csv_of_the_same_name_that_goes_again_gets_another_nudge() {
    let stale = || Scene::upgrade(NS, "Succeeded").without(V1);
    let mut world = World::new(&stale(), "");
    let nudged = world.annotate(stale());
    assert_eq!(world.told(), "foo AwaitingResolution");
    let by_version_0_1 = stale().annotation("foo", "outrigger.dev/nudged-for", V1);
    let cases = [
        nudged.clone().set("foo", &["status", "lastUpdated"], ago(0)),
        nudged.without(V2).csv("foo.v3", "foo", "Succeeded").linked("foo", "foo.v3"),
        by_version_0_1.annotation("foo", "outrigger.dev/deleted-csv-uid", "old"),
    ];
    for scene in cases {
        let mut world = World::new(&scene, "");
        assert_eq!(world.told(), "foo StaleCondition nudge");
        world.annotate(scene);
        assert_eq!(world.told(), "foo AwaitingResolution");
    }
}
