//! Advice that would do harm, or mislead, in a state that looks like the one that it is for.

use outrigger_common::{Fix, Severity};
use testkit::ago;

use super::*;

fn finding(scene: &Scene, reason: &str) -> (String, Fix) {
    let world = World::new(scene, "");
    let found = world.plan().into_iter().filter(is_reported).find(|finding| finding.reason == reason);
    let found = found.unwrap_or_else(|| panic!("no {reason} in {:?}", world.told()));
    (found.note(), found.fix().unwrap().clone())
}

#[test]
fn a_reinstall_is_offered_only_if_its_preconditions_hold() {
    assert!(
        finding(&lacking(), "RequirementsNotMet").1.commands().next().unwrap().to_string().contains("--cascade=orphan")
    );
    let cases = [
        (lacking().manual("foo"), "Manual approval"),
        (lacking().healthy_neighbour().manual("bar"), "Subscription bar has Manual approval"),
        (lacking().catalog_is("TRANSIENT_FAILURE"), "not READY"),
        (lacking().planned("foo", "Installing"), "InstallPlan plan is still Installing"),
        (lacking().install_plan("other", "Failed"), "InstallPlan other is Failed"),
        (lacking().without("group"), "no OperatorGroup"),
        (lacking().set("foo", &["spec", "startingCSV"], "foo.v0"), "in its place"),
        (lacking().set("foo", &["spec", "startingCSV"], ""), "may install another version"),
        (lacking().set(V1, &["spec", "apiservicedefinitions", "owned"], json!([{}])), "APIService"),
        (lacking().message("something new"), "ResolutionFailed"),
        (lacking().healthy_neighbour().linked("bar", ""), "references CSV bar.v1.0.0"),
    ];
    for (scene, obstacle) in cases {
        let (_, fix) = finding(&scene, "RequirementsNotMet");
        assert!(fix.commands().next().is_none() && fix.advice.contains(obstacle), "{obstacle}: {fix:?}");
    }
    let young = lacking().planned("foo", "Installing").set(V1, &["metadata", "creationTimestamp"], ago(150));
    assert_eq!(World::new(&young, "").told(), "");
}

#[test]
fn deleting_the_new_csv_of_an_upgrade_is_offered_only_if_its_preconditions_hold() {
    let lost = || Scene::upgrade(NS, "Pending").without_service_account(V2).planned("foo", "Failed").without("plan");
    for scene in [lost(), lost().set("foo", &["spec", "startingCSV"], "foo.v0")] {
        let (_, fix) = finding(&scene, "UpgradeWedged");
        assert!(fix.commands().next().unwrap().to_string().ends_with("foo.v2.0.0 -n ns --cascade=orphan"), "{fix:?}");
        assert!(
            ["a newer one", "cluster-wide RBAC"].iter().all(|words| fix.cautions().collect::<String>().contains(words))
        );
    }
    let cases = [
        (lost().manual("foo"), "Manual approval"),
        (lost().catalog_is("TRANSIENT_FAILURE"), "not READY"),
        (lost().install_plan("other", "Failed"), "InstallPlan other is Failed"),
        (lost().without("group"), "no OperatorGroup"),
        (lost().set(V2, &["spec", "apiservicedefinitions", "owned"], json!([{}])), "APIService"),
        (lost().message("something new"), "ResolutionFailed"),
        (lost().healthy_neighbour().linked("bar", ""), "references CSV bar.v1.0.0"),
    ];
    for (scene, obstacle) in cases {
        let (_, fix) = finding(&scene, "UpgradeWedged");
        assert!(fix.commands().next().is_none() && fix.advice.contains(obstacle), "{obstacle}: {fix:?}");
    }
}

#[test]
fn an_upgrade_whose_new_csv_was_deleted_is_pointed_back_at_the_old_one() {
    let scene = Scene::upgrade(NS, "Pending").planned("foo", "Complete").without(V2);
    assert_eq!(World::new(&scene, "").told(), "foo InstalledCsvGone");
    let (message, fix) = finding(&scene, "InstalledCsvGone");
    assert!(message.contains(r#"installedCSV names "foo.v2.0.0", which was deleted"#), "{message}");
    assert!(fix.commands().next().unwrap().to_string().contains(r#""installedCSV":"foo.v1.0.0""#), "{fix:?}");
    assert!(fix.cautions().next().unwrap().starts_with("Do not delete CSV foo.v1.0.0"), "{fix:?}");
}

#[test]
fn an_unpack_is_timed_from_its_condition() {
    for (seconds, told) in [(10, ""), (1000, "foo UnpackStalled")] {
        let condition = json!({"type": "BundleUnpacking", "status": "True", "lastTransitionTime": ago(seconds)});
        let scene = healthy().set("foo", &["status"], json!({"lastUpdated": ago(9000), "conditions": [condition]}));
        assert_eq!(World::new(&scene.linked("foo", V1), "").told(), told);
    }
}

#[test]
fn check_says_whether_a_stale_condition_is_within_the_grace_period() {
    for (updated, succeeded, is_within) in [(5, 600, true), (600, 5, true), (600, 600, false)] {
        let scene = Scene::upgrade(NS, "Succeeded").without(V1).set("foo", &["status", "lastUpdated"], ago(updated));
        let world = World::new(&scene.set(V2, &["status", "lastTransitionTime"], ago(succeeded)), "");
        let findings = plan(&world.flags, &world.state, NS, &world.context().with_mode(Mode::Check));
        let stale = findings.iter().find(|finding| finding.reason == "StaleCondition").unwrap();
        assert_eq!(stale.severity == Severity::Info, is_within, "{stale:?}");
    }
}

#[test]
fn a_message_from_before_an_edit_is_not_held_against_the_new_spec() {
    for (what, words) in [
        ("in channel old of package foo in the catalog", r#"spec.channel is now "stable""#),
        ("in package old in the catalog", r#"spec.name is now "foo""#),
        ("with name old in channel stable of package foo in the catalog", "spec.startingCSV is now"),
        ("from catalog old in namespace ns", r#"spec.source is now "catalog""#),
    ] {
        let scene = healthy().message(&format!("no operators found {what} referenced by subscription foo"));
        let message = World::new(&scene, "").only().note();
        assert!(message.contains(r#""old" was not found"#) && message.contains(words), "{message}");
        assert_eq!(World::new(&scene.set("foo", &["status", "lastUpdated"], ago(2)), "").told(), "");
    }
}
