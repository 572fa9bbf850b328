//! The dry runs of a large rollout wait for `--kube-api-qps`, and nothing else waits for them.

use std::time::{Duration, Instant};

use testkit::{
    Cluster, Running,
    fixtures::network_policies::{PolicySet, allow_port, namespace_manifest, policies_in, policy, wait_until_ready},
    json, unique, wait_eq, wait_until,
};

use crate::{controller, policy_writes, scene::alone};

const QPS: u32 = 20;

fn start(cluster: &Cluster) -> Running {
    controller(cluster).run(&[&format!("--kube-api-qps={QPS}"), "--concurrency=4"])
}

fn tenant(cluster: &Cluster, set: &str) -> String {
    cluster.create(namespace_manifest(&unique(set), set)).name
}

fn allowing(name: &str, ports: u16) -> PolicySet {
    (1..=ports).fold(PolicySet::new(name), |set, port| set.policy(&format!("port-{port}"), allow_port(port)))
}

fn dry_runs(running: &Running) -> usize {
    running.writes().iter().filter(|write| write.query.contains("dryRun")).count()
}

#[test]
fn a_repair_and_a_shutdown_do_not_wait_for_the_dry_runs_of_a_rollout() {
    let (cluster, large) = alone();
    let small = unique("set");
    let bystander = tenant(&cluster, &small);
    for _ in 0..8 {
        tenant(&cluster, &large);
    }
    let running = start(&cluster);
    wait_until_ready(&allowing(&small, 1).apply(&cluster));

    // Three namespaces at a time take 15 seconds for their dry runs.
    let started = Instant::now();
    allowing(&large, 100).apply(&cluster);
    wait_until("the dry runs to use up the burst", || dry_runs(&running) > 30);
    let edited = policy(&cluster, &bystander, "port-1");
    let declared = edited.field("/spec");
    edited.patch(json!({"spec": {"ingress": [{}]}}));
    wait_eq(|| edited.field("/spec"), declared.clone());
    running.stop();

    let (sent, elapsed) = (dry_runs(&running), started.elapsed());
    assert_eq!(policy_writes(&running.writes()), ["create port-1", "patch port-1"]);
    assert!(sent < 300, "the first {sent} dry runs were waited for");
    let allowed = (elapsed + Duration::from_secs(1)).as_millis() * u128::from(QPS) / 1000;
    assert!(sent as u128 <= allowed, "{sent} dry runs in {elapsed:?}");
}

#[test]
fn a_set_that_changes_during_its_dry_runs_is_written_as_it_is_now() {
    let (cluster, name) = alone();
    let namespace = tenant(&cluster, &name);
    let running = start(&cluster);
    allowing(&name, 100).apply(&cluster);
    wait_until("the first dry run", || dry_runs(&running) > 0);
    wait_until_ready(&PolicySet::new(&name).policy("web", allow_port(80)).apply(&cluster));
    assert_eq!(policy_writes(&running.writes()), ["create web"]);
    assert_eq!(policies_in(&cluster, &namespace), ["web"]);
}
