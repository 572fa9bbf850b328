//! Too few permissions, and a cluster without the operator.

use testkit::{
    Cluster, Launcher, Value,
    fixtures::compliance::{check_count, create_all, install_crds, node, results, scan, scanner, suite},
    json, tools, wait_eq,
};

use crate::{Tenant, controller, summary};

/// The controller with the Roles of the single-namespace example, and the name of its ServiceAccount.
fn with_roles_alone(tenant: &Tenant) -> (Launcher, String) {
    let folder = tools::kustomization("examples/single-namespace/scan-status-ctl", &tenant.name, &[]);
    let account = tenant.cluster.install_permissions(tools::render(folder.path()));
    let name = format!("{}:{}", account.namespace, account.name);
    (tenant.controller().account(account), name)
}

#[test]
fn with_roles_alone_all_is_repaired_but_the_counts_of_node_scans_which_name_the_missing_rule() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let (limited, account) = with_roles_alone(tenant);
    node(&tenant.node(1), ns).create(cluster);
    create_all(cluster, [results(ns, "nodes", 1), results(ns, "platform", 1)].concat());
    let [nodes, platform] = [scan(ns, "nodes").on_pool(ns), scan(ns, "platform")].map(|scan| scan.create(cluster));
    let suite = suite(ns, "s", "ERROR", &[("nodes", "COMPLIANT"), ("platform", "COMPLIANT")]).create(cluster);
    let repaired = || [check_count(&nodes), check_count(&platform), suite.field("/status/result")];

    let found = limited.check(&[]);
    assert_eq!(summary(&found)[0], ("nodes", "CheckCountWrong", None));
    assert!(found[0].message.contains("resources: [nodes]"), "{}", found[0].message);
    let finished = limited.once(&["--settle=0s"]);
    assert_eq!((finished.code, repaired()), (1, [json!(null), json!("1"), json!("COMPLIANT")]));
    assert!(finished.stderr.contains("check-count and Failed pods are not repaired"), "{}", finished.stderr);

    let (role, subject) = (format!("--clusterrole={ns}"), format!("--serviceaccount={account}"));
    cluster.kubectl(&["create", "clusterrole", ns, "--verb=list,watch", "--resource=nodes"]);
    cluster.kubectl(&["create", "clusterrolebinding", ns, &role, &subject]);
    wait_eq(|| limited.once(&["--settle=0s"]).code, 0);
    assert_eq!(check_count(&nodes), "1");
}

#[test]
fn with_roles_alone_stalls_are_explained_unless_nodes_cause_them_and_no_pod_is_deleted() {
    let tenant @ Tenant { cluster, name: ns } = &Tenant::new();
    let (limited, _) = with_roles_alone(tenant);
    node(&tenant.node(1), ns).cordoned(900).create(cluster);
    let [nodes, _] =
        [scan(ns, "nodes").on_pool(ns), scan(ns, "platform")].map(|scan| scan.in_phase("RUNNING").create(cluster));
    scanner(ns, "nodes", Some(&tenant.node(1))).waiting("ImagePullBackOff", 900).create(cluster);
    let pod = scanner(ns, "platform", None).evicted(900).create(cluster);

    let flags = ["--repair=failed-pods"];
    let found = limited.check(&flags);
    let expected = [
        ("nodes", "ImagePullFailing", None),
        ("nodes", "StallsUnknown", None),
        ("platform", "ScannerPodFailed", None),
        (&pod.name, "FailedPod", None),
    ];
    assert_eq!(summary(&found), expected);
    assert!(found[3].message.contains("resources: [compliancescans]"), "{}", found[3].message);
    let _ready = limited.run(&["--leader-elect", "--leader-election-namespace", ns]);
    wait_eq(|| cluster.event_reasons(&nodes), ["ImagePullFailing"]);
    assert_eq!((limited.once(&[flags[0], "--settle=0s"]).code, pod.exists()), (1, true));
}

#[test]
fn the_overlay_alone_may_not_delete_pods() {
    let tenant @ Tenant { cluster, name } = &Tenant::new();
    scan(name, name).in_phase("RUNNING").create(cluster);
    let pod = scanner(name, name, None).evicted(0).create(cluster);
    let finished = tenant.controller().once(&["--repair=failed-pods", "--settle=0s"]);
    assert!(finished.code != 0 && finished.stderr.contains("verbs: [delete]") && pod.exists());
}

#[test]
fn work_starts_when_the_operator_is_installed() {
    let cluster = &Cluster::fresh_with("");
    let running = controller(cluster).run(&["--settle=0s"]);
    install_crds(cluster);
    let ns = &cluster.namespace("late").name;
    create_all(cluster, results(ns, "a", 2));
    let scan = scan(ns, "a").create(cluster);
    wait_eq(|| check_count(&scan), "2");
    assert_eq!(running.logged("ERROR"), Vec::<Value>::new());
}
