//! Small random clusters, as plain JSON.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

const NAMESPACES: [&str; 3] = ["a", "b", "c"];

pub struct World {
    /// The labels of each.
    pub namespaces: BTreeMap<&'static str, Value>,
    pub pods: Vec<Value>,
    /// Each has a `namespace`, a `name` and a `spec`.
    pub before: Vec<Value>,
    pub after: Vec<Value>,
}

impl World {
    pub fn random(random: &mut Rng) -> Self {
        let namespaces = NAMESPACES.map(|name| (name, labels(random))).into();
        let pods = (0..7).map(|number| pod(random, number)).collect();
        let (mut before, mut after) = (Vec::new(), Vec::new());
        for number in 0..6 {
            let namespace = random.choice(NAMESPACES);
            let [old, new] =
                [(); 2].map(|()| json!({"namespace": namespace, "name": format!("p{number}"), "spec": spec(random)}));
            let (was, is) = random
                .choice([(Some(&old), Some(&old)), (Some(&old), Some(&new)), (Some(&old), None), (None, Some(&new))])
                .unwrap();
            before.extend(was.cloned());
            after.extend(is.cloned());
        }
        Self { namespaces, pods, before, after }
    }
}

fn pick(random: &mut Rng, choices: &Value) -> Value {
    random.choice(choices.as_array().unwrap()).unwrap().clone()
}

fn some(random: &mut Rng, item: impl Fn(&mut Rng) -> Value) -> Value {
    (0..random.usize(..3)).map(|_| item(random)).collect()
}

fn labels(random: &mut Rng) -> Value {
    pick(random, &json!([{}, {"k": "x"}, {"k": "y"}, {"k": "x", "l": "y"}]))
}

fn pod(random: &mut Rng, number: u8) -> Value {
    let ports = json!([
        [], [{"name": "web", "containerPort": 80}], [{"name": "web", "containerPort": 8080}, {"containerPort": 443}],
        [{"name": "web", "containerPort": 53, "protocol": "UDP"}],
    ]);
    let owners = json!([[], [{"kind": "StatefulSet", "name": "set", "controller": true}]]);
    let metadata = json!({
        "namespace": random.choice(NAMESPACES), "name": format!("pod-{number}"),
        "labels": labels(random), "ownerReferences": pick(random, &owners),
    });
    json!({"metadata": metadata, "spec": {"containers": [{"ports": pick(random, &ports)}]}})
}

fn selector(random: &mut Rng) -> Value {
    let expression =
        |key, operator, values| json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
    let selectors = json!([
        {}, {}, {"matchLabels": labels(random)}, expression("k", "In", json!(["y", "z"])), expression("k", "NotIn", json!(["x"])),
        expression("l", "Exists", json!([])), expression("k", "DoesNotExist", json!([])),
    ]);
    pick(random, &selectors)
}

fn peer(random: &mut Rng) -> Value {
    let blocks = json!([
        {"cidr": "0.0.0.0/0"}, {"cidr": "0.0.0.0/0", "except": ["10.0.0.0/8"]}, {"cidr": "10.1.2.3/32"}, {"cidr": "10.1.9.9/16"},
        {"cidr": "10.0.0.0/8", "except": ["10.1.0.0/16", "10.1.2.3/32"]}, {"cidr": "255.255.255.255/32"},
        {"cidr": "::/0", "except": ["2001:db8::/32"]}, {"cidr": "2001:db8::/48", "except": ["2001:db8::1/128"]},
    ]);
    let (pods, namespaces, block) = (selector(random), selector(random), pick(random, &blocks));
    let peers = json!([
        {"podSelector": pods}, {"namespaceSelector": namespaces}, {"podSelector": pods, "namespaceSelector": namespaces},
        {"ipBlock": block},
    ]);
    pick(random, &peers)
}

fn port(random: &mut Rng) -> Value {
    let ports = json!([
        {}, {"protocol": "UDP"}, {"port": 80}, {"port": 80, "endPort": 90}, {"port": 81, "endPort": 65535}, {"port": "web"},
        {"port": "web", "protocol": "UDP"}, {"port": 53, "protocol": "UDP"}, {"port": 1, "endPort": 80, "protocol": "SCTP"},
    ]);
    pick(random, &ports)
}

fn spec(random: &mut Rng) -> Value {
    let [ingress, egress] = ["from", "to"]
        .map(|peers| some(random, |random| json!({peers: some(random, peer), "ports": some(random, port)})));
    let types = pick(random, &json!([[], ["Ingress"], ["Egress"], ["Ingress", "Egress"]]));
    json!({"podSelector": selector(random), "policyTypes": types, "ingress": ingress, "egress": egress})
}
