//! `outrigger why`, beside the real namespace controller and garbage collector.

use testkit::{
    Cluster,
    fixtures::{
        compliance::claim,
        deletions::{dead_node, pod_on},
        finalizers::{FINALIZER, Operator},
    },
    json, wait_until,
};

use crate::{BINARY, as_admin, causes, read_json, wait_for_causes};

#[test]
fn a_claim_and_a_namespace_lead_to_a_dead_node() {
    let cluster = Cluster::shared();
    let (outrigger, namespace) = (as_admin(&cluster), cluster.namespace("shop"));
    let name = &namespace.name;
    cluster.create(dead_node(name));
    let pod = cluster.create(pod_on(name, name, "db-0"));
    claim(name, "data").create(&cluster).delete();
    wait_for_causes(&outrigger, &["pvc", "data", "-n", name], &["ClaimInUse", "NotDeleted"]);

    namespace.delete();
    let to_node = ["GracePeriodOver", "NodeNotReady"];
    wait_for_causes(&outrigger, &["ns", name], &[&["ClaimInUse"], &to_node[..], &to_node].concat());
    let refused = outrigger.output(&["unstick", "ns", name, "--yes", "--accept-risk"]);
    assert!(refused.stdout.contains(&format!("kubectl taint node {name} node.kubernetes.io/out-of-service")));
    assert_eq!((refused.code, refused.writes(), pod.exists()), (1, vec![], true));
}

#[test]
fn an_owner_waits_for_a_dependent_and_a_crd_for_an_instance() {
    let cluster = Cluster::shared();
    let (outrigger, name) = (as_admin(&cluster), cluster.namespace("owner").name);
    let map = |metadata| json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": metadata});
    let owner = cluster.create(map(json!({"namespace": name, "name": "owner"})));
    let mut reference = owner.as_owner();
    reference["blockOwnerDeletion"] = true.into();
    cluster.create(map(json!({"namespace": name, "name": "part", "ownerReferences": [reference], "finalizers": ["parts.invalid/keep"]})));
    owner.delete_with("Foreground");
    wait_for_causes(&outrigger, &["cm/owner", "-n", &name], &["DependentsRemain", "ControllerMissing"]);

    let operator = Operator::new(&cluster, &name);
    operator.widget("blue", &[FINALIZER]);
    operator.crd.delete();
    wait_for_causes(&outrigger, &["crd", &operator.crd.name], &["ControllerMissing"]);
    let rule = json!([{"apiGroups": [operator.group(), ""], "resources": ["*"], "verbs": ["get", "list"]}]);
    let tenant = cluster.controller(BINARY).account(cluster.account_with_role(&name, rule));
    let (_, tree) = read_json(&tenant, &["why", &operator.crd.name, "blue"]);
    assert_eq!(causes(&tree), ["Terminating", "ControllerUnknown"]);
}

#[test]
fn an_unavailable_conversion_webhook_and_an_admission_policy_block_a_namespace() {
    // Older API servers have no ValidatingAdmissionPolicy.
    if testkit::tools::minor_version() < 30 {
        return;
    }
    // Both would slow down or fail the lists of other tests.
    let cluster = Cluster::fresh();
    let (outrigger, namespace) = (as_admin(&cluster), cluster.namespace("shop"));
    let operator = Operator::new(&cluster, &namespace.name);
    operator.widget("blue", &[]);
    let map = cluster.create(
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"namespace": namespace.name, "name": "a"}}),
    );
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "operations": ["DELETE"], "resources": ["configmaps"]});
    let admission = |kind, spec| json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": {"name": "keep"}, "spec": spec});
    cluster.create(admission(
        "ValidatingAdmissionPolicy",
        json!({"matchConstraints": {"resourceRules": [rule]}, "validations": [{"expression": "false"}]}),
    ));
    cluster.create(admission(
        "ValidatingAdmissionPolicyBinding",
        json!({"policyName": "keep", "validationActions": ["Deny"]}),
    ));
    wait_until("the policy to apply", || cluster.send("DELETE", &(map.path() + "?dryRun=All"), None).is_err());

    let stored = operator.crd.field("/spec/versions/0");
    let mut preferred = stored.clone();
    (preferred["name"], preferred["storage"]) = ("v2".into(), false.into());
    let service = json!({"namespace": "default", "name": "converter"});
    let webhook = json!({"conversionReviewVersions": ["v1"], "clientConfig": {"service": service}});
    operator.crd.patch(
        json!({"spec": {"versions": [stored, preferred], "conversion": {"strategy": "Webhook", "webhook": webhook}}}),
    );
    namespace.delete();
    wait_for_causes(&outrigger, &["ns", &namespace.name], &["ConversionWebhookUnavailable", "AdmissionDenied"]);
    let (_, tree) = read_json(&outrigger, &["why", &operator.crd.name, "blue", "-n", &namespace.name]);
    assert_eq!(causes(&tree), ["ListFailed", "ConversionWebhookUnavailable"]);
    assert!(tree.to_string().contains("Its Service default/converter does not exist."), "{tree}");
}
