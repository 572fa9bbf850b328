//! A small model of a cluster.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use outrigger_common::{Change, Context, Controller, Finding};
use serde_json::{Value, json};

use crate::{
    action::{Action, Edit, Write},
    api::Status,
    controller::Netpol,
    flags::Flags,
    state::{Key, State},
};

pub const SET_WATCH: usize = 0;
pub const NAMESPACE_WATCH: usize = 1;
pub const POLICY_WATCH: usize = 2;

pub struct World {
    pub controller: Netpol,
    pub state: State,
    generation: i64,
    pub last_set: Value,
    /// The keys that the controller has asked to plan again.
    pub woken: BTreeSet<Key>,
}

pub fn context() -> Context<'static> {
    Context::at(Timestamp::UNIX_EPOCH)
}

/// An entry of `policies` that may have references, and a selector of its own.
pub fn random_entry(random: &mut fastrand::Rng, name: &str) -> Value {
    let value = random.choice(["app", "$(namespace.name)", "$(namespace.labels.tier)", "$(namespace.labels.team)"]);
    let spec = json!({"egress": [{"to": [{"namespaceSelector": {"matchLabels": {"peer": value}}}]}]});
    let selector = json!({"matchLabels": {"tier": random.choice(["app", "db"])}});
    json!({"name": name, "spec": if random.bool() { spec } else { json!({}) }, "namespaceSelector": (random.u8(..4) == 0).then_some(selector)})
}

impl World {
    /// It has the namespace `app`.
    pub fn new() -> Self {
        let mut world = Self {
            controller: Netpol::new(Flags { own_namespace: "own".into() }),
            state: State::default(),
            generation: 0,
            last_set: Value::Null,
            woken: BTreeSet::new(),
        };
        world.namespace("app", "app");
        world
    }

    /// Shows the object to the controller through its watch of that kind.
    pub fn observe(&mut self, watch: usize, mut object: Value) {
        (object["metadata"]["uid"], object["metadata"]["resourceVersion"]) = ("uid".into(), "1".into());
        let seen = self.controller.watches(&self.state)[watch].parse(&object.to_string()).unwrap();
        self.woken.extend(self.controller.observe(&mut self.state, seen));
    }

    pub fn namespace(&mut self, name: &str, tier: &str) {
        let namespace =
            json!({"metadata": {"name": name, "labels": {"tier": tier, "kubernetes.io/metadata.name": name}}});
        self.observe(NAMESPACE_WATCH, namespace);
    }

    /// `overrides` are fields of the spec.
    pub fn set(&mut self, name: &str, policies: &[&str], overrides: &Value) {
        let policies: Vec<_> = policies.iter().map(|name| json!({"name": name, "spec": {}})).collect();
        let mut spec = json!({"namespaceSelector": {"matchLabels": {"tier": "app"}}, "policies": policies});
        spec.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        self.generation += 1;
        let set = json!({"metadata": {"name": name, "generation": self.generation}, "spec": spec});
        self.observe(SET_WATCH, set.clone());
        self.last_set = set;
    }

    /// Plans everything, and stores the status of the last set. Returns the Warning Events, unless nothing is written.
    pub fn record_status(&mut self, alter: fn(&mut Status)) -> Option<Vec<String>> {
        let findings: Vec<_> = self.state.keys().iter().flat_map(|key| self.plan(key)).collect();
        let (mut status, warning) = findings.into_iter().find_map(|finding| match finding.action {
            Some(Action::Record { after, warning, .. }) => Some((after, warning)),
            _ => None,
        })?;
        alter(&mut status);
        self.last_set["status"] = json!(status);
        self.observe(SET_WATCH, self.last_set.clone());
        Some(warning.into_iter().map(|(_, note)| note).collect())
    }

    /// An empty label or annotation is left out.
    pub fn policy(&mut self, name: &str, label: &str, annotation: &str) {
        let one = |key: &str, value: &str| if value.is_empty() { json!({}) } else { json!({key: value}) };
        let (labels, annotations) =
            (one("outrigger.dev/policy-set", label), one("outrigger.dev/managed-as", annotation));
        let metadata = json!({"namespace": "app", "name": name, "labels": labels, "annotations": annotations});
        self.observe(POLICY_WATCH, json!({"metadata": metadata, "spec": {"policyTypes": ["Ingress"]}}));
    }

    pub fn plan(&mut self, key: &Key) -> Vec<Finding<Action>> {
        self.controller.plan_and_record(&mut self.state, key, &context()).0
    }

    pub fn reasons(&mut self, namespace: &str) -> Vec<&'static str> {
        self.plan(&Key::Namespace(namespace.into())).iter().map(|finding| finding.reason.as_str()).collect()
    }

    pub fn next_write(&mut self) -> Option<Write> {
        self.plan(&Key::Namespace("app".into())).into_iter().find_map(|finding| match finding.action {
            Some(Action::Write(write)) => Some(write),
            _ => None,
        })
    }

    /// Makes every write in the namespace `app`.
    pub fn settle(&mut self) {
        while let Some(write) = self.next_write() {
            self.carry_out(write);
        }
    }

    /// The specs of the policies that exist, by name.
    pub fn specs(&self) -> BTreeMap<String, Value> {
        let policies = self.state.policies.in_namespace("app");
        policies.map(|it| (it.object.name().to_owned(), json!(it.value.as_ref().unwrap().spec))).collect()
    }

    pub fn carry_out(&mut self, Write { policy, edit, .. }: Write) {
        let body = match &edit {
            Edit::Create(declared) => Some(declared.body(None, policy.key())),
            Edit::Update(old, declared) | Edit::Adopt(old, declared) => Some(declared.body(Some(old), policy.key())),
            Edit::Delete(_) => None,
        };
        self.woken.extend(self.state.observe_policy(Change { object: policy, value: body.map(Ok) }));
    }
}
