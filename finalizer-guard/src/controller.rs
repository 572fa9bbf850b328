//! Connects the watches, the plans and the writes.

use std::{collections::BTreeSet, sync::Arc};

use outrigger_common::{
    Context, Controller, Error, Fatal, Outcome, Source, Timer, Watch, Writer, manifest::Manifest, metrics::Gauges,
};

use crate::{
    action::Action,
    api::{self, GUARDS, GroupResource, GuardManifest, Kind, Workload},
    flags::Flags,
    metrics,
    plan::{self, Finding, operator, report},
    state::{Guard, GuardsFrom, Key, Origin, Seen, State},
};

/// The controller.
pub struct Guards {
    guards_from: GuardsFrom,
    files: Vec<Manifest<GuardManifest>>,
}

impl Guards {
    /// The guards from files or, if there are none, those in the cluster.
    pub fn new(flags: &Flags) -> Result<Self, Fatal> {
        let files = api::read(&flags.files.filename)?;
        Ok(Self { guards_from: if files.is_empty() { GuardsFrom::Cluster } else { GuardsFrom::Files }, files })
    }

    /// Acts as if no guard existed, which drops every hold.
    pub fn none() -> Self {
        Self { guards_from: GuardsFrom::Nowhere, files: Vec::new() }
    }
}

impl Controller for Guards {
    type Key = Key;
    type Seen = Seen;
    type State = State;
    type Action = Action;

    fn initial_state(&self) -> State {
        let guards =
            self.files.iter().map(|file| Guard::new(file.object.clone(), Origin::File, file.value.spec.clone()));
        State {
            guards_from: self.guards_from,
            guards: guards.map(|guard| (guard.name().clone(), guard)).collect(),
            ..State::default()
        }
    }

    fn watches(&self, state: &State) -> Vec<Watch<Seen>> {
        // Any workload may have a hold whose guard was deleted while we were down.
        let workloads =
            |kind: Kind| Watch::new(Source::all(kind.resource()), move |change| Seen::Workload(kind, change));
        let mut watches = Vec::from(Kind::ALL.map(workloads));
        let guards = Watch::new(Source::all(GUARDS), |change| Seen::Guard(Box::new(change)));
        watches.push(match self.guards_from {
            GuardsFrom::Nowhere => guards.optional().or_else("there is no warning of holds that may come back"),
            GuardsFrom::Cluster | GuardsFrom::Files => guards,
        });
        let valid = || state.guards.values().filter(|guard| guard.grace.is_ok());
        let pods: BTreeSet<_> = valid().flat_map(Guard::awaited).map(Workload::pods).collect();
        watches.extend(pods.into_iter().map(|pods| Watch::new(pods, Seen::Pod)));

        let acting = || valid().filter(|guard| guard.origin != Origin::Bystander);
        let groups: BTreeSet<_> =
            acting().flat_map(|guard| &guard.operator.without_crd).map(GroupResource::discovery).collect();
        watches.extend(groups.into_iter().map(|group| Watch::new(group, Seen::Discovery).optional()));
        for resource in acting().flat_map(Guard::resources).collect::<BTreeSet<_>>().into_iter().map(Arc::new) {
            watches.push(Watch::new(resource.crd(), Seen::Crd));
            if let Some(objects) = state.source(&resource) {
                watches.push(Watch::new(objects, move |change| Seen::Object(resource.clone(), change)).optional());
            }
        }
        watches
    }

    fn observe(&self, state: &mut State, seen: Seen) -> Vec<Key> {
        state.observe(seen)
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
        match key {
            Key::Operator(name) if let Some(guard) = state.guards.get(name) => {
                operator::assess(state, guard, context).1
            }
            _ => Vec::new(),
        }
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
                return state.stripped(&strip.key, &strip.guards, outcome);
            }
            Action::Summarise { guard, stripped } if let Some(guard) = state.guards.get_mut(guard.name()) => {
                guard.unreported = guard.unreported.saturating_sub(*stripped);
            }
            _ => {}
        }
        Vec::new()
    }

    fn measure(&self, state: &State, gauges: &mut Gauges) {
        metrics::measure(state, gauges);
    }
}
