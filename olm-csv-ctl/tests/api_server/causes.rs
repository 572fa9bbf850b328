//! Faults that are only reported, and the commands that their findings offer.

use testkit::{
    Cluster, Value, ago,
    fixtures::olm::{self, API_VERSION, Scene, V1, V2},
    json, wait_eq,
};

use crate::{Staged, controller, summary};

fn failed(namespace: &str, reason: &str) -> Scene {
    Scene::healthy(namespace).set(V1, &["status", "phase"], "Failed").because(V1, reason, "")
}

fn link(staged: &Staged) -> Value {
    json!(
        ["installedCSV", "currentCSV", "installPlanRef"]
            .map(|name| staged.subscription.field(&format!("/status/{name}")))
    )
}

fn groups(staged: &Staged) -> Value {
    let groups = staged.cluster.list(olm::GROUP_API_VERSION, "OperatorGroup", &staged.namespace);
    groups.iter().map(|group| group["spec"]["targetNamespaces"].as_array().map(Vec::len)).collect()
}

/// A scene, its reason, what to read after the commands have run, and what that must be.
type Case = (fn(&str) -> Scene, &'static str, fn(&Staged) -> Value, Value);

fn cases() -> Vec<Case> {
    vec![
        (|ns| Scene::healthy(ns).planned("foo", "Complete").without(V1), "CsvMissing", link, json!([null, null, null])),
        (|ns| Scene::orphan(ns, "Succeeded"), "LinkLost", link, json!([V1, V1, null])),
        (
            |ns| Scene::upgrade(ns, "Pending").planned("foo", "Failed"),
            "UpgradeWedged",
            |staged| {
                staged.cluster.object(API_VERSION, "InstallPlan", &staged.namespace, "plan").field("/status/phase")
            },
            json!("Installing"),
        ),
        (
            |ns| Scene::upgrade(ns, "Pending").without_service_account(V2).planned("foo", "Failed").without("plan"),
            "UpgradeWedged",
            |staged| {
                json!([link(staged), staged.csv.exists(), olm::csv(&staged.cluster, &staged.namespace, V2).exists()])
            },
            json!([[V1, V1, null], true, false]),
        ),
        (
            |ns| failed(ns, "NoOperatorGroup").without("group").annotation(V1, "olm.targetNamespaces", "a,b"),
            "NotOneOperatorGroup",
            groups,
            json!([2]),
        ),
        (
            |ns| Scene::healthy(ns).set(V1, &["status", "phase"], "Pending").without_service_account(V1),
            "RequirementsNotMet",
            |staged| staged.cluster.object("v1", "ServiceAccount", &staged.namespace, "operator").exists().into(),
            json!(true),
        ),
        (|ns| failed(ns, "TooManyOperatorGroups").operator_group("second"), "NotOneOperatorGroup", groups, json!([1])),
        (
            |ns| {
                failed(ns, "UnsupportedOperatorGroup").set(
                    V1,
                    &["spec", "installModes"],
                    json!([{"type": "AllNamespaces", "supported": true}]),
                )
            },
            "UnsupportedInstallMode",
            groups,
            json!([null]),
        ),
        (
            |ns| Scene::healthy(ns).annotation("foo", "olm.generated-by", "gone"),
            "GeneratedByMissingPlan",
            |staged| staged.subscription.field("/metadata/annotations/olm.generated-by"),
            Value::Null,
        ),
        (
            |ns| Scene::healthy(ns).condition("foo", "BundleUnpackFailed", "BundleUnpackFailed", "too slow"),
            "BundleUnpackFailed",
            |staged| staged.subscription.field("/metadata/annotations/outrigger.dev~1retry").is_string().into(),
            json!(true),
        ),
    ]
}

#[test]
fn the_commands_of_each_fix_run_and_do_what_they_say() {
    let cluster = Cluster::shared();
    let staged: Vec<_> = cases().into_iter().map(|case| (Staged::on(&cluster, case.0), case)).collect();
    let namespaces: Vec<_> = staged.iter().map(|(staged, _)| &*staged.namespace).collect();
    let findings = controller(&cluster).check(&["-n", &namespaces.join(",")]);
    for (staged, (_, reason, read, expected)) in &staged {
        let here: Vec<_> = findings.iter().filter(|one| one.namespace.as_ref() == Some(&staged.namespace)).collect();
        assert_eq!(here.iter().map(|finding| &finding.reason).collect::<Vec<_>>(), [reason]);
        assert_ne!(read(staged), *expected, "{reason}");
        let commands: Vec<_> = here[0].detail.iter().filter_map(|line| line.strip_prefix("Run: ")).collect();
        staged.shell(&commands.join("\n"));
        assert_eq!(read(staged), *expected, "{reason}");
    }
}

#[test]
fn a_bad_subscription_alone_is_blamed_and_its_deletion_is_followed_by_a_nudge() {
    let said =
        "no operators found in package typo in the catalog referenced by subscription typo, subscription typo exists";
    let staged = Staged::new(|ns| Scene::healthy(ns).subscription("typo", "typo").message(said));
    let typo = olm::subscription(&staged.cluster, &staged.namespace, "typo");
    let running = staged.controller().run(&[]);
    let stuck = |labels: &[_]| running.metrics().get("outrigger_olm_stuck_subscriptions", labels);
    wait_eq(|| staged.cluster.event_reasons(&typo), ["PackageNotFound"]);
    assert!(staged.cluster.events(&typo)[0].note.contains("This blocks Subscription foo. Correct"));
    assert_eq!(([stuck(&[]), stuck(&[("reason", "PackageNotFound")])], staged.events()), ([Some(1.0); 2], Vec::new()));

    typo.delete();
    wait_eq(|| staged.events(), ["Nudged"]);
    staged.subscription.patch_status(json!({"conditions": null}));
    wait_eq(|| stuck(&[]), None);
    assert_eq!(summary(&running.repairs()), ["patch subscriptions 200"]);
}

#[test]
fn a_stall_is_reported_when_its_time_comes_and_an_approval_never_is() {
    let approval = Staged::new(|ns| {
        let scene = Scene::healthy(ns).manual("foo").set("foo", &["status", "currentCSV"], V2);
        scene.planned("foo", "RequiresApproval").set("plan", &["spec", "approved"], false)
    });
    let stalled = Staged::on(&approval.cluster, |ns| Scene::healthy(ns).set("foo", &["status", "currentCSV"], V2));
    let namespaces = format!("--namespace={},{}", approval.namespace, stalled.namespace);
    assert_eq!(controller(&approval.cluster).check(&[&namespaces]), []);
    assert_eq!(controller(&approval.cluster).once(&[&namespaces]).code, 0);

    stalled.subscription.patch_status(json!({"lastUpdated": ago(0)}));
    let running = controller(&approval.cluster).run(&[&namespaces, "--stall-after=3s"]);
    wait_eq(|| stalled.events(), ["Stalled"]);
    assert_eq!(
        (running.metrics().get("outrigger_olm_stuck_subscriptions", &[]), approval.events()),
        (Some(1.0), Vec::new())
    );
    assert_eq!(running.repairs(), []);
}
