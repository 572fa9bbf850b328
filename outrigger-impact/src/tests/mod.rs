//! Random clusters, on which the rows must say what a brute-force model says.

mod brute_force;
mod generator;

use std::{collections::BTreeMap, net::IpAddr};

use fastrand::Rng;
use netpol_ctl::spec::{PolicySpec, Protocol};
use outrigger_common::{Name, ObjectRef};
use serde_json::{Value, json};

use self::{brute_force::End, generator::World};
use super::{
    causes,
    cluster::Cluster,
    json::factored,
    model::{GroupSet, Model},
    objects::{PODS, Pod},
    policies::{MOMENTS, Policies},
    ports::Ports,
    rows::{self, EFFECTS, Row},
    words,
};

/// On each side of every edge that the generator uses.
const PORTS: [u16; 10] = [1, 53, 79, 80, 81, 90, 91, 443, 8080, 65535];
const PROTOCOLS: [(Protocol, &str); 3] = [(Protocol::Tcp, "TCP"), (Protocol::Udp, "UDP"), (Protocol::Sctp, "SCTP")];
const ADDRESSES: &str = "0.0.0.0 9.255.255.255 10.0.0.0 10.1.0.0 10.1.2.3 10.1.2.4 10.2.0.0 11.0.0.0 255.255.255.255 \
    :: 2001:db8:: 2001:db8::1 2001:db8:1:: 2001:db9:: ffff:ffff:ffff:ffff:ffff:ffff:ffff:ffff";

fn specs(policies: &[Value]) -> BTreeMap<Name, PolicySpec> {
    let text = |policy: &Value, field| policy[field].as_str().unwrap().to_owned();
    let parsed = policies.iter().map(|it| {
        let spec: PolicySpec = serde_json::from_value(it["spec"].clone()).unwrap();
        (Name::namespaced(text(it, "namespace"), text(it, "name")), spec.normalised())
    });
    parsed.collect()
}

fn cluster(world: &World) -> Cluster {
    let mut cluster = Cluster { policies: specs(&world.before), ..Cluster::default() };
    for (name, labels) in &world.namespaces {
        cluster.namespaces.insert((*name).into(), serde_json::from_value(labels.clone()).unwrap());
    }
    for (name, labels) in &world.relabelled {
        cluster.relabelled.insert((*name).into(), serde_json::from_value(labels.clone()).unwrap());
    }
    let parsed = |pod: &Value| {
        let [namespace, name] = ["namespace", "name"].map(|field| pod["metadata"][field].as_str().unwrap());
        (ObjectRef::named(PODS, Name::namespaced(namespace, name)), serde_json::from_value::<Pod>(pod.clone()).unwrap())
    };
    world.pods.iter().map(parsed).for_each(|(object, pod)| cluster.workloads.add_pod(&object, pod));
    world.applied.iter().map(parsed).for_each(|(object, pod)| cluster.workloads.apply(&object, pod.into_template()));
    cluster
}

/// Whether a reader of the row would find each end in it.
fn named_ends(model: &Model, groups: &GroupSet, ends: &[End]) -> Vec<bool> {
    let (workloads, networks) = (words::workloads_in(model, groups), words::networks_in(model, groups));
    let is_named = |end: &End| match end {
        End::Address(address) => networks.iter().any(|network| network.contains(address)),
        End::Pod(pod) => workloads.iter().any(|it| {
            let metadata = &pod["metadata"];
            let name = if it.kind == "Pod" { &metadata["name"] } else { &metadata["ownerReferences"][0]["name"] };
            metadata["namespace"] == *it.namespace && *name == it.name
        }),
    };
    ends.iter().map(is_named).collect()
}

fn samples() -> impl Iterator<Item = (Protocol, &'static str, u16)> {
    PROTOCOLS.into_iter().flat_map(|(protocol, name)| PORTS.map(|port| (protocol, name, port)))
}

