//! Accounts with fewer permissions than the overlay's.

use testkit::{
    Launcher, ServiceAccount, Value,
    fixtures::olm::{self, Scene, V1},
    json, tools, wait_eq,
};

use crate::{HOME, Staged, bare_controller, controller, default_controller, summary};

fn with_role(staged: &Staged, verbs: &[&str], more_rules: &[Value]) -> Launcher {
    let resources = [
        "subscriptions",
        "subscriptions/status",
        "clusterserviceversions",
        "catalogsources",
        "operatorgroups",
        "installplans",
    ];
    let olm = json!({"apiGroups": ["operators.coreos.com"], "resources": resources, "verbs": verbs});
    let account = staged.cluster.account_with_role(&staged.namespace, json!([&[olm], more_rules].concat()));
    bare_controller(&staged.cluster).account(account).env("OUTRIGGER_NAMESPACE", &staged.namespace)
}

const READ: &[&str] = &["get", "list"];
const WRITE: &[&str] = &["get", "list", "watch", "patch", "create", "delete"];

fn config_maps(verbs: &[&str]) -> [Value; 1] {
    [json!({"apiGroups": [""], "resources": ["configmaps"], "verbs": verbs})]
}

#[test]
fn check_needs_read_permissions_alone() {
    let staged = Staged::broken();
    let findings = with_role(&staged, READ, &config_maps(READ)).check(&[]);
    assert_eq!((findings.len(), findings[0].action.as_deref()), (1, Some("delete")));
}

#[test]
fn backups_go_beside_the_subscription_by_default() {
    let staged = Staged::broken();
    assert_eq!(with_role(&staged, WRITE, &config_maps(WRITE)).once(&[]).code, 0);
    assert_eq!((staged.csv.exists(), staged.backups_in(&staged.namespace).len()), (false, 1));
}

#[test]
fn the_single_namespace_component_has_the_permissions_for_both_remedies() {
    for (phase, end) in [("Succeeded", (true, json!(V1))), ("Pending", (false, Value::Null))] {
        let staged @ Staged { cluster, namespace, .. } =
            &Staged::new(|ns| Scene::orphan(ns, phase).without_service_account(V1));
        let example = tools::kustomization("base/olm-csv-ctl", namespace, &["delete-csvs", "single-namespace"]);
        let account = cluster.install_permissions(tools::render(example.path()));
        let finished = bare_controller(cluster).account(account).once(&["-n", namespace]);
        assert_eq!(finished.code, 0, "{}", finished.stderr);
        assert_eq!((staged.csv.exists(), staged.subscription.field("/status/installedCSV")), end);
        assert_ne!(staged.events(), [""; 0]);
    }
}

#[test]
fn a_missing_permission_blocks_the_delete_by_name_and_not_the_relink() {
    let cases = [(Some("default"), "CatalogUnknown", "catalogsources"), (None, "BackupsUnknown", "configmaps")];
    for (catalog_home, reason, resource) in cases {
        let staged = Staged::new(|ns| {
            Scene::broken_orphan(ns).set("foo", &["spec", "sourceNamespace"], catalog_home.unwrap_or(ns))
        });
        let controller = with_role(&staged, WRITE, &[]);
        let finding = controller.check(&["--remedy=delete"]).remove(0);
        assert_eq!(finding.reason, reason);
        assert!(finding.message.contains(&format!("resources: [{resource}]")), "{}", finding.message);
        let finished = controller.once(&["--remedy=delete"]);
        assert_eq!((finished.code, finished.repairs()), (1, Vec::new()));

        assert_eq!(controller.once(&[]).code, 1, "the CSV still lacks its ServiceAccount");
        assert_eq!(staged.subscription.field("/status/installedCSV"), V1);
    }
}

