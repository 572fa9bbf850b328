//! The recent Warning Events of an object. One list serves all the objects of a namespace.

use std::{
    cell::RefCell,
    cmp::Reverse,
    collections::{BTreeSet, HashMap},
    rc::Rc,
    time::Duration,
};

use jiff::Timestamp;
use outrigger_common::{
    ObjectRef, Source, duration,
    kinds::{EVENTS, or_default},
};
use serde::Deserialize;

use super::Lookup;
use crate::reader::Object;

/// Kubernetes keeps an Event for one hour, and OpenShift for three.
const RECENT: Duration = Duration::from_hours(3);

#[derive(Default)]
pub struct Warnings(RefCell<HashMap<String, Rc<Index>>>);

struct Index {
    /// By kind and name, the newest first.
    events: HashMap<(String, String), Vec<Event>>,
    is_complete: bool,
}

#[derive(Clone)]
pub struct Event {
    pub reason: String,
    pub message: String,
    uid: String,
    pub last_seen: Option<Timestamp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Wire {
    involved_object: Subject,
    reason: String,
    message: String,
    last_timestamp: Option<Timestamp>,
    event_time: Option<Timestamp>,
    #[serde(deserialize_with = "or_default")]
    series: Series,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subject {
    kind: String,
    name: String,
    uid: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Series {
    last_observed_time: Option<Timestamp>,
}

impl Warnings {
    /// The newest Event of each reason, the newest first. `None` if there may be some that can't be read.
    pub async fn of(&self, lookup: &Lookup<'_>, object: &ObjectRef) -> Option<Vec<Event>> {
        // That is where client-go records the Events of a cluster-scoped object.
        let index = self.index(lookup, object.namespace().unwrap_or("default")).await;
        let events = index.events.get(&(object.resource().kind.to_string(), object.name().to_owned()));
        // The kubelet gives a Node's name as its UID.
        let is_same =
            |event: &&Event| object.uid().is_empty() || ["", object.uid(), object.name()].contains(&&*event.uid);
        let mut seen = BTreeSet::new();
        let own: Vec<_> =
            events.into_iter().flatten().filter(is_same).filter(|it| seen.insert(it.kind())).cloned().collect();
        (index.is_complete || !own.is_empty()).then_some(own)
    }

    async fn index(&self, lookup: &Lookup<'_>, namespace: &str) -> Rc<Index> {
        if let Some(index) = self.0.borrow().get(namespace) {
            return index.clone();
        }
        let listing = lookup.listing::<Wire>(Source::in_namespace(EVENTS, namespace).with_fields("type=Warning")).await;
        let mut events = HashMap::<_, Vec<Event>>::new();
        for Object { metadata, fields, .. } in listing.objects.iter().map(Rc::as_ref) {
            let last_seen = fields.last_timestamp.max(fields.event_time).max(fields.series.last_observed_time);
            let last_seen = last_seen.or(metadata.creation_timestamp);
            if last_seen.is_none_or(|time| duration::between(time, lookup.reader.now) <= RECENT) {
                let Subject { kind, name, uid } = &fields.involved_object;
                let (reason, message, uid) = (fields.reason.clone(), fields.message.clone(), uid.clone());
                events.entry((kind.clone(), name.clone())).or_default().push(Event { reason, message, uid, last_seen });
            }
        }
        for events in events.values_mut() {
            events.sort_by_key(|event| Reverse(event.last_seen));
        }
        let index = Rc::new(Index { events, is_complete: listing.error.is_none() });
        self.0.borrow_mut().insert(namespace.to_owned(), index.clone());
        index
    }
}

impl Event {
    /// The kubelet has one reason for many failures, and they differ in their first word.
    fn kind(&self) -> (&str, &str) {
        (&self.reason, self.message.split(' ').next().unwrap_or_default())
    }
}
