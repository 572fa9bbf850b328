//! The memory of every controller on an empty cluster, and of the other three under load.

use std::time::Duration;

use super::{
    Bench, UNLIMITED,
    meter::{Meter, patiently, peer},
    table::{Target, row},
};
use crate::{
    CONTROLLERS, Cluster, Running,
    fixtures::{
        compliance,
        finalizers::{FINALIZER, Operator, wait_for_phase},
        olm::{self, Scene},
    },
    json, wait_eq,
};

/// Starts each controller on the whole cluster, with no wait before a repair.
pub(super) fn start_all(bench: &Bench, cluster: &Cluster) -> [Running; 5] {
    olm::install_crds(cluster);
    compliance::install_crds(cluster);
    compliance::install_setup_crds(cluster);
    CONTROLLERS.map(|name| {
        bench.controller(cluster, name).run(match name {
            "job-ttl-ctl" => &["-A", "--bulk-delay=0s"],
            "olm-csv-ctl" | "scan-status-ctl" => &["--grace=0s"],
            _ => &[],
        })
    })
}

pub(super) fn empty(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("clusterrole-aggregation-controller");
    let [theirs, ours @ ..]: [f64; 6] = bench.medians(|| {
        let (peer, controllers) = (peer(&cluster, false), start_all(bench, &cluster));
        std::thread::sleep(Duration::from_secs(5));
        let ids = [peer.id()].into_iter().chain(controllers.iter().map(Running::id));
        ids.map(|id| Meter(id).peak_mib()).collect::<Vec<_>>().try_into().expect("the peer and five")
    });
    for (name, ours) in CONTROLLERS.into_iter().zip(ours) {
        row(
            &format!("{name}, idle: peak RSS"),
            ours,
            "MiB",
            Target::Ratio("kube-controller-manager", theirs, 1.0 / 12.0),
        );
    }
}

/// The median peak of a controller that starts on a cluster which is loaded already.
fn peak_after_start(
    bench: &mut Bench,
    cluster: &Cluster,
    name: &'static str,
    has_seen_all: impl Fn(&Running) -> bool,
) -> f64 {
    let mut last = None;
    let [peak] = bench.medians(|| {
        let running = last.insert(bench.controller(cluster, name).spawn(&[]));
        patiently(|| has_seen_all(running));
        Meter(running.id()).wait_until_calm();
        [Meter(running.id()).peak_mib()]
    });
    bench.loaded.extend(last.map(|running| (name, running)));
    peak
}

pub(super) fn scans(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    compliance::install_crds(&cluster);
    compliance::install_setup_crds(&cluster);
    let namespace = cluster.namespace("compliance").name;
    for name in (0..10).map(|number| format!("ocp4-profile-{number}")) {
        compliance::scan(&namespace, &name).counted(1000).create(&cluster);
        let results = compliance::results(&namespace, &name, 1000).into_iter();
        compliance::create_all(&cluster, results.map(|result| result.set("description", "x".repeat(2000))));
    }
    let peak = peak_after_start(bench, &cluster, "scan-status-ctl", |running| {
        running.metrics().get("outrigger_scan_checks", &[]) == Some(10_000.0)
    });
    row("scan-status-ctl, 10,000 results: peak RSS", peak, "MiB", Target::Under(24.0));
}

pub(super) fn olm(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    olm::install_crds(&cluster);
    let home = cluster.namespace("operators").name;
    let scene = (0..50).fold(Scene::with_catalog(&home), |scene, number| {
        let (package, csv) = (format!("operator-{number}"), format!("operator-{number}.v1.0.0"));
        let scene = scene.subscription(&package, &package).csv(&csv, &package, "Succeeded").linked(&package, &csv);
        scene.set(&csv, &["spec", "description"], "x".repeat(200_000))
    });
    scene.create(&cluster);
    let originals = cluster.list(olm::API_VERSION, "ClusterServiceVersion", &home);
    for namespace in (0..100).map(|_| cluster.namespace("tenant").name) {
        cluster.create_all(originals.iter().map(|original| {
            let metadata = json!({"namespace": namespace, "name": original["metadata"]["name"], "labels": {"olm.copiedFrom": home}});
            json!({"apiVersion": olm::API_VERSION, "kind": "ClusterServiceVersion", "metadata": metadata, "spec": original["spec"]})
        }));
    }
    let peak = peak_after_start(bench, &cluster, "olm-csv-ctl", |running| running.probe("/readyz") == 200);
    row(
        "olm-csv-ctl, 50 operators of 200 kB, each copied to 100 namespaces: peak RSS",
        peak,
        "MiB",
        Target::Under(24.0),
    );
}

pub(super) fn guard(bench: &mut Bench) {
    const OBJECTS: u32 = 10_000;
    let cluster = Cluster::fresh_with("clusterrole-aggregation-controller");
    let controller = bench.controller(&cluster, "finalizer-guard");
    let guarding = || {
        let operator = Operator::new(&cluster, &cluster.namespace("operator").name);
        operator.grant(&controller.install());
        cluster.create(operator.deployment(0));
        cluster
            .create_all((0..OBJECTS).map(|number| operator.widget_manifest(&format!("widget-{number}"), &[FINALIZER])));
        let guard = cluster.create(operator.guard_manifest(json!({"release": "All"})));
        let running = controller.run(&[UNLIMITED]);
        wait_for_phase(&guard, "Guarding");
        wait_eq(|| running.metrics().get("outrigger_guard_objects", &[]), Some(OBJECTS.into()));
        (operator, guard, running)
    };
    let [peak, requests] = bench.medians(|| {
        let (operator, guard, running) = guarding();
        let before = running.requests().len();
        operator.uninstall();
        patiently(|| guard.field("/status/phase") == "Released");
        let requests = u32::try_from(running.requests().len() - before).expect("fewer than 4 billion");
        guard.delete();
        [Meter(running.id()).peak_mib(), f64::from(requests) / f64::from(OBJECTS)]
    });
    row("finalizer-guard, releasing 10,000 objects: peak RSS", peak, "MiB", Target::Under(32.0));
    row("The same: requests", requests, "an object", Target::Under(1.05));
    let (.., running) = guarding();
    running.assert_quiet();
    bench.loaded.push(("finalizer-guard", running));
}
