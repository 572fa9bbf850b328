//! A mutating admission step that keeps changing our repair.

use std::time::Instant;

use testkit::{
    Cluster, Object, Value,
    fixtures::network_policies::{PolicySet, deny_all, policies_in, policy, wait_for_reason, wait_until_ready},
    json, tools, wait_for, wait_until,
};

use crate::scene::Scene;

/// The `matchConstraints` of an admission policy.
pub fn policy_writes_in(namespace: &str) -> Value {
    let rule = json!({
        "apiGroups": ["networking.k8s.io"], "apiVersions": ["v1"], "resources": ["networkpolicies"],
        "operations": ["CREATE", "UPDATE"],
    });
    let selector = json!({"matchLabels": {"kubernetes.io/metadata.name": namespace}});
    json!({"resourceRules": [rule], "namespaceSelector": selector})
}

/// Narrows each policy that is written in `namespace` to pods that don't exist. Returns the binding, once it works.
fn narrow_every_policy(cluster: &Cluster, namespace: &str) -> Object {
    let manifest = |kind: &str, spec: Value| json!({"apiVersion": "admissionregistration.k8s.io/v1beta1", "kind": kind, "metadata": {"name": namespace}, "spec": spec});
    let patch = r#"[JSONPatch{op: "add", path: "/spec/podSelector/matchLabels", value: {"no": "pod"}}]"#;
    let step = json!({
        "matchConstraints": policy_writes_in(namespace),
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}}],
        "reinvocationPolicy": "Never",
    });
    cluster.create(manifest("MutatingAdmissionPolicy", step));
    let binding = cluster.create(manifest("MutatingAdmissionPolicyBinding", json!({"policyName": namespace})));

    let rehearsal = format!("{}?dryRun=All", policy(cluster, namespace, "probe").collection);
    let probe = json!({"metadata": {"name": "probe"}, "spec": deny_all()});
    wait_until("the admission step to take effect", || {
        cluster.send("POST", &rehearsal, Some(&probe)).is_ok_and(|admitted| admitted["spec"] != deny_all())
    });
    binding
}

#[test]
fn an_admission_policy_that_changes_each_repair_gets_one_warning_and_ever_fewer_writes() {
    if tools::minor_version() < 34 {
        return eprintln!("skipped: MutatingAdmissionPolicy is beta from Kubernetes 1.34");
    }
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    wait_until_ready(&PolicySet::new(name).policy("old", deny_all()).apply(cluster));
    let binding = narrow_every_policy(cluster, &namespace);
    let started = Instant::now();
    let set = PolicySet::new(name).policy("deny", deny_all()).apply(cluster);
    let deny = policy(cluster, &namespace, "deny");

    let repairs = || scene.policy_writes().iter().filter(|write| write.ends_with(" deny")).count();
    let writes = wait_for("eight writes", || Some(repairs()).filter(|count| *count >= 8));
    // Six go out at once, and the pauses after them are 2, 4, 8... seconds.
    let seconds = started.elapsed().as_secs();
    assert!(writes <= 5 + (seconds + 2).ilog2() as usize, "{writes} writes in {seconds} s");
    assert!(wait_for_reason(&set, "WriteFailed").contains("keeps undoing"));
    assert_eq!(policies_in(cluster, &namespace), ["deny", "old"], "the replacement is not in place");
    // No patch has changed what is stored, so none is an update to report.
    assert_eq!(deny.field("/metadata/generation"), 1);
    assert_eq!(cluster.event_reasons(&set), ["NetworkPolicyCreated"; 2]);

    binding.delete();
    wait_until_ready(&set);
    scene.assert_quiet();
    assert_eq!(deny.field("/spec"), deny_all());
    assert_eq!(policies_in(cluster, &namespace), ["deny"]);
    assert_eq!(cluster.event_reasons(&set)[2..], ["NetworkPolicyUpdated", "NetworkPolicyDeleted"]);
    let events = cluster.events(&deny);
    assert!(matches!(&events[..], [only] if only.warning && only.reason == "WriteLoop"), "{events:?}");
}
