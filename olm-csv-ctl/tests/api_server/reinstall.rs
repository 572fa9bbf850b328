//! What survives a repair with the garbage collector running, and what follows a delete.

use testkit::{
    Cluster, Object, Value, ago,
    fixtures::olm::{self, Scene, V1, V2},
    json, wait_eq, wait_until,
};

use crate::{Staged, summary};

fn owned(staged: &Staged, owner: &Object, api_version: &str, kind: &str, spec: &Value) -> Object {
    let metadata = json!({"name": "data", "namespace": staged.namespace, "ownerReferences": [owner.as_owner()]});
    staged.cluster.create(json!({"apiVersion": api_version, "kind": kind, "metadata": metadata, "spec": spec}))
}

/// A Deployment and a custom resource that the CSV owns, and a claim that the custom resource owns.
fn dependents(staged: &Staged) -> [Object; 3] {
    let database = owned(staged, &staged.csv, "example.com/v1", "Database", &json!({}));
    let storage = json!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}});
    let claim = owned(staged, &database, "v1", "PersistentVolumeClaim", &storage);
    [olm::create_deployment(&staged.cluster, &staged.csv), database, claim]
}

fn is_alive(object: &Object) -> bool {
    object.get().is_some_and(|object| object["metadata"]["deletionTimestamp"].is_null())
}

#[test]
fn everything_that_a_csv_owns_survives_each_remedy() {
    let cluster = Cluster::shared();
    cluster.install_crd(cluster.minimal_crd("example.com/v1", "Database", false));
    // The garbage collector can only orphan the kinds that it watches, and it finds a new CRD within 30 s.
    // This Database has no claim, through which the collector could find it without a watch.
    let collect_garbage = || {
        let control = Staged::on(&cluster, Scene::broken_orphan);
        let database = owned(&control, &control.csv, "example.com/v1", "Database", &json!({}));
        control.csv.delete();
        wait_until("the garbage collector to take what a plain delete leaves", || !is_alive(&database));
    };
    collect_garbage();

    let wrong_mode = |ns: &str| Scene::orphan(ns, "Failed").because(V1, "UnsupportedOperatorGroup", "not supported");
    let cases = [
        (Staged::on(&cluster, Scene::broken_orphan), "relink,delete", false),
        (Staged::on(&cluster, |ns| Scene::orphan(ns, "Succeeded")), "delete", false),
        (Staged::on(&cluster, wrong_mode), "relink,delete", true),
    ];
    let survivors = cases.each_ref().map(|(staged, remedy, is_kept)| {
        let dependents = dependents(staged);
        assert_eq!(staged.controller().once(&["--remedy", remedy]).code, i32::from(*is_kept));
        dependents
    });
    collect_garbage();
    for ((staged, remedy, is_kept), dependents) in cases.iter().zip(survivors) {
        assert_eq!(staged.csv.exists(), *is_kept, "{remedy}");
        assert_eq!(dependents.each_ref().map(is_alive), [true; 3], "{remedy}");
        let has_owner = dependents.map(|object| object.field("/metadata/ownerReferences/0").is_object());
        assert_eq!(has_owner, [*is_kept, *is_kept, true], "{remedy}");
    }
    let finding = cases[2].0.controller().check(&[]).remove(0);
    assert!(
        finding.reason == "UnsupportedInstallMode"
            && finding.message.contains("UnsupportedOperatorGroup: not supported"),
        "{finding:?}"
    );
}

#[test]
fn a_csv_that_does_not_come_back_is_reported_after_a_restart_with_a_command_that_restores_it() {
    let staged = Staged::broken();
    assert_eq!(staged.controller().once(&[]).code, 0);
    staged.subscription.patch_status(json!({"conditions": null}));
    // As a person runs it: with no --backup-namespace.
    let check = || crate::bare_controller(&staged.cluster).check(&["-n", &staged.namespace]);
    assert_eq!(check()[0].reason, "AwaitingReinstall");

    // Only the controller's timer can tell it that the five minutes are over.
    staged.subscription.patch(json!({"metadata": {"annotations": {"outrigger.dev/deleted-csv-at": ago(296)}}}));
    let running = staged.controller().run(&[]);
    wait_eq(|| staged.events(), ["CsvDeleted", "Nudged", "ReinstallFailed"]);
    assert!(staged.cluster.events(&staged.subscription)[2].warning);
    let alerting = || running.metrics().get("outrigger_olm_stuck_subscriptions", &[("reason", "ReinstallFailed")]);
    assert_eq!(alerting(), Some(1.0));

    staged.shell(check()[0].message.split('`').nth(1).unwrap());
    staged.csv.patch_status(json!({"phase": "Succeeded"}));
    wait_eq(|| staged.events().split_off(3), ["Relinked", "Reinstalled"]);
    assert_eq!((alerting(), check()), (None, Vec::new()));
}

#[test]
fn after_a_reinstall_an_upgrade_gets_its_nudge_and_a_new_subscription_gets_none() {
    let staged @ Staged { cluster, namespace, .. } = &Staged::broken();
    let repairs = || summary(&staged.controller().once(&[]).repairs());
    assert_eq!(repairs().len(), 3);
    olm::reinstall(cluster, namespace, "Succeeded");
    assert_eq!(repairs(), ["patch subscriptions 200"]);

    Scene::empty(namespace).csv(V2, "foo", "Succeeded").create(cluster);
    staged.csv.delete();
    let conditions = olm::resolution_failed(&olm::accusation(namespace, V1, "foo", &[V2]));
    staged.subscription.patch_status(json!({"installedCSV": V2, "currentCSV": V2, "conditions": conditions}));
    assert_eq!([repairs().len(), repairs().len()], [1, 0]);
    assert_eq!(staged.events(), ["CsvDeleted", "Nudged", "Reinstalled", "Nudged"]);

    staged.subscription.delete();
    Scene::empty(namespace).subscription("foo", "foo").create(cluster);
    let reasons: Vec<_> = staged.controller().check(&[]).into_iter().map(|finding| finding.reason).collect();
    assert_eq!(reasons, ["LinkLost"]);
}
