//! No backup, no delete; and the backups as the count of deletes.

use testkit::{
    Value, Verdict,
    fixtures::olm::{self, Scene, V1},
    json, tools, wait_until,
};

use crate::{HOME, Staged, summary};

/// Runs the commands under the manual's "Restoring a CSV", word for word.
fn restore(staged: &Staged) {
    let manual = std::fs::read_to_string(tools::repo("docs/olm-csv-ctl.md")).unwrap();
    let section = manual.split_once("### Restoring a CSV").unwrap().1;
    let commands = section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0;
    let backup = staged.backups_in(HOME).remove(0);
    let printed = staged.shell(&format!("NAMESPACE={} BACKUP={backup}\n{commands}", staged.namespace));
    assert!(printed.lines().any(|line| line.contains(&backup) && line.contains(V1)), "{printed}");
}

#[test]
fn the_documented_restore_brings_back_a_csv_larger_than_a_config_map() {
    let package = "a-package-whose-name-would-not-fit-in-a-label-".repeat(3);
    let staged = Staged::new(|ns| {
        let scene = Scene::with_catalog(ns).subscription("foo", &package).csv(V1, &package, "Failed");
        let scene = scene.without_service_account(V1).accusing(V1, "foo", &[V1]).set(
            V1,
            &["metadata", "labels", "olm.managed"],
            "true",
        );
        scene.set(V1, &["spec", "description"], "Räksmörgås \"<&>\"\n".repeat(30_000) + &"a".repeat(400_000))
    });
    let essence = |csv: Value| json!([csv["spec"], csv["metadata"]["labels"], csv["metadata"]["annotations"]]);
    let before = staged.csv.get().map(essence);
    assert_eq!((staged.controller().once(&[]).code, staged.csv.exists()), (0, false));
    restore(&staged);
    assert!(staged.csv.get().map(essence) == before, "the restored CSV differs");
}

#[test]
fn a_csv_that_does_not_fit_even_gzipped_stays() {
    let mut random = fastrand::Rng::with_seed(4);
    let noise: String = std::iter::repeat_with(|| random.alphanumeric()).take(1_450_000).collect();
    let staged = Staged::new(|ns| Scene::broken_orphan(ns).set(V1, &["spec", "description"], noise));
    let finished = staged.controller().once(&[]);
    assert_eq!((finished.code, finished.repairs()), (1, Vec::new()));
    let events = staged.cluster.events(&staged.subscription);
    assert!(
        matches!(&events[..], [one] if one.warning && one.note.contains("a ConfigMap holds 1048576")),
        "{events:?}"
    );
}

#[test]
fn a_backup_that_is_refused_stops_the_delete() {
    let staged = Staged::broken();
    let proxy = staged.cluster.proxy();
    proxy.intercept(|request| {
        if request.is_write() && request.resource == "configmaps" { Verdict::Fail(403) } else { Verdict::Pass }
    });
    let finished = staged.controller().via(&proxy).once(&[]);
    assert_eq!((finished.code, finished.repairs()), (1, Vec::new()));
    assert_eq!(staged.events(), ["RepairRefused"]);
}

#[test]
fn the_fourth_delete_in_a_day_is_refused_across_restarts_and_three_backups_stay() {
    let staged = Staged::broken();
    staged.controller().install();
    let old = staged.cluster.create(olm::earlier_backup(HOME, &staged.namespace, 30));
    for backups in [2, 3, 3] {
        assert_eq!((staged.controller().once(&[]).code, staged.csv.exists()), (0, false));
        assert_eq!(staged.backups_in(HOME).len(), backups);
        Scene::empty(&staged.namespace).csv(V1, "foo", "Failed").without_service_account(V1).create(&staged.cluster);
    }
    assert!(!old.exists());
    let finished = staged.controller().once(&["--remedy=delete"]);
    assert_eq!((finished.code, finished.repairs()), (1, Vec::new()));
    assert_eq!(staged.events(), [["CsvDeleted", "Nudged"].repeat(3), vec!["DeleteBudgetSpent"]].concat());
}

#[test]
fn a_csv_that_is_edited_after_its_backup_is_saved_again() {
    let staged = Staged::broken();
    let (proxy, csv) = (staged.cluster.proxy(), staged.csv.clone());
    proxy.before_first(
        |request| request.verb == "delete",
        move || drop(csv.patch(json!({"spec": {"description": "new"}}))),
    );
    let finished = staged.controller().via(&proxy).once(&[]);
    assert_eq!(
        summary(&finished.repairs())[..3],
        ["create configmaps 201", "delete clusterserviceversions 409", "create configmaps 201"]
    );
    wait_until("the first backup to go", || staged.backups_in(HOME).len() == 1);
    restore(&staged);
    assert_eq!(staged.csv.field("/spec/description"), "new");
}
