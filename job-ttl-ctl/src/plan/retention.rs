//! The rules that Jobs and pods share: scope, managers, and how long a finished object is kept.

use jiff::Timestamp;
use outrigger_common::{Context, Due, IfAbsent, Name, NotSynced, ObjectRef, Reason, Source, Stored, duration, kinds};

use super::reason;
use crate::{
    action::{Action, Delete},
    flags::Flags,
    objects::{
        finish::{Ending, Finish, Kind},
        keys::{CLEANUP, KEEP_FOR, is_typo},
        manager::{Found, Markers},
        namespace::namespace_source,
        retention::{KeepFor, Retention},
    },
    state::State,
};

pub type Finding = outrigger_common::Finding<Action>;
/// A value, or the finding that says why the object is kept.
pub type OrStays<T> = Result<T, Box<Finding>>;

/// For a delete that waits for a change, and not for a time.
pub const NOT_YET: Due = Due::Expiry(Timestamp::MAX);

/// A finished object that only its retention, or its Namespace, can still keep.
#[derive(Clone, Copy)]
pub struct Candidate<'a> {
    pub object: &'a ObjectRef,
    pub kind: Kind,
    pub finish: Finish,
    /// From its own annotation.
    pub own: Option<Retention>,
}

pub fn require_in_scope<'a, T>(stored: &'a Stored<T>, flags: &Flags) -> OrStays<&'a T> {
    let object = &stored.object;
    if object.namespace().is_some_and(|namespace| flags.excludes(namespace)) {
        return Err(fine(object, reason::EXCLUDED, "--exclude-namespace names its namespace"));
    }
    stored.value.as_ref().map_err(|why| Finding::unreadable(object, why).into())
}

/// The retention that the object asks for, unless it is being deleted already.
pub fn own(object: &ObjectRef, keep_for: Option<&KeepFor>) -> OrStays<Option<Retention>> {
    let own = keep_for.map(|keep_for| retention(object, "it is", keep_for)).transpose()?;
    if object.is_terminating() {
        return Err(fine(object, reason::TERMINATING, "it is being deleted already"));
    }
    Ok(own)
}

/// The delete, with its due time.
pub fn expiry(candidate: Candidate, flags: &Flags, state: &State, context: &Context) -> OrStays<Finding> {
    let Candidate { object, kind, finish, .. } = candidate;
    require_no_misspelt_exclusion(object, flags, state, context)?;
    require_namespace(object, context)?;
    let (retention, origin) = nearest_retention(candidate, flags, state)?;
    let Retention::For(keep) = retention else {
        return Err(fine(object, reason::KEPT_FOREVER, &format!("it is kept forever by {origin}")));
    };
    let due = duration::later(finish.at, keep);
    let message = format!(
        "{} at {}; can be deleted {} later ({origin})",
        finish.ending.as_str(),
        finish.at,
        duration::human(keep)
    );
    let reason = match kind {
        Kind::Job => reason::FINISHED_WITHOUT_TTL,
        Kind::Pod => reason::FINISHED_POD,
    };
    let delete = Delete { object: object.clone(), kind, finish, due, origin, is_sudden: false };
    // A new due time makes a new finding, so its age says how long we have known that time.
    let finding = Finding::notice(object, reason, message).about(due).since(finish.at);
    Ok(finding.action("delete", Action::Delete(delete)).past_tense("deleted").due(Due::Expiry(due)))
}

/// A mistake on a Namespace is reported once, there, and not for each Job that it keeps.
pub fn namespace_mistake(namespace: &Stored<KeepFor>) -> Option<Finding> {
    let Some(keep_for) = namespace.readable() else { return namespace.unreadable() };
    retention(keep_for.object, "its Jobs are", &keep_for).err().map(|mistake| *mistake)
}

pub fn fine(object: &ObjectRef, reason: Reason, why: &str) -> Box<Finding> {
    Finding::fine(object, reason, why).into()
}

pub fn require_unmanaged(object: &ObjectRef, found: &[Found], markers: &Markers) -> OrStays<()> {
    let found: Vec<_> = found.iter().filter_map(|found| markers.get(found)).collect();
    let Some((manager, marker)) = found.first() else { return Ok(()) };
    let reason = if manager.is_uncertain() { reason::MAYBE_MANAGED } else { reason::MANAGED };
    let why = format!("{} ({marker})", manager.why_to_stay());
    if found.iter().any(|(manager, _)| !manager.can_be_included()) {
        return Err(fine(object, reason, &why));
    }
    let classes: Vec<_> = found.iter().map(|(manager, _)| manager.to_string()).collect();
    Err(fine(object, reason, &format!("{why}; --include {} overrides this", classes.join(","))))
}

