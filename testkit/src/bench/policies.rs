//! netpol-ctl beside kubectl and bare requests.

use std::time::{Duration, Instant};

use futures::{AsyncBufReadExt, TryStreamExt};

use super::{
    Bench, UNLIMITED, bare, median,
    meter::{Cost, Meter, let_settle, seconds},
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
    // For two seconds after a CRD is established, the API server holds up each create of its kind.
    std::thread::sleep(Duration::from_secs(2));
    let_settle(&cluster);
    (cluster, running, tenants)
}

/// Each call of the result waits for the next change to `object`.
fn watch(cluster: &Cluster, object: &Object) -> impl FnMut() + use<> {
    let version = object.field("/metadata/resourceVersion");
    let query = format!(
        "watch=true&timeoutSeconds=1200&fieldSelector=metadata.name={}&resourceVersion={}",
        object.name,
        version.as_str().expect("it exists")
    );
    let request = http::Request::get(format!("{}?{query}", object.collection)).body(Vec::new()).expect("a valid path");
    let mut events = Box::pin(RUNTIME.block_on(cluster.0.request_stream(request)).expect("a watch").lines());
    move || drop(RUNTIME.block_on(events.try_next()).ok().flatten().expect("it changes before the watch times out"))
}

/// It ends when the set says that it is ready, which can trail the last write by up to a second.
fn roll_out(cluster: &Cluster, running: &Running, set: &PolicySet, meanwhile: impl FnOnce()) -> Cost {
    Cost::of(cluster, running.id(), || {
        let set = set.apply(cluster);
        meanwhile();
        // Polling would add to the API server's work, and notice the end late.
        let mut next_change = watch(cluster, &set);
        while ready_reason(&set) != "Reconciled" {
            next_change();
        }
    })
}

#[derive(Default)]
struct Edit {
    write_ms: f64,
    /// From the response to the write until a watch shows the repair.
    repair_ms: f64,
}

/// Hand edits of 100 policies, one after another.
struct Edits {
    median: Edit,
    /// The controller's CPU time for each repair.
    cpu_ms: f64,
}

fn edit(cluster: &Cluster, policy: &Object) -> Edit {
    let mut next_change = watch(cluster, policy);
    // The watch took the open connection, and a handshake is no part of a write.
    assert!(policy.exists());
    let write = seconds(|| drop(policy.patch(json!({"spec": {"ingress": [{}]}}))));
    let edited = Instant::now();
    for _edit_then_repair in 0..2 {
        next_change();
    }
    Edit { write_ms: write * 1000.0, repair_ms: edited.elapsed().as_secs_f64() * 1000.0 }
}

fn edits(cluster: &Cluster, running: &Running, tenants: &[String]) -> Edits {
    let policies = tenants[..2]
        .iter()
        .flat_map(|tenant| (1..=50).map(|number| policy(cluster, tenant, &format!("port-{number}"))));
    let mut times = Vec::new();
    let cpu = Meter(running.id()).cpu_during(|| times.extend(policies.map(|policy| edit(cluster, &policy))));
    let of = |figure: fn(&Edit) -> f64| median(times.iter().map(figure));
    Edits { median: Edit { write_ms: of(|it| it.write_ms), repair_ms: of(|it| it.repair_ms) }, cpu_ms: cpu * 10.0 }
}

fn manifests(tenants: &[String]) -> impl Iterator<Item = Value> {
    tenants.iter().flat_map(|namespace| {
        (1..=POLICIES).map(move |number| {
            let metadata = json!({"namespace": namespace, "name": format!("port-{number}")});
            json!({"apiVersion": "networking.k8s.io/v1", "kind": "NetworkPolicy", "metadata": metadata, "spec": allow_port(number)})
        })
    })
}

/// With the label and the annotation that netpol-ctl writes, which the API server also has to validate and track.
fn as_managed(mut policy: Value) -> Value {
    let metadata = &mut policy["metadata"];
    let [namespace, name] = ["namespace", "name"].map(|field| metadata[field].as_str().expect("it is named"));
    metadata["annotations"] = json!({"outrigger.dev/managed-as": format!("tenant/{namespace}/{name}")});
    metadata["labels"] = json!({"outrigger.dev/policy-set": "tenant"});
    policy
}

/// Each reference gets a cluster like that of the controller, so that none has to work beside another's policies.
fn on_new_cluster<T>(measure: impl FnOnce(&Cluster, &[String]) -> T) -> T {
    let cluster = Cluster::fresh_with("");
    let tenants = namespaces(&cluster, "tenant", NAMESPACES);
    let_settle(&cluster);
    measure(&cluster, &tenants)
}

