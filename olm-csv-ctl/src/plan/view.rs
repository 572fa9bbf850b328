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

    /// The conditions that call `csv` unreferenced at this moment.
    pub fn conflicts_over(&self, csv: &ObjectRef) -> impl Iterator<Item = &Conflict> {
        self.conflicts().filter(|conflict| conflict.unreferenced.contains(csv.name()))
    }

    pub fn operator_group_names(&self) -> String {
        let names: Vec<_> =
            self.state.operator_groups.in_namespace(self.namespace).map(|group| group.object.name()).collect();
        names.join(" and ")
    }

    /// Why a Failed or Pending CSV is so, in OLM's words.
    fn trouble_of(&self, csv: &Csv) -> Option<String> {
        /// A message is cut at 1 kB, and the command at its end must stay whole.
        const LONGEST: usize = 300;

        let trouble = csv.trouble.as_ref()?;
        let details = if !trouble.unmet.is_empty() {
            trouble.unmet.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
        } else if csv.has_too_many_operator_groups()
            && self.state.operator_groups.in_namespace(self.namespace).count() > 1
        {
            format!("the namespace has OperatorGroups {}, and must have exactly one", self.operator_group_names())
        } else {
            trouble.message.clone()
        };
        let parts: Vec<_> = [&*trouble.reason, &details].into_iter().filter(|part| !part.is_empty()).collect();
        let mut text = parts.join(": ");
        if text.len() > LONGEST {
            text.truncate(text.floor_char_boundary(LONGEST));
            text.push_str("...");
        }
        Some(text).filter(|text| !text.is_empty())
    }

    /// As in `Pending (RequirementsNotMet: ...)`.
    pub fn phase_of(&self, csv: &Csv) -> String {
        format!("{:?}{}", csv.phase, self.trouble_of(csv).map(|why| format!(" ({why})")).unwrap_or_default())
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
    /// Says what blocks the repair, and what a person can do.
    pub fn blocked(&self, view: &View, reason: Reason, why: &str) -> Finding {
        view.blocked(self.subscription.object, reason, format!("{}, but {why}", self.describe(view)))
            .about(self.csv.object.uid())
    }

    pub fn describe(&self, view: &View) -> String {
        format!("CSV {} is {} and unreferenced", self.csv.name(), view.phase_of(self.csv))
    }

    /// Whether OLM would install from the Subscription's own catalog and channel.
    pub fn is_offered_by(&self, conflict: &Conflict) -> bool {
        conflict
            .first_candidates
            .get(self.subscription.name())
            .is_some_and(|bundle| self.subscription.draws_from(bundle))
    }
}

fn readable<'a, T>(store: &'a Store<T>, namespace: &str) -> Vec<Readable<'a, T>> {
    store.in_namespace(namespace).filter_map(Stored::readable).collect()
}