#[test]
fn the_overlay_passes_its_own_namespace_and_can_reach_no_other_config_maps() {
    let rendered = tools::render(&tools::repo("kustomize/overlays/olm-csv-ctl"));
    let deployment = rendered.iter().find(|object| object["kind"] == "Deployment").unwrap();
    let own =
        json!({"name": "OUTRIGGER_BACKUP_NAMESPACE", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}});
    assert!(deployment["spec"]["template"]["spec"]["containers"][0]["env"].as_array().unwrap().contains(&own));
    assert_eq!(deployment["metadata"]["namespace"], HOME);

    let staged = Staged::broken();
    assert_eq!(
        bare_controller(&staged.cluster).check(&["-n", &staged.namespace, "--remedy=delete"])[0].reason,
        "BackupsUnknown"
    );
}

#[test]
fn a_relink_without_the_permission_exits_2_and_counts_its_subscription_once() {
    let staged = Staged::orphan("Succeeded");
    let controller = with_role(&staged, &["get", "list", "watch"], &[]);
    let running = controller.run(&[]);
    let stuck = |labels: &[_]| running.metrics().get("outrigger_olm_stuck_subscriptions", labels);
    wait_eq(|| [stuck(&[("reason", "RepairRefused")]), stuck(&[])], [Some(1.0); 2]);
    let finished = controller.once(&[]);
    assert_eq!(finished.code, 2, "{}", finished.stderr);
}

#[test]
fn without_the_permission_to_read_operator_groups_it_relinks_and_says_why_it_does_not_delete() {
    let staged = Staged::broken();
    let deployment = olm::create_deployment(&staged.cluster, &staged.csv);
    staged.controller().install();
    let mut rbac = tools::render(tools::kustomization("overlays/olm-csv-ctl", HOME, &["delete-csvs"]).path());
    for rules in rbac.iter_mut().filter_map(|object| object.get_mut("rules")?.as_array_mut()) {
        rules.retain(|rule| rule["resources"][0] != "operatorgroups");
    }
    let controller = controller(&staged.cluster)
        .account(staged.cluster.install_permissions(rbac))
        .env("OUTRIGGER_NAMESPACE", &staged.namespace);
    let missing_rule = "resources: [operatorgroups]";

    let finding = controller.check(&[]).remove(0);
    assert!(finding.action.as_deref() == Some("relink") && finding.message.contains(missing_rule), "{finding:?}");
    let finished = controller.once(&["--remedy=delete"]);
    assert_eq!((finished.code, finished.repairs()), (1, Vec::new()));
    let finished = controller.once(&[]);
    assert_eq!((finished.code, summary(&finished.repairs())), (1, vec!["patch subscriptions 200".to_owned()]));
    assert_eq!(staged.events(), ["OperatorGroupsUnknown", "Relinked", "RequirementsNotMet"]);
    assert!(staged.cluster.events(&staged.subscription)[1].note.contains(missing_rule));
    assert_eq!(deployment.field("/metadata/ownerReferences"), json!([staged.csv.as_owner()]));
}

#[test]
fn as_installed_it_relinks_a_broken_csv_and_may_not_delete_it() {
    let staged = Staged::broken();
    let controller = default_controller(&staged.cluster).env("OUTRIGGER_NAMESPACE", &staged.namespace);
    let finished = controller.once(&[]);
    assert_eq!((finished.code, summary(&finished.repairs())), (1, vec!["patch subscriptions 200".to_owned()]));
    assert_eq!(staged.events(), ["Relinked", "DeleteNotAllowed"]);

    let ServiceAccount { namespace, name, .. } = controller.install();
    let ask = format!("kubectl auth can-i delete csv -A --as=system:serviceaccount:{namespace}:{name} || true");
    assert_eq!(staged.shell(&ask).trim(), "no");
}

#[test]
fn a_csv_under_a_scoped_operator_group_is_relinked_although_deletes_are_allowed() {
    let staged =
        Staged::new(|ns| Scene::broken_orphan(ns).set("group", &["spec"], json!({"serviceAccountName": "installer"})));
    assert_eq!(summary(&staged.controller().once(&[]).repairs()), ["patch subscriptions 200"]);
    let events = staged.cluster.events(&staged.subscription);
    assert!(
        events.iter().any(|event| event.reason == "Relinked" && event.note.contains("serviceAccountName")),
        "{events:?}"
    );
}
