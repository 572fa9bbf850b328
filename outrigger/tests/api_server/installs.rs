//! `check` finds the controllers as the chart installs them.

use testkit::{Cluster, fixtures::jobs::Job, json, tools};

use crate::{BINARY, as_admin, each, read_json};

#[test]
fn the_printed_fixes_spare_what_the_installed_controllers_spare() {
    let cluster = Cluster::fresh();
    for name in ["outrigger", "ci", "prod"] {
        cluster.create(json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}}));
    }
    let excluded = json!([{"name": "OUTRIGGER_EXCLUDE_NAMESPACE", "value": "prod"}]);
    let values = json!({
        "jobTtlCtl": {"enabled": true, "allJobs": true, "extraArgs": ["--keep-failed=forever"], "extraEnv": excluded},
        "netpolCtl": {"enabled": true},
    });
    cluster.apply(
        &tools::helm(&["template", "outrigger", "charts/outrigger", "--namespace=outrigger"], Some(&values)).unwrap(),
    );
    cluster.kubectl(&["wait", "--for=condition=Established", "crd/networkpolicysets.outrigger.dev"]);
    let policies = json!([{"name": "deny-all", "spec": {"podSelector": {}, "policyTypes": ["Ingress", "Egress"]}}]);
    cluster.create(json!({
        "apiVersion": "outrigger.dev/v1alpha1", "kind": "NetworkPolicySet", "metadata": {"name": "everywhere"},
        "spec": {"allNamespaces": true, "policies": policies},
    }));
    let week = 7 * 86400;
    let jobs = [
        Job::new("ci", "due").succeeded(week),
        Job::new("ci", "failed").failed(week),
        Job::new("prod", "excluded").succeeded(week),
    ];
    cluster.create_all(jobs.map(|job| job.0));

    let (_, report) = read_json(&as_admin(&cluster), &["check", "--only=jobs,policies"]);
    let findings = &report["clusters"][0]["findings"];
    assert_eq!(each(findings, "namespace"), ["ci", "default", "prod", "ci"], "{findings}");
    assert_eq!(each(findings, "name")[3], "due");
    let words: Vec<_> = each(findings, "fix")[0].split(' ').collect();
    assert_eq!(cluster.controller(tools::built(words[0])).as_admin().output(&words[1..]).code, 0);
    let has_policy = |namespace| !cluster.names("networking.k8s.io/v1", "NetworkPolicy", namespace).is_empty();
    assert_eq!(["ci", "outrigger"].map(has_policy), [true, false]);

    // Someone who may read one namespace can't know the controller's flags.
    let rules = json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]);
    let tenant = cluster.controller(BINARY).account(cluster.account_with_role("ci", rules));
    let (_, report) = read_json(&tenant, &["check", "--only=jobs", "-n=ci"]);
    let findings = &report["clusters"][0]["findings"];
    assert_eq!(
        (each(findings, "name"), findings.to_string().contains("kubectl delete")),
        (vec!["due", "failed"], false)
    );
}
