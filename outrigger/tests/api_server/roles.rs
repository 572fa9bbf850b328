//! The commands run with the roles that `outrigger rbac` prints.

use testkit::{
    Cluster, Launcher, Value,
    fixtures::{
        finalizers::{FINALIZER, Operator},
        network_policies::{PolicySet, allow_port, deployment_manifest, tenant},
    },
    json, tools, unique, wait_for, wait_until,
};

use crate::{BINARY, as_admin, each, read_json};

fn rules(cluster: &Cluster, flags: &[&str]) -> Value {
    let printed = as_admin(cluster).output(&[&["rbac"], flags].concat());
    assert_eq!((printed.code, &*printed.stderr), (0, ""));
    tools::yaml(&printed.stdout).remove(0)["rules"].take()
}

/// Runs as an account that has only the role which `outrigger rbac` prints with `flags`.
pub fn with_printed_role(cluster: &Cluster, flags: &[&str]) -> Launcher {
    cluster.controller(BINARY).account(cluster.account_with_cluster_role(rules(cluster, flags)))
}

fn may_list(cluster: &Cluster, outrigger: &Launcher, resource: &str) -> bool {
    let account = outrigger.install();
    let user = format!("--as=system:serviceaccount:{}:{}", account.namespace, account.name);
    let listed = cluster.try_kubectl(&["get", resource, "-A", &user], "");
    listed.inspect_err(|error| assert!(error.contains("Forbidden"), "{error}")).is_ok()
}

#[test]
fn a_custom_resource_is_in_the_default_role_only_if_view_may_list_it() {
    let cluster = Cluster::shared();
    let [private, public] = ["keys", "widgets"].map(|prefix| format!("{}.example.com", unique(prefix)));
    cluster.install_crd(cluster.minimal_crd(&format!("{private}/v1"), "SigningKey", false));
    cluster.install_crd(cluster.minimal_crd(&format!("{public}/v1"), "Widget", false));
    let rbac = "rbac.authorization.k8s.io/v1";
    cluster.create(json!({
        "apiVersion": rbac, "kind": "ClusterRole",
        "metadata": {"name": public, "labels": {"rbac.authorization.k8s.io/aggregate-to-view": "true"}},
        "rules": [
            {"apiGroups": [public], "resources": ["*"], "verbs": ["list"]},
            {"apiGroups": [private], "resources": ["*"], "verbs": ["list"], "resourceNames": ["one"]},
        ],
    }));
    let view = cluster.object(rbac, "ClusterRole", "", "view");
    wait_until("view to have the rule", || view.field("/rules").to_string().contains(&public));

    let resources = [&format!("signingkeys.{private}"), &format!("widgets.{public}"), "nodes", "secrets", "pods"];
    let roles: [(&[&str], _); 3] = [
        (&[], [false, true, true, false, true]),
        (&["--all-resources"], [true, true, true, false, true]),
        (&["--for=impact"], [false, false, false, false, true]),
    ];
    for (flags, expected) in roles {
        let outrigger = with_printed_role(&cluster, flags);
        assert_eq!(resources.map(|resource| may_list(&cluster, &outrigger, resource)), expected, "{flags:?}");
    }
}

#[test]
fn a_skipped_resource_makes_the_check_incomplete_only_if_a_stuck_namespace_or_crd_needs_it() {
    // The check looks at every namespace.
    let cluster = Cluster::fresh();
    cluster.install_crd(cluster.minimal_crd("oauth.openshift.io/v1", "OAuthAccessToken", false));
    let namespace = cluster.namespace("shop");
    let operator = Operator::new(&cluster, &namespace.name);
    let widget = operator.widget("blue", &[FINALIZER]);
    let (widgets, proxy) = (format!("widgets.{}", operator.group()), cluster.proxy());
    let check = |outrigger: &Launcher| {
        let (finished, mut report) = read_json(outrigger, &["check", "--only=deletions"]);
        (finished.code, report["clusters"][0].take())
    };
    let reader = with_printed_role(&cluster, &[]).via(&proxy);

    let (code, healthy) = check(&reader);
    let coverage = &healthy["checks"][0];
    assert_eq!((code, &coverage["skipped"]), (0, &json!(["oauthaccesstokens.oauth.openshift.io", "secrets", widgets])));
    assert!(coverage["message"].as_str().unwrap().starts_with("skipped Secrets, oauthaccesstokens."), "{coverage}");

    proxy.set_clock(testkit::ago(-3600).parse().unwrap());
    namespace.delete();
    wait_until("the namespace to name the widget", || namespace.field("/status").to_string().contains(&widgets));
    let (_, stuck) = check(&reader);
    assert_eq!(
        (each(&stuck["checks"], "status"), each(&stuck["findings"], "reason")),
        (vec!["NotChecked"], vec!["Unknown"])
    );
    assert!(each(&stuck["checks"], "message")[0].contains(&format!("waits for {widgets}")), "{stuck}");
    let (_, explained) = check(&with_printed_role(&cluster, &["--all-resources"]).via(&proxy));
    assert_eq!(each(&explained["checks"], "status"), ["Checked"]);
    assert_eq!(each(&explained["findings"], "name"), [&widget.name]);

    operator.crd.delete();
    let crd = wait_for("the CRD to be reported", || {
        let (_, report) = check(&reader);
        each(&report["findings"], "name").contains(&&*widgets).then_some(report)
    });
    assert!(each(&crd["checks"], "message")[0].contains("cannot list resource \"widgets\""), "{crd}");
}

#[test]
fn impact_needs_no_more_than_its_own_role_or_the_default_one() {
    // Every other run of `impact` on the same cluster would see the CRD.
    let (cluster, tier) = (Cluster::fresh(), unique("tier"));
    cluster.install_crd(cluster.minimal_crd("cilium.io/v2", "CiliumNetworkPolicy", false));
    let namespace = tenant(&cluster, &tier).name;
    cluster.create(deployment_manifest(&namespace, "web"));
    let set = PolicySet::new(&tier).policy("only-80", allow_port(80)).0.to_string();
    for flags in [&["--for=impact"][..], &[]] {
        let (finished, report) = read_json(&with_printed_role(&cluster, flags).stdin(set.clone()), &["impact", "-f=-"]);
        assert_eq!((finished.code, &report["notChecked"]), (1, &json!([])));
        assert!(finished.requests().iter().all(|request| request.code != 403));
    }
}
