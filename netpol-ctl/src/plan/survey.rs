//! Decides what becomes of each policy in one namespace.

use std::{
    collections::{BTreeMap, BTreeSet},
    rc::Rc,
    sync::Arc,
};

use jiff::Timestamp;
use outrigger_common::{ObjectRef, Stored, Unreadable};

use super::{keep, reason};
use crate::{
    action::Edit,
    api::{Labels, OnDeselect},
    objects::{
        policy::Policy,
        set::{Rules, rules_in_force},
        template::Template,
    },
    state::State,
};

/// A set that is valid, and neither suspended nor terminating. Only such a set causes writes.
pub struct Active<'a> {
    pub object: &'a ObjectRef,
    pub generation: i64,
    pub rules: &'a Rules,
    pub selects: bool,
    created: Timestamp,
    /// The selector has not been seen to match a namespace since the spec was last changed.
    is_unproven: bool,
    /// The namespace's labels.
    labels: &'a Labels,
}

/// One set's decision about one policy name. A policy that the set no longer wants may have a second one, to update it.
pub struct Decision<'a> {
    pub set: &'a Active<'a>,
    pub name: &'a Arc<str>,
    /// Whether the set wants a policy of this name here.
    pub is_wanted: bool,
    pub stored: Option<&'a ObjectRef>,
    pub sync: SyncState<'a>,
    /// The keys of the labels that the policy refers to, and that the namespace lacks.
    pub missing_labels: BTreeSet<String>,
}

