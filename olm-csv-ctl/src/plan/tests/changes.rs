//! The table in `changes`: all the commands of a report that change the cluster, with and without their preconditions.

use outrigger_common::Severity;
use testkit::{ago, fixtures::olm::requirement};

use super::*;

const BAR: &str = "bar.v1.0.0";
const PHASE: &[&str] = &["status", "phase"];

fn checked(scene: &Scene) -> Vec<Finding> {
    let world = World::with_only(scene, "");
    let findings = plan(&world.flags, &world.state, NS, &world.context().with_mode(Mode::Check));
    findings.into_iter().filter(is_reported).collect()
}

/// A scene, a part of each command that it must get, and words that the report must have.
#[track_caller]
fn assert_offered(cases: &[(Scene, &[&str], &str)]) {
    for (row, (scene, expected, words)) in cases.iter().enumerate() {
        let findings = checked(scene);
        let commands = findings.iter().filter_map(Finding::fix).flat_map(outrigger_common::Fix::commands);
        let commands: Vec<_> = commands.map(|it| it.to_string().replace(".operators.coreos.com", "")).collect();
        let text =
            findings.iter().map(|it| format!("{}\n{}", it.note(), it.detail.join("\n"))).collect::<Vec<_>>().join("\n");
        let are_expected = commands.iter().zip(*expected).all(|(command, part)| command.contains(part));
        assert!(commands.len() == expected.len() && are_expected && text.contains(words), "row {row}:\n{text}");
    }
}

#[test]
fn a_namespace_gets_one_reset_and_none_that_downgrades() {
    let (reset, starting) = ("subscriptions/foo -n ns --subresource=status", ["spec", "startingCSV"]);
    let gone = || healthy().without(V1);
    let both = || gone().healthy_neighbour().without(BAR);
    let lost = |scene: Scene, name| {
        let scene = scene.subscription(name, name).planned(name, "Failed").without("plan");
        scene.set(name, &["status", "currentCSV"], format!("{name}.v1"))
    };
    let failed_and_lost =
        || lost(lost(Scene::with_catalog(NS), "foo"), "bar").condition("bar", "InstallPlanFailed", "Broke", "");
    let twins = || {
        gone().subscription("afoo", "foo").linked("afoo", V1).set("afoo", &["metadata", "creationTimestamp"], ago(900))
    };
    assert_offered(&[
        (gone(), &[reset], "newest version"),
        (gone().set("foo", &starting, V1), &[reset], ""),
        (gone().set("foo", &starting, "foo.v0"), &[], "would go back to its startingCSV"),
        (both(), &["subscriptions/bar -n ns --subresource=status"], "Subscription bar comes first"),
        (both().set("foo", &starting, "foo.v0"), &[], "Subscription foo would go back"),
        (failed_and_lost(), &["subscriptions/bar -n ns --subresource=status"], "Subscription bar comes first"),
        (twins(), &["delete subscriptions/afoo", "annotate subscriptions/foo", reset], "duplicates Subscription foo"),
        (lacking(), &["delete clusterserviceversions/foo.v1.0.0", reset], ""),
        (lacking().healthy_neighbour().without(BAR), &["subscriptions/bar"], "Subscription bar comes first"),
    ]);
}

#[test]
fn one_of_several_subscriptions_is_kept() {
    let with = |scene: Scene, name: &str, age| {
        scene.subscription(name, "foo").set(name, &["metadata", "creationTimestamp"], ago(age))
    };
    let two = || with(with(Scene::with_catalog(NS), "a", 900), "b", 9000);
    let keep_b = "annotate subscriptions/b";
    assert_offered(&[
        (two(), &["delete subscriptions/a", keep_b], "Keep this one"),
        (with(two(), "c", 900), &["delete subscriptions/a", keep_b, "delete subscriptions/c", keep_b], ""),
        (
            two().csv(V1, "foo", "Succeeded").linked("a", V1),
            &["delete subscriptions/b", "annotate subscriptions/a"],
            "",
        ),
    ]);
}

