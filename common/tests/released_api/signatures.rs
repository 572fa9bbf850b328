//! The rest of the API. A struct literal or a match with no wildcard breaks when a field or a variant is added.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc, time::Duration};

use jiff::Timestamp;
use outrigger_common::{
    Cause, Change, Condition, ConditionStatus, Context, Due, Error, Fatal, Finding, Level, Name, Namespaces, ObjectRef,
    Resource, Source, Store, Stored, Unreadable, WatchStatus, Written, duration, manifest, metrics, namespace_name,
    text,
};
use serde_json::Value;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;
const MINUTE: Duration = Duration::from_mins(1);
const THINGS: Resource = Resource::new("example.com", "v1", "Thing", "things");

type Read = fn(&[PathBuf], &Resource) -> Result<Vec<manifest::Manifest<Value>>, Fatal>;
const _: Read = manifest::read;
const _: fn(manifest::Manifest<Value>) -> (String, ObjectRef, Value) =
    |manifest::Manifest { origin, object, value }| (origin, object, value);
const _: fn(&Value) -> Result<(), Fatal> = manifest::print;
const _: fn(Vec<Value>) -> Result<(), Fatal> = manifest::print_all;
const _: fn(&str, &str, &[&str]) -> metrics::IntCounterVec = metrics::counter;
const _: fn(&str, &str, &[f64]) -> metrics::Histogram = metrics::histogram;
const _: fn(kube::Error) -> Error = Error::from;
const _: fn(serde_json::Error) -> Error = Error::from;
const _: fn(&kube::core::Status) -> Error = |status| Error::from(status);
const _: fn(serde_path_to_error::Error<serde_json::Error>) -> Unreadable = Unreadable::from;

const _: fn(Level, Due, WatchStatus, Written, ConditionStatus) = |level, due, status, written, condition| {
    let (Level::Fine | Level::Chore | Level::Notice | Level::Warning) = level;
    let (Due::Now | Due::Last | Due::After(_) | Due::At(_) | Due::Expiry(_)) = due;
    let (WatchStatus::Synced | WatchStatus::Absent | WatchStatus::Syncing | WatchStatus::Failing(_)) = status;
    let (Written::Changed | Written::Unchanged) = written;
    let (ConditionStatus::True | ConditionStatus::False | ConditionStatus::Unknown) = condition;
};

const _: [Cause; 10] = [
    Cause::Conflict,
    Cause::NotFound,
    Cause::NotServed,
    Cause::Expired,
    Cause::MissingRight,
    Cause::Refused,
    Cause::Unavailable,
    Cause::Unreachable,
    Cause::WriteLoop,
    Cause::Postponed,
];

fn thing() -> ObjectRef {
    ObjectRef::stored(THINGS, Name::namespaced("shop", "a"), "uid", "7")
}

#[test]
fn objects_are_named_as_before() {
    let (object, discovered) = (thing(), Resource::discovered("example.com", "v1", "Thing", "things"));
    let Resource { group, version, kind, plural, .. } = object.resource();
    assert_eq!([group, version, kind, plural], ["example.com", "v1", "Thing", "things"]);
    assert_eq!([discovered.api_version(), discovered.to_string()], ["example.com/v1", "things.example.com"]);
    assert_eq!((object.namespace(), object.name(), object.uid(), object.version()), (Some("shop"), "a", "uid", "7"));
    assert_eq!(object.key(), &Name { namespace: Some("shop".into()), name: "a".into() });
    assert!(object.to_string().ends_with(&object.key().to_string()));
    assert!(ObjectRef::unborn(Arc::new(THINGS), Name::cluster("b")).is_unborn());

    assert_eq!(Source::one(THINGS, object.key().clone()), Source::object(&object));
    assert_ne!(Source::all(THINGS).labelled("a=b").to_string(), Source::discovery("example.com").to_string());
    let namespaces = Namespaces { only: vec![namespace_name("shop").unwrap()] };
    assert!(!namespaces.is_all() && namespaces.includes("shop"));
    assert_eq!(namespaces.sources(&THINGS), [Source::in_namespace(THINGS, "shop")]);
}

#[test]
fn findings_are_built_as_before() {
    let object = thing();
    let built = Finding::warning(&object, "Why", "text").action("fix", 1).due(Due::After(MINUTE)).about("part");
    let built = built.blocked().detail(["line"]);
    let Finding { level, object: about, reason, message, detail, action, verb, due, blocked, .. } = built.clone();
    assert_eq!((level, about, reason, &*message), (Level::Warning, thing(), "Why", "text"));
    assert_eq!(
        (detail, action, verb, due, blocked),
        (vec!["line".to_owned()], Some(1), "fix", Due::After(MINUTE), true)
    );
    let others: [Finding<()>; 2] = [Finding::fine(&object, "Why", "text"), Finding::notice(&object, "Why", "text")];
    assert_eq!(others.map(|finding| finding.level), [Level::Fine, Level::Notice]);
    assert_eq!(Finding::<()>::unreadable(&object, &Unreadable::new("why")).reason, "Unreadable");

    let watches = BTreeMap::from([(Source::all(THINGS), WatchStatus::Absent)]);
    let mut context = Context::at(NOW).with_watches(&watches);
    context.explain = true;
    let status = context.status(&Source::all(THINGS));
    assert!(status.is_current() && !status.is_synced() && context.explain);
    assert_eq!((context.now, context.since(&built), context.failure(&built)), (NOW, NOW, None));
}

#[test]
fn a_store_takes_changes_as_before() {
    let mut store = Store::default();
    assert!(store.apply(Change::present(thing(), 1).map(|value| value + 1).filter_map(Some)).is_none());
    assert_eq!((store.all().count(), store.in_namespace("shop").count()), (1, 1));
    let Change { object, value } = Change::gone(thing());
    let Stored { object, value } = store.apply(Change { object, value }).unwrap();
    assert_eq!((object, value), (thing(), Ok(2)));
}

#[test]
fn the_helpers_give_what_they_gave() {
    let parsed: Result<_, duration::InvalidDuration> = duration::parse("60s");
    assert_eq!((parsed, &*duration::human(MINUTE)), (Ok(MINUTE), "1m"));
    assert_eq!(duration::between(NOW, duration::later(NOW, MINUTE)), MINUTE);
    assert_eq!([text::printable("a"), text::quoted("a"), text::counted(2, "Job", "Jobs")], ["a", "\"a\"", "2 Jobs"]);
    let error = Error::new(Cause::Refused, "no");
    assert_eq!((error.cause, error.is_terminal(), &*error.to_string()), (Cause::Refused, true, "no"));

    let written = Condition {
        type_: "Ready".to_owned(),
        status: ConditionStatus::True,
        reason: "Why".to_owned(),
        message: "text".to_owned(),
        observed_generation: 1,
        last_transition_time: NOW,
    };
    let later = Condition::new("Ready", true.into(), "Why", "text", 1, duration::later(NOW, MINUTE));
    assert_eq!(later.following(std::slice::from_ref(&written)), written);
}
