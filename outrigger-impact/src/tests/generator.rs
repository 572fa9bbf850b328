//! Small random clusters, as plain JSON.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

const NAMESPACES: [&str; 3] = ["a", "b", "c"];

#[derive(Clone, Default)]
pub struct World {
    /// The labels of each.
    pub namespaces: BTreeMap<&'static str, Value>,
    pub pods: Vec<Value>,
    /// The Namespaces and the pods in the files. Each pod is a new one, or replaces the one of its name.
    pub relabelled: BTreeMap<&'static str, Value>,
    pub applied: Vec<Value>,
    pub has_cilium: bool,
    /// Each has a `namespace`, a `name` and a `spec`.
    pub before: Vec<Value>,
    pub after: Vec<Value>,
}

impl World {
    pub fn random(random: &mut Rng) -> Self {
        let namespaces = NAMESPACES.map(|name| (name, labels(random))).into();
        let mut pods: Vec<_> = (0..7).map(|number| pod(random, number)).collect();
        let (has_cilium, has_more_than_policies) = (random.u8(..4) == 0, random.bool());
        if has_cilium {
            pods.push(json!({"metadata": {"namespace": "a", "name": "cilium", "labels": {}, "ownerReferences": []}}));
        }
        let (mut relabelled, mut applied) = (BTreeMap::new(), Vec::new());
        if has_more_than_policies {
            relabelled.insert(random.choice(NAMESPACES).unwrap(), labels(random));
            let bare = pods.iter().filter(|it| it["metadata"]["ownerReferences"] == json!([])).take(2);
            let places = bare
                .map(|it| (it["metadata"]["namespace"].clone(), it["metadata"]["name"].clone(), it["status"].clone()));
            for (namespace, name, status) in places.chain([(json!("b"), json!("new"), Value::Null)]) {
                let metadata =
                    json!({"namespace": namespace, "name": name, "labels": labels(random), "ownerReferences": []});
                applied.push(json!({"metadata": metadata, "spec": pod(random, 0)["spec"], "status": status}));
            }
        }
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
        Self { namespaces, pods, relabelled, applied, has_cilium, before, after }
    }

    /// The world before and after. A new pod is in both.
    pub fn at_both_moments(&self) -> [Self; 2] {
        let same = |one: &Value, other: &Value| one["metadata"]["name"] == other["metadata"]["name"];
        let mut before = self.clone();
        before.pods.extend(self.applied.iter().filter(|new| !self.pods.iter().any(|old| same(old, new))).cloned());
        let mut after = before.clone();
        after.namespaces.extend(self.relabelled.clone());
        for pod in &mut after.pods {
            *pod = self.applied.iter().find(|new| same(pod, new)).unwrap_or(pod).clone();
        }
        [before, after]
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
    let init = json!({"restartPolicy": pick(random, &json!([null, "Always"])), "ports": pick(random, &ports)});
    let spec = json!({"containers": [{"ports": pick(random, &ports)}], "initContainers": [init]});
    let addresses = json!([["10.1.2.3"], ["10.1.7.7"], ["10.9.0.1", "2001:db8::5"], ["192.168.0.1"]]);
    let addresses: Value = pick(random, &addresses).as_array().unwrap().iter().map(|it| json!({"ip": it})).collect();
    json!({"metadata": metadata, "spec": spec, "status": {"podIPs": addresses}})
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
