//! Computes the policies that would exist after applying sets from files, by running their plans in memory.

use std::{collections::BTreeMap, sync::Arc};

use outrigger_common::{
    Cause, Change, Connection, Context, Controller, Error, Fatal, Finding, Level, Name, ObjectRef, Resource, Source,
    kinds, text::counted,
};

use crate::{
    action::{Action, Edit, Write},
    api::{Labels, PolicySpec, SETS},
    controller::Netpol,
    flags::Flags,
    objects::{namespace::Namespace, policy::POLICIES, set::rules_in_force},
    plan::{self, reason},
    preview::{self, Document},
    state::{Key, State},
};

/// Like `check -f`, it takes each set in place of the cluster's set of that name.
pub struct Forecast {
    own_namespace: Arc<str>,
    controller: Netpol,
    state: State,
}

#[derive(Default)]
pub struct Rollout {
    /// The spec of each policy that is written, or `None` for one that is deleted.
    pub writes: BTreeMap<Name, Option<PolicySpec>>,
    /// Explains what the sets would not do, such as replace a policy that someone else manages.
    pub remarks: Vec<String>,
    /// A sentence for each CIDR in the sets that only some API servers accept.
    pub cidr_warnings: Vec<String>,
}

impl Forecast {
    pub fn new(flags: Flags, sets: Vec<Document>) -> Result<Self, Fatal> {
        let mut state = State::default();
        for document in sets {
            let (object, set) = preview::set(document)?;
            state.observe_set(Change::present(object, set));
        }
        Ok(Self { own_namespace: flags.own_namespace.clone(), controller: Netpol::new(flags), state })
    }

    /// It only reads. `namespaces` exist even if the connection has no object for them, as in a partial snapshot. Those
    /// in `relabelled` get these labels, to which the cluster's own sets react too.
    pub async fn run(
        mut self,
        connection: &Connection,
        namespaces: impl Iterator<Item = &Arc<str>>,
        relabelled: &BTreeMap<Arc<str>, Labels>,
    ) -> Result<Rollout, Fatal> {
        let has_sets = self.state.sets.readable().next().is_some();
        let labelled = |name: &Arc<str>, labels| {
            let object = ObjectRef::named(kinds::NAMESPACES.metadata_only(), Name::cluster(name.clone()));
            Change::present(object, Namespace::labelled(labels))
        };
        for name in namespaces {
            self.state.observe_namespace(labelled(name, Labels::new()));
        }
        let state = &mut self.state;
        read(connection, SETS, |change| state.observe_set(change)).await?;
        read(connection, kinds::NAMESPACES.metadata_only(), |change| state.observe_namespace(change)).await?;
        read(connection, POLICIES, |change| state.observe_policy(change)).await?;
        for (name, labels) in relabelled {
            self.state.observe_namespace(labelled(name, labels.clone()));
        }
        let mut rollout = Rollout::default();
        for namespace in self.state.namespaces.keys().cloned().collect::<Vec<_>>() {
            self.settle(&namespace, relabelled.contains_key(&namespace), &mut rollout.writes);
        }
        if has_sets {
            self.remark(&Context::at(connection.now()), &mut rollout);
        }
        Ok(rollout)
    }

    fn settle(&mut self, namespace: &Arc<str>, is_relabelled: bool, written: &mut BTreeMap<Name, Option<PolicySpec>>) {
        loop {
            let mut writes = plan::namespace::writes(&self.state, namespace, &self.own_namespace);
            // The other sets' pending writes are no part of this change, unless it frees a name for them.
            writes.retain(|write| match written.get(write.policy.key()) {
                None => is_relabelled || !write.set.is_stored(),
                Some(spec) => spec.is_none() && matches!(write.edit, Edit::Create(_)),
            });
            if writes.is_empty() {
                return;
            }
            for Write { policy, edit, .. } in writes {
                let (spec, body) = match &edit {
                    Edit::Create(new) => Some((PolicySpec::clone(new.spec()), new.body(None, policy.key()))),
                    Edit::Update(old, new) | Edit::Adopt(old, new) => {
                        Some((PolicySpec::clone(new.spec()), new.body(Some(old), policy.key())))
                    }
                    Edit::Delete(_) => None,
                }
                .unzip();
                written.insert(policy.key().clone(), spec);
                self.state.observe_policy(Change { object: policy, value: body.map(Ok) });
            }
        }
    }

    /// What `check -f` would still report once the writes are done, with one example for each reason.
    fn remark(&mut self, context: &Context, rollout: &mut Rollout) {
        let mut by_reason = BTreeMap::<_, Vec<_>>::new();
        for key in self.state.keys() {
            let (findings, _) = self.controller.plan_and_record(&mut self.state, &key, context);
            for finding in findings.into_iter().filter(is_remarkable) {
                if finding.reason == reason::AMBIGUOUS_CIDR {
                    rollout.cidr_warnings.push(format!("{}: {}.", finding.object, finding.message));
                    continue;
                }
                let set = matches!(key, Key::Set(_)).then(|| key.clone());
                by_reason.entry((set, finding.reason)).or_default().push(finding);
            }
        }
        let findings = by_reason.values().filter_map(|findings| {
            let (first, rest) = findings.split_first()?;
            let more =
                (!rest.is_empty()).then(|| format!(" The same goes for {}.", counted(rest.len(), "other", "others")));
            Some(format!("{}: {}.{}", first.object, first.message, more.unwrap_or_default()))
        });
        let idle = self.state.sets.readable().filter(|set| {
            let selects_nothing = self.state.rollups.get(set.name()).is_some_and(|it| it.total().namespaces == 0);
            !set.object.is_stored() && rules_in_force(set).is_some() && selects_nothing
        });
        rollout.remarks = idle.map(|set| format!("{} selects no namespace.", set.object)).chain(findings).collect();
    }
}

/// The set's `LeftoverPolicies` sums up those that are `Kept`.
fn is_remarkable(finding: &Finding<Action>) -> bool {
    match finding.reason {
        reason::SUSPENDED => true,
        reason::KEPT => false,
        _ => finding.level >= Level::Notice,
    }
}

/// Without the CRD there are no sets.
async fn read<T: serde::de::DeserializeOwned>(
    connection: &Connection,
    resource: Resource,
    mut observe: impl FnMut(Change<T>) -> Vec<Key>,
) -> Result<(), Fatal> {
    let source = Source::all(resource);
    let listed = connection.read_json(&source, |object, json| {
        let value = serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(json));
        observe(Change { object, value: Some(value.map_err(Into::into)) });
    });
    match listed.await {
        Ok(()) | Err(Error { cause: Cause::NotServed, .. }) => Ok(()),
        Err(error) => Err(format!("cannot read {source}: {error}").into()),
    }
}
