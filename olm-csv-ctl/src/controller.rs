//! Connects the watches, the plan and the writes.

use outrigger_common::{
    Context, Controller, Error, Finding, Outcome, Resource, Source, Timer, Watch, Writer, metrics::Gauges,
};

use crate::{
    action::{Action, Step},
    flags::{Flags, Remedy},
    metrics,
    objects::{
        BACKUPS, CATALOGS, CSVS, INSTALL_PLANS, NOT_A_COPY, OPERATOR_GROUPS, SUBSCRIPTIONS, backup::IS_A_BACKUP,
    },
    plan,
    state::{Key, Seen, State, distinct, namespace_of},
};

pub struct OlmCsv {
    flags: Flags,
}

impl OlmCsv {
    pub fn new(flags: Flags) -> Self {
        metrics::start_at_zero();
        Self { flags }
    }

    /// With `--namespace`, catalogs are watched where Subscriptions say that they are.
    fn catalog_sources(&self, state: &State) -> Vec<Source> {
        if self.flags.namespaces.is_all() {
            return vec![Source::all(CATALOGS)];
        }
        let homes = state.subscriptions.readable().filter_map(|subscription| subscription.catalog_home().cloned());
        distinct(homes).into_iter().map(|home| Source::in_namespace(CATALOGS, home)).collect()
    }

    fn backup_sources(&self) -> Vec<Source> {
        match &self.flags.backup_namespace {
            Some(home) => vec![Source::in_namespace(BACKUPS, home.clone())],
            None => self.flags.namespaces.sources(&BACKUPS),
        }
    }
}

impl Controller for OlmCsv {
    type Key = Key;
    type Seen = Seen;
    type State = State;
    type Action = Action;

    fn watches(&self, state: &State) -> Vec<Watch<Seen>> {
        let scoped = |resource| self.flags.namespaces.sources(&resource).into_iter();
        let mut watches: Vec<_> = scoped(SUBSCRIPTIONS).map(|source| Watch::new(source, Seen::Subscription)).collect();
        watches.extend(scoped(CSVS).map(|source| Watch::new(source.labelled(NOT_A_COPY), Seen::Csv)));
        // Only a delete needs these, so relinking goes on without the permission to read them.
        if self.flags.allows(Remedy::Delete) {
            let catalogs = self.catalog_sources(state).into_iter().map(|source| Watch::new(source, Seen::Catalog));
            let backups = self.backup_sources().into_iter();
            let backups = backups.map(|source| Watch::new(source.labelled(IS_A_BACKUP), Seen::Backup));
            watches.extend(catalogs.chain(backups).map(Watch::optional));
        }
        // These are rarely needed and InstallPlans are large, so they are watched only where a plan reads them.
        let where_needed = |resource: Resource, namespaces: Vec<Key>| {
            namespaces.into_iter().map(move |namespace| Source::in_namespace(resource.clone(), namespace))
        };
        let deletes = plan::namespaces_with_possible_deletes(&self.flags, state);
        let crowded =
            state.csvs.readable().filter(|csv| csv.has_too_many_operator_groups()).map(|csv| namespace_of(csv.object));
        let groups = where_needed(OPERATOR_GROUPS, distinct(crowded.chain(deletes.clone())))
            .map(|source| Watch::new(source, Seen::OperatorGroup));
        let plans = where_needed(INSTALL_PLANS, deletes).map(|source| Watch::new(source, Seen::InstallPlan));
        watches.extend(groups.chain(plans).map(|watch| watch.optional().or_else("no CSV there is deleted")));
        watches
    }

    fn observe(&self, state: &mut State, seen: Seen) -> Vec<Key> {
        state.observe(seen)
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        state.keys()
    }

    fn plan(&self, state: &State, namespace: &Key, context: &Context) -> Vec<Finding<Action>> {
        plan::plan(&self.flags, state, namespace, context)
    }

    fn timers(&self, state: &State, namespace: &Key, context: &Context) -> Vec<Timer> {
        plan::timers(&self.flags, state, namespace, context)
    }

    fn evidence(&self, _: &State, action: &Action) -> Vec<Source> {
        action.evidence.clone()
    }

    async fn act(&self, action: &Action, writer: &Writer) -> Result<(), Error> {
        action.step.take(writer).await
    }

    fn acted(&self, state: &mut State, action: &Action, outcome: &Outcome) -> Vec<Key> {
        metrics::count(&action.step, outcome);
        if let (Step::Relink { subscription, csv, planned_at, .. }, Outcome::Changed) = (&action.step, outcome) {
            state.count_relink(subscription, csv, *planned_at);
        }
        Vec::new()
    }

    fn measure(&self, _: &State, gauges: &mut Gauges) {
        metrics::measure(gauges);
    }
}
