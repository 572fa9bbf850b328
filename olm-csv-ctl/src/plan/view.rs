//! One namespace, as the rules see it.

use std::time::Duration;

use jiff::Timestamp;
use outrigger_common::{Context, Due, Mode, Name, ObjectRef, Readable, Resource, Source, Store, Stored, duration};

use super::{Finding, Reason};
use crate::{
    flags::Flags,
    objects::{Backup, Conflict, Csv, Subscription},
    state::State,
};

pub struct View<'a> {
    pub flags: &'a Flags,
    pub state: &'a State,
    pub context: &'a Context<'a>,
    pub namespace: &'a str,
    pub subscriptions: Vec<Readable<'a, Subscription>>,
    pub csvs: Vec<Readable<'a, Csv>>,
    /// The backups of this namespace's CSVs, newest first.
    pub backups: Vec<Readable<'a, Backup>>,
}

/// The only CSV of its package, which no Subscription references and exactly one subscribes to.
pub struct Orphan<'a> {
    pub csv: &'a Readable<'a, Csv>,
    pub subscription: &'a Readable<'a, Subscription>,
}

impl<'a> View<'a> {
    pub fn new(flags: &'a Flags, state: &'a State, namespace: &'a str, context: &'a Context<'a>) -> Self {
        let mut backups = readable(&state.backups, flags.backup_home(namespace));
        backups.retain(|backup| *backup.namespace == *namespace);
        backups.sort_by_key(|backup| std::cmp::Reverse(backup.saved_at));
        let (subscriptions, csvs) = (readable(&state.subscriptions, namespace), readable(&state.csvs, namespace));
        Self { flags, state, context, namespace, subscriptions, csvs, backups }
    }

    /// In `check` and dry runs no step is taken, so the plan must tell of the steps that would follow it.
    pub fn is_preview(&self) -> bool {
        self.context.mode() != Mode::Run
    }

    pub fn source(&self, resource: Resource) -> Source {
        Source::in_namespace(resource, self.namespace)
    }

    /// Whether or not it parses.
    pub fn csv_named(&self, name: &str) -> Option<&ObjectRef> {
        self.state.csvs.get(&Name::namespaced(self.namespace, name)).map(|stored| &stored.object)
    }

    pub fn holder_of(&self, csv: &str) -> Option<&Readable<'a, Subscription>> {
        self.subscriptions.iter().find(|subscription| subscription.references(csv))
    }

    pub fn package_of(&self, csv: &Readable<'a, Csv>) -> Option<&'a str> {
        csv.value.package.as_deref().or_else(|| self.state.memory(csv.object)?.package.as_deref())
    }

    pub fn subscribers_of(&self, package: &str) -> Vec<&Readable<'a, Subscription>> {
        self.subscriptions.iter().filter(|subscription| *subscription.package == *package).collect()
    }

    /// What the conditions say at this moment.
    pub fn conflicts(&self) -> impl Iterator<Item = &Conflict> {
        self.subscriptions.iter().filter_map(|subscription| subscription.conflict.as_deref())
    }

    /// The last message that called `csv` unreferenced. It may have moved on to another CSV since.
    pub fn last_conflict(&self, csv: &ObjectRef) -> Option<&'a Conflict> {
        self.state.memory(csv)?.last_conflict.as_deref()
    }

    /// The Subscriptions that take part in `conflict`, as opposed to those that only show it.
    pub fn parties_to(&self, conflict: &Conflict) -> Vec<&Readable<'a, Subscription>> {
        self.subscriptions.iter().filter(|party| conflict.first_candidates.contains_key(party.name())).collect()
    }

    /// A fault that only a person can resolve.
    pub fn blocked(&self, at_fault: &ObjectRef, reason: Reason, message: String) -> Finding {
        Finding::warning(at_fault, reason.as_str(), message).due(Due::After(self.flags.grace)).blocked()
    }

    /// When the patience with a CSV that is on its way runs out, unless it has already.
    pub fn patient_until(&self, csv: &Csv) -> Option<Timestamp> {
        /// Three times OLM's own limit on an install.
        const INSTALLING: Duration = Duration::from_mins(15);

        let patience = if csv.phase.is_broken() { self.flags.grace } else { self.flags.grace.max(INSTALLING) };
        Some(duration::later(csv.created, patience)).filter(|end| *end > self.context.now)
    }
}

impl Orphan<'_> {
    /// Says what stands in the way of the repair, and what a person can do.
    pub fn blocked(&self, view: &View, reason: Reason, why: &str) -> Finding {
        view.blocked(self.subscription.object, reason, format!("{}, but {why}", self.describe()))
            .about(self.csv.object.uid())
    }

    pub fn describe(&self) -> String {
        format!("CSV {} is {:?} and unreferenced", self.csv.name(), self.csv.phase)
    }
}

fn readable<'a, T>(store: &'a Store<T>, namespace: &str) -> Vec<Readable<'a, T>> {
    store.in_namespace(namespace).filter_map(Stored::readable).collect()
}
