//! One namespace, as the rules see it.

mod catalogs;
mod deadlines;
mod orphan;

use outrigger_common::{
    Context, Diagnosis, Due, Fix, IfAbsent, Mode, Name, ObjectRef, Readable, Reason, Resource, Source, Store, Stored,
    WatchStatus,
};

pub use self::{catalogs::CatalogState, orphan::Orphan};
use super::Finding;
use crate::{
    flags::Flags,
    objects::{Backup, Conflict, Csv, INSTALL_PLANS, InstallPlan, OPERATOR_GROUPS, PlanPhase, Subscription},
    plan::detail,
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

impl<'a> View<'a> {
    pub fn new(flags: &'a Flags, state: &'a State, namespace: &'a str, context: &'a Context<'a>) -> Self {
        let mut backups = readable(&state.backups, flags.backup_home(namespace));
        backups.retain(|backup| *backup.namespace == *namespace);
        backups.sort_by_key(|backup| std::cmp::Reverse(backup.saved_at));
        let (subscriptions, csvs) = (readable(&state.subscriptions, namespace), readable(&state.csvs, namespace));
        Self { flags, state, context, namespace, subscriptions, csvs, backups }
    }

    /// In `check` and dry runs no step is applied, so the plan must also describe the steps that would follow.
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

    pub fn has_installed_csv(&self, subscription: &Subscription) -> bool {
        subscription.link.installed.as_deref().and_then(|name| self.csv_named(name)).is_some()
    }

    /// Of the Subscriptions to one package, the one that has the CSV is kept, or else the oldest.
    pub fn kept_instead_of(&self, subscription: &Readable<Subscription>) -> Option<&Readable<'a, Subscription>> {
        let all = self.subscribers_of(&subscription.package).into_iter();
        all.min_by_key(|one| (one.object.is_terminating(), !self.has_installed_csv(one), one.created))
            .filter(|kept| kept.object != subscription.object)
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

    /// The last message that called `csv` unreferenced. It may have moved on to another CSV since.
    pub fn last_conflict(&self, csv: &ObjectRef) -> Option<&'a Conflict> {
        self.state.memory(csv)?.last_conflict.as_deref()
    }

    /// The Subscriptions that take part in `conflict`, as opposed to those that only show it.
    pub fn parties_to(&self, conflict: &Conflict) -> Vec<&Readable<'a, Subscription>> {
        self.subscriptions.iter().filter(|party| conflict.first_candidates.contains_key(party.name())).collect()
    }

    /// A fault that only a person can resolve, and that needs no more time to show itself.
    pub fn blocked(&self, at_fault: &ObjectRef, reason: Reason, problem: &str, fix: Fix) -> Finding {
        let finding = Finding::warning(at_fault, reason, problem).advice(&fix.advice);
        detail::explained(finding, None, fix).due(Due::After(self.flags.grace)).blocked()
    }

    pub fn name(&self, name: &str) -> Name {
        Name::namespaced(self.namespace, name)
    }

    pub fn active_subscriptions(&self) -> impl Iterator<Item = &Readable<'a, Subscription>> {
        self.subscriptions.iter().filter(|subscription| !subscription.object.is_terminating())
    }

    /// Where to report a fault that several Subscriptions share: on the first that lacks its CSV, or else the first.
    pub fn most_affected<'s>(
        &self,
        candidates: impl Iterator<Item = &'s Readable<'s, Subscription>>,
    ) -> Option<&'s Readable<'s, Subscription>> {
        candidates.min_by_key(|one| self.state.is_succeeded(one.object, one.desired_csv()))
    }

    pub fn readable_csv(&self, name: &str) -> Option<&Readable<'a, Csv>> {
        self.csvs.iter().find(|csv| csv.name() == name)
    }

    /// The CSV that it references, or else one of its package.
    pub fn csv_of(&self, subscription: &Subscription) -> Option<&Readable<'a, Csv>> {
        let linked = self.csvs.iter().find(|csv| subscription.references(csv.name()));
        linked.or_else(|| self.csvs.iter().find(|csv| self.package_of(csv) == Some(&*subscription.package)))
    }

    pub fn has_any_csv(&self, subscription: &Subscription) -> bool {
        self.csv_of(subscription).is_some() || self.has_installed_csv(subscription)
    }

    pub fn cause_in(csv: &Readable<Csv>) -> Diagnosis {
        Diagnosis::waiting(csv.object, format!("is {}", csv.state()))
    }

    pub fn install_plan_of(&self, subscription: &Subscription) -> Option<Readable<'a, InstallPlan>> {
        self.state.install_plans.get(&self.name(subscription.install_plan.as_deref()?))?.readable()
    }

    pub fn running_plan_of(&self, subscription: &Subscription) -> Option<Readable<'a, InstallPlan>> {
        self.install_plan_of(subscription)
            .filter(|plan| matches!(plan.phase, PlanPhase::Planning | PlanPhase::Installing))
    }

    /// Whether the InstallPlans are listed, and this one is not among them.
    pub fn is_plan_gone(&self, plan: &Name) -> bool {
        self.context.require(&self.source(INSTALL_PLANS), IfAbsent::Empty).is_ok()
            && self.state.install_plans.get(plan).is_none()
    }

    /// The InstallPlan takes precedence. The Subscription's condition counts only while the InstallPlan can't be read.
    pub fn awaits_approval(&self, subscription: &Subscription) -> bool {
        let is_held = match self.install_plan_of(subscription) {
            Some(plan) => plan.phase == PlanPhase::RequiresApproval && !plan.is_approved,
            None => {
                subscription.shows_pending_approval()
                    && !subscription.install_plan.as_deref().is_some_and(|plan| self.is_plan_gone(&self.name(plan)))
            }
        };
        is_held && subscription.desired_csv().is_none_or(|name| self.csv_named(name).is_none())
    }

    pub fn awaits_operator_groups(&self) -> bool {
        *self.context.status(&self.source(OPERATOR_GROUPS)) == WatchStatus::Syncing
    }
}

fn readable<'a, T>(store: &'a Store<T>, namespace: &str) -> Vec<Readable<'a, T>> {
    store.in_namespace(namespace).filter_map(Stored::readable).collect()
}