pub enum SyncState<'a> {
    AsDeclared,
    Write(Edit),
    Conflict(Holder<'a>),
    Unreadable(&'a Unreadable),
    /// The set no longer declares it, but a policy that may replace it has not been written yet.
    PruneHeld,
    /// It would be deleted, but a selector was changed to one that matches nothing, which is probably a typo.
    NothingSelected,
    /// The set, its entry for this policy, or an entry that may replace it does not select the namespace.
    Kept,
}

/// Who manages an existing policy whose name a set declares.
#[derive(Clone, Copy)]
pub enum Holder<'a> {
    Set(&'a str),
    /// A set that is gone, or that no longer wants it here.
    FormerSet(&'a str),
    CopiedPolicy,
    NoSet,
}

pub struct Survey<'a> {
    state: &'a State,
    namespace: &'a str,
    own_namespace: &'a str,
    pub labels: &'a Labels,
    /// By name.
    pub sets: Vec<Active<'a>>,
    pub policies: BTreeMap<&'a str, &'a Stored<Rc<Policy>>>,
}

impl<'a> Survey<'a> {
    /// `None` for a namespace that is terminating or gone.
    pub fn of(state: &'a State, namespace: &'a str, own_namespace: &'a str) -> Option<Self> {
        let labels = state.namespaces.get(namespace)?;
        let sets = state.sets_in(namespace).into_iter().filter_map(|name| {
            let set = state.set(name)?.readable()?;
            let rules = rules_in_force(&set)?;
            let selects = rules.selects(namespace, labels, own_namespace);
            let created = set.created.unwrap_or(Timestamp::MAX);
            let is_unproven = set.current_status().is_none()
                || [reason::NOTHING_SELECTED, reason::INVALID_SPEC].iter().any(|it| set.status_says(*it));
            Some(Active {
                object: set.object,
                generation: set.generation,
                rules,
                selects,
                created,
                is_unproven,
                labels,
            })
        });
        let policies = state.policies.in_namespace(namespace).map(|policy| (policy.object.name(), policy)).collect();
        Some(Self { state, namespace, own_namespace, labels, sets: sets.collect(), policies })
    }

    pub fn decisions(&'a self) -> Vec<Decision<'a>> {
        let mut decisions = Vec::new();
        for set in self.sets.iter().filter(|set| set.selects) {
            let wanted = set.rules.policies.iter().filter(|(_, template)| template.selects(set.labels));
            decisions.extend(wanted.map(|(name, template)| self.declared(set, name, template)));
        }
        // Usually each policy here is one that a set has just found as declared.
        if decisions.iter().filter(|it| matches!(it.sync, SyncState::AsDeclared)).count() == self.policies.len() {
            return decisions;
        }
        let leftovers: Vec<_> =
            self.policies.values().filter_map(|policy| self.leftover(policy, &decisions)).flatten().collect();
        decisions.extend(leftovers);
        decisions
    }

    fn declared(&'a self, set: &'a Active<'a>, name: &'a Arc<str>, template: &Template) -> Decision<'a> {
        let (declared, missing_labels) = template.resolve(set.labels);
        let stored = self.policies.get(&**name);
        let sync = match stored.map(|stored| &stored.value) {
            None => self.contest(set, name, |_| true, Edit::Create(declared.clone())),
            Some(Err(why)) => SyncState::Unreadable(why),
            Some(Ok(policy)) if declared.is_met_by(policy) => SyncState::AsDeclared,
            Some(Ok(policy)) if policy.owner() == Some(set.name()) => {
                SyncState::Write(Edit::Update(policy.clone(), declared.clone()))
            }
            Some(Ok(policy)) => match self.holder(name, policy) {
                holder if matches!(holder, Holder::Set(_)) || !set.rules.adopt => SyncState::Conflict(holder),
                _ => self.contest(
                    set,
                    name,
                    |contender| contender.rules.adopt,
                    Edit::Adopt(policy.clone(), declared.clone()),
                ),
            },
        };
        Decision { set, name, is_wanted: true, stored: stored.map(|stored| &stored.object), sync, missing_labels }
    }

    /// If several sets declare a name that is not in use, the oldest gets it. A set that already had a conflict over it
    /// comes last, so that deleting a policy does not hand it to another set.
    fn contest(&self, set: &Active, name: &str, eligible: fn(&Active) -> bool, edit: Edit) -> SyncState<'a> {
        if self.sets.len() == 1 {
            return SyncState::Write(edit);
        }
        let has_lost = |contender: &Active| {
            let failure =
                self.state.rollups.get(contender.name()).and_then(|rollup| rollup.failure(self.namespace, name));
            failure.is_some_and(|failure| failure.reason == reason::CONFLICT.as_str())
        };
        let contenders = self.sets.iter().filter(|contender| contender.wants(name) && eligible(contender));
        match contenders.min_by_key(|contender| (has_lost(contender), contender.created)) {
            Some(winner) if winner.name() != set.name() => SyncState::Conflict(Holder::Set(winner.name())),
            _ => SyncState::Write(edit),
        }
    }

    fn holder(&self, name: &str, policy: &'a Policy) -> Holder<'a> {
        let Some(owner) = policy.owner() else {
            return if policy.is_copy() { Holder::CopiedPolicy } else { Holder::NoSet };
        };
        // A set that is suspended or invalid keeps what it has.
        let holds_on = self.active(owner).map_or_else(|| self.state.set(owner).is_some(), |owner| owner.wants(name));
        if holds_on { Holder::Set(owner) } else { Holder::FormerSet(owner) }
    }

    /// A policy that a set made here, and no longer wants here.
    fn leftover(&'a self, stored: &'a Stored<Rc<Policy>>, declared: &[Decision]) -> Option<Vec<Decision<'a>>> {
        let (name, policy) = (&stored.object.key().name, stored.value.as_ref().ok()?);
        let set = self.active(policy.creator()?).filter(|set| !set.wants(name) && !stored.object.is_terminating())?;
        let is_adopted = |it: &Decision| it.name == name && matches!(it.sync, SyncState::Write(_));
        let is_stuck = |it: &Decision| {
            it.set.name() == set.name() && matches!(it.sync, SyncState::Conflict(_) | SyncState::Unreadable(_))
        };
        let keeps = set.rules.on_deselect == OnDeselect::Keep;
        let sync = if declared.iter().any(is_adopted) {
            return None;
        } else if keeps && set.deselects(name) {
            SyncState::Kept
        } else if set.is_unproven && self.may_be_mistyped(set, name) {
            SyncState::NothingSelected
        } else if keeps && keep::lacks_replacement(set.rules, set.labels, &policy.spec) {
            SyncState::Kept
        } else if declared.iter().any(is_stuck) {
            SyncState::PruneHeld
        } else {
            SyncState::Write(Edit::Delete(policy.clone()))
        };
        // A delete waits for the other writes in the namespace, which may fail.
        let may_stay =
            !matches!(sync, SyncState::Write(_)) || declared.iter().any(|it| matches!(it.sync, SyncState::Write(_)));
        let narrowed = keep::narrowed(policy, set.rules.policies.get(name), set.labels).filter(|_| may_stay);
        let update = narrowed.map(|narrowed| SyncState::Write(Edit::Update(policy.clone(), Rc::new(narrowed))));
        let stored = Some(&stored.object);
        let decision = |sync| Decision { set, name, is_wanted: false, stored, sync, missing_labels: BTreeSet::new() };
        Some(update.into_iter().chain([sync]).map(decision).collect())
    }

    /// Whether the policy's entry selects no namespace. If it has no entry, any other may be its replacement.
    fn may_be_mistyped(&self, set: &Active, policy: &str) -> bool {
        match set.rules.policies.get(policy) {
            Some(template) => !self.selects_any(set, template),
            None => set.rules.policies.values().any(|template| !self.selects_any(set, template)),
        }
    }

    /// Whether there is a namespace that both the set and this entry select.
    fn selects_any(&self, set: &Active, template: &Template) -> bool {
        self.state.index.candidate_namespaces(set.name()).any(|namespace| {
            self.state.namespaces.get(namespace).is_some_and(|labels| {
                set.rules.selects(namespace, labels, self.own_namespace) && template.selects(labels)
            })
        })
    }

    fn active(&self, name: &str) -> Option<&Active<'a>> {
        self.sets.get(self.sets.binary_search_by_key(&name, Active::name).ok()?)
    }
}

impl<'a> Active<'a> {
    pub fn name(&self) -> &'a str {
        self.object.name()
    }

    pub fn wants(&self, name: &str) -> bool {
        self.rules.policies.contains_key(name) && !self.deselects(name)
    }

    /// Whether the set's selector, or that of its entry for the policy, leaves this namespace out.
    pub fn deselects(&self, policy: &str) -> bool {
        !self.selects || self.rules.policies.get(policy).is_some_and(|template| !template.selects(self.labels))
    }
}
