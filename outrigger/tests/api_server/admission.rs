//! Admission that refuses the removal of a finalizer.

use testkit::{
    Cluster, Object, Value,
    fixtures::{
        compliance::claim,
        deletions::webhook,
        finalizers::{finalizers, set_finalizers},
        pods::Pod,
    },
    json, tools, wait_until,
};

use crate::{BINARY, as_admin, causes, run_fix, tree_with, with_more_controllers};

/// Creates a policy and its binding for the updates of one resource in one namespace.
fn policy(
    cluster: &Cluster,
    (version, kind): (&str, &str),
    resource: &str,
    namespace: &str,
    [mut policy, mut binding]: [Value; 2],
) {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["UPDATE"], "resources": [resource]});
    policy["matchConstraints"] = json!({"resourceRules": [rule]});
    binding["policyName"] = namespace.into();
    binding["matchResources"] =
        json!({"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": namespace}}});
    for (kind, spec) in [(kind.to_owned(), policy), (format!("{kind}Binding"), binding)] {
        let api_version = format!("admissionregistration.k8s.io/{version}");
        cluster.create(json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": namespace}, "spec": spec}));
    }
}

const VALIDATING: (&str, &str) = ("v1", "ValidatingAdmissionPolicy");

fn wait_until_refused(object: &Object) {
    wait_until("admission to refuse", || object.try_patch(json!({"metadata": {"labels": {"a": "b"}}})).is_err());
}

fn probe(cluster: &Cluster, target: &str, namespace: &str) -> Value {
    let finished = as_admin(cluster).output(&["why", target, "-n", namespace, "--probe", "-o=json"]);
    serde_json::from_str(&finished.stdout).unwrap()
}

/// It has a finalizer of Kubernetes that no controller here removes.
fn stuck_map(cluster: &Cluster, namespace: &str) -> Object {
    let metadata = json!({"namespace": namespace, "name": "a", "finalizers": ["kubernetes.io/later"]});
    let map = cluster.create(json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata}));
    map.delete();
    map
}

#[test]
fn a_claim_goes_once_its_policy_no_longer_needs_the_missing_parameter() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("limits").name;
    let claim = claim(&name, "data").create(&cluster);
    let spec = json!({"paramKind": {"apiVersion": "v1", "kind": "ConfigMap"}, "validations": [{"expression": "true"}]});
    // Even a binding that only warns denies the request.
    let binding =
        json!({"validationActions": ["Warn"], "paramRef": {"name": "limits", "parameterNotFoundAction": "Deny"}});
    policy(&cluster, VALIDATING, "persistentvolumeclaims", &name, [spec, binding]);
    wait_until_refused(&claim);
    claim.delete();
    let expected = ["Terminating", "ControllerManagerPending", "ParameterMissing"];
    run_fix(&cluster, &tree_with(&cluster, &["pvc/data", "-n", &name], &expected));
    claim.wait_until_gone();
}

#[test]
fn a_probe_quotes_the_policy_that_keeps_a_job_from_completing() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("strict").name;
    let pod = Pod::new(&name, "mail").succeeded(600).create(&cluster);
    let expression = "has(object.metadata.finalizers)";
    let spec = json!({"validations": [{"expression": expression, "message": "privilege escalation must be off"}]});
    policy(&cluster, VALIDATING, "pods", &name, [spec, json!({"validationActions": ["Deny"]})]);
    wait_until_refused(&pod);
    set_finalizers(&pod, &["batch.kubernetes.io/job-tracking"]);
    pod.delete();

    let unasked = tree_with(&cluster, &["pod/mail", "-n", &name], &["Terminating", "KubernetesFinalizer"]).to_string();
    assert!(unasked.contains(&format!("validatingadmissionpolicy/{name}")) && unasked.contains("--probe"), "{unasked}");
    let tree = probe(&cluster, "pod/mail", &name);
    assert_eq!(causes(&tree), ["Terminating", "KubernetesFinalizer", "AdmissionDenied"]);
    let dry_run = as_admin(&cluster).output(&["unstick", "pod/mail", "-n", &name, "--dry-run"]).stdout.clone();
    assert!([tree.to_string(), dry_run].iter().all(|it| it.contains("privilege escalation must be off")), "{tree}");
}

#[test]
fn a_probe_changes_nothing_and_tells_acceptance_from_a_missing_permission() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("probe").name;
    let map = stuck_map(&cluster, &name);
    let before = map.get();
    assert!(probe(&cluster, "cm/a", &name).to_string().contains("lets you remove it"));
    assert_eq!(map.get(), before);

    let reader =
        cluster.account_with_cluster_role(json!([{"apiGroups": ["*"], "resources": ["*"], "verbs": ["get", "list"]}]));
    let answer =
        cluster.controller(BINARY).account(reader).output(&["why", "cm/a", "-n", &name, "--probe"]).stdout.clone();
    assert!(answer.contains("Not checked:\n  the dry run on configmap/a"), "{answer}");
}

#[test]
fn a_probe_finds_a_webhook_that_reads_cannot_judge() {
    let Some(cluster) = with_more_controllers() else { return };
    let name = cluster.namespace("hook").name;
    let (map, mut hook) = (stuck_map(&cluster, &name), webhook(&name, "", "UPDATE"));
    hook["webhooks"][0]["name"] = format!("{name}.example.com").into();
    hook["webhooks"][0]["rules"][0]["resources"] = json!(["configmaps"]);
    hook["webhooks"][0]["clientConfig"] = json!({"url": "https://127.0.0.1:1/"});
    hook["webhooks"][0]["namespaceSelector"] = json!({"matchLabels": {"kubernetes.io/metadata.name": name}});
    cluster.create(hook);
    wait_until_refused(&map);
    tree_with(&cluster, &["cm/a", "-n", &name], &["Terminating", "KubernetesFinalizer"]);
    assert_eq!(causes(&probe(&cluster, "cm/a", &name)), ["Terminating", "KubernetesFinalizer", "WebhookUnavailable"]);
}

#[test]
fn a_probe_sees_a_finalizer_that_admission_puts_back() {
    let Some(cluster) = with_more_controllers().filter(|_| tools::minor_version() >= 34) else { return };
    let name = cluster.namespace("undo").name;
    let map = stuck_map(&cluster, &name);
    let patch = r#"[JSONPatch{op: "add", path: "/metadata/finalizers", value: ["kubernetes.io/later"]}]"#;
    let spec = json!({"reinvocationPolicy": "Never", "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}}]});
    policy(&cluster, ("v1beta1", "MutatingAdmissionPolicy"), "configmaps", &name, [spec, json!({})]);
    wait_until("the policy to apply", || {
        probe(&cluster, "cm/a", &name).to_string().contains("gets the finalizer back")
    });
    assert_eq!(finalizers(&map), ["kubernetes.io/later"]);
}