fn retention(object: &ObjectRef, kept: &str, keep_for: &KeepFor) -> OrStays<Retention> {
    let (reason, message) = match keep_for {
        KeepFor::Valid(retention) => return Ok(*retention),
        KeepFor::OptedOut => {
            return Err(fine(object, reason::EXCLUDED, &format!("it has {CLEANUP} with a value other than true")));
        }
        KeepFor::Invalid(why) => (reason::INVALID_KEEP_FOR, format!("{kept} kept until {KEEP_FOR} is fixed: {why}")),
        KeepFor::UnknownKey(why) => (reason::UNKNOWN_KEY, format!("{kept} kept, because {why}")),
    };
    Err(Finding::warning(object, reason, &message).about(message).into())
}

/// `--exclude-namespace kube-sytem` names nothing, but it was meant to protect something.
fn require_no_misspelt_exclusion(object: &ObjectRef, flags: &Flags, state: &State, context: &Context) -> OrStays<()> {
    let namespace = object.namespace().unwrap_or_default();
    let mut missing = flags.exclude_namespace.iter().filter(|name| !state.exclusions_found.contains(*name));
    let Some(typo) = missing.find(|name| is_typo(name, namespace)) else { return Ok(()) };
    // Under --namespace we don't see the other namespaces, and the user has asked for this one by name.
    if !flags.namespaces.is_all()
        || context.require(&Source::all(kinds::NAMESPACES.metadata_only()), IfAbsent::Unknown).is_err()
    {
        return Ok(());
    }
    let message = format!(
        "it is kept, because --exclude-namespace names {typo}, which does not exist; did you mean {namespace}? Fix or remove that flag"
    );
    Err(Finding::notice(object, reason::MISSPELT_EXCLUSION, message).into())
}

/// An annotation on the Namespace may say to keep the object for ever.
fn require_namespace(object: &ObjectRef, context: &Context) -> OrStays<()> {
    match context.require(&namespace_source(object.namespace().unwrap_or_default()), IfAbsent::Unknown) {
        Ok(()) => Ok(()),
        Err(NotSynced::Failing(error)) => {
            let message = format!("kept until its Namespace can be read: {error}");
            Err(Finding::notice(object, reason::NAMESPACE_UNKNOWN, message).blocked().into())
        }
        Err(NotSynced::Syncing) => Err(fine(object, reason::NAMESPACE_UNKNOWN, "its Namespace is being read")),
    }
}

/// The object's own annotation, or else its Namespace's, or else the flag. Also says which.
fn nearest_retention(candidate: Candidate, flags: &Flags, state: &State) -> OrStays<(Retention, &'static str)> {
    let Candidate { object, kind, finish, own } = candidate;
    let namespace = state.namespaces.get(&Name::cluster(object.namespace().unwrap_or_default()));
    match (own, namespace.map(|stored| &stored.value), finish.ending) {
        // We can't tell what the key was meant to do, so even the object's own annotation does not override it.
        (_, Some(Ok(KeepFor::UnknownKey(why))), _) => {
            Err(fine(object, reason::UNKNOWN_KEY, &format!("on its Namespace, {why}")))
        }
        (_, Some(Ok(KeepFor::OptedOut)), _) => {
            Err(fine(object, reason::EXCLUDED, &format!("its Namespace has {CLEANUP} with a value other than true")))
        }
        (Some(own), ..) => Ok((own, "its keep-for annotation")),
        // An annotation that was written for a Namespace's Jobs must not override an explicit forever.
        _ if kind == Kind::Pod && matches!(flags.keep_pods, Some(Retention::Forever)) => {
            Ok((Retention::Forever, "--keep-pods"))
        }
        (_, Some(Ok(KeepFor::Valid(retention))), _) => Ok((*retention, "its Namespace's keep-for annotation")),
        (_, Some(_), _) => {
            Err(fine(object, reason::INVALID_KEEP_FOR, &format!("its Namespace's {KEEP_FOR} is invalid")))
        }
        (_, None, _) if kind == Kind::Pod => Ok((flags.keep_pods.unwrap_or(Retention::Forever), "--keep-pods")),
        (_, None, Ending::Succeeded) => Ok((flags.keep_succeeded, "--keep-succeeded")),
        (_, None, Ending::Failed) => Ok((flags.keep_failed, "--keep-failed")),
    }
}
