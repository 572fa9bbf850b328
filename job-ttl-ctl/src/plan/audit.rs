//! The Events of `--events`.
//!
//! A namespace's deletes are collected for a moment. A few get an Event each. Many share their
//! Events, which still name every object, because the name is what its owner will look for.

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use outrigger_common::{Due, Finding, ObjectRef};

use super::reason;
use crate::action::{Action, Delete, Record};

const COLLECT_FOR: Duration = Duration::from_secs(2);
const FEW: usize = 5;
/// The API server allows 1,024 bytes in a note, and the sentence needs some.
const BYTES_FOR_NAMES: usize = 900;

pub fn plan(namespace: &Arc<str>, deletes: &[Delete]) -> Option<Finding<Action>> {
    let first = deletes.first()?;
    let events = if deletes.len() <= FEW { deletes.iter().map(single).collect() } else { summaries(deletes) };
    let record = Record { namespace: namespace.clone(), deletes: deletes.len(), events };
    Some(Finding::internal(&first.object, reason::DELETED, Action::Record(record)).due(Due::After(COLLECT_FOR)))
}

fn single(Delete { object, finish, due, origin, .. }: &Delete) -> (ObjectRef, String) {
    let (kind, name, ending) = (&object.resource().kind, object.name(), finish.ending.as_str());
    (
        object.clone(),
        format!("Deleted {kind} {name}, which {ending} at {} and was to be kept until {due} ({origin})", finish.at),
    )
}

fn summaries(deletes: &[Delete]) -> Vec<(ObjectRef, String)> {
    let mut alike = BTreeMap::<_, Vec<_>>::new();
    for delete in deletes {
        alike.entry((delete.kind, delete.origin)).or_default().push(&delete.object);
    }
    let mut events = Vec::new();
    for ((kind, origin), objects) in alike {
        let longest = objects.iter().map(|object| object.name().len() + ", ".len()).max().unwrap_or(1);
        for chunk in objects.chunks((BYTES_FOR_NAMES / longest).max(1)) {
            let names: Vec<_> = chunk.iter().map(|object| object.name()).collect();
            let note = format!(
                "Deleted {} whose time to be kept ({origin}) had passed: {}",
                kind.counted(chunk.len()),
                names.join(", ")
            );
            events.extend(chunk.first().map(|&first| (first.clone(), note)));
        }
    }
    events
}
