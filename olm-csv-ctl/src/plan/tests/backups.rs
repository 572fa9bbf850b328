//! The backups, as a guard, a budget and a record.

use testkit::fixtures::olm::earlier_backup;

use super::*;

/// Its Subscription is newer than the earlier deletes.
fn recreated() -> Scene {
    broken().set("foo", &["metadata", "creationTimestamp"], testkit::ago(0))
}

fn after_deletes(hours_ago: &[i64]) -> World {
    let mut world = World::new(&recreated(), "--remedy delete");
    for &hours in hours_ago {
        world.see(&earlier_backup(NS, NS, hours));
    }
    world
}

fn discarded(world: &World) -> Vec<String> {
    let chores = world.plan().into_iter().filter(|finding| finding.level == Level::Internal);
    chores.map(|chore| chore.object.name().to_owned()).collect()
}

#[test]
fn a_backup_comes_first_then_the_delete_and_then_one_nudge() {
    let mut world = after_deletes(&[]);
    world.back_up();
    assert_eq!(world.told(), "foo OrphanedCsv delete");
    world.lose_csv(V1);
    assert_eq!((&*world.told(), world.only().due), ("foo AwaitingReinstall nudge", Due::Now));
    world.annotate(broken().without(V1));
    assert_eq!(world.told(), "foo AwaitingReinstall; foo AwaitingResolution");
}

#[test]
fn a_second_delete_of_the_same_name_gets_its_own_nudge() {
    let mut world = after_deletes(&[1]);
    let nudged = json!({"outrigger.dev/nudged-for": V1, "outrigger.dev/deleted-csv-uid": "ns-1h"});
    world.see_all(&broken().set("foo", &["metadata", "annotations"], nudged));
    world.back_up();
    world.lose_csv(V1);
    assert_eq!(world.told(), "foo AwaitingReinstall nudge");
}

#[test]
fn three_deletes_in_a_day_reach_the_limit() {
    let (allowed, spent) = ("foo OrphanedCsv backup", "foo DeleteBudgetSpent");
    let cases: [(&[i64], _); 5] = [
        (&[1, 2], allowed),
        (&[1, 2, 23], spent),
        (&[1, 2, 25], allowed),
        (&[1, 2, 3, 25], spent),
        (&[-9, -1, 1], spent),
    ];
    for (hours_ago, expected) in cases {
        let mut world = after_deletes(hours_ago);
        assert_eq!(world.told(), expected, "{hours_ago:?}");
        world.flags.remedy.push(crate::Remedy::Relink);
        assert_eq!(world.told(), if expected == spent { RELINK } else { allowed }, "{hours_ago:?}");
    }
}

#[test]
fn the_budget_is_for_one_package_in_one_namespace() {
    for annotation in ["outrigger.dev/package", "outrigger.dev/csv-namespace"] {
        let (mut world, mut foreign) = (after_deletes(&[1, 2]), earlier_backup(NS, NS, 3));
        foreign["metadata"]["annotations"][annotation] = "other".into();
        world.see(&foreign);
        assert_eq!(world.told(), "foo OrphanedCsv backup");
    }
}

#[test]
fn the_fourth_backup_displaces_the_oldest_only_once_its_csv_is_gone() {
    let mut world = after_deletes(&[1, 2, 25]);
    world.back_up();
    assert_eq!((&*world.told(), discarded(&world).len()), ("foo OrphanedCsv delete", 0));
    world.lose_csv(V1);
    assert_eq!(discarded(&world), ["csv-backup-ns-25h"]);
}

#[test]
fn a_backup_that_is_old_or_of_an_earlier_spec_is_replaced_and_costs_no_budget() {
    let outdate: [fn(&mut World); 2] = [
        |world| world.wait(Duration::from_mins(11)),
        |world| world.see_all(&broken().set(V1, &["metadata", "generation"], 2)),
    ];
    for outdate in outdate {
        let mut world = after_deletes(&[1]);
        let first = world.back_up();
        outdate(&mut world);
        assert!(discarded(&world).is_empty());
        assert_ne!(world.back_up(), first);
        assert_eq!((&*world.told(), discarded(&world)), ("foo OrphanedCsv delete", vec![first]));
        world.see_all(&broken().set(V1, &["metadata", "uid"], "reinstalled"));
        assert_eq!(world.told(), "foo OrphanedCsv backup");
    }
}

#[test]
fn a_backup_that_does_not_parse_may_be_a_delete() {
    let (mut world, mut odd) = (after_deletes(&[]), earlier_backup(NS, NS, 1));
    odd["metadata"]["annotations"]["outrigger.dev/saved-at"] = "yesterday".into();
    world.see(&odd);
    assert_eq!(world.told(), "foo BackupsUnknown");
}

#[test]
fn backups_of_namespaces_that_are_not_ours_stay() {
    for (namespace, expected) in [(NS, 1), ("elsewhere", 0)] {
        let mut world = World::new(&Scene::empty(NS), &format!("-n {namespace} --backup-namespace home"));
        for hours in 1..=4 {
            world.see(&earlier_backup("home", NS, hours));
        }
        assert_eq!(discarded(&world).len(), expected);
    }
}
