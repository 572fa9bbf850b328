//! When an orphan is deleted, and when it is relinked instead.

use std::collections::BTreeMap;

use outrigger_common::{Cause, Error, WatchStatus};
use testkit::{
    ago,
    fixtures::olm::{missing_service_account, requirement},
};

use super::*;

/// Each row has what `--remedy delete` reports. Where that is no delete, both remedies together must relink and say why.
#[track_caller]
fn assert_deletes_or_relinks(cases: &[(Scene, &str)]) {
    for (row, (scene, without_relink)) in cases.iter().enumerate() {
        let alone = World::new(scene, "--remedy delete").remedy();
        assert_eq!(format!("foo {} {}", alone.reason, alone.verb).trim(), *without_relink, "row {row}");
        let finding = World::new(scene, "").remedy();
        let expected = if *without_relink == BACKUP { "backup" } else { "relink" };
        assert_eq!(finding.verb, expected, "row {row}");
        let is_explained = finding.note().contains("It is not deleted, because");
        assert_eq!(is_explained, ![BACKUP, "foo RelinkNotAllowed"].contains(without_relink), "row {row}");
    }
}

fn condition(field: &str, value: &str) -> Scene {
    let mut scene = broken();
    let subscription = scene.objects.iter_mut().find(|object| object["kind"] == "Subscription").unwrap();
    subscription["status"]["conditions"][1][field] = value.into();
    scene
}

fn scoped(scene: Scene, account: &str) -> Scene {
    scene.set("group", &["spec"], json!({"serviceAccountName": account}))
}

#[test]
fn by_default_no_csv_is_deleted() {
    assert_eq!(World::with_only(&broken(), "").told(), RELINK);
    assert_eq!(World::with_only(&broken(), "--remedy=relink --remedy=delete").told(), BACKUP);
}

#[test]
fn whatever_leads_to_a_reinstall_says_what_it_resets_and_is_not_offered_under_a_scoped_group() {
    const RESETS: &str = "resets the bundle's ConfigMaps, Secrets and ServiceAccounts";
    assert!(World::new(&broken(), "").only().note().contains(RESETS));
    let advice = |scene: Scene| World::with_only(&scene, "").only().detail.join("\n");
    let (plain, scoped) = (advice(lacking()), advice(scoped(lacking(), "installer")));
    assert!(plain.contains("kubectl delete") && plain.contains(RESETS), "{plain}");
    assert!(!scoped.contains("kubectl delete") && scoped.contains("serviceAccountName"), "{scoped}");
}

#[test]
fn a_delete_needs_every_unmet_requirement_to_be_an_object_of_the_bundle() {
    const NO_FIX: &str = "foo RelinkNotAllowed";
    let owned = json!([{"name": "foos.example.com"}]);
    let needing = |requirements: &[Value]| {
        broken()
            .set(V1, &["spec", "customresourcedefinitions", "owned"], owned.clone())
            .requiring(V1, requirements.to_vec())
    };
    let crd =
        |name, status, message| requirement("apiextensions.k8s.io", "CustomResourceDefinition", name, status, message);
    let account = |name, status| requirement("", "ServiceAccount", name, status, "");
    let mut without_role = account("operator", "PresentNotSatisfied");
    without_role["dependents"] = json!([{"status": "Satisfied"}, {"status": "NotSatisfied"}]);
    let old_server = requirement("operators.coreos.com", "ClusterServiceVersion", V1, "PresentNotSatisfied", "");
    assert_deletes_or_relinks(&[
        (broken(), BACKUP),
        (broken().set(V1, &["status", "phase"], "Failed"), BACKUP),
        (needing(&[missing_service_account(), crd("bars.example.com", "Present", "")]), BACKUP),
        (needing(&[without_role]), BACKUP),
        (needing(&[crd("foos.example.com", "NotPresent", "CRD is not present")]), BACKUP),
        (needing(&[crd("foos.example.com", "NotPresent", "CRD version not served")]), NO_FIX),
        (needing(&[crd("bars.example.com", "NotPresent", "CRD is not present")]), NO_FIX),
        (needing(&[missing_service_account(), old_server]), NO_FIX),
        (needing(&[account("operator", "PresentNotSatisfied")]), NO_FIX),
        (needing(&[account("default", "NotPresent")]), NO_FIX),
        (needing(&[account("operator", "SomethingNew")]), NO_FIX),
        (needing(&[requirement("example.com", "ServiceAccount", "v1.example.com", "NotPresent", "")]), NO_FIX),
        (needing(&[account("operator", "Present")]), NO_FIX),
        (needing(&[]), NO_FIX),
        (broken().because(V1, "UnsupportedOperatorGroup", ""), NO_FIX),
        (Scene::orphan(NS, "Failed"), NO_FIX),
    ]);
}

