//! Turns the decisions in one namespace into findings.

use std::sync::{Arc, LazyLock};

use outrigger_common::{Context, Due, Finding, Mode, Name, ObjectRef, Resource, text::quoted};

use super::{
    order, reason,
    survey::{Decision, Holder, Survey, SyncState},
};
use crate::{
    action::{Action, Edit, Write},
    objects::policy::{POLICIES, Policy},
    state::State,
};

pub(super) const HELD: &str = "is not deleted until the other policies in this namespace are in place";

pub(super) const NOTHING_SELECTED: &str = "is not deleted, because the set was changed, and now the set or one of its policies selects no namespace; \
    fix namespaceSelector, or set policies: [] to delete it";

/// A namespace is planned again after each write, so the diffs of a change to a whole set would be
/// made over and over. With more updates than this to go, the log does without them.
const MOST_DIFFS: usize = 10;

/// How much detail the findings need.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wording {
    Brief,
    WithDiffs,
    Everything,
}

/// A rollout names thousands of policies that do not exist yet.
static SHARED_POLICIES: LazyLock<Arc<Resource>> = LazyLock::new(|| Arc::new(POLICIES));

pub fn plan(
    state: &State,
    namespace: &Arc<str>,
    survey: &Survey,
    all: &[Decision],
    context: &Context,
) -> Vec<Finding<Action>> {
    let mut decisions: Vec<_> = all.iter().collect();
    let mut findings = Vec::new();
    if state.is_preview {
        decisions.retain(|decision| !decision.set.object.is_stored());
    } else if context.mode() == Mode::Check {
        findings.extend(strays(state, survey, all));
    }
    // An edited policy may be letting traffic through, so it does not wait behind a rollout.
    decisions.sort_by_key(|decision| match decision.sync {
        SyncState::Write(Edit::Create(_)) => 1,
        SyncState::Write(Edit::Delete(_)) => 2,
        _ => 0,
    });
    let wording = match decisions.iter().filter(|it| matches!(it.sync, SyncState::Write(Edit::Update(..)))).count() {
        _ if context.explain => Wording::Everything,
        ..=MOST_DIFFS => Wording::WithDiffs,
        _ => Wording::Brief,
    };
    findings.extend(decisions.iter().filter_map(|decision| finding(decision, namespace, wording, context.mode())));
    order::arrange(&mut findings, state, survey.labels);
    findings
}

/// The writes that any set has to make next, in a preview too.
pub fn writes(state: &State, namespace: &Arc<str>, own_namespace: &str) -> Vec<Write> {
    let Some(survey) = Survey::of(state, namespace, own_namespace) else { return Vec::new() };
    let findings = survey.decisions().into_iter().filter_map(|it| finding(&it, namespace, Wording::Brief, Mode::Run));
    let writes = findings.filter_map(|finding| match finding.action? {
        Action::Write(write) => Some(write),
        _ => None,
    });
    writes.collect()
}

fn finding(decision: &Decision, namespace: &Arc<str>, wording: Wording, mode: Mode) -> Option<Finding<Action>> {
    let set = decision.set.name();
    let named =
        || ObjectRef::named(SHARED_POLICIES.clone(), Name::namespaced(namespace.clone(), decision.name.clone()));
    let policy = &decision.stored.cloned().unwrap_or_else(named);
    let finding = match &decision.sync {
        SyncState::AsDeclared if wording != Wording::Everything => return None,
        // There may be thousands, so a controller that is running does not log each one.
        SyncState::Kept if mode != Mode::Check => return None,
        SyncState::AsDeclared => Finding::fine(policy, reason::AS_DECLARED, format!("matches set {set}")),
        SyncState::Kept if !decision.set.deselects(decision.name) => {
            let message = format!(
                "is no longer declared by set {set}, but a policy that may replace it does not select this namespace, and onDeselect is Keep"
            );
            Finding::notice(policy, reason::KEPT, message)
        }
        SyncState::Kept => {
            Finding::notice(policy, reason::KEPT, format!("{}, and onDeselect is Keep", deselection(decision)))
        }
        SyncState::Conflict(holder) => Finding::notice(
            policy,
            reason::CONFLICT,
            format!("NetworkPolicySet {set} declares this policy, but {}", conflict(*holder)),
        )
        .blocked(),
        SyncState::Unreadable(why) => Finding::unreadable(policy, why).blocked(),
        SyncState::PruneHeld => {
            Finding::notice(policy, reason::PRUNE_HELD, format!("is no longer declared by set {set}, but {HELD}"))
                .blocked()
        }
        SyncState::NothingSelected => {
            let message = format!("belongs to set {set}, and {NOTHING_SELECTED}");
            Finding::notice(policy, reason::NOTHING_SELECTED, message).blocked()
        }
        // A new generation may resolve a failure, so it does not inherit the backoff.
        SyncState::Write(edit) => {
            return Some(write(decision, policy, edit, wording).about((set, decision.set.generation)));
        }
    };
    Some(finding.about(set))
}

