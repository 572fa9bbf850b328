//! `outrigger impact --delete` on a cluster.

use testkit::{
    Cluster, Finished, Launcher, Value,
    fixtures::{
        deletions::{api_service, webhook},
        network_policies::deployment_manifest,
    },
    json, tools, wait_until,
};

use crate::{BINARY, as_admin, each, run_line};

/// Checks that the only writes are dry runs.
#[track_caller]
fn preview(outrigger: &Launcher, args: &[&str]) -> (Finished, Value) {
    let finished = outrigger.output(&[&["impact", "--delete", "-o=json"], args].concat());
    assert!(finished.writes().iter().all(|write| write.verb == "delete" && write.query.contains("dryRun=All")));
    let report = serde_json::from_str(&finished.stdout).unwrap();
    (finished, report)
}

fn object(api_version: &str, kind: &str, namespace: &str, name: &str, spec: Value) -> Value {
    let mut object =
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"namespace": namespace, "name": name}});
    object["spec"] = spec;
    object
}

#[test]
fn a_namespace_goes_once_the_printed_commands_have_removed_the_callers_of_its_services() {
    // The APIService blocks the deletion of every namespace.
    let cluster = Cluster::fresh();
    let namespace = cluster.namespace("servers");
    let service = |name| object("v1", "Service", &namespace.name, name, json!({"ports": [{"port": 443}]}));
    cluster.create_all([
        service("metrics"),
        service("webhook"),
        api_service(&namespace.name),
        webhook(&namespace.name, "batch", "CREATE"),
    ]);
    let (finished, report) = preview(&as_admin(&cluster), &["ns", &namespace.name]);
    assert_eq!((finished.code, each(&report["hangs"], "reason")), (1, vec!["ApiServiceUnavailable"]));
    assert_eq!(each(&report["stranded"], "kind"), ["ValidatingWebhookConfiguration", "APIService"]);
    report["stranded"].as_array().unwrap().iter().for_each(|harm| run_line(&cluster, &harm["fix"]));
    wait_until("an all-clear", || preview(&as_admin(&cluster), &["ns", &namespace.name]).0.code == 0);
    namespace.delete();
    namespace.wait_until_gone();
}

#[test]
fn a_dry_run_finds_the_content_whose_deletion_a_policy_denies() {
    let Some(cluster) = crate::with_more_controllers() else { return };
    let name = cluster.namespace("protected").name;
    let [kept, _] = ["kept", "other"].map(|map| cluster.create(object("v1", "ConfigMap", &name, map, Value::Null)));
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["configmaps"]});
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": name}});
    let admission = |kind, spec| cluster.create(object("admissionregistration.k8s.io/v1", kind, "", &name, spec));
    admission(
        "ValidatingAdmissionPolicy",
        json!({
            "matchConstraints": {"resourceRules": [rule], "namespaceSelector": selector},
            "validations": [{"expression": "oldObject.metadata.name != 'kept'"}],
        }),
    );
    admission("ValidatingAdmissionPolicyBinding", json!({"policyName": name, "validationActions": ["Deny"]}));
    wait_until("the policy to apply", || cluster.send("DELETE", &(kept.path() + "?dryRun=All"), None).is_err());

    let (_, report) = preview(&as_admin(&cluster), &["ns", &name]);
    assert_eq!(
        (each(&report["hangs"], "reason"), each(&report["deletedLater"], "name")),
        (vec!["AdmissionDenied", "ContentRemains"], vec!["kept"])
    );
    assert_eq!(cluster.names("v1", "ConfigMap", &name), ["kept", "other"]);
    assert_eq!(each(&preview(&as_admin(&cluster), &["ns/kube-system"]).1["hangs"], "reason"), ["AdmissionDenied"]);

    let reader =
        cluster.account_with_cluster_role(json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]));
    let (finished, report) = preview(&cluster.controller(BINARY).account(reader), &["ns", &name]);
    assert!(finished.code == 2 && report["notChecked"].to_string().contains("needs the permission to delete"));
}

#[test]
fn a_helm_manifest_is_previewed_in_its_releases_namespace_and_without_what_helm_keeps() {
    let cluster = Cluster::shared();
    let (name, chart) = (cluster.namespace("release").name, tempfile::tempdir().unwrap());
    let map = |name, annotations| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "annotations": annotations}});
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRole", "metadata": {"name": name}});
    tools::write_chart(
        chart.path(),
        &[map("kept", json!({"helm.sh/resource-policy": "keep"})), map("settings", json!({})), role],
        &[],
    );
    cluster.helm(&["install", "app", chart.path().to_str().unwrap(), "-n", &name]);
    // Helm reads the annotation from its own record.
    cluster
        .object("v1", "ConfigMap", &name, "settings")
        .patch(json!({"metadata": {"annotations": {"helm.sh/resource-policy": "keep"}}}));
    let (_, report) =
        preview(&as_admin(&cluster).stdin(cluster.helm(&["get", "manifest", "app", "-n", &name])), &["-f", "-"]);
    assert_eq!(each(&report["deleted"], "name"), ["settings", &name]);
    cluster.helm(&["uninstall", "app", "-n", &name]);
    assert_eq!(cluster.names("v1", "ConfigMap", &name), ["kept"]);
}

#[test]
fn deleting_a_policy_shows_the_connections_that_open() {
    let cluster = Cluster::shared();
    let name = cluster.namespace("open").name;
    cluster.create(deployment_manifest(&name, "web"));
    cluster.create(object("networking.k8s.io/v1", "NetworkPolicy", &name, "deny", json!({"podSelector": {}})));
    let (finished, report) = preview(&as_admin(&cluster), &["netpol/deny", "-n", &name, "--fail-on=opens"]);
    let change = &report["changes"][0];
    assert_eq!((finished.code, each(&change["destinations"], "name"), &change["before"]), (1, vec!["web"], &json!([])));
}
