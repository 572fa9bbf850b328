//! Restarts, `--once`, dry runs and slow or failing requests. Each test needs a controller of its own, so they take
//! turns. Tests start in alphabetical order, so these come last and hold up no others.

use testkit::{
    Verdict,
    fixtures::network_policies::{
        PolicySet, allow_port, create_policy, deny_all, namespace_manifest, policies_in, policy, tenant,
        wait_for_reason, wait_until_ready,
    },
    json, wait_eq, wait_until,
};

use crate::{controller, example, notes, policy_writes, scene::alone};

#[test]
fn once_exits_1_for_a_conflict_or_an_invalid_set_and_a_restart_writes_nothing() {
    let (cluster, name) = alone();
    let namespace = tenant(&cluster, &name).name;
    create_policy(&cluster, &namespace, "deny", json!({}), allow_port(80));
    let conflicting = PolicySet::new(&name).policy("deny", deny_all());
    let long = json!({"name": "long", "annotations": {"note": "n".repeat(50_000)}, "spec": deny_all()});
    let cases = [
        (conflicting.clone(), 1, "Conflict"),
        (conflicting.clone().with("adpot", json!(true)), 1, "InvalidSpec"),
        (conflicting.with("policies", json!([long])), 0, "Reconciled"),
    ];
    for (manifest, code, reason) in cases {
        let set = manifest.apply(&cluster);
        assert_eq!(controller(&cluster).once(&[]).code, code, "{reason}");
        wait_for_reason(&set, reason);
        assert_eq!(controller(&cluster).once(&[]).writes(), [], "{reason}");
    }
}

#[test]
fn cert_managers_policies_cost_one_event_each_and_one_write_a_change() {
    let (cluster, _) = alone();
    cluster.create(namespace_manifest("cert-manager", "none"));
    cluster.apply(&example("cert-manager"));
    let set = cluster.object("outrigger.dev/v1alpha1", "NetworkPolicySet", "", "cert-manager");
    let running = controller(&cluster).run(&[]);
    wait_until_ready(&set);
    running.assert_quiet();
    assert_eq!(cluster.event_reasons(&set), ["NetworkPolicyCreated"; 7]);
    running.stop();

    let running = controller(&cluster).run(&[]);
    running.assert_quiet();
    assert_eq!(running.writes(), []);
    cluster.apply(&example("cert-manager").replace("8200", "8201"));
    wait_until_ready(&set);
    running.assert_quiet();
    assert_eq!(policy_writes(&running.writes()), ["patch cert-manager-user-vault"]);
    assert_eq!(cluster.event_reasons(&set)[7..], ["NetworkPolicyUpdated"]);
    let note = "Updated cert-manager/cert-manager-user-vault (spec.egress[0].ports[0].port: 8200 -> 8201)";
    assert_eq!(notes(&cluster, &set)[7], note);
}

#[test]
fn a_namespace_that_goes_while_a_list_fails_does_not_freeze_the_status() {
    let (cluster, name) = alone();
    let [_staying, leaving] = [(); 2].map(|()| tenant(&cluster, &name));
    let set = PolicySet::new(&name).policy("deny", deny_all()).apply(&cluster);
    let proxy = cluster.proxy();
    proxy.intercept(|request| if request.resource == "networkpolicies" { Verdict::Fail(500) } else { Verdict::Pass });
    let running = controller(&cluster).via(&proxy).spawn(&[]);
    wait_until("the namespaces and sets to be listed", || {
        let requests = running.requests();
        ["namespaces", "networkpolicysets"]
            .iter()
            .all(|kind| requests.iter().any(|it| it.verb == "watch" && it.resource == *kind))
    });
    leaving.delete();
    running.assert_quiet();
    proxy.heal();
    assert_eq!(wait_for_reason(&set, "Reconciled"), "1 policy in place in 1 namespace");
}

