//! Connects the watches, the plans and the writes.

use outrigger_common::{
    Connection, Context, Controller, Error, Fatal, Outcome, Read, Source, Timer, Watch, Writer, manifest::Manifest,
    metrics::Gauges,
};

use crate::{
    action::Action,
    api::{self, GuardManifest},
    flags::Flags,
    inquiry, metrics,
    plan::{self, Finding, operator, report},
    state::{Answer, Event, Guard, GuardsFrom, Key, Origin, State},
    watches,
};

/// The controller.
pub struct Guards {
    from: GuardsFrom,
    files: Vec<Manifest<GuardManifest>>,
    flags: Flags,
}

impl Guards {
    /// The guards from files or, if there are none, those in the cluster.
    pub fn new(flags: &Flags) -> Result<Self, Fatal> {
        if flags.files.filename.is_empty() && !flags.namespaces.is_all() {
            return Err("--namespace needs --filename; to limit an installed guard, set namespaces in its spec".into());
        }
        let files = api::read(&flags.files.filename)?;
        if let Some(file) = files.iter().find(|file| flags.namespaces.is_all() && file.value.only_seems_limited()) {
            return Err(format!(
                "{}: InvalidSpec: a guard is cluster-scoped, so the namespace in its metadata does not limit it; \
                 pass --namespace, set spec.resources[].namespaces, or remove it to work in every namespace",
                file.origin
            )
            .into());
        }
        Ok(Self {
            from: if flags.files.filename.is_empty() { GuardsFrom::Cluster } else { GuardsFrom::Files },
            files,
            flags: flags.clone(),
        })
    }

    /// Acts as if no guard existed, which drops every hold.
    pub fn none() -> Self {
        Self { from: GuardsFrom::Nowhere, files: Vec::new(), flags: Flags::default() }
    }
}

impl Controller for Guards {
    type Key = Key;
    type Event = Event;
    type State = State;
    type Action = Action;

    fn initial_state(&self) -> State {
        let guards =
            self.files.iter().map(|file| Guard::new(file.object.clone(), Origin::File, file.value.spec.clone()));
        State {
            guards_from: self.from,
            scope: self.flags.namespaces.clone(),
            ignored_workloads: self.flags.ignore_workload.clone(),
            ignored_users: self.flags.ignore_user.clone(),
            guards: guards.map(|guard| (guard.name().clone(), guard)).collect(),
            ..State::default()
        }
    }

    fn watches(&self, state: &State) -> Vec<Watch<Event>> {
        watches::all(state)
    }

    fn observe(&self, state: &mut State, event: Event) -> Vec<Key> {
        state.observe(event)
    }

    fn keys(&self, state: &State) -> Vec<Key> {
        state.keys()
    }

    fn plan(&self, state: &State, key: &Key, context: &Context) -> Vec<Finding> {
        plan::plan(state, key, context)
    }

    fn planned(&self, state: &mut State, key: &Key, findings: &[Finding], context: &Context) -> Vec<Key> {
        match key {
            Key::Operator(name) if let Some(guard) = state.guards.get(name) => {
                let (operator, _) = operator::assess(state, guard, context);
                state.set_operator_state(name, operator)
            }
            Key::Report(name) => {
                let report = state.guards.get(name).and_then(|guard| report::of(state, guard, context));
                if let Some((guard, report)) = state.guards.get_mut(name).zip(report) {
                    guard.phase = Some(report.phase);
                }
                Vec::new()
            }
            Key::Workload(workload) => {
                let failures = findings.iter().filter_map(|finding| match &finding.action {
                    Some(Action::Hold { guard, .. }) => Some((&**guard, context.failure(finding)?)),
                    _ => None,
                });
                state.note_hold_failures(workload, &failures.collect::<Vec<_>>())
            }
            Key::Operator(_) | Key::Object(_) => Vec::new(),
        }
    }

    fn timers(&self, state: &State, key: &Key, context: &Context) -> Vec<Timer> {
        plan::timers(state, key, context)
    }

    fn read(&self, state: &mut State, key: &Key, context: &Context, connection: &Connection) -> Option<Read<Event>> {
        let Key::Operator(name) = key else { return None };
        let inquiry = plan::inquiry::due(state, state.guards.get(name)?, context)?;
        let inquiries = &mut state.guards.get_mut(name)?.inquiries;
        inquiries.has_operator_run = inquiry.is_operator_present;
        inquiries.writes_explained_until = inquiry.writes_explained_until;
        let (name, number, verdict) = (name.clone(), inquiries.start(), inquiry::run(inquiry, connection.clone()));
        Some(Box::pin(async move { Event::Answer(name, Answer { number, verdict: verdict.await }.into()) }))
    }

    fn evidence(&self, _: &State, action: &Action) -> Vec<Source> {
        action.evidence().to_vec()
    }

    async fn act(&self, action: &Action, writer: &Writer) -> Result<(), Error> {
        action.carry_out(writer).await
    }

    fn acted(&self, state: &mut State, action: &Action, outcome: &Outcome) -> Vec<Key> {
        match action {
            Action::Strip(strip) => {
                metrics::count_strips(&strip.key.resource, u64::from(*outcome == Outcome::Changed));
                return state.stripped(&strip.key, &strip.guards, (&strip.edit.object, &strip.removal), outcome);
            }
            Action::Summarise { guard, batches } if let Some(guard) = state.guards.get_mut(guard.name()) => {
                guard.removals.announced(batches);
            }
            Action::Record { guard, after, .. }
                if let (Some(guard), Outcome::Changed) = (state.guards.get_mut(guard.name()), outcome) =>
            {
                guard.removals.recorded(&after.removals);
            }
            _ => {}
        }
        Vec::new()
    }

    fn nothing_to_check(&self, state: &State) -> Option<&'static str> {
        (state.guards.is_empty() && state.unreadable_guards.is_empty()).then_some(
            "There are no FinalizerGuards, so there was nothing to look at. \
             To find every stuck deletion without one, run `outrigger check --only deletions`.",
        )
    }

    fn failed_reads(&self, state: &State) -> Vec<Error> {
        state.guards.values().filter_map(|guard| guard.inquiries.obstacle()?.failure.clone()).collect()
    }

    fn measure(&self, state: &State, gauges: &mut Gauges) {
        metrics::measure(state, gauges);
    }
}
