//! The catch-all, and the installs and upgrades that it must leave alone.

use std::collections::BTreeMap;

use outrigger_common::{Cause, Error, WatchStatus};
use testkit::ago;

use super::*;

/// Every object of `scene` was created, and last changed, this long ago.
fn aged(mut scene: Scene, seconds: i64) -> Scene {
    for object in &mut scene.objects {
        object["metadata"]["creationTimestamp"] = ago(seconds).into();
        object["status"]["lastUpdated"] = ago(seconds).into();
    }
    scene
}

fn new() -> Scene {
    Scene::with_catalog(NS).subscription("foo", "foo")
}

fn installing() -> Scene {
    healthy().set(V1, &["status", "phase"], "Installing")
}

#[test]
fn progress_is_left_alone_until_it_has_taken_too_long() {
    let upgrading = || healthy().set("foo", &["status", "currentCSV"], V2);
    let cases = [
        (new(), 900, "Stalled", "no cause is visible"),
        (new().condition("foo", "InstallPlanPending", "Installing", "slow"), 900, "Stalled", "(Installing: slow)"),
        (upgrading(), 900, "Stalled", r#"CSV "foo.v2.0.0" to be Succeeded since 20"#),
        (upgrading().planned("foo", "Installing"), 900, "Stalled", "InstallPlan plan is Installing"),
        (
            healthy().condition("foo", "BundleUnpacking", "UnpackingInProgress", ""),
            900,
            "UnpackStalled",
            "UnpackingInProgress",
        ),
        (installing().because(V1, "InstallWaiting", "not ready"), 900, "CsvUnhealthy", "not ready"),
        (
            Scene::upgrade(NS, "Installing").healthy_neighbour().accusing(V1, "foo", &[V2]),
            900,
            "UpgradeWedged",
            "blocks Subscription bar",
        ),
        (healthy().accusing(V1, "foo", &[V1]), 900, "ResolutionFailed", "is not referenced"),
        (healthy().message("something new"), 120, "ResolutionFailed", "something new"),
        (
            installing().set(V1, &["status", "phase"], "Pending").without_service_account(V1),
            120,
            "RequirementsNotMet",
            "",
        ),
        (new().without("group"), 120, "NotOneOperatorGroup", ""),
        (new().catalog_is("TRANSIENT_FAILURE"), 120, "CatalogNotReady", ""),
        (healthy().catalog_is("CONNECTING"), 120, "CatalogNotReady", ""),
    ];
    for (row, (scene, seconds, reason, words)) in cases.into_iter().enumerate() {
        let mut world = World::new(&aged(scene, seconds - 10), "");
        let checked = plan(&world.flags, &world.state, NS, &Context::at(world.now));
        assert!(checked.iter().all(|finding| finding.level == Level::Fine), "row {row}: {checked:?}");
        let waiting = world.plan();
        assert!(!waiting.is_empty() && waiting.iter().all(|one| !is_reported(one) && !one.blocked), "row {row}");
        world.wait(Duration::from_secs(11));
        let finding = world.only();
        assert_eq!(
            (finding.object.name(), finding.reason.as_str(), finding.blocked),
            ("foo", reason, true),
            "row {row}"
        );
        assert!(finding.note().contains(words), "row {row}: {}", finding.note());
    }
}

#[test]
fn stall_after_sets_the_wait() {
    for (flags, told) in [("--stall-after 30s", "foo Stalled"), ("--stall-after 2m", "")] {
        assert_eq!(World::new(&aged(new(), 60), flags).told(), told);
    }
}

#[test]
fn a_running_controller_is_not_fooled_by_timestamps_that_stay_fresh() {
    let world = World::new(&aged(new(), -3600), "");
    let is_told = |minutes| {
        let context = world.context().with_age(Duration::from_mins(minutes));
        plan(&world.flags, &world.state, NS, &context).iter().any(is_reported)
    };
    assert_eq!([is_told(14), is_told(15)], [false, true]);
}

#[test]
fn a_crash_loop_is_timed_from_the_last_success() {
    let history = |phases: &[(&str, i64)]| {
        let entries: Value =
            phases.iter().map(|(phase, age)| json!({"phase": phase, "lastTransitionTime": ago(*age)})).collect();
        let (phase, age) = phases[phases.len() - 1];
        let scene = healthy().set(V1, &["status", "conditions"], entries).set(V1, &["status", "phase"], phase);
        let scene = scene.set(V1, &["metadata", "creationTimestamp"], ago(9000));
        World::new(&scene.set(V1, &["status", "lastTransitionTime"], ago(age)), "").told()
    };
    assert_eq!(history(&[("Installing", 9000), ("Succeeded", 8000), ("Failed", 60), ("Installing", 59)]), "");
    assert_eq!(history(&[("Succeeded", 8000), ("Installing", 300), ("Failed", 0)]), "");
    assert_eq!(history(&[("Succeeded", 8000), ("Failed", 1000), ("Installing", 5)]), "foo CsvUnhealthy");
    assert_eq!(history(&[("Failed", 300), ("Installing", 5)]), "foo CsvUnhealthy");
}

#[test]
fn what_cannot_be_read_is_said_and_never_taken_for_missing() {
    let generated = healthy().annotation("foo", "olm.generated-by", "plan");
    let crowded = installing().set(V1, &["status", "phase"], "Failed").because(V1, "TooManyOperatorGroups", "");
    let down = healthy().condition(
        "foo",
        "ResolutionFailed",
        "ErrorPreventedResolution",
        "error using catalogsource ns/x: no",
    );
    let cases = [
        (new(), Some(("Stalled", "Not checked: operatorgroups"))),
        (
            healthy().set("foo", &["status", "currentCSV"], V2).planned("foo", ""),
            Some(("Stalled", "Not checked: installplans")),
        ),
        (crowded, Some(("NotOneOperatorGroup", "Not checked: operatorgroups"))),
        (down, Some(("CatalogNotReady", "its state is unknown (denied)"))),
        (generated, None),
    ];
    let denied = WatchStatus::Failing(Error::new(Cause::Forbidden, "denied"));
    let watches: BTreeMap<_, _> =
        [CATALOGS, OPERATOR_GROUPS, INSTALL_PLANS].map(|kind| (Source::all(kind), denied.clone())).into();
    for (mut scene, expected) in cases {
        scene.objects.retain(|object| object["kind"] == "Subscription" || object["kind"] == "ClusterServiceVersion");
        let world = World::new(&aged(scene, 1000), "");
        let findings = plan(&world.flags, &world.state, NS, &world.context().with_watches(&watches));
        assert_eq!(
            findings.iter().map(|one| one.reason).collect::<Vec<_>>(),
            Vec::from_iter(expected.map(|one| one.0))
        );
        assert!(expected.is_none_or(|(_, words)| findings[0].detail.join("\n").contains(words)), "{findings:?}");
    }
}
