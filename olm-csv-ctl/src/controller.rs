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
    state::{Event, Key, State, distinct},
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
        let homes = state.subscriptions.readable().flat_map(|subscription| subscription.value.catalog_homes());
        distinct(homes).into_iter().map(|home| Source::in_namespace(CATALOGS, home)).collect()
    }

    /// These kinds are rarely needed and InstallPlans are large, so they are watched only where a plan reads them.
    fn sources_in_doubt(&self, resource: Resource, namespaces: &[Key]) -> Vec<Source> {
        /// Each watch takes a connection, so beyond this many one watch of the whole cluster costs less.
        const MOST_NAMESPACES: usize = 20;

        if self.flags.namespaces.is_all() && namespaces.len() > MOST_NAMESPACES {
            return vec![Source::all(resource)];
        }
        namespaces.iter().map(|namespace| Source::in_namespace(resource.clone(), namespace.clone())).collect()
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
    type Event = Event;
    type State = State;
    type Action = Action;

    fn watches(&self, state: &State) -> Vec<Watch<Event>> {
        let scoped = |resource| self.flags.namespaces.sources(&resource).into_iter();
        let mut watches: Vec<_> = scoped(SUBSCRIPTIONS).map(|source| Watch::new(source, Event::Subscription)).collect();
        watches.extend(scoped(CSVS).map(|source| Watch::new(source.labelled(NOT_A_COPY), Event::Csv)));
        // Relinking goes on without the permission to read any of the rest.
        if self.flags.allows(Remedy::Delete) {
            let backups = self.backup_sources().into_iter();
            watches.extend(backups.map(|source| Watch::new(source.labelled(IS_A_BACKUP), Event::Backup).optional()));
        }
        let namespaces = state.namespaces_in_doubt();
        let in_doubt = |resource| self.sources_in_doubt(resource, &namespaces).into_iter();
        let catalogs = self.catalog_sources(state).into_iter().map(|source| Watch::new(source, Event::Catalog));
        let groups = in_doubt(OPERATOR_GROUPS).map(|source| Watch::new(source, Event::OperatorGroup));
        let plans = in_doubt(INSTALL_PLANS).map(|source| Watch::new(source, Event::InstallPlan));
        let consequence = "no CSV is deleted, and the cause of a stuck Subscription may not be found";
        watches.extend(catalogs.chain(groups).chain(plans).map(|watch| watch.optional().or_else(consequence)));
        watches
    }

    fn observe(&self, state: &mut State, event: Event) -> Vec<Key> {
        state.observe(event)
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
