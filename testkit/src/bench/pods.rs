//! job-ttl-ctl with `--keep-pods`.

use super::{
    Bench,
    meter::{Meter, patiently},
    table::{Target, row},
};
use crate::{Cluster, fixtures::pods::Pod, json};

const ALL: u32 = 50_000;
const FINISHED: u32 = 10_000;

pub(super) fn waiting(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    let namespace = cluster.namespace("pods").name;
    let env: Vec<_> =
        (0..8).map(|number| json!({"name": format!("OPTION_{number}"), "value": "x".repeat(80)})).collect();
    cluster.create_all((0..ALL).map(|number| {
        let mut pod = Pod::new(&namespace, &format!("web-7d9f8c6b5d-{number}")).label("app", "web");
        pod.0["spec"]["containers"][0]["env"] = json!(env);
        if number % (ALL / FINISHED) == 0 { pod.evicted(0).0 } else { pod.0 }
    }));
    let [peak] = bench.medians(|| {
        let controller = bench.controller(&cluster, "job-ttl-ctl").components(&["finished-pods"]);
        let running = controller.spawn(&["-A", "--keep-pods=1d"]);
        patiently(|| running.metrics().get("outrigger_pods_waiting", &[]) == Some(FINISHED.into()));
        Meter(running.id()).wait_until_calm();
        [Meter(running.id()).peak_mib()]
    });
    row("job-ttl-ctl, 10,000 finished pods among 50,000: peak RSS", peak, "MiB", Target::Under(24.0));
}
