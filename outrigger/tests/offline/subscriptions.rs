//! Stuck Subscriptions in a snapshot.

use testkit::{
    Value, ago,
    fixtures::olm::{Scene, V1, V2},
    json,
};

use crate::{Ran, check, command, folder, list, run};

/// The exit code, and the one cluster of the report.
fn check_olm(scene: Scene) -> (i32, Value) {
    let (dump, now) = (folder(&[("dump.json", list(scene.objects))]), format!("--as-of={}", ago(0)));
    let ran = check(dump.path(), &["--only=olm", "-o=json", "--assume-complete", &now]);
    (ran.code, serde_json::from_str::<Value>(&ran.stdout).unwrap()["clusters"][0].take())
}

fn why(scene: &Scene, name: &str, flags: &[&str]) -> Ran {
    let (dump, now) = (folder(&[("dump.json", list(scene.objects.clone()))]), format!("--as-of={}", ago(0)));
    run(command(&["why", "subscription", name, "-n=shop", &now, "--from"]).arg(dump.path()).args(flags))
}

#[test]
fn why_follows_a_blocked_subscription_to_the_one_at_fault_and_its_install_plan() {
    let scene = Scene::upgrade("shop", "Pending").healthy_neighbour().accusing(V1, "foo", &[V2]);
    let scene = scene.planned("foo", "Failed").set("plan", &["status", "message"], "bad CRD");
    let tree = "\
subscription/bar is blocked by a fault elsewhere in its namespace
└─ subscription/foo is stuck
   │ It blocks bar.
   └─ clusterserviceversion/foo.v2.0.0 is Pending
      └─ installplan/plan is Failed (bad CRD)
";
    let ran = why(&scene, "bar", &["--assume-complete"]);
    let (quotes, rest): (Vec<_>, Vec<_>) =
        ran.stdout.split_inclusive('\n').partition(|it| it.contains("ResolutionFailed"));
    assert!(rest.concat().starts_with(tree) && quotes.len() == 1, "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stdout.contains("\n  kubectl patch installplans.operators.coreos.com/plan -n shop "), "{}", ran.stdout);

    let root: Value = serde_json::from_str(&why(&scene, "foo", &["--assume-complete", "-o=json"]).stdout).unwrap();
    let last = &root["blockers"][0]["blockers"][0];
    assert_eq!([&root["cause"], &last["kind"]], ["UpgradeWedged", "InstallPlan"]);
    assert!(last["advice"].as_str().unwrap().contains("Do not delete the InstallPlan"), "{last}");
}

#[test]
fn why_names_the_operator_in_another_namespace_that_provides_the_same_api() {
    let watching_all = |scene: Scene, csv| scene.without_crd(csv).annotation(csv, "olm.targetNamespaces", "");
    let failed = watching_all(Scene::healthy("shop"), V1).set(V1, &["status", "phase"], "Failed");
    let failed = failed.set(V1, &["status", "requirementStatus"], json!([]));
    let mut scene = failed.because(V1, "InterOperatorGroupOwnerConflict", "");
    scene.objects.extend(watching_all(Scene::empty("other").csv("rival", "rival", "Succeeded"), "rival").objects);
    let ran = why(&scene, "foo", &["--assume-complete"]);
    assert!(ran.stdout.contains("the same API is provided by CSV other/rival"), "{}{}", ran.stdout, ran.stderr);
}

#[test]
fn why_calls_a_subscription_healthy_only_if_it_saw_everything() {
    let ran = why(&Scene::healthy("shop"), "foo", &["--assume-complete"]);
    assert!(
        ran.stdout.starts_with("subscription/foo is not stuck\n  its CSV foo.v1.0.0 is Succeeded"),
        "{}",
        ran.stdout
    );

    let upgrading = Scene::upgrade("shop", "Installing").set(V2, &["metadata", "creationTimestamp"], ago(30));
    assert!(why(&upgrading, "foo", &["--assume-complete"]).stdout.starts_with("subscription/foo is not stuck so far"));

    let home = "namespaces/shop/operators.coreos.com";
    let files = ["Subscription", "ClusterServiceVersion"].map(|kind| {
        let objects = Scene::healthy("shop").objects.into_iter().filter(|object| object["kind"] == kind);
        (format!("{home}/{}s.yaml", kind.to_lowercase()), list(objects))
    });
    let must_gather = folder(&files.each_ref().map(|(path, content)| (path.as_str(), content)));
    let now = format!("--as-of={}", ago(0));
    let ran = run(command(&["why", "subscription/foo", "-n=shop", &now, "--from"]).arg(must_gather.path()));
    assert!(ran.stdout.starts_with("subscription/foo is not known to be stuck"), "{}{}", ran.stdout, ran.stderr);
    assert!(ran.stdout.contains("Not checked:\n  catalogsources"), "{}", ran.stdout);
}

#[test]
fn a_fault_has_the_controllers_fix_and_its_cautions_once() {
    let (code, report) = check_olm(Scene::healthy("shop").without(V1));
    let finding = &report["findings"][0];
    assert_eq!((code, &finding["severity"], &finding["reason"]), (1, &"error".into(), &"CsvMissing".into()));
    let [message, advice, fix] = ["message", "advice", "fix"].map(|field| finding[field].as_str().unwrap());
    assert!(message.ends_with("OLM does not reinstall it"), "{message}");
    assert!(advice.starts_with("Reset the Subscription's status") && advice.contains("does not help"), "{advice}");
    assert!(fix.starts_with("kubectl patch subscriptions.operators.coreos.com/foo -n shop "), "{fix}");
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
        r#"kubectl patch installplans.operators.coreos.com/plan -n shop --type=merge -p '{"spec":{"approved":true}}'"#
    );
}

