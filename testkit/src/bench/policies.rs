//! netpol-ctl beside kubectl and bare requests.

use std::time::Instant;

use futures::{AsyncBufReadExt, TryStreamExt};

use super::{
    Bench, UNLIMITED, bare, median,
    meter::{Cost, Meter, let_settle, patiently, seconds},
    table::{Target, row},
};
use crate::{
    Cluster, Object, Running, Value,
    api::RUNTIME,
    fixtures::network_policies::{PolicySet, allow_port, namespace_manifest, policy, ready_reason},
    json,
};

const POLICIES: u16 = 60;
const NAMESPACES: u16 = 180;

pub(super) fn namespaces(cluster: &Cluster, tier: &str, count: u16) -> Vec<String> {
    let names: Vec<_> = (0..count).map(|number| format!("{tier}-{number:04}")).collect();
    cluster.create_all(names.iter().map(|name| namespace_manifest(name, tier)));
    names
}

pub(super) fn set(tier: &str, policies: u16) -> PolicySet {
    (1..=policies).fold(PolicySet::new(tier), |set, number| set.policy(&format!("port-{number}"), allow_port(number)))
}

fn start(bench: &Bench, namespace_count: u16) -> (Cluster, Running, Vec<String>) {
    let cluster = Cluster::fresh_with("");
    let tenants = namespaces(&cluster, "tenant", namespace_count);
    let running = bench.controller(&cluster, "netpol-ctl").run(&[UNLIMITED]);
    let_settle(&cluster);
    (cluster, running, tenants)
}

/// It ends when the set says that it is ready, which can trail the last write by up to a second.
fn roll_out(cluster: &Cluster, running: &Running, set: &PolicySet, meanwhile: impl FnOnce()) -> Cost {
    Cost::of(cluster, running.id(), || {
        let set = set.apply(cluster);
        meanwhile();
        patiently(|| ready_reason(&set) == "Reconciled");
    })
}

/// Milliseconds for a hand edit, and from its answer until a watch shows the repair.
fn edit(cluster: &Cluster, policy: &Object) -> (f64, f64) {
    let version = policy.field("/metadata/resourceVersion");
    let query = format!(
        "watch=true&fieldSelector=metadata.name={}&resourceVersion={}",
        policy.name,
        version.as_str().expect("it exists")
    );
    let request = http::Request::get(format!("{}?{query}", policy.collection)).body(Vec::new()).expect("a valid path");
    let mut events = Box::pin(RUNTIME.block_on(cluster.0.request_stream(request)).expect("a watch").lines());
    // The watch took the open connection, and a handshake is no part of a write.
    assert!(policy.exists());
    let write = seconds(|| drop(policy.patch(json!({"spec": {"ingress": [{}]}}))));
    let edited = Instant::now();
    for _edit_then_repair in 0..2 {
        RUNTIME.block_on(events.try_next()).expect("the watch lasts");
    }
    (write * 1000.0, edited.elapsed().as_secs_f64() * 1000.0)
}

/// The median write and repair, and the controller's milliseconds of CPU for each, over 100 policies.
fn edits(cluster: &Cluster, running: &Running, tenants: &[String]) -> [f64; 3] {
    let policies = tenants[..2]
        .iter()
        .flat_map(|tenant| (1..=50).map(|number| policy(cluster, tenant, &format!("port-{number}"))));
    let mut times = Vec::new();
    let cpu = Meter(running.id()).cpu_during(|| times.extend(policies.map(|policy| edit(cluster, &policy))));
    [median(times.iter().map(|time| time.0)), median(times.iter().map(|time| time.1)), cpu * 10.0]
}

fn manifests(tenants: &[String]) -> impl Iterator<Item = Value> {
    tenants.iter().flat_map(|namespace| {
        (1..=POLICIES).map(move |number| {
            let metadata = json!({"namespace": namespace, "name": format!("port-{number}")});
            json!({"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": allow_port(number)})
        })
    })
}

