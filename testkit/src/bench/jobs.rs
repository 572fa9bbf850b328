//! job-ttl-ctl beside kube-controller-manager.

use super::{
    Bench, UNLIMITED, bare,
    meter::{Cost, Meter, let_settle, patiently, peer, seconds},
    table::{Target, row},
};
use crate::{Api, Cluster, Running, fixtures::jobs::Job, json};

const PEER: &str = "kube-controller-manager";
const WAITING: u32 = 10_000;
const DUE: u32 = 2000;

/// Finished Jobs of 4 kB, in a new namespace.
pub(super) fn stage(cluster: &Cluster, count: u32, seconds_ago: i64, ttl: Option<u32>) -> String {
    let namespace = cluster.namespace("jobs").name;
    let env: Vec<_> =
        (0..12).map(|number| json!({"name": format!("SETTING_{number}"), "value": "x".repeat(80)})).collect();
    cluster.create_all((0..count).map(|number| {
        let mut job = Job::new(&namespace, &format!("nightly-report-{number}")).spec("ttlSecondsAfterFinished", ttl);
        job.0["spec"]["template"]["spec"]["containers"][0]["env"] = json!(env);
        job.succeeded(seconds_ago).0
    }));
    let_settle(cluster);
    namespace
}

fn jobs_path(namespace: &str) -> String {
    format!("/apis/batch/v1/namespaces/{namespace}/jobs")
}

fn wait_until_drained(cluster: &Cluster, namespace: &str) {
    patiently(|| {
        cluster.send("GET", &(jobs_path(namespace) + "?limit=1"), None).expect("a list")["items"] == json!([])
    });
}

/// Also returns the kernel's share of our CPU time. The process's start-up counts.
fn our_drain(bench: &Bench, cluster: &Cluster, count: u32) -> (Cost, f64) {
    let controller = bench.controller(cluster, "job-ttl-ctl");
    controller.install();
    let namespace = stage(cluster, count, 7200, None);
    let running = controller.spawn(&["-A", "--bulk-delay=0s", UNLIMITED]);
    let (cost, meter) =
        (Cost::of(cluster, running.id(), || wait_until_drained(cluster, &namespace)), Meter(running.id()));
    (Cost { client_cpu: meter.cpu_seconds(), ..cost }, meter.kernel_percent())
}

fn delete_all(api: &Api, namespace: &str) {
    let (path, options) = (jobs_path(namespace), json!({"propagationPolicy": "Background"}));
    api.send_all((0..DUE).map(|number| ("DELETE", format!("{path}/nightly-report-{number}"), Some(options.clone()))));
}

/// Its end is noticed in the same way as that of a controller, because looking for it is a load too.
fn bare_loop(cluster: &Cluster) -> f64 {
    let namespace = stage(cluster, DUE, 7200, None);
    std::thread::scope(|scope| {
        scope.spawn(|| delete_all(cluster, &namespace));
        seconds(|| wait_until_drained(cluster, &namespace))
    })
}

pub(super) fn drain(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    let [time, cpu, kernel, server_cpu, peer_time, peer_cpu, loop_time, bare_time, bare_cpu] = bench.medians(|| {
        let (ours, kernel) = our_drain(bench, &cluster, DUE);
        let namespace = stage(&cluster, DUE, 7200, Some(3600));
        let peer = peer(&cluster, true);
        let (peer_time, peer_cpu) =
            (seconds(|| wait_until_drained(&cluster, &namespace)), Meter(peer.id()).cpu_seconds());
        drop(peer);
        let loop_time = bare_loop(&cluster);
        let (controller, namespace) = (bench.controller(&cluster, "job-ttl-ctl"), stage(&cluster, DUE, 7200, None));
        let bare = bare::client(&cluster, &controller, "/apis/batch/v1/jobs", |api| delete_all(api, &namespace));
        [
            ours.time,
            ours.client_cpu,
            kernel,
            ours.server_cpu,
            peer_time,
            peer_cpu,
            loop_time,
            bare.time,
            bare.client_cpu,
        ]
    });
    row("Draining 2,000 Jobs: time", time, "s", Target::Ratio(PEER, peer_time, 1.0 / 4.0));
    row("The same", time, "s", Target::Beside("a bare loop of deletes", loop_time));
    row("The same", time, "s", Target::Ratio("a bare client", bare_time, 1.05));
    row("The same: CPU", cpu, "s", Target::Beside(PEER, peer_cpu));
    row("The same", cpu, "s", Target::Ratio("a bare client", bare_cpu, 1.2));
    row("The same", cpu, "s", Target::Beside("the API server and etcd meanwhile", server_cpu));
    row("The same: the kernel's share of that CPU", kernel, "%", Target::None);
}