#[test]
fn a_delete_needs_every_one_of_its_conditions() {
    let neighbour_with = |type_: &str, status: &str| {
        broken().healthy_neighbour().set("bar", &["status", "conditions"], json!([{"type": type_, "status": status}]))
    };
    let webhook = |type_: &str| broken().set(V1, &["spec", "webhookdefinitions"], json!([{"type": type_}]));
    let only_itself = format!(
        "clusterserviceversion {V1} exists and is not referenced by a subscription, \
         subscription foo requires @existing/{NS}//{V1}"
    );
    assert_deletes_or_relinks(&[
        (broken(), BACKUP),
        (broken().accusing(V1, "foo", &[V1, "foo.v0.9", "foo.v0.8"]), BACKUP),
        (broken().set("foo", &["spec", "startingCSV"], V1), BACKUP),
        (condition("status", "False"), "foo OrphanedCsv"),
        (condition("reason", "ErrorPreventedResolution"), "foo OrphanedCsv"),
        (condition("type", "BundleUnpackFailed"), "foo InstallFailed"),
        (broken().accusing(V1, "someone-else", &[V1]), "foo OrphanedCsv"),
        (broken().set("foo", &["spec", "channel"], ""), BACKUP),
        (broken().set("foo", &["spec", "channel"], "beta"), "foo OrphanedCsv"),
        (broken().another_catalog("other", "READY").set("foo", &["spec", "source"], "other"), "foo OrphanedCsv"),
        (broken().message(&only_itself), "foo OrphanedCsv"),
        (broken().accusing(V1, "foo", &[V2, V1]), "foo VersionWouldChange"),
        (broken().set("foo", &["spec", "startingCSV"], "foo.v0"), "foo VersionWouldChange"),
        (broken().linked("foo", "foo.v0"), "foo InstalledCsvGone"),
        (broken().healthy_neighbour().manual("bar"), "foo ManualApproval"),
        (broken().catalog_is("CONNECTING"), "foo CatalogNotReady"),
        (broken().another_catalog("other", "READY"), BACKUP),
        (broken().another_catalog("other", "TRANSIENT_FAILURE"), "foo CatalogNotReady"),
        (broken().without("catalog"), "foo CatalogNotReady"),
        (broken().set("foo", &["spec", "sourceNamespace"], "../x"), "foo CatalogNotReady"),
        (broken().without("group"), "foo NotOneOperatorGroup"),
        (broken().operator_group("second"), "foo NotOneOperatorGroup"),
        (broken().set("group", &["metadata", "deletionTimestamp"], ago(1)), "foo NotOneOperatorGroup"),
        (scoped(broken(), "installer"), "foo ScopedOperatorGroup"),
        (scoped(broken(), ""), BACKUP),
        (broken().set("group", &["spec"], json!({"serviceAccountName": 7})), "foo ScopedOperatorGroup"),
        (broken().install_plan("plan", "Complete"), BACKUP),
        (broken().install_plan("plan", "Failed"), "foo InstallFailed"),
        (broken().install_plan("plan", "").set("plan", &["status", "phase"], 7), "foo InstallFailed"),
        (neighbour_with("BundleUnpackFailed", "True"), "foo InstallFailed"),
        (neighbour_with("InstallPlanFailed", "True"), "foo InstallFailed"),
        (neighbour_with("InstallPlanFailed", "False"), BACKUP),
        (webhook("ConversionWebhook"), "foo ServesApi"),
        (webhook("ValidatingAdmissionWebhook"), BACKUP),
        (broken().set(V1, &["spec", "apiservicedefinitions", "owned"], json!([{}])), "foo ServesApi"),
        (broken().set(V1, &["spec", "apiservicedefinitions"], json!({"required": [{}]})), BACKUP),
    ]);
}

