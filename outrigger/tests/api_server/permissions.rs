//! What a user may not read is `NotChecked`, and `outrigger rbac` grants the rest.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use testkit::{
    Cluster, Verdict,
    fixtures::{
        jobs::Job,
        olm::{self, Scene},
    },
    json, tools, wait_for,
};

use crate::{BINARY, as_admin, each, read_json};

#[test]
fn the_view_role_checks_what_it_can_and_the_printed_role_checks_everything() {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("viewer").name;
    olm::install_crds(&cluster);
    Scene::orphan(&namespace, "Succeeded").create(&cluster);
    Job::new(&namespace, "old").succeeded(7200).create(&cluster);
    let check = ["check", "-n", &namespace];

    let rules = wait_for("the view role", || {
        let rules = cluster.object("rbac.authorization.k8s.io/v1", "ClusterRole", "", "view").field("/rules");
        rules[0].is_object().then_some(rules)
    });
    let viewer = cluster.account_with_cluster_role(rules);
    let impersonation = format!("--as=system:serviceaccount:{}:{}", viewer.namespace, viewer.name);
    let (finished, report) = read_json(&cluster.controller(BINARY).account(viewer), &check);
    let (checks, findings) = (&report["clusters"][0]["checks"], &report["clusters"][0]["findings"]);
    assert_eq!((finished.code, each(findings, "reason")), (2, vec!["FinishedWithoutTtl"]));
    assert_eq!(each(checks, "status")[..4], ["Checked", "NotInstalled", "NotChecked", "NotInstalled"]);
    assert!(each(checks, "message")[2].starts_with("no permission to list "), "{checks}");
    let (_, impersonated) = read_json(&as_admin(&cluster), &[&check[..], &[&impersonation]].concat());
    assert_eq!(each(&impersonated["clusters"][0]["checks"], "status"), each(checks, "status"));

    let printed = as_admin(&cluster).output(&["rbac"]);
    assert_eq!((printed.code, printed.writes()), (0, vec![]));
    let rules = tools::yaml(&printed.stdout).remove(0)["rules"].take();
    for rule in rules.as_array().unwrap() {
        assert_eq!(rule["verbs"], json!(["get", "list"]));
        assert!(["*", "/", "\"secrets\""].iter().all(|word| !rule.to_string().contains(word)), "{rule}");
    }
    let (_, report) = read_json(&cluster.controller(BINARY).account(cluster.account_with_cluster_role(rules)), &check);
    assert!(!each(&report["clusters"][0]["checks"], "status").contains(&"NotChecked"), "{report}");
    assert_eq!(each(&report["clusters"][0]["findings"], "reason"), ["LinkLost", "FinishedWithoutTtl"]);
}

#[test]
fn a_namespace_that_is_forbidden_or_misspelt_is_not_checked_and_hides_nothing() {
    let cluster = Cluster::shared();
    let namespace = cluster.namespace("own").name;
    Job::new(&namespace, "old").succeeded(7200).create(&cluster);
    let rules = json!([{"apiGroups": ["", "batch"], "resources": ["namespaces", "jobs"], "verbs": ["get", "list"]}]);
    let tenant = cluster.controller(BINARY).account(cluster.account_with_role(&namespace, rules));
    for (launcher, other, words) in
        [(tenant, "default", "no permission"), (as_admin(&cluster), "misspelt", "no namespace")]
    {
        let (_, report) = read_json(&launcher, &["check", "--only=jobs", "-n", &namespace, "-n", other]);
        let (checks, findings) = (&report["clusters"][0]["checks"], &report["clusters"][0]["findings"]);
        assert_eq!((each(checks, "status"), each(findings, "name")), (vec!["NotChecked"], vec!["old"]));
        assert!(each(checks, "message")[0].contains(words), "{checks}");
    }
}

#[test]
fn a_list_that_fails_for_another_reason_than_a_permission_is_not_sent_again() {
    let cluster = Cluster::shared();
    let [healthy, failing] = ["healthy", "failing"].map(|prefix| cluster.namespace(prefix).name);
    let (proxy, failed_lists) = (cluster.proxy(), Arc::new(AtomicUsize::new(0)));
    let (counter, namespace) = (failed_lists.clone(), failing.clone());
    proxy.intercept(move |request| {
        if request.resource != "jobs" || request.namespace != namespace {
            return Verdict::Pass;
        }
        counter.fetch_add(1, Ordering::Relaxed);
        Verdict::Fail(400)
    });
    let check = ["check", "--only=jobs", "-n", &healthy, "-n", &failing];
    let (finished, report) = read_json(&as_admin(&cluster).via(&proxy), &check);
    assert_eq!((finished.code, each(&report["clusters"][0]["checks"], "status")), (2, vec!["NotChecked"]));
    assert_eq!(failed_lists.load(Ordering::Relaxed), 1);
}

#[test]
fn a_guard_is_not_blamed_for_what_the_user_may_not_read() {
    let cluster = Cluster::fresh();
    cluster.kubectl(&["apply", "-f", tools::repo("kustomize/base/finalizer-guard/crd.yaml").to_str().unwrap()]);
    cluster.kubectl(&["wait", "--for=condition=Established", "crd/finalizerguards.outrigger.dev"]);
    let operators = json!([{"kind": "Deployment", "namespace": "default", "name": "widget-operator"}]);
    let resources = json!([{"group": "", "resource": "configmaps", "finalizers": ["example.com/cleanup"]}]);
    cluster.create(json!({
        "apiVersion": "outrigger.dev/v1alpha1", "kind": "FinalizerGuard", "metadata": {"name": "widgets"},
        "spec": {"operators": operators, "resources": resources, "assumeInstalled": true},
    }));
    let groups = ["", "apps", "batch", "outrigger.dev", "apiextensions.k8s.io", "admissionregistration.k8s.io"];
    let user =
        cluster.account_with_cluster_role(json!([{"apiGroups": groups, "resources": ["*"], "verbs": ["get", "list"]}]));
    let (finished, report) = read_json(&cluster.controller(BINARY).account(user), &["check", "--only=deletions"]);
    let (checks, findings) = (&report["clusters"][0]["checks"], &report["clusters"][0]["findings"]);
    assert_eq!((finished.code, each(findings, "reason")), (2, vec![]), "{report}");
    assert!(each(checks, "message")[0].contains("clusterrole"), "{checks}");
}
