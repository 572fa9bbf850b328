//! OLM goes on working while we decide and write.

use std::{
    sync::atomic::{AtomicUsize, Ordering::SeqCst},
    time::{Duration, Instant},
};

use testkit::{
    Proxy, Request, Verdict,
    fixtures::olm::{self, Scene, V1},
    json, wait_eq, wait_until,
};

use crate::{Staged, summary};

/// Simulates an OLM that writes a status from before our patch, `times` times.
fn overwriting(staged: &Staged, times: usize) -> Proxy {
    let (proxy, subscription, patches) = (staged.cluster.proxy(), staged.subscription.clone(), AtomicUsize::new(0));
    proxy.intercept(move |request| {
        if request.subresource != "status" || patches.fetch_add(1, SeqCst) >= times {
            return Verdict::Pass;
        }
        let subscription = subscription.clone();
        Verdict::Then(Box::new(move || {
            std::thread::spawn(move || {
                // Late enough that a run which left right after its patch would miss it.
                std::thread::sleep(Duration::from_millis(300));
                subscription.patch_status(json!({"installedCSV": null, "currentCSV": null}));
            });
        }))
    });
    proxy
}

#[test]
fn once_stays_to_patch_again_when_olm_overwrites_the_link() {
    let staged = Staged::orphan("Succeeded");
    let proxy = overwriting(&staged, 2);
    let finished = staged.controller().via(&proxy).once(&[]);
    assert_eq!((finished.code, finished.repairs().len()), (0, 3));
    assert_eq!(staged.subscription.field("/status/installedCSV"), V1);
}

#[test]
fn five_overwritten_patches_end_in_one_warning_and_no_write_loop() {
    let staged = Staged::orphan("Succeeded");
    let proxy = overwriting(&staged, usize::MAX);
    let finished = staged.controller().via(&proxy).once(&[]);
    assert_eq!((finished.code, finished.repairs().len()), (1, 5));
    assert_eq!(staged.events(), [vec!["Relinked"; 5], vec!["RelinkOverwritten"]].concat());
}

#[test]
fn two_orphans_that_take_turns_in_the_message_are_both_deleted_after_the_grace_period() {
    let staged = Staged::new(|ns| {
        Scene::broken_orphan(ns)
            .subscription("bar", "bar")
            .csv("bar.v1", "bar", "Failed")
            .without_service_account("bar.v1")
    });
    let Staged { cluster, namespace, .. } = &staged;
    let orphans = [("foo", V1), ("bar", "bar.v1")].map(|(name, csv)| (name, olm::csv(cluster, namespace, csv)));
    let started = Instant::now();
    let _running = staged.controller().run(&["--grace=4s"]);
    let mut turns = orphans.iter().cycle();
    wait_until("both CSVs to go", || {
        let (name, csv) = turns.next().unwrap();
        let message = olm::accusation(namespace, &csv.name, name, &[&csv.name]);
        staged.subscription.patch_status(json!({"conditions": olm::resolution_failed(&message)}));
        // The interval at which a real OLM changed its message.
        std::thread::sleep(Duration::from_secs(1));
        let left = orphans.iter().filter(|(_, csv)| csv.exists()).count();
        assert!(left == 2 || started.elapsed() >= Duration::from_secs(4), "the grace was cut short");
        left == 0
    });
}

#[test]
fn a_link_that_olm_restores_during_the_backup_prevents_the_delete() {
    let staged = Staged::broken();
    let (proxy, subscription) = (staged.cluster.proxy(), staged.subscription.clone());
    proxy.hold_watches("subscriptions");
    proxy.before_first(Request::is_write, move || drop(subscription.patch_status(json!({"installedCSV": V1}))));
    let finished = staged.controller().via(&proxy).once(&[]);
    assert_eq!(summary(&finished.repairs()), ["create configmaps 201"]);
}

