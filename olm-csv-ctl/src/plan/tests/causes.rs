//! Each fault that has a name: who is blamed, what is said, and the fix.

use super::*;

const REFERENCED: &str = "in the catalog referenced by subscription foo, subscription foo exists";
const RETRY_PLAN: &str = r#"kubectl patch installplans.operators.coreos.com/plan -n ns --subresource=status --type=merge -p '{"status":{"conditions":null,"phase":"Installing","startTime":null}}'"#;

/// A scene, what is told, and words that the message or the detail must have.
#[track_caller]
fn assert_explained(cases: &[(Scene, &str, &[&str])]) {
    for (row, (scene, told, words)) in cases.iter().enumerate() {
        let world = World::new(scene, "");
        assert_eq!(world.told(), *told, "row {row}");
        let shown = world.plan().into_iter().filter(is_reported);
        let text = shown.flat_map(|one| [vec![one.note()], one.detail].concat()).collect::<Vec<_>>().join("\n");
        for word in *words {
            assert!(text.contains(word), "row {row} lacks {word:?}:\n{text}");
        }
    }
}

fn both() -> Scene {
    healthy().healthy_neighbour()
}

fn new() -> Scene {
    Scene::with_catalog(NS).subscription("foo", "foo")
}

fn failed(reason: &str, message: &str) -> Scene {
    healthy().set(V1, &["status", "phase"], "Failed").because(V1, reason, message)
}

fn prevented(scene: Scene, message: &str) -> Scene {
    ["foo", "bar"]
        .iter()
        .fold(scene, |scene, name| scene.condition(name, "ResolutionFailed", "ErrorPreventedResolution", message))
}

