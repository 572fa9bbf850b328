//! Which namespaces get policies.

use testkit::{
    fixtures::network_policies::{PolicySet, deny_all, move_to_tier, policies_in, tenant, wait_until_ready},
    json, wait_eq,
};

use crate::{controller, scene::Scene};

#[test]
fn new_and_relabelled_namespaces_follow_and_terminating_ones_are_skipped() {
    let scene @ Scene { cluster, name, running } = &Scene::served();
    let (terminating, relabelled) = (scene.tenant(), tenant(cluster, "none"));
    terminating.patch(json!({"metadata": {"finalizers": ["example.com/hold"]}}));
    terminating.delete();
    let set = PolicySet::new(name).policy("deny", deny_all()).apply(cluster);
    wait_until_ready(&set);

    move_to_tier(&relabelled, name);
    for namespace in [relabelled, scene.tenant()] {
        wait_eq(|| policies_in(cluster, &namespace.name), ["deny"]);
    }
    wait_eq(|| set.field("/status/selectedNamespaces"), 2);
    assert!(running.writes().iter().all(|write| write.namespace != terminating.name));
    wait_eq(|| running.metrics().get("outrigger_policy_set_ready", &[("set", name)]), Some(1.0));
    assert_eq!(running.metrics().get("outrigger_policy_set_policies", &[("set", name), ("state", "ready")]), Some(2.0));
    set.delete();
    wait_eq(|| running.metrics().get("outrigger_policy_set_ready", &[("set", name)]), None);
}

#[test]
fn all_namespaces_leaves_out_the_systems_and_our_own() {
    let Scene { cluster, name, .. } = &Scene::served();
    let own = tenant(cluster, "none").name;
    let set = PolicySet::new(name).with("namespaceSelector", json!(null)).with("allNamespaces", json!(true));
    // Applied, the set would write to the namespaces of other tests.
    let file = set.policy(name, deny_all()).0.to_string();
    let selected = |launcher: testkit::Launcher| -> Vec<_> {
        launcher.stdin(file.clone()).check(&["-f", "-"]).into_iter().filter_map(|it| it.namespace).collect()
    };
    let by_default = selected(controller(cluster));
    assert!(by_default.contains(&own) && by_default.contains(&"default".to_owned()));
    assert!(!by_default.iter().any(|it| it.starts_with("kube-") || it == "outrigger-netpol-ctl"));
    assert!(!selected(controller(cluster).env("OUTRIGGER_OWN_NAMESPACE", &own)).contains(&own));
}

#[test]
fn editing_a_set_again_and_again_is_no_write_loop() {
    let scene @ Scene { cluster, name, .. } = &Scene::served();
    let policy = cluster.object("networking.k8s.io/v1", "NetworkPolicy", &scene.tenant().name, "allow");
    for port in [80, 81].repeat(6) {
        let spec = json!({"podSelector": {}, "policyTypes": ["Ingress"], "ingress": [{"ports": [{"port": port}]}]});
        PolicySet::new(name).policy("allow", spec).apply(cluster);
        wait_eq(|| policy.field("/spec/ingress/0/ports/0/port"), port);
    }
    assert_eq!(cluster.event_reasons(&policy), [""; 0]);
}