#[test]
fn a_csv_that_recovers_just_before_the_delete_is_relinked() {
    let staged = Staged::broken();
    let (proxy, csv) = (staged.cluster.proxy(), staged.csv.clone());
    proxy.hold_watches("clusterserviceversions");
    proxy.before_first(
        |request| request.verb == "delete",
        move || drop(csv.patch_status(json!({"phase": "Succeeded"}))),
    );
    let finished = staged.controller().via(&proxy).once(&[]);
    let expected = ["create configmaps 201", "delete clusterserviceversions 409", "patch subscriptions 200"];
    assert_eq!(summary(&finished.repairs()), expected);
    assert_eq!(staged.events(), ["Relinked"]);
}

#[test]
fn the_nudge_waits_for_olms_finalizer_and_survives_a_crash() {
    let finalizers = json!(["operators.coreos.com/csv-cleanup"]);
    let staged = Staged::new(|ns| Scene::broken_orphan(ns).set(V1, &["metadata", "finalizers"], finalizers));
    let running = staged.controller().run(&[]);
    wait_eq(|| staged.events(), ["CsvDeleted"]);
    running.assert_quiet();
    drop(running);

    staged.csv.patch(json!({"metadata": {"finalizers": null}}));
    // Without a condition, only the backup says that a nudge is owed.
    staged.subscription.patch_status(json!({"conditions": null}));
    assert_eq!(staged.controller().once(&["--grace=1h"]).code, 0);
    assert_eq!(staged.events(), ["CsvDeleted", "Nudged"]);
}

#[test]
fn a_delete_follows_its_neighbours_relink_and_is_not_made_if_that_is_refused() {
    let staged = Staged::new(|ns| Scene::broken_orphan(ns).healthy_neighbour().linked("bar", ""));
    let mut previewed: Vec<_> = staged.controller().check(&[]).into_iter().filter_map(|found| found.action).collect();
    previewed.sort();
    assert_eq!(previewed, ["delete", "relink"]);

    let proxy = staged.cluster.proxy();
    proxy.intercept(|request| if request.subresource == "status" { Verdict::Fail(403) } else { Verdict::Pass });
    assert_ne!(staged.controller().via(&proxy).once(&[]).code, 0);
    assert!(staged.csv.exists());
    assert_eq!((staged.controller().once(&[]).code, staged.csv.exists()), (0, false));
}

#[test]
fn another_catalog_that_goes_down_during_the_backup_prevents_the_delete() {
    let staged = Staged::new(|ns| Scene::broken_orphan(ns).another_catalog("other", "READY"));
    let other = staged.cluster.object(olm::API_VERSION, "CatalogSource", &staged.namespace, "other");
    let proxy = staged.cluster.proxy();
    proxy.hold_watches("catalogsources");
    let down = json!({"connectionState": {"lastObservedState": "TRANSIENT_FAILURE"}});
    proxy.before_first(Request::is_write, move || drop(other.patch_status(down)));
    assert_eq!((staged.controller().via(&proxy).once(&[]).code, staged.csv.exists()), (1, true));
    assert_eq!(staged.events(), ["Relinked", "RequirementsNotMet"]);
}

#[test]
fn an_operator_group_or_a_failed_install_plan_that_appears_during_the_backup_prevents_the_delete() {
    let additions: [fn(Scene) -> Scene; 2] =
        [|scene| scene.operator_group("second"), |scene| scene.install_plan("plan", "Failed")];
    for add in additions {
        let staged = Staged::broken();
        let (proxy, cluster, scene) =
            (staged.cluster.proxy(), staged.cluster.clone(), add(Scene::empty(&staged.namespace)));
        proxy.hold_watches("operatorgroups");
        proxy.hold_watches("installplans");
        proxy.before_first(Request::is_write, move || scene.create(&cluster));
        let finished = staged.controller().via(&proxy).once(&["--remedy=delete"]);
        assert_eq!(summary(&finished.repairs()), ["create configmaps 201"]);
    }
}
