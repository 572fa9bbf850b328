//! The changes for which a set's Events have not been emitted yet.

use std::{collections::BTreeMap, fmt::Write};

use jiff::Timestamp;
use outrigger_common::text::counted;

/// More changes of one kind than this get one Event between them.
const MOST_SINGLE_EVENTS: usize = 10;
const EXAMPLES: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum EventKind {
    Created,
    Updated,
    Deleted,
}

impl EventKind {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Created => "NetworkPolicyCreated",
            Self::Updated => "NetworkPolicyUpdated",
            Self::Deleted => "NetworkPolicyDeleted",
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PendingEvents {
    batches: BTreeMap<EventKind, Batch>,
    pub last_emitted: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Batch {
    count: usize,
    /// Descriptions of the first few.
    first: Vec<String>,
}

impl PendingEvents {
    pub fn add(&mut self, kind: EventKind, describe: impl FnOnce() -> String) {
        let batch = self.batches.entry(kind).or_default();
        batch.count += 1;
        // Twice as many as get an Event each, since more may arrive while those are on their way.
        if batch.first.len() < 2 * MOST_SINGLE_EVENTS {
            batch.first.push(describe());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.batches.is_empty()
    }

    /// Leaves what has been added since `emitted` was copied from here.
    pub fn forget(&mut self, emitted: &Self, at: Timestamp) {
        for (kind, emitted) in &emitted.batches {
            let batch = self.batches.entry(*kind).or_default();
            batch.count = batch.count.saturating_sub(emitted.count);
            batch.first.drain(..emitted.first.len().min(batch.first.len()));
        }
        self.batches.retain(|_, batch| batch.count > 0);
        self.last_emitted = Some(at);
    }

    /// The reason and the note of each Event.
    pub fn render(&self) -> Vec<(&'static str, String)> {
        let events = self.batches.iter().flat_map(|(kind, batch)| {
            batch.notes().into_iter().map(move |note| (kind.reason(), format!("{kind:?} {note}")))
        });
        events.collect()
    }
}

impl Batch {
    fn notes(&self) -> Vec<String> {
        if self.count <= MOST_SINGLE_EVENTS && self.count == self.first.len() {
            return self.first.clone();
        }
        let mut summary = counted(self.count, "NetworkPolicy", "NetworkPolicies");
        for (index, example) in self.first.iter().take(EXAMPLES).enumerate() {
            let _ = write!(summary, "{} {example}", if index == 0 { ", such as" } else { "," });
        }
        vec![summary]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add(events: &mut PendingEvents, kind: EventKind, numbers: std::ops::Range<u32>) {
        numbers.for_each(|number| events.add(kind, || format!("ns/p{number}")));
    }

    fn notes(events: &PendingEvents) -> Vec<String> {
        events.render().into_iter().map(|(_, note)| note).collect()
    }

    #[test]
    fn a_few_changes_get_an_event_each_and_many_get_a_summary() {
        let mut events = PendingEvents::default();
        add(&mut events, EventKind::Created, 0..5000);
        add(&mut events, EventKind::Deleted, 0..2);
        let summary = "Created 5000 NetworkPolicies, such as ns/p0, ns/p1, ns/p2";
        assert_eq!(notes(&events), [summary, "Deleted ns/p0", "Deleted ns/p1"]);
    }

    #[test]
    fn a_change_made_while_events_are_sent_is_reported_next_and_once() {
        let mut events = PendingEvents::default();
        add(&mut events, EventKind::Updated, 0..2);
        let emitted = events.clone();
        add(&mut events, EventKind::Updated, 2..3);
        events.forget(&emitted, Timestamp::UNIX_EPOCH);
        assert_eq!(notes(&events), ["Updated ns/p2"]);
        events.forget(&events.clone(), Timestamp::UNIX_EPOCH);
        assert!(events.is_empty());
    }
}