/// The references are in the same round, because a shared machine's speed changes from minute to minute.
struct Round {
    bare_loop: Cost,
    bare_client: Cost,
    ours: Cost,
    peak_mib: f64,
    /// A hand edit during the rollout.
    overtaking: Edit,
    edits: Edits,
}

fn round(bench: &Bench) -> (Round, Running) {
    let bare_loop = on_new_cluster(|cluster, tenants| {
        Cost::of(cluster, std::process::id(), || cluster.create_all(manifests(tenants)))
    });
    let bare_client = on_new_cluster(|cluster, tenants| {
        let (controller, all) = (bench.controller(cluster, "netpol-ctl"), "/apis/networking.k8s.io/v1/networkpolicies");
        bare::client(cluster, &controller, all, |api| {
            // As netpol-ctl does, it sends each policy as a dry run first.
            let rehearsed = manifests(tenants).map(as_managed);
            api.send_all(rehearsed.map(|it| ("POST", api.object_of(&it).collection + "?dryRun=All", Some(it))));
            api.create_all(manifests(tenants).map(as_managed));
        })
    });
    let (cluster, running, tenants) = start(bench, NAMESPACES);
    let bystander = namespaces(&cluster, "other", 1).remove(0);
    roll_out(&cluster, &running, &set("other", 1), || {});
    let mut overtaking = Edit::default();
    let ours = roll_out(&cluster, &running, &set("tenant", POLICIES), || {
        std::thread::sleep(Duration::from_secs(1));
        overtaking = edit(&cluster, &policy(&cluster, &bystander, "port-1"));
    });
    let edits = edits(&cluster, &running, &tenants);
    (Round { bare_loop, bare_client, ours, peak_mib: Meter(running.id()).peak_mib(), overtaking, edits }, running)
}

pub(super) fn rollout(bench: &mut Bench) {
    let (cluster, running, tenants) = start(bench, 2);
    roll_out(&cluster, &running, &set("tenant", POLICIES), || {});
    let among_few = edits(&cluster, &running, &tenants);
    drop((running, cluster));

    let (mut rounds, mut last) = (Vec::new(), None);
    for _ in 0..bench.rounds {
        drop(last.take());
        let (figures, running) = round(bench);
        rounds.push(figures);
        last = Some(running);
    }
    let kubectl = on_new_cluster(|cluster, tenants| {
        let items = json!({"apiVersion": "v1", "kind": "List", "items": manifests(tenants).collect::<Vec<_>>()});
        let file = items.to_string();
        seconds(|| cluster.apply(&file))
    });

    let of = |figure: fn(&Round) -> f64| median(rounds.iter().map(figure));
    let (time, repair) = (of(|it| it.ours.time), of(|it| it.edits.median.repair_ms));
    row("netpol-ctl, 60 policies in 180 namespaces: peak RSS", of(|it| it.peak_mib), "MiB", Target::Under(32.0));
    row("The same: first rollout", time, "s", Target::Ratio("kubectl apply --server-side", kubectl, 1.0));
    row("The same", time, "s", Target::Beside("a bare loop of creates", of(|it| it.bare_loop.time)));
    row("The same", time, "s", Target::Ratio("a bare client", of(|it| it.bare_client.time), 1.08));
    let bare_client = Target::Ratio("a bare client", of(|it| it.bare_client.client_cpu), 1.5);
    row("The same: CPU", of(|it| it.ours.client_cpu), "s", bare_client);
    let server_cpu = of(|it| it.ours.server_cpu);
    let bare_loop = Target::Beside("for a bare loop", of(|it| it.bare_loop.server_cpu));
    row("The same: CPU of the API server and etcd", server_cpu, "s", bare_loop);
    row("The same", server_cpu, "s", Target::Beside("for a bare client", of(|it| it.bare_client.server_cpu)));
    let one_write = Target::Ratio("one bare write", of(|it| it.edits.median.write_ms), 4.0);
    row("The same: from a hand edit to its repair", repair, "ms", one_write);
    row("The same, during the rollout", of(|it| it.overtaking.repair_ms), "ms", Target::None);
    let among_few = Target::Ratio("among 120", among_few.cpu_ms, 1.5);
    row("The same: CPU for one repair", of(|it| it.edits.cpu_ms), "ms", among_few);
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
