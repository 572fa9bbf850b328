//! A policy that the API server refuses blocks no traffic that the set allows.

use testkit::{
    Cluster, Object, Value,
    fixtures::network_policies::{
        PolicySet, allow_port, deny_all, policies_in, policy, wait_for_reason, wait_until_ready,
    },
    json, tools, wait_eq, wait_until,
};

use crate::{controller, scene::Scene};

/// Refuses each policy in `namespace` that allows port 23. Returns the binding, once it works.
fn refuse_telnet(cluster: &Cluster, namespace: &str) -> Object {
    let expression = "!has(object.spec.ingress) || object.spec.ingress.all(r, r.ports.all(p, p.port != 23))";
    let step = json!({
        "matchConstraints": crate::admission::policy_writes_in(namespace),
        "validations": [{"expression": expression, "message": "telnet is forbidden"}],
    });
    let binding = json!({"policyName": namespace, "validationActions": ["Deny"]});
    let [_, binding] = [("", step), ("Binding", binding)].map(|(suffix, spec)| {
        let kind = format!("ValidatingAdmissionPolicy{suffix}");
        let metadata = json!({"name": namespace});
        cluster.create(
            json!({"apiVersion": "admissionregistration.k8s.io/v1", "kind": kind, "metadata": metadata, "spec": spec}),
        )
    });
    let path = policy(cluster, namespace, "").collection + "?dryRun=All";
    let probe = json!({"metadata": {"name": "probe"}, "spec": allow_port(23)});
    wait_until("the admission policy to take effect", || cluster.send("POST", &path, Some(&probe)).is_err());
    binding
}

fn failure_reasons(set: &Object) -> Vec<Value> {
    set.field("/status/failures").as_array().unwrap().iter().map(|it| it["reason"].clone()).collect()
}

#[test]
fn a_namespace_gets_no_policy_until_all_that_allow_traffic_are_admitted() {
    if tools::minor_version() < 30 {
        return eprintln!("skipped: ValidatingAdmissionPolicy is stable from Kubernetes 1.30");
    }
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let [guarded, free] = [(); 2].map(|()| scene.tenant().name);
    let binding = refuse_telnet(cluster, &guarded);
    let declare = |[b, c]: [u16; 2]| {
        let set = PolicySet::new(name).policy("a", deny_all()).policy("b", allow_port(b));
        set.policy("c", allow_port(c)).apply(cluster)
    };
    let [_, set] = [[23, 80], [80, 23]].map(|ports| {
        let set = declare(ports);
        assert!(wait_for_reason(&set, "WriteFailed").contains("telnet is forbidden"));
        wait_eq(|| policies_in(cluster, &free), ["a", "b", "c"]);
        wait_eq(|| failure_reasons(&set), ["WriteHeld", "WriteFailed", "WriteHeld"]);
        assert_eq!(policies_in(cluster, &guarded), [""; 0], "{ports:?}");
        set
    });
    binding.delete();
    wait_until_ready(&set);
    let writes: Vec<_> = scene.writes().into_iter().filter(|write| write.namespace == guarded).collect();
    assert_eq!(crate::policy_writes(&writes), ["create b", "create c", "create a"]);
}

#[test]
fn a_refused_update_holds_the_writes_that_would_block_its_traffic() {
    if tools::minor_version() < 30 {
        return eprintln!("skipped: ValidatingAdmissionPolicy is stable from Kubernetes 1.30");
    }
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    wait_until_ready(&PolicySet::new(name).policy("b", allow_port(23)).policy("c", allow_port(80)).apply(cluster));
    let binding = refuse_telnet(cluster, &namespace);

    let swapped = PolicySet::new(name).policy("a", deny_all()).policy("b", allow_port(80)).policy("c", allow_port(23));
    let set = swapped.apply(cluster);
    assert!(wait_for_reason(&set, "WriteFailed").contains("a dry run of policy c failed"));
    assert_eq!(scene.policy_writes(), ["create b", "create c"]);
    binding.delete();
    wait_until_ready(&set);
    assert_eq!(scene.policy_writes()[2..], ["patch b", "patch c", "create a"]);
}

#[test]
fn a_quota_with_room_for_only_some_of_the_policies_gets_none() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let namespace = scene.tenant().name;
    let limit = |count: &str| json!({"count/networkpolicies.networking.k8s.io": count});
    let metadata = json!({"name": "few", "namespace": namespace});
    let quota = cluster.create(
        json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": limit("1")}}),
    );
    wait_eq(|| quota.field("/status/used"), limit("0"));
    let set = PolicySet::new(name).policy("a", deny_all()).policy("b", allow_port(80)).policy("c", allow_port(443));
    let set = set.apply(cluster);
    assert!(wait_for_reason(&set, "WriteFailed").ends_with("quota few has room for 1"));
    assert_eq!(policies_in(cluster, &namespace), [""; 0]);

    quota.patch(json!({"spec": {"hard": limit("3")}}));
    wait_until_ready(&set);
    assert_eq!(policies_in(cluster, &namespace), ["a", "b", "c"]);
}

#[test]
fn a_preview_warns_of_a_cidr_that_a_later_api_server_refuses() {
    let Scene { cluster, name, .. } = &Scene::served();
    let block = json!({"cidr": "10.20.30.5/24", "except": ["10.20.30.0/28", "10.20.30.064/28"]});
    let set = PolicySet::new(name).policy("db", json!({"egress": [{"to": [{"ipBlock": block}]}]}));
    let findings = controller(cluster).stdin(set.0.to_string()).check(&["-f", "-"]);
    assert_eq!(findings.iter().map(|it| &*it.reason).collect::<Vec<_>>(), ["AmbiguousCidr"; 2]);
    for words in [r#""10.20.30.5/24" has bits set"#, r#""10.20.30.064/28" has leading zeros"#] {
        assert!(findings.iter().any(|it| it.message.contains(words)), "{findings:?}");
    }
}