/// Returns the controller once it has all the Jobs, and the seconds that took.
fn load(bench: &Bench, cluster: &Cluster, count: u32) -> (Running, f64) {
    let running =
        bench.controller(cluster, "job-ttl-ctl").spawn(&["-A", "--keep-succeeded=1d", "--bulk-delay=0s", UNLIMITED]);
    let time = seconds(|| patiently(|| running.metrics().get("outrigger_jobs_waiting", &[]) == Some(count.into())));
    (running, time)
}

/// Milliseconds of CPU for each of 200 Jobs that finish one after another.
fn cost_of_one(cluster: &Cluster, running: &Running) -> f64 {
    let namespace = cluster.namespace("single").name;
    let one =
        |number| Job::new(&namespace, &format!("job-{number}")).succeeded(200_000).create(cluster).wait_until_gone();
    Meter(running.id()).cpu_during(|| (0..200).for_each(one)) * 5.0
}

pub(super) fn waiting(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    let first = stage(&cluster, 100, 0, None);
    let among_few = cost_of_one(&cluster, &load(bench, &cluster, 100).0);
    let rest = stage(&cluster, WAITING - 100, 0, None);
    let (replicas, times): (Vec<_>, Vec<_>) = (0..bench.rounds).map(|_| load(bench, &cluster, WAITING)).unzip();
    let lists = |running: &Running| {
        running.requests().iter().filter(|request| request.verb == "list" && request.resource == "jobs").count()
    };
    let first_lists: Vec<_> = replicas.iter().map(lists).collect();
    // After a write to another kind, the new server's watch cache starts after the version that the watches resume from.
    cluster.namespace("later");
    cluster.restart_api_server(|| {});
    for (running, pages) in replicas.iter().zip(first_lists) {
        patiently(|| lists(running) >= 2 * pages);
        running.wait_until_ready();
        Meter(running.id()).wait_until_calm();
    }
    let ours = super::median(replicas.iter().map(|running| Meter(running.id()).peak_mib()));
    let running = replicas.into_iter().next().expect("at least one round");
    let among_many = cost_of_one(&cluster, &running);

    let set_ttl = |ttl: Option<u32>| {
        let paths = [(&first, 100), (&rest, WAITING - 100)].into_iter().flat_map(|(namespace, count)| {
            (0..count).map(move |number| format!("{}/nightly-report-{number}", jobs_path(namespace)))
        });
        cluster.send_all(paths.map(|path| ("PATCH", path, Some(json!({"spec": {"ttlSecondsAfterFinished": ttl}})))));
    };
    set_ttl(Some(86400));
    let [theirs] = bench.medians(|| {
        let peer = peer(&cluster, false);
        std::thread::sleep(std::time::Duration::from_secs(5));
        Meter(peer.id()).wait_until_calm();
        [Meter(peer.id()).peak_mib()]
    });
    set_ttl(None);
    row(
        "job-ttl-ctl, 10,000 waiting Jobs of 4 kB, with a relist: peak RSS",
        ours,
        "MiB",
        Target::Ratio(PEER, theirs, 1.0 / 16.0),
    );
    row("The same: time to the first plan", super::median(times.into_iter()), "s", Target::None);
    row("The same: CPU for one more Job", among_many, "ms", Target::Ratio("among 100", among_few, 1.5));
    bench.loaded.push(("job-ttl-ctl", running));
}

pub(super) fn tenfold(bench: &mut Bench) {
    let cluster = Cluster::fresh_with("");
    let [small, large] = [DUE, DUE * 10].map(|count| our_drain(bench, &cluster, count).0);
    row("Draining 20,000 Jobs: time", large.time, "s", Target::Ratio("2,000", small.time, 12.0));
    row("The same: CPU", large.client_cpu, "s", Target::Ratio("2,000", small.client_cpu, 12.0));
    let [(small_peak, small_time, small_cpu), (peak, time, cpu)] = [(WAITING, WAITING), (WAITING * 9, WAITING * 10)]
        .map(|(more, all)| {
            stage(&cluster, more, 0, None);
            let (running, time) = load(bench, &cluster, all);
            (Meter(running.id()).peak_mib(), time, Meter(running.id()).cpu_seconds())
        });
    row("100,000 waiting Jobs: peak RSS", peak, "MiB", Target::Under(64.0));
    row("The same", peak, "MiB", Target::Ratio("10,000", small_peak, 10.0));
    row("The same: time to the first plan", time, "s", Target::Ratio("10,000", small_time, 12.0));
    row("The same: CPU to the first plan", cpu, "s", Target::Ratio("10,000", small_cpu, 12.0));
}