#[test]
fn an_extension_or_a_catalog_of_olm_v1_that_makes_no_progress_is_quoted() {
    // The kind, Progressing, the status of Installed or Serving, the age of both, and the severity.
    let cases = [
        ("ClusterExtension", ("True", "Succeeded"), "True", 9000, None),
        ("ClusterExtension", ("True", "Retrying"), "False", 9000, Some("error")),
        ("ClusterExtension", ("True", "Retrying"), "False", 20, None),
        ("ClusterExtension", ("True", "Retrying"), "True", 9000, Some("warning")),
        ("ClusterExtension", ("False", "Blocked"), "True", 20, Some("error")),
        ("ClusterCatalog", ("True", "Retrying"), "False", 9000, Some("error")),
        ("ClusterCatalog", ("True", "Succeeded"), "False", 9000, None),
    ];
    for (kind, (status, reason), works, age, severity) in cases {
        let result = if kind == "ClusterCatalog" { "Serving" } else { "Installed" };
        let conditions = json!([
            {"type": "Progressing", "status": status, "reason": reason, "message": "its words", "lastTransitionTime": ago(age)},
            {"type": result, "status": works, "lastTransitionTime": ago(age)},
        ]);
        let object = json!({
            "apiVersion": "olm.operatorframework.io/v1", "kind": kind, "metadata": {"name": "one"},
            "status": {"conditions": conditions},
        });
        let (code, cluster) = check_olm(Scene { objects: vec![object], ..Scene::empty("shop") });
        let finding = &cluster["findings"][0];
        assert_eq!((code, finding["severity"].as_str()), (severity.is_some().into(), severity), "{cluster}");
        assert_eq!(finding["message"].to_string().contains("its words"), severity.is_some(), "{cluster}");
    }
    let metadata = json!({"name": "one", "creationTimestamp": ago(9000)});
    let unseen = json!({"apiVersion": "olm.operatorframework.io/v1", "kind": "ClusterExtension", "metadata": metadata});
    assert_eq!(check_olm(Scene { objects: vec![unseen], ..Scene::empty("shop") }).0, 1);
}