#[test]
fn what_a_catalog_lacks_is_blamed_on_the_subscription_that_asks_for_it() {
    let lacking = |what: &str| both().message(&format!("no operators found {what} {REFERENCED}"));
    let needs = "subscription foo exists, subscription foo requires catalog/ns/stable/foo.v2, \
                 bundle foo.v2 requires an operator providing an API with group: g, version: v1, kind: Baz";
    let blocks = "Blocks: bar";
    assert_explained(&[
        (lacking("in package foo"), "foo PackageNotFound", &[r#"no package "foo""#, blocks, "blocks Subscription bar"]),
        (lacking("in channel stable of package foo"), "foo ChannelNotFound", &[r#"no channel "stable""#, blocks]),
        (
            lacking("with name foo.v0 in channel stable of package foo").set("foo", &["spec", "startingCSV"], "foo.v0"),
            "foo StartingCsvNotFound",
            &[r#"no CSV "foo.v0""#, blocks],
        ),
        (both().message(needs), "foo DependencyNotFound", &["version: v1, kind: Baz, and no catalog", blocks]),
        (
            both().message(&format!("{needs}, a/b/c/x and a/b/c/y provide Baz (g/v1)")),
            "foo ResolutionFailed",
            &["provide Baz", blocks],
        ),
    ]);
}

#[test]
fn a_catalog_that_is_down_is_named_once() {
    let other = |state| both().another_catalog("other", state);
    let nothing = "no operators found from catalog catalog in namespace ns referenced by subscription foo";
    let newer = "error using catalogsource ns/other: failed to list bundles";
    let older = "failed to populate resolver cache from source other/ns: failed to list bundles";
    let down: &[&str] = &[r#"CatalogSource ns/other is "TRANSIENT_FAILURE""#, "failed to list bundles", "Blocks: foo"];
    assert_explained(&[
        (both().catalog_is("TRANSIENT_FAILURE"), "bar CatalogNotReady", &["ns/catalog", "Blocks: foo"]),
        (both().catalog_is("IDLE"), "", &[]),
        (prevented(other("TRANSIENT_FAILURE"), newer), "bar CatalogNotReady", down),
        (prevented(other("TRANSIENT_FAILURE"), older), "bar CatalogNotReady", down),
        (prevented(other("READY"), newer), "bar ResolutionFailed", &[newer]),
        (other("TRANSIENT_FAILURE"), "", &[]),
        (healthy().without("catalog").message(nothing), "foo CatalogNotReady", &["ns/catalog does not exist"]),
        (new().without("catalog"), "foo CatalogNotReady", &["ns/catalog does not exist"]),
        (healthy().message(nothing), "foo PackageNotFound", &["provides no packages to this namespace"]),
    ]);
}

#[test]
fn the_operator_groups_are_named() {
    let crowded = failed("TooManyOperatorGroups", "").healthy_neighbour().operator_group("second");
    let modes = |mode| json!([{"type": mode, "supported": true}, {"type": "SingleNamespace", "supported": false}]);
    let only = |mode| failed("UnsupportedOperatorGroup", "no").set(V1, &["spec", "installModes"], modes(mode));
    assert_explained(&[
        (new().without("group"), "foo NotOneOperatorGroup", &["no OperatorGroup", "kubectl create -f - -n ns"]),
        (new().operator_group("second"), "foo NotOneOperatorGroup", &["OperatorGroups group and second"]),
        (failed("NoOperatorGroup", "").without("group"), "foo NotOneOperatorGroup", &["Do not delete the CSV"]),
        (
            crowded.clone(),
            "foo NotOneOperatorGroup",
            &["Run: kubectl delete operatorgroups.operators.coreos.com/second -n ns", "Blocks: bar"],
        ),
        (
            crowded.set("group", &["metadata", "creationTimestamp"], testkit::ago(0)),
            "foo NotOneOperatorGroup",
            &["Run: kubectl delete operatorgroups.operators.coreos.com/group -n ns"],
        ),
        (failed("TooManyOperatorGroups", ""), "foo CsvUnhealthy", &["TooManyOperatorGroups"]),
        (
            only("OwnNamespace"),
            "foo UnsupportedInstallMode",
            &[r#""targetNamespaces":["ns"]"#, "reinstall does not help"],
        ),
        (only("AllNamespaces"), "foo UnsupportedInstallMode", &[r#""targetNamespaces":null"#]),
    ]);
}

#[test]
fn an_install_plan_that_failed_or_is_gone_is_the_cause() {
    let fails =
        |scene: Scene, name| scene.planned(name, "Failed").condition(name, "InstallPlanFailed", "Broke", "bad CRD");
    let lost = |scene: Scene| scene.planned("foo", "Failed").without("plan");
    let wedged = || Scene::upgrade(NS, "Pending").without_service_account(V2);
    let pending = || healthy().set("foo", &["status", "currentCSV"], V2);
    let old = r#""currentCSV":"foo.v1.0.0","installPlanRef":null,"installedCSV":"foo.v1.0.0""#;
    let keep = "Do not delete the InstallPlan";
    assert_explained(&[
        (
            fails(wedged(), "foo"),
            "foo UpgradeWedged",
            &["Broke: bad CRD", RETRY_PLAN, keep, "Do not delete CSV foo.v1.0.0"],
        ),
        (fails(new(), "foo"), "foo InstallPlanFailed", &["Broke: bad CRD", RETRY_PLAN, keep]),
        (fails(fails(new().subscription("bar", "bar"), "foo"), "bar"), "bar InstallPlanFailed", &["Blocks: foo"]),
        (
            pending().planned("foo", "Failed").set("plan", &["status", "message"], "why"),
            "foo InstallPlanFailed",
            &["(why)"],
        ),
        (
            lost(wedged()),
            "foo UpgradeWedged",
            &["delete clusterserviceversions.operators.coreos.com/foo.v2.0.0 -n ns --cascade=orphan", old],
        ),
        (lost(pending()), "foo InstallPlanMissing", &[old]),
        (lost(healthy()).condition("foo", "InstallPlanMissing", "", ""), "", &[]),
        (healthy().install_plan("plan", "Failed"), "", &[]),
        (
            both().annotation("foo", "olm.generated-by", "gone"),
            "foo GeneratedByMissingPlan",
            &["olm.generated-by-", "Blocks: bar"],
        ),
        (healthy().annotation("foo", "olm.generated-by", "gone").planned("foo", "Complete"), "", &[]),
        (healthy().annotation("foo", "olm.generated-by", "plan").install_plan("plan", "Complete"), "", &[]),
    ]);
    let crashing = lost(Scene::upgrade(NS, "Installing").because(V2, "InstallWaiting", ""));
    let fix = World::new(&crashing, "").only().fix().unwrap().clone();
    assert!(
        fix.commands().next().is_none() && fix.cautions().next().unwrap().contains("Do not delete CSV foo.v2.0.0"),
        "{fix:?}"
    );
}

#[test]
fn a_csv_that_is_gone_or_unhealthy_is_explained() {
    let api = testkit::fixtures::olm::requirement("g", "Baz", "v1.g", "NotPresent", "Native API does not exist");
    let unpack =
        |scene: Scene, name| scene.condition(name, "BundleUnpackFailed", "BundleUnpackFailed", "DeadlineExceeded");
    let reset = r#""installedCSV":null"#;
    let several = healthy().csv(V2, "foo", "Pending").linked("foo", V2);
    assert_explained(&[
        (healthy().without(V1), "foo CsvMissing", &["the operator is gone", reset]),
        (
            healthy().without(V1).annotation("foo", "olm.generated-by", "plan").planned("foo", "Complete"),
            "foo CsvMissing",
            &["olm.generated-by-"],
        ),
        (
            healthy().set("foo", &["status", "currentCSV"], V2).planned("foo", "Complete"),
            "foo CsvMissing",
            &[r#""installedCSV":"foo.v1.0.0""#],
        ),
        (
            failed("", "").requiring(V1, [api]),
            "foo RequirementsNotMet",
            &[r#"Baz "v1.g" is NotPresent"#, "annotate clusterserviceversions.operators.coreos.com/foo.v1.0.0"],
        ),
        (lacking(), "foo RequirementsNotMet", &["--cascade=orphan", reset]),
        (failed("Odd", &"é".repeat(5000)), "foo CsvUnhealthy", &["OLM tries again"]),
        (
            healthy().set(V1, &["metadata", "deletionTimestamp"], testkit::ago(600)),
            "foo CsvTerminating",
            &["finalizer orphan"],
        ),
        (
            Scene::upgrade(NS, "Pending").because(V2, "OperatorConditionNotUpgradeable", "migrating"),
            "foo UpgradeWedged",
            &["migrating", "Wait until"],
        ),
        (
            unpack(unpack(new().healthy_neighbour(), "foo"), "bar"),
            "foo BundleUnpackFailed",
            &["DeadlineExceeded", "delete jobs", "Blocks: bar"],
        ),
        (
            several,
            "foo CsvUnhealthy; foo SeveralCsvs",
            &["foo.v2.0.0, which is Pending", "Keep foo.v1.0.0, which may be the only operator"],
        ),
    ]);
    assert_eq!(
        World::new(&failed("", "").without_service_account(V1), "--remedy relink").told(),
        "foo DeleteNotAllowed"
    );
}

#[test]
fn a_pending_approval_is_no_fault_and_hides_none() {
    let pending = |scene: Scene| {
        let scene = scene.set("foo", &["status", "currentCSV"], V2).planned("foo", "RequiresApproval");
        scene.set("plan", &["spec", "approved"], false).condition("foo", "InstallPlanPending", "RequiresApproval", "")
    };
    let cases = [
        (pending(healthy().manual("foo")), "InstallPlan plan awaits approval to install foo.v2.0.0"),
        (pending(new().manual("foo")), "InstallPlan plan"),
        (pending(both().manual("bar")), "because Subscription bar"),
    ];
    for (scene, words) in cases {
        let mut world = World::new(&scene, "");
        world.wait(Duration::from_hours(1000));
        let [finding] = &world.plan()[..] else { panic!("{}", world.told()) };
        assert_eq!(
            (finding.reason.as_str(), finding.level, finding.action.is_some()),
            ("ApprovalPending", Level::Fine, false)
        );
        assert!(finding.note().contains(words), "{finding:?}");
    }
    assert_eq!(World::new(&pending(healthy()), "").state.namespaces_in_doubt(), [NS.into()]);
    let approved = pending(healthy()).set("plan", &["spec", "approved"], true);
    let approved = approved.set("foo", &["status", "lastUpdated"], testkit::ago(1000));
    assert_explained(&[(approved, "foo Stalled", &["and InstallPlan plan is approved, but OLM has not started it"])]);
    let unlisted = pending(healthy()).without("plan");
    let reasons: Vec<_> = World::new(&unlisted, "").plan().iter().map(|finding| finding.reason).collect();
    assert_eq!(reasons, ["InstallPlanMissing"]);
    assert_eq!(
        World::new(&unlisted.condition("foo", "InstallPlanMissing", "", ""), "").told(),
        "foo InstallPlanMissing"
    );
    assert_eq!(World::new(&pending(failed("Odd", "")), "").told(), "foo CsvUnhealthy");
    assert_eq!(World::new(&pending(healthy()).without(V1), "").told(), "foo CsvMissing");
}

#[test]
fn a_long_list_of_blocked_subscriptions_stays_whole_in_the_detail() {
    let names: Vec<_> = (10..50).map(|number| format!("{number}{}", "x".repeat(251))).collect();
    let scene = names.iter().fold(new(), |scene, name| scene.subscription(name, name));
    let finding = World::new(&scene.message(&format!("no operators found in package foo {REFERENCED}")), "").only();
    assert!(finding.message.ends_with("This blocks 40 other Subscriptions"), "{finding:?}");
    let listed: Vec<_> = finding.detail.iter().filter_map(|line| line.strip_prefix("Blocks: ")).collect();
    assert_eq!(listed.join(", "), names.join(", "));
}