#[test]
fn operators_keep_their_targets_whatever_is_done_to_the_groups() {
    let failed = |reason| healthy().set(V1, PHASE, "Failed").because(V1, reason, "");
    let none = |targets| failed("NoOperatorGroup").without("group").annotation(V1, "olm.targetNamespaces", targets);
    let two = |had| failed("TooManyOperatorGroups").operator_group("new").annotation(V1, "olm.operatorGroup", had);
    let only = |mode| {
        let modes = json!([{"type": mode, "supported": true}]);
        failed("UnsupportedOperatorGroup").set(V1, &["spec", "installModes"], modes)
    };
    assert_offered(&[
        (none("a,b"), &[r#""spec":{"targetNamespaces":["a","b"]}"#], ""),
        (none(""), &[r#""spec":{}"#], ""),
        (none("a'; reboot"), &[], "not a list of namespaces"),
        (none("a").healthy_neighbour().annotation(BAR, "olm.targetNamespaces", ""), &[], "record different targets"),
        (failed("NoOperatorGroup").without("group"), &[], "not known which namespaces"),
        (two("group"), &["delete operatorgroups/new"], ""),
        (two("new"), &["delete operatorgroups/group"], ""),
        (two("new").set("new", &["metadata", "deletionTimestamp"], ago(600)), &[], "is being deleted"),
        (two("another"), &[], "none of them"),
        (two("group").set("new", &["spec", "serviceAccountName"], "installer"), &[], "limits what OLM may install"),
        (only("OwnNamespace"), &[r#""targetNamespaces":["ns"]"#], ""),
        (only("AllNamespaces"), &[r#""targetNamespaces":null"#], ""),
        (only("SingleNamespace"), &["edit operatorgroups/group"], ""),
        (only("OwnNamespace").healthy_neighbour(), &[], "bar.v1.0.0 depends on the group's targets"),
    ]);
}

#[test]
fn what_is_missing_is_created_only_if_it_can_be() {
    let pending = || healthy().set(V1, PHASE, "Pending");
    let too_old =
        requirement("operators.coreos.com", "ClusterServiceVersion", V1, "PresentNotSatisfied", "minKubeVersion");
    let upgrading = || {
        let scene = Scene::upgrade(NS, "Pending").without_service_account(V2).planned("foo", "Installing");
        scene.set("foo", &["status", "installedCSV"], V1)
    };
    let create = ["create serviceaccount operator -n ns", "annotate clusterserviceversions/foo.v1.0.0"];
    assert_offered(&[
        (pending().without_service_account(V1), &create, ""),
        (pending().without_service_account(V1).planned("foo", "Installing"), &[], "is still Installing"),
        (upgrading(), &[], "is still Installing"),
        (pending().requiring(V1, [too_old]), &[], "Upgrade the cluster"),
    ]);
}

#[test]
fn a_csv_of_an_upgrade_is_deleted_only_where_that_has_worked() {
    let waiting = || {
        let scene = Scene::upgrade(NS, "Pending").because(V2, "RequirementsUnknown", "");
        scene.set(V1, PHASE, "Pending").without_service_account(V1)
    };
    let failed = |phase| Scene::upgrade(NS, phase).without_service_account(V2).planned("foo", "Failed");
    let (rerun, delete_new) = ("patch installplans/plan", "delete clusterserviceversions/foo.v2.0.0");
    assert_offered(&[
        (waiting(), &["delete clusterserviceversions/foo.v1.0.0 -n ns --cascade=orphan"], ""),
        (waiting().set(V1, &["spec", "apiservicedefinitions", "owned"], json!([{}])), &[], "APIService"),
        (waiting().set("foo", &["status", "installedCSV"], V1), &[], "still references it"),
        (waiting().requiring(V1, []).because(V1, "Odd", "something else"), &[], "something else"),
        (
            failed("Pending"),
            &[rerun, "wait installplans/plan", delete_new, r#""installedCSV":"foo.v1.0.0""#],
            "has withdrawn foo.v2.0.0",
        ),
        (failed("Pending").manual("foo"), &[rerun], "Do not delete either CSV"),
        (failed("Failed"), &[rerun], "Do not delete either CSV"),
    ]);
}

#[test]
fn what_olm_says_is_quoted_wherever_it_says_it() {
    let new = || Scene::with_catalog(NS).subscription("foo", "foo");
    let complaint = json!([{"type": "OperatorGroupServiceAccount", "status": "True", "message": "no such account"}]);
    let rival = |targets| {
        let scene = healthy().set(V1, PHASE, "Failed").without_crd(V1).annotation(V1, "olm.targetNamespaces", "a");
        let scene = scene.set(V1, &["status", "requirementStatus"], json!([]));
        let other = Scene::empty("other").csv("rival", "rival", "Succeeded").without_crd("rival");
        let mut scene = scene.because(V1, "InterOperatorGroupOwnerConflict", "");
        scene.objects.extend(other.annotation("rival", "olm.targetNamespaces", targets).objects);
        scene
    };
    assert_offered(&[
        (
            new().planned("foo", "Installing").set("plan", &["status", "message"], "denied"),
            &[],
            "Resolve what InstallPlan plan reports",
        ),
        (new().set("group", &["status", "conditions"], complaint), &[], "no such account"),
        (
            new().condition("foo", "BundleUnpackFailed", "EnsureInstallPlanFailed", "quota"),
            &[],
            "image is not at fault",
        ),
        (rival("a,b"), &[], "provided by CSV other/rival"),
        (rival("b"), &[], "not in the namespaces that were read"),
    ]);
}

#[test]
fn check_waits_as_the_controller_does() {
    let severities = |scene: Scene| checked(&scene).iter().map(|finding| finding.severity).collect::<Vec<_>>();
    let unlinked = |age| {
        let scene = Scene::with_catalog(NS).subscription("foo", "foo").csv(V1, "foo", "Succeeded");
        scene.set("foo", &["status", "currentCSV"], V1).set(V1, &["status", "lastTransitionTime"], ago(age))
    };
    assert_eq!(severities(unlinked(5)), []);
    assert_eq!(severities(unlinked(600)), [Severity::Error]);
    assert_eq!(severities(healthy().catalog_is("TRANSIENT_FAILURE")), [Severity::Warning]);
}