/// For each pair of ends that has a row: which of the sample ports are open before and after.
fn claims(model: &Model, rows: &[Row], ends: &[End]) -> BTreeMap<(usize, usize), [Vec<bool>; 2]> {
    let mut claims = BTreeMap::new();
    for row in rows {
        let open = [&row.change.before, &row.change.after].map(|ports| {
            samples().map(|(protocol, _, port)| ports.overlaps(&Ports::one(protocol, port))).collect::<Vec<_>>()
        });
        let [sources, destinations] = [&row.sources, &row.destinations].map(|groups| named_ends(model, groups, ends));
        for source in (0..ends.len()).filter(|place| sources[*place]) {
            for destination in (0..ends.len()).filter(|place| destinations[*place] && *place != source) {
                assert!(claims.insert((source, destination), open.clone()).is_none(), "a pair is in two rows");
            }
        }
    }
    claims
}

#[test]
fn the_rows_agree_with_a_brute_force_model_and_name_only_policies_that_change() {
    let mut changed_pairs = 0;
    for seed in 0..150 {
        let world = World::random(&mut Rng::with_seed(seed));
        let (cluster, after) = (cluster(&world), specs(&world.after));
        let deleted = cluster.policies.keys().map(|name| (name.clone(), None));
        let writes = deleted.chain(after.iter().map(|(name, spec)| (name.clone(), Some(spec.clone())))).collect();
        let model = Model::new(&cluster, Policies::new(&cluster.policies, &writes));
        let rows = rows::compare(&model);

        let addresses = || ADDRESSES.split(' ').map(|address| End::Address(address.parse::<IpAddr>().unwrap()));
        let worlds = world.at_both_moments();
        let all_ends = worlds.each_ref().map(|it| it.pods.iter().map(End::Pod).chain(addresses()).collect::<Vec<_>>());
        let (ends, mut expected) = (&all_ends[0], BTreeMap::new());
        for source in 0..ends.len() {
            for destination in (0..ends.len()).filter(|destination| *destination != source) {
                let open = [(0, &world.before), (1, &world.after)].map(|(moment, policies)| {
                    let (from, to) = (&all_ends[moment][source], &all_ends[moment][destination]);
                    let is_open = brute_force::connection(&worlds[moment], policies, from, to);
                    samples().map(|(_, protocol, port)| is_open(protocol, port)).collect::<Vec<_>>()
                });
                expected.extend((open[0] != open[1]).then_some(((source, destination), open)));
            }
        }
        changed_pairs += expected.len();
        for row in &rows {
            let [source, destination] = [&row.sources, &row.destinations].map(|it| model.groups_in(it).next().unwrap());
            let one_pair = MOMENTS.map(|moment| model.allowed(&source.traits, &destination.traits, moment));
            assert_eq!(one_pair, [row.change.before.clone(), row.change.after.clone()], "seed {seed}");
        }
        for rows in [&rows, &factored(&model, &rows)] {
            assert!(
                claims(&model, rows, ends) == expected,
                "seed {seed}: {:#}",
                json!([world.before, world.after, world.pods])
            );
            for (row, effect) in rows.iter().flat_map(|row| EFFECTS.map(|effect| (row, effect))) {
                let causes = causes::of(&model, row, effect);
                assert_eq!(causes.is_empty(), row.change.delta(effect).is_none(), "seed {seed}");
                for (_, names) in causes {
                    assert!(!names.is_empty(), "seed {seed}: no policy is named");
                    let all_change = names.iter().all(|name| cluster.policies.get(name) != after.get(name));
                    assert!(all_change || !model.changed.is_clear(), "seed {seed}");
                }
            }
        }
    }
    assert!(changed_pairs > 4000, "only {changed_pairs} pairs changed");
}

#[test]
fn workloads_that_no_policy_tells_apart_are_one_group() {
    let pod = |number| json!({"metadata": {"namespace": "a", "name": format!("p{number}"), "labels": {"app": format!("{number}")}}});
    let policy = json!({"namespace": "a", "name": "p", "spec": {"podSelector": {"matchLabels": {"app": "7"}}}});
    let namespaces = [("a", json!({}))].into();
    let cluster =
        cluster(&World { namespaces, pods: (0..1000).map(pod).collect(), before: vec![policy], ..World::default() });
    let model = Model::new(&cluster, Policies::new(&cluster.policies, &BTreeMap::new()));
    assert_eq!(model.groups.iter().map(|group| group.members.len()).collect::<Vec<_>>(), [999, 1, 0]);
}
