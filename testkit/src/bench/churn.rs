//! Ten minutes in which namespaces with all five faults come, are repaired, and go.

use std::time::{Duration, Instant};

use super::{
    Bench,
    meter::Meter,
    others::start_all,
    table::{Target, row},
};
use crate::{
    CONTROLLERS, Cluster,
    fixtures::{
        compliance::{self, check_count},
        finalizers::{FINALIZER, Operator},
        jobs::Job,
        network_policies::{PolicySet, deny_all, policy, tenant},
        olm::{self, Scene, V1},
    },
    json, wait_eq,
};

const INTERVAL: Duration = Duration::from_millis(500);

pub(super) fn run(bench: &mut Bench) {
    let cluster = Cluster::fresh();
    let controllers = start_all(bench, &cluster);
    PolicySet::new("churn").policy("deny-all", deny_all()).apply(&cluster);
    let operator = Operator::new(&cluster, &cluster.namespace("operator").name);
    operator.grant(&bench.controller(&cluster, "finalizer-guard").install());
    cluster.create(operator.guard_manifest(json!({"assumeInstalled": true})));

    let started = Instant::now();
    let [early, late] = [2, 10].map(|minutes| {
        while started.elapsed() < Duration::from_mins(minutes) {
            let round = Instant::now();
            come_and_go(&cluster, &operator);
            std::thread::sleep(INTERVAL.saturating_sub(round.elapsed()));
        }
        controllers.each_ref().map(|running| Meter(running.id()).resident_mib())
    });
    for ((name, early), late) in CONTROLLERS.into_iter().zip(early).zip(late) {
        row(&format!("{name}, after ten minutes of churn: RSS"), late, "MiB", Target::Ratio("after two", early, 1.1));
    }
}

fn come_and_go(cluster: &Cluster, operator: &Operator) {
    let home = tenant(cluster, "churn");
    let namespace = &*home.name;
    cluster.create_all((0..10).map(|number| Job::new(namespace, &format!("job-{number}")).succeeded(7200).0));
    Scene::orphan(namespace, "Succeeded").create(cluster);
    compliance::create_all(cluster, compliance::results(namespace, "cis", 10));
    let scan = compliance::scan(namespace, "cis").create(cluster);
    let mut widget = operator.widget_manifest("widget", &[FINALIZER]);
    widget["metadata"]["namespace"] = namespace.into();
    let widget = cluster.create(widget);
    widget.delete();

    wait_eq(|| cluster.names("batch/v1", "Job", namespace).len(), 0);
    wait_eq(|| policy(cluster, namespace, "deny-all").field("/spec"), deny_all());
    wait_eq(|| olm::subscription(cluster, namespace, "foo").field("/status/installedCSV"), V1);
    wait_eq(|| check_count(&scan), "10");
    widget.wait_until_gone();
    home.delete();
}