#[test]
fn a_rollout_gets_one_summary_and_is_not_ready_before_its_end() {
    let (cluster, name) = alone();
    cluster.create_all((0..30).map(|number| namespace_manifest(&format!("{name}-{number}"), &name)));
    let set = PolicySet::new(&name).policy("a", deny_all()).policy("b", deny_all()).apply(&cluster);
    let (proxy, slow) = (cluster.proxy(), format!("{name}-7"));
    let (release, released) = std::sync::mpsc::channel::<()>();
    let released = std::sync::Mutex::new(released);
    proxy.intercept(move |request| {
        if request.is_write() && request.namespace == slow {
            let _ = released.lock().unwrap().recv();
        }
        Verdict::Pass
    });
    let running = controller(&cluster).via(&proxy).run(&[]);
    wait_eq(|| wait_for_reason(&set, "Progressing"), "58 of 60 in place, and 2 policies to create, update or delete");
    drop(release);

    assert_eq!(wait_for_reason(&set, "Reconciled"), "60 policies in place in 30 namespaces");
    assert_eq!(policy_writes(&running.writes()).len(), 60);
    let notes = notes(&cluster, &set);
    assert!(matches!(&notes[..], [summary] if summary.starts_with("Created 60 NetworkPolicies")), "{notes:?}");
}

#[test]
fn a_full_quota_holds_up_its_own_namespace_and_no_other() {
    let (cluster, name) = alone();
    let [full, free] = [(); 2].map(|()| tenant(&cluster, &name).name);
    PolicySet::new(&name).policy("old", deny_all()).apply(&cluster);
    controller(&cluster).once(&[]);
    let limit = json!({"count/networkpolicies.networking.k8s.io": "1"});
    let metadata = json!({"name": "one", "namespace": full});
    let quota = cluster
        .create(json!({"apiVersion": "v1", "kind": "ResourceQuota", "metadata": metadata, "spec": {"hard": limit}}));
    wait_eq(|| quota.field("/status/used"), limit);

    let many = (0..25).fold(PolicySet::new(&name), |set, number| set.policy(&format!("new-{number}"), deny_all()));
    let set = many.apply(&cluster);
    assert_eq!(controller(&cluster).once(&[]).code, 1);
    assert!(wait_for_reason(&set, "WriteFailed").contains("exceeded quota"));
    assert_eq!(policies_in(&cluster, &full), ["old"]);
    assert_eq!(policies_in(&cluster, &free).len(), 25);
    let status = set.field("/status");
    assert_eq!([&status["desiredPolicies"], &status["readyPolicies"], &status["failedPolicies"]], [50, 25, 26]);
    assert_eq!(status["failures"].as_array().unwrap().len(), 20);

    let running = controller(&cluster).run(&[]);
    wait_until("the failures to be known again", || {
        running.metrics().get("outrigger_policy_set_policies", &[("state", "failed")]) == Some(26.0)
    });
    assert!(running.writes().iter().all(|write| write.code == 403), "a restart rewrote the status");
    quota.delete();
    wait_until_ready(&set);
    assert!(!policy(&cluster, &full, "old").exists());
}

#[test]
fn nothing_is_written_in_a_dry_run_or_while_a_list_fails() {
    let (cluster, name) = alone();
    let namespace = tenant(&cluster, &name).name;
    PolicySet::new(&name).policy("deny", deny_all()).apply(&cluster);
    let rehearsed = controller(&cluster).once(&["--dry-run"]);
    assert!(rehearsed.stderr.contains("Missing") && rehearsed.writes().is_empty());
    controller(&cluster).once(&[]);

    PolicySet::new(&name).policy("renamed", deny_all()).apply(&cluster);
    let proxy = cluster.proxy();
    proxy.intercept(|request| {
        if request.resource == "networkpolicies" && !request.is_write() { Verdict::Fail(500) } else { Verdict::Pass }
    });
    let running = controller(&cluster).via(&proxy).spawn(&[]);
    running.wait_for_log("cannot read networkpolicies");
    running.assert_quiet();
    assert_eq!(running.writes(), []);
    proxy.heal();
    policy(&cluster, &namespace, "deny").wait_until_gone();
}

#[test]
fn a_set_that_the_cache_has_not_caught_up_with_writes_nothing_outdated() {
    let (cluster, name) = alone();
    let first = tenant(&cluster, &name).name;
    let proxy = cluster.proxy();
    let running = controller(&cluster).via(&proxy).run(&[]);
    wait_until_ready(&PolicySet::new(&name).policy("web", allow_port(80)).apply(&cluster));
    running.assert_quiet();
    proxy.hold_watches("networkpolicysets");
    PolicySet::new(&name).policy("web", allow_port(443)).apply(&cluster);
    let second = tenant(&cluster, &name).name;
    for namespace in [first, second] {
        wait_eq(|| policy(&cluster, &namespace, "web").field("/spec"), allow_port(443));
    }
    let mut writes = policy_writes(&running.writes());
    writes.sort();
    assert_eq!(writes, ["create web", "create web", "patch web"]);
}