/// Each reference gets a cluster like that of the controller, so that none has to work beside another's policies.
fn on_new_cluster<T>(measure: impl FnOnce(&Cluster, &[String]) -> T) -> T {
    let cluster = Cluster::fresh_with("");
    let tenants = namespaces(&cluster, "tenant", NAMESPACES);
    let_settle(&cluster);
    measure(&cluster, &tenants)
}

pub(super) fn rollout(bench: &mut Bench) {
    let (cluster, running, tenants) = start(bench, 2);
    roll_out(&cluster, &running, &set("tenant", POLICIES), || {});
    let [.., among_few] = edits(&cluster, &running, &tenants);
    drop((running, cluster));

    let mut last = None;
    // The references are in the same round, because a shared machine's speed changes from minute to minute.
    let [time, cpu, by_loop, by_client, client_cpu, peak, overtaking, write, repair, among_many] =
        bench.medians(|| {
            last = None;
            let by_loop = on_new_cluster(|cluster, tenants| seconds(|| cluster.create_all(manifests(tenants))));
            let by_client = on_new_cluster(|cluster, tenants| {
                let (controller, all) =
                    (bench.controller(cluster, "netpol-ctl"), "/apis/networking.k8s.io/v1/networkpolicies");
                bare::client(cluster, &controller, all, |api| api.create_all(manifests(tenants)))
            });
            let (cluster, running, tenants) = start(bench, NAMESPACES);
            let bystander = namespaces(&cluster, "other", 1).remove(0);
            roll_out(&cluster, &running, &set("other", 1), || {});
            let mut overtaking = 0.0;
            let ours = roll_out(&cluster, &running, &set("tenant", POLICIES), || {
                std::thread::sleep(std::time::Duration::from_secs(1));
                overtaking = edit(&cluster, &policy(&cluster, &bystander, "port-1")).1;
            });
            let [write, repair, each] = edits(&cluster, &running, &tenants);
            let peak = Meter(running.id()).peak_mib();
            last = Some(running);
            [
                ours.time,
                ours.client_cpu,
                by_loop,
                by_client.time,
                by_client.client_cpu,
                peak,
                overtaking,
                write,
                repair,
                each,
            ]
        });
    let kubectl = on_new_cluster(|cluster, tenants| {
        let items = json!({"apiVersion": "v1", "kind": "List", "items": manifests(tenants).collect::<Vec<_>>()});
        let file = items.to_string();
        seconds(|| cluster.apply(&file))
    });

    row("netpol-ctl, 60 policies in 180 namespaces: peak RSS", peak, "MiB", Target::Under(32.0));
    row("The same: first rollout", time, "s", Target::Ratio("kubectl apply --server-side", kubectl, 1.0));
    row("The same", time, "s", Target::Ratio("a bare loop of creates", by_loop, 1.2));
    row("The same", time, "s", Target::Beside("a bare client", by_client));
    row("The same: CPU", cpu, "s", Target::Beside("a bare client", client_cpu));
    row("The same: from a hand edit to its repair", repair, "ms", Target::Ratio("one bare write", write, 4.0));
    row("The same, during the rollout", overtaking, "ms", Target::None);
    row("The same: CPU for one repair", among_many, "ms", Target::Ratio("among 120", among_few, 1.5));
    bench.loaded.extend(last.map(|running| ("netpol-ctl", running)));
}

pub(super) fn tenfold(bench: &mut Bench) {
    let [(small, small_peak), (large, peak)] = [NAMESPACES, NAMESPACES * 10].map(|count| {
        let (cluster, running, _) = start(bench, count);
        let cost = roll_out(&cluster, &running, &set("tenant", POLICIES), || {});
        (cost, Meter(running.id()).peak_mib())
    });
    row("60 policies in 1,800 namespaces: peak RSS", peak, "MiB", Target::Ratio("180", small_peak, 10.0));
    row("The same: first rollout", large.time, "s", Target::Ratio("180", small.time, 12.0));
    row("The same: CPU", large.client_cpu, "s", Target::Ratio("180", small.client_cpu, 12.0));
}