#[test]
fn no_csv_is_deleted_while_something_else_would_stop_its_reinstall() {
    let bar = |phase| broken().subscription("bar", "bar").csv("bar.v1", "bar", phase);
    let created = |scene: Scene, csv, seconds| scene.set(csv, &["metadata", "creationTimestamp"], ago(seconds));
    let upgrading =
        |seconds| created(bar("Replacing").csv("bar.v2", "bar", "Pending").linked("bar", "bar.v2"), "bar.v2", seconds);
    let (blocked, waits) = ("foo NamespaceBlocked", "foo OrphanedCsv");
    let cases = [
        (upgrading(600), RELINK, blocked),
        (upgrading(5), RELINK, waits),
        (created(bar("Installing"), "bar.v1", 5), RELINK, waits),
        (bar("Failed"), waits, blocked),
        (bar("Failed").linked("bar", "bar.v1"), BACKUP, BACKUP),
        (bar("Failed").without_service_account("bar.v1"), waits, BACKUP),
        (bar("Succeeded").linked("bar", "bar.v0"), waits, blocked),
        (bar("Failed").set("bar.v1", &["metadata", "deletionTimestamp"], ago(1)), waits, waits),
        (broken().healthy_neighbour().subscription("twin", "bar"), RELINK, blocked),
    ];
    for (row, (scene, by_default, without_relink)) in cases.into_iter().enumerate() {
        for (flags, expected) in [("", by_default), ("--remedy delete", without_relink)] {
            let told = World::new(&scene, flags).told();
            assert_eq!(told.split("; ").find(|line| line.starts_with("foo ")), Some(expected), "row {row} {flags}");
        }
    }
    assert_eq!(
        World::new(&upgrading(600).set(V1, &["status", "phase"], "Succeeded"), "").told(),
        format!("bar UpgradeWedged; {RELINK}")
    );
}

#[test]
fn what_is_forbidden_leads_to_a_relink_and_a_temporary_failure_is_waited_for() {
    let world = World::new(&broken(), "");
    let kinds = [
        (CATALOGS, "CatalogUnknown"),
        (BACKUPS, "BackupsUnknown"),
        (OPERATOR_GROUPS, "OperatorGroupsUnknown"),
        (INSTALL_PLANS, "InstallPlansUnknown"),
    ];
    let failing = |cause| WatchStatus::Failing(Error::new(cause, "no"));
    for (kind, unknown) in &kinds {
        for (status, expected) in [
            (failing(Cause::Forbidden), "LinkLost"),
            (failing(Cause::Unreachable), unknown),
            (WatchStatus::Syncing, "Syncing"),
        ] {
            let mut watches: BTreeMap<_, _> =
                kinds.iter().map(|(kind, _)| (Source::all(kind.clone()), WatchStatus::Synced)).collect();
            watches.insert(Source::all(kind.clone()), status);
            let findings = plan(&world.flags, &world.state, NS, &world.context().with_watches(&watches));
            assert_eq!(findings.iter().map(|finding| finding.reason).collect::<Vec<_>>(), [expected]);
        }
    }
}

#[test]
fn an_orphan_beside_another_fault_names_that_fault() {
    let typo = "no operators found in package typo in the catalog referenced by subscription typo";
    let scene = broken().subscription("typo", "typo").message(typo);
    for (flags, reason) in [("", "LinkLost"), ("--remedy delete", "NamespaceBlocked")] {
        let Finding { reason: found, message, .. } = World::new(&scene, flags).remedy();
        assert_eq!(found, reason);
        assert!(
            message.contains("PackageNotFound of Subscription ns/typo") && !message.contains("nnotate"),
            "{message}"
        );
    }
}