fn write(decision: &Decision, policy: &ObjectRef, edit: &Edit, wording: Wording) -> Finding<Action> {
    let (set, diff) = (decision.set.name(), || edit.diff(policy.key()));
    let (reason, verb, message) = match edit {
        Edit::Create(_) => {
            (reason::MISSING, "create", format!("NetworkPolicySet {set} declares this policy, but it does not exist"))
        }
        Edit::Update(..) if !decision.is_wanted => {
            let message =
                format!("set {set} gave it peers from a label that the namespace no longer has: {}", diff().summary());
            (reason::LABEL_CHANGED, "update", message)
        }
        Edit::Update(..) if wording == Wording::Brief => (reason::DRIFTED, "update", format!("differs from set {set}")),
        Edit::Update(..) => (reason::DRIFTED, "update", format!("differs from set {set}: {}", diff().summary())),
        Edit::Adopt(stored, _) => (reason::UNMANAGED, "adopt", adoption(set, stored)),
        Edit::Delete(_) if !decision.set.deselects(decision.name) => {
            (reason::UNDECLARED, "delete", format!("is no longer declared by set {set}"))
        }
        Edit::Delete(_) => {
            (reason::DESELECTED, "delete", format!("{}, and onDeselect is Delete", deselection(decision)))
        }
    };
    let done = match edit {
        Edit::Create(..) => "created",
        Edit::Update(..) => "updated",
        Edit::Adopt(..) => "adopted",
        Edit::Delete(..) => "deleted",
    };
    let write = Write {
        set: decision.set.object.clone(),
        generation: decision.set.generation,
        policy: policy.clone(),
        edit: edit.clone(),
        dry_run_first: Vec::new(),
    };
    let due = if matches!(edit, Edit::Delete(_)) { Due::Last } else { Due::Now };
    let finding = Finding::notice(policy, reason, message).action(verb, Action::Write(write)).past_tense(done).due(due);
    if wording == Wording::Everything { finding.detail(diff().lines()) } else { finding }
}

fn adoption(set: &str, policy: &Policy) -> String {
    let holder = match policy.owner() {
        Some(former) => format!("it was left behind by set {}", quoted(former)),
        None => "no set manages it".to_owned(),
    };
    let loss = if policy.has_owner_references() { "; adopting it removes its owner references" } else { "" };
    format!("{holder}, and set {set} has adopt: true{loss}")
}

fn deselection(Decision { set, .. }: &Decision) -> String {
    let selector = if set.selects { "its own namespaceSelector in set" } else { "set" };
    format!("{selector} {} no longer selects this namespace", set.name())
}

pub(super) fn conflict(holder: Holder) -> String {
    let fix = "delete it, or set adopt: true";
    match holder {
        Holder::Set(set) => format!("it belongs to set {}; rename it in one of the sets", quoted(set)),
        Holder::FormerSet(set) => format!("it was left behind by set {}; {fix}", quoted(set)),
        Holder::CopiedPolicy => format!("it is a copy of another policy; {fix}"),
        Holder::NoSet => format!("it exists already, and no set manages it; {fix}"),
    }
}

/// Policies with our label that no set manages. Only `check` lists them, because a deleted set may leave thousands.
fn strays(state: &State, survey: &Survey, decisions: &[Decision]) -> Vec<Finding<Action>> {
    let undecided = survey.policies.iter().filter(|(name, _)| decisions.iter().all(|it| **it.name != ***name));
    let strays = undecided.filter_map(|(_, stored)| {
        let policy = stored.value.as_ref().ok()?;
        let set = quoted(policy.label()?);
        match policy.creator() {
            Some(creator) if state.set(creator).is_some() => None,
            Some(_) => {
                let message = format!("its set {set} was deleted; a new set with that name would manage it again");
                Some(Finding::notice(&stored.object, reason::ORPHANED, message))
            }
            None => {
                let message = format!("has the label of set {set}, but that set did not create it in this namespace");
                Some(Finding::fine(&stored.object, reason::NOT_OURS, message))
            }
        }
    });
    strays.collect()
}
