//! Each state that a real OLM was seen in, under each `--remedy`.

use testkit::{
    Cluster,
    fixtures::olm::{self, REPORTED_MESSAGE, Scene, V1, V2},
    json, wait_eq,
};

use crate::{Staged, controller};

const RELINKED: &str = "Relinked";
const DELETED: &str = "CsvDeleted Nudged";
const STILL_UNHEALTHY: &str = "Relinked CsvUnhealthy";
const STILL_LACKING: &str = "Relinked RequirementsNotMet";
const NOT_REINSTALLED: &str = "Relinked DeleteNotAllowed";

/// A scene, and the Events on `foo` under `relink,delete`, `relink` and `delete`.
type Case = (fn(&str) -> Scene, [&'static str; 3]);

const CASES: [Case; 20] = [
    (running, [RELINKED, RELINKED, DELETED]),
    (|ns| running(ns).healthy_neighbour().accusing(V1, "foo", &[V1]), [RELINKED, RELINKED, DELETED]),
    (|ns| Scene::broken_orphan(ns).accusing(V1, "foo", &[V1, "foo.v0.9.0"]), [DELETED, NOT_REINSTALLED, DELETED]),
    (|ns| Scene::orphan(ns, "Failed"), [STILL_UNHEALTHY, STILL_UNHEALTHY, "RelinkNotAllowed"]),
    (|ns| Scene::broken_orphan(ns).without("group"), [STILL_LACKING, NOT_REINSTALLED, "NotOneOperatorGroup"]),
    (|ns| running(ns).operator_group("second"), [RELINKED, RELINKED, "NotOneOperatorGroup"]),
    (|ns| running(ns).install_plan("plan", "Failed"), [RELINKED, RELINKED, "InstallFailed"]),
    (
        |ns| running(ns).set(V1, &["spec", "webhookdefinitions"], conversion_webhook()),
        [RELINKED, RELINKED, "ServesApi"],
    ),
    (|ns| running(ns).manual("foo"), [RELINKED, RELINKED, "ManualApproval"]),
    (|ns| running(ns).healthy_neighbour().manual("bar"), [RELINKED, RELINKED, "ManualApproval"]),
    (
        |ns| running(ns).catalog_is("TRANSIENT_FAILURE"),
        ["CatalogNotReady Relinked", "CatalogNotReady Relinked", "CatalogNotReady"],
    ),
    (|ns| running(ns).linked("foo", "foo.v0.9.0"), [RELINKED, RELINKED, "InstalledCsvGone"]),
    (
        |ns| Scene::with_catalog(ns).subscription("foo", "foo").csv(V1, "foo", "Succeeded").linked("foo", "foo.v0.9.0"),
        [RELINKED, RELINKED, "InstalledCsvGone"],
    ),
    (
        |ns| running(ns).set("foo", &["spec", "startingCSV"], "foo.v0.9.0").accusing(V1, "foo", &["foo.v0.9.0"]),
        [RELINKED, RELINKED, "VersionWouldChange"],
    ),
    (|ns| running(ns).accusing(V1, "foo", &[V2, V1]), [RELINKED, RELINKED, "VersionWouldChange"]),
    (|ns| Scene::hand_installed(ns, "Succeeded"), ["HandInstalledCsv"; 3]),
    (|ns| Scene::upgrade(ns, "Installing"), [""; 3]),
    (|ns| Scene::upgrade(ns, "Pending"), ["UpgradeWedged"; 3]),
    (|ns| Scene::upgrade(ns, "Succeeded").without(V1), ["Nudged"; 3]),
    (|ns| running(ns).subscription("twin", "foo"), ["DuplicateSubscriptions"; 3]),
];

fn running(namespace: &str) -> Scene {
    Scene::orphan(namespace, "Succeeded")
}

fn conversion_webhook() -> testkit::Value {
    json!([{"type": "ConversionWebhook", "generateName": "convert", "admissionReviewVersions": ["v1"], "sideEffects": "None"}])
}

fn run_every_case(remedy: &str, column: usize) {
    let cluster = Cluster::shared();
    let staged = CASES.map(|(scene, _)| Staged::on(&cluster, scene));
    let namespaces = staged.each_ref().map(|staged| &*staged.namespace).join(",");
    let flags = ["-n", &namespaces, "--remedy", remedy];
    let preview = controller(&cluster).check(&flags);
    assert_eq!(controller(&cluster).once(&[&flags[..], &["--dry-run"]].concat()).writes(), []);
    let finished = controller(&cluster).once(&flags);
    assert_eq!(finished.code, 1, "some are blocked");

    let repairs = finished.repairs();
    for (row, (staged, (_, events))) in staged.iter().zip(CASES).enumerate() {
        let (action, writes): (_, &[&str]) = match events[column] {
            relinked if relinked.contains(RELINKED) => (Some("relink"), &["patch subscriptions/status foo"]),
            DELETED => (Some("delete"), &["delete clusterserviceversions/ foo.v1.0.0", "patch subscriptions/ foo"]),
            "Nudged" => (Some("nudge"), &["patch subscriptions/ foo"]),
            _ => (None, &[]),
        };
        let here = repairs.iter().filter(|write| write.namespace == staged.namespace && write.succeeded());
        let written: Vec<_> =
            here.map(|one| format!("{} {}/{} {}", one.verb, one.resource, one.subresource, one.name)).collect();
        // A fault in a kind that is listed later can be reported on either side of the repair.
        let (mut emitted, mut expected) = (staged.events(), events[column].split_whitespace().collect::<Vec<_>>());
        emitted.sort();
        expected.sort_unstable();
        assert_eq!(emitted, expected, "row {row}");
        assert_eq!(written, writes, "row {row}");
        assert_eq!(staged.backups_in(crate::HOME).len(), usize::from(action == Some("delete")), "row {row}");
        if action == Some("relink") {
            assert_eq!(
                ["installedCSV", "currentCSV"].map(|name| staged.subscription.field(&format!("/status/{name}"))),
                [V1, V1]
            );
        }
        let mut previewed = preview.iter().filter(|finding| finding.namespace.as_ref() == Some(&staged.namespace));
        assert_eq!(previewed.find_map(|finding| finding.action.as_deref()), action, "row {row}");
        assert_eq!(cluster.events(&olm::subscription(&cluster, &staged.namespace, "bar")), [], "row {row}");
    }
    assert!(preview.iter().all(|finding| finding.name != "bar"));
    assert_eq!(controller(&cluster).once(&flags).repairs(), [], "a second run repeats a repair");
}

#[test]
fn every_state_under_both_remedies() {
    run_every_case("relink,delete", 0);
}

#[test]
fn every_state_under_relink_alone() {
    run_every_case("relink", 1);
}

#[test]
fn every_state_under_delete_alone() {
    run_every_case("delete", 2);
}

#[test]
fn a_reported_message_gives_a_csv_without_properties_its_package() {
    let (name, csv) = ("cpd-wsl-operator", "ibm-cpd-wsl.v9.0.0");
    let (cluster, home) = (Cluster::shared(), "openshift-marketplace");
    olm::install_crds(&cluster);
    cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": home}}));
    Scene::empty(home).another_catalog("ibm-operator-catalog", "READY").create(&cluster);
    let spec =
        json!({"name": "ibm-cpd-wsl", "channel": "v9.0", "source": "ibm-operator-catalog", "sourceNamespace": home});
    for (remedy, events) in [("relink", RELINKED), ("delete", DELETED)] {
        let staged = Staged::new(|ns| {
            Scene::empty(ns)
                .subscription(name, "ibm-cpd-wsl")
                .set(name, &["spec"], spec.clone())
                .operator_group("group")
                .bare_csv(csv, "Succeeded")
                .message(REPORTED_MESSAGE)
        });
        assert_eq!(staged.controller().once(&["--remedy", remedy]).code, 0);
        let subscription = olm::subscription(&staged.cluster, &staged.namespace, name);
        assert_eq!(staged.cluster.event_reasons(&subscription).join(" "), events);
    }
}

#[test]
fn the_api_server_filters_out_copied_csvs() {
    // Only the label shows that this one is a copy, and it would otherwise be relinked.
    let copy = Staged::new(|ns| {
        let scene = Scene::with_catalog(ns).subscription("foo", "foo").csv(V1, "foo", "Succeeded");
        scene.set(V1, &["metadata", "labels", "olm.copiedFrom"], "operators")
    });
    assert_eq!(copy.controller().check(&[]), []);
}

#[test]
fn metrics_count_the_subscription_at_fault_and_each_repair() {
    let staged = Staged::new(|ns| {
        Scene::broken_orphan(ns).healthy_neighbour().accusing(V1, "foo", &[V1]).catalog_is("TRANSIENT_FAILURE")
    });
    let running = staged.controller().run(&["--remedy=delete"]);
    let stuck = |labels: &[_]| running.metrics().get("outrigger_olm_stuck_subscriptions", labels);
    let repairs =
        |remedy| running.metrics().get("outrigger_olm_repairs_total", &[("remedy", remedy), ("outcome", "success")]);
    wait_eq(|| staged.events(), ["CatalogNotReady"]);
    assert_eq!(
        [stuck(&[]), stuck(&[("target_namespace", &staged.namespace), ("reason", "CatalogNotReady")])],
        [Some(1.0); 2]
    );

    let catalog = staged.cluster.object(olm::API_VERSION, "CatalogSource", &staged.namespace, "catalog");
    catalog.patch_status(json!({"connectionState": {"lastObservedState": "READY"}}));
    wait_eq(|| ["relink", "delete", "nudge"].map(repairs), [Some(0.0), Some(1.0), Some(1.0)]);
    staged.subscription.delete();
    olm::subscription(&staged.cluster, &staged.namespace, "bar").patch_status(json!({"conditions": null}));
    wait_eq(|| stuck(&[]), None);
}

#[test]
fn remedies_are_read_as_people_type_them_and_repeated_flags_add_up() {
    let staged = Staged::broken();
    let reason = |flags: &[&str]| staged.controller().check(flags).remove(0).reason;
    assert_eq!(reason(&["--remedy", "Relink, delete"]), "OrphanedCsv");
    assert_eq!(reason(&["--remedy", "delete", "--remedy", "relink"]), "OrphanedCsv");
    assert_eq!(reason(&["--remedy", "relink"]), "LinkLost", "a flag can take away what the variable allows");
    for typed in ["", "reinstall"] {
        staged.controller().output(&["check", "--remedy", typed]).assert_refused(&["--remedy", "relink, delete"]);
    }
}

#[test]
fn a_subscription_that_has_no_status_yet_is_relinked() {
    let staged = Staged::new(|ns| {
        let mut scene = Scene::with_catalog(ns).csv(V1, "foo", "Succeeded").subscription("foo", "foo");
        scene.objects[3].as_object_mut().unwrap().remove("status");
        scene
    });
    assert_eq!(staged.controller().once(&[]).code, 0);
    assert_eq!(staged.subscription.field("/status/installedCSV"), V1);
    assert!(staged.subscription.field("/status/lastUpdated").is_string());
}

#[test]
fn a_dry_run_says_that_it_would_delete_and_writes_nothing() {
    let finished = Staged::broken().controller().once(&["--dry-run"]);
    assert_eq!(finished.writes(), []);
    assert!(finished.stderr.contains("would delete"), "{}", finished.stderr);
}

#[test]
fn once_fails_on_an_orphan_that_does_not_parse() {
    let staged = Staged::new(|ns| running(ns).annotation(V1, "operatorframework.io/properties", "{oops"));
    let finished = staged.controller().once(&[]);
    assert_eq!((finished.code, finished.repairs()), (1, Vec::new()));
}
