//! A state that receives changes as it would from the engine.

use std::sync::Arc;

use jiff::Timestamp;
use outrigger_common::{Change, Context, Due, Name, ObjectRef, Resource, Source, Watch};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::{
    api::{GUARDS, GroupResource, Kind},
    owner::Owner,
    plan::{Finding, inquiry, operator, plan},
    state::{Answer, Event, Key, RelatedChange, State, Verdict},
};

pub const NOW: Timestamp = Timestamp::UNIX_EPOCH;
pub const LISTED: &str = "example.com/cleanup";
pub const HOLD: &str = "guard.outrigger.dev/a";

/// A state that takes changes as the engine gives it. Each guard's operator has the guard's name.
/// Each inquiry is answered at once, with the second field.
pub struct World(pub State, pub Option<Owner>);

pub fn change<T: DeserializeOwned>(resource: Resource, name: Name, value: Option<Value>) -> Change<T> {
    let Some(mut object) = value else { return Change::gone(ObjectRef::stored(resource, name, "uid", "1")) };
    let identity = json!({"namespace": name.namespace, "name": name.name, "uid": "uid", "resourceVersion": "1"});
    object["metadata"].as_object_mut().unwrap().extend(identity.as_object().unwrap().clone());
    Watch::new(Source::all(resource), |change| change).parse(&object.to_string()).unwrap()
}

#[expect(clippy::unnecessary_wraps, reason = "its callers also pass None, for an object that is gone")]
pub fn metadata(finalizers: &[&str], terminating: bool) -> Option<Value> {
    Some(json!({"metadata": {"finalizers": finalizers, "deletionTimestamp": terminating.then_some(NOW)}}))
}

impl World {
    pub fn new() -> Self {
        let mut world = Self(State::default(), None);
        world.crd(false);
        for name in ["ns", "shop"] {
            let namespace = change(GUARDS, Name::cluster(name), metadata(&[], false));
            world.see(Event::Related(RelatedChange::Namespace(namespace)));
        }
        world
    }

    pub fn see(&mut self, event: Event) {
        self.0.observe(event);
        self.assess(&Context::at(NOW));
        for name in self.0.guards.keys().cloned().collect::<Vec<_>>() {
            if inquiry::due(&self.0, &self.0.guards[&name], &Context::at(NOW)).is_some() {
                self.answer(&name);
            }
        }
    }

    pub fn assess(&mut self, context: &Context) {
        for name in self.0.guards.keys().cloned().collect::<Vec<_>>() {
            let (operator, _) = operator::assess(&self.0, &self.0.guards[&name], context);
            self.0.set_operator_state(&name, operator);
        }
    }

    pub fn answer(&mut self, name: &str) {
        let number = self.0.guards.get_mut(name).unwrap().inquiries.start();
        self.see(Event::Answer(
            name.into(),
            Answer { number, verdict: self.1.clone().map_or(Verdict::Clear, Verdict::Blocked) }.into(),
        ));
    }

    pub fn guard(&mut self, name: &str, fields: &Value) {
        let mut spec = json!({
            "operators": [{"kind": "Deployment", "namespace": "ns", "name": name}],
            "resources": [{"group": "example.com", "resource": "widgets", "finalizers": [LISTED]}],
            "gracePeriod": "0s",
        });
        spec.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let guard = json!({"metadata": {"generation": 1}, "spec": spec});
        self.see(Event::Guard(Box::new(change(GUARDS, Name::cluster(name), Some(guard)))));
    }

    pub fn operator(&mut self, name: &str, value: Option<Value>) {
        self.see(Event::Workload(Kind::Deployment, change(GUARDS, Name::namespaced("ns", name), value)));
    }

    pub fn pod(&mut self, name: &str, exists: bool) {
        let pod = json!({"metadata": {"generateName": format!("{name}-x-"), "labels": {"pod-template-hash": "x"}}});
        self.see(Event::Pod(change(GUARDS, Name::namespaced("ns", name), exists.then_some(pod))));
    }

    pub fn crd(&mut self, terminating: bool) {
        let mut crd = metadata(&[], terminating).unwrap();
        let versions = [("v1", true), ("v2", false)]
            .map(|(name, storage)| json!({"name": name, "served": true, "storage": storage}));
        crd["spec"] = json!({"names": {"kind": "Widget"}, "scope": "Namespaced", "versions": versions});
        self.see(Event::Crd(change(GUARDS, Name::cluster("widgets.example.com"), Some(crd))));
    }

    pub fn widget(&mut self, name: &str, value: Option<Value>) {
        self.see(Event::Object(widgets(), change(GUARDS, Name::namespaced("ns", name), value)));
    }

    /// The reason and the message of guard `a`.
    pub fn report(&self, context: &Context) -> (&'static str, String) {
        let finding = plan(&self.0, &Key::Report("a".into()), context).remove(0);
        (finding.reason.as_str(), finding.message)
    }

    pub fn findings(&self, context: &Context) -> Vec<Finding> {
        let keys = self.0.keys().into_iter().filter(|key| matches!(key, Key::Object(_) | Key::Workload(_)));
        keys.flat_map(|key| plan(&self.0, &key, context)).collect()
    }

    /// Each write that is due now, as `verb name`.
    pub fn due(&self, context: &Context) -> String {
        let due = self.findings(context).into_iter().filter(|it| it.action.is_some() && it.due == Due::Now);
        due.map(|finding| format!("{} {}", finding.verb, finding.object.name())).collect::<Vec<_>>().join(", ")
    }
}

pub fn widgets() -> Arc<GroupResource> {
    Arc::new(GroupResource { group: "example.com".into(), resource: "widgets".into() })
}
