//! Stuck Subscriptions in a snapshot.

use testkit::{
    Value, ago,
    fixtures::olm::{Scene, V1, V2},
};

use crate::{check, folder, list};

/// The exit code, and the one cluster of the report.
fn check_olm(scene: Scene) -> (i32, Value) {
    let (dump, now) = (folder(&[("dump.json", list(scene.objects))]), format!("--as-of={}", ago(0)));
    let ran = check(dump.path(), &["--only=olm", "-o=json", "--assume-complete", &now]);
    (ran.code, serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0].take())
}

#[test]
fn a_fault_has_the_controllers_fix_and_its_cautions_once() {
    let (code, report) = check_olm(Scene::healthy("shop").without(V1));
    let finding = &report["findings"][0];
    assert_eq!((code, &finding["severity"], &finding["reason"]), (1, &"error".into(), &"CsvMissing".into()));
    let [message, advice, fix] = ["message", "advice", "fix"].map(|field| finding[field].as_str().unwrap());
    assert!(message.ends_with("OLM does not reinstall it"), "{message}");
    assert!(advice.starts_with("Reset the Subscription's status") && advice.contains("does not help"), "{advice}");
    assert!(fix.starts_with("kubectl patch subscription.operators.coreos.com/foo -n shop "), "{fix}");
    assert!(!finding["detail"].to_string().contains("kubectl patch"), "{finding}");
}

#[test]
fn a_kind_with_no_objects_in_a_complete_snapshot_has_none() {
    let cases = [
        (Scene::healthy("shop").annotation("foo", "olm.generated-by", "gone"), "GeneratedByMissingPlan"),
        (Scene::with_catalog("shop").subscription("foo", "foo").without("group"), "NotOneOperatorGroup"),
    ];
    for (scene, reason) in cases {
        assert_eq!(check_olm(scene).1["findings"][0]["reason"], reason);
    }
}

#[test]
fn a_pending_approval_is_info() {
    let scene = Scene::healthy("shop").manual("foo").set("foo", &["status", "currentCSV"], V2);
    let scene = scene.planned("foo", "RequiresApproval").set("plan", &["spec", "approved"], false);
    let (code, report) = check_olm(scene);
    let finding = &report["findings"][0];
    assert_eq!((code, &finding["severity"], &finding["reason"]), (0, &"info".into(), &"ApprovalPending".into()));
    assert_eq!(
        finding["fix"],
        r#"kubectl patch installplan/plan -n shop --type=merge -p '{"spec":{"approved":true}}'"#
    );
}
