//! `outrigger` on a cluster that is far away, where bytes and round trips count.

use std::time::Duration;

use jiff::{SignedDuration, Timestamp};

use super::{
    Bench,
    meter::seconds,
    table::{Target, row},
};
use crate::{
    Cluster, Verdict,
    fixtures::{
        deletions::{dead_node, permission, pod_on},
        finalizers::Operator,
        large,
    },
    json,
    process::Scratch,
};

pub(super) fn bytes(bench: &mut Bench) {
    let (cluster, backups) = (Cluster::fresh_with(""), Scratch::new());
    let (home, proxy) = (cluster.namespace("operator").name, cluster.proxy());
    let operator = Operator::new(&cluster, &home);
    // A ServiceAccount here may update Widgets, so each of these pods has to be looked at.
    let busy = cluster.namespace("busy").name;
    cluster.create_all(permission(&busy, "*", "*"));
    cluster.create_all((0..200).flat_map(|number| {
        let (app, busy) = (format!("app-{number}"), &busy);
        let template = large::template(&app);
        (0..10).map(move |_| {
            let mut pod = large::pod(busy, &app, &template, "node");
            pod["metadata"] =
                json!({"namespace": busy, "name": pod["metadata"]["name"], "labels": pod["metadata"]["labels"]});
            pod
        })
    }));
    (0..25).for_each(|number| drop(operator.stuck_widget(&format!("widget-{number}"))));
    operator.crd.delete();
    let outrigger = bench.controller(&cluster, "outrigger").as_admin().via(&proxy);
    let megabytes = |arguments: &[&str], words: &str| {
        let output = outrigger.output(&[&[arguments[0], "crd", &operator.crd.name], &arguments[1..]].concat());
        assert!(output.stdout.contains(words), "{}", output.stdout);
        f64::from(proxy.take_response_bytes()) / 1e6
    };
    let why = megabytes(&["why"], "controller is missing");
    let folder = format!("--backup-dir={}", backups.path("backups").display());
    let unstick = megabytes(&["unstick", "--yes", "--accept-risk", "--min-age=0s", &folder], "is gone");
    row("outrigger why, on a cluster of 2,000 pods: bytes read", why, "MB", Target::Under(3.0));
    row("outrigger unstick, 25 objects on that cluster: bytes read", unstick, "MB", Target::Ratio("why", why, 2.0));
}

pub(super) fn round_trips(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    let proxy = cluster.proxy();
    for number in 0..55 {
        let (namespace, node) = (cluster.namespace("shop").name, cluster.create(dead_node(&format!("node-{number}"))));
        (0..10).for_each(|number| cluster.create(pod_on(&node.name, &namespace, &format!("db-{number}"))).delete());
    }
    proxy.set_clock(Timestamp::now() + SignedDuration::from_hours(1));
    proxy.intercept(|_| {
        std::thread::sleep(Duration::from_millis(60));
        Verdict::Pass
    });
    let outrigger = bench.controller(&cluster, "outrigger").as_admin().via(&proxy);
    let [time, requests] = bench.medians(|| {
        let mut finished = None;
        let time = seconds(|| finished = Some(outrigger.output(&["check", "--timeout=5m", "-o=json"])));
        let finished = finished.expect("it has run");
        assert_eq!(finished.stdout.matches("NodeNotReady").count(), 55, "{}", finished.stdout);
        [time, u32::try_from(finished.requests().len()).expect("fewer than 4 billion").into()]
    });
    row("outrigger check, 550 terminating pods, with 60 ms for each request", time, "s", Target::Under(10.0));
    row("The same", requests, "requests", Target::None);
}
