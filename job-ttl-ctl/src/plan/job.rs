//! Whether and when one Job goes.

use outrigger_common::{Context, Due, IfAbsent, Name, NotSynced, ObjectRef, Resource, Source, Stored, duration};

use super::reason::Reason;
use crate::{
    action::Delete,
    flags::Flags,
    objects::{
        job::{Ending, Job, Stage},
        keys::{CLEANUP, KEEP_FOR, is_typo},
        manager::{Manager, Markers},
        namespace::namespace_source,
        retention::{KeepFor, Retention},
    },
    state::State,
};

type Finding = outrigger_common::Finding<Delete>;
/// Goes on, or stops with the reason why the Job stays.
type OrStays<T> = Result<T, Box<Finding>>;

/// The flags, and the table of markers that follows from them.
pub struct Rules {
    pub flags: Flags,
    pub markers: Markers,
}

/// The delete, or the first reason against it.
pub fn plan(
    Rules { flags, markers }: &Rules,
    state: &State,
    stored: &Stored<Job>,
    context: &Context,
) -> OrStays<Finding> {
    let object = &stored.object;
    let stays = |reason, why: &str| fine(object, reason, why);
    if object.namespace().is_some_and(|namespace| flags.excludes(namespace)) {
        return Err(stays(Reason::Excluded, "--exclude-namespace names its namespace"));
    }
    let job = stored.value.as_ref().map_err(|why| Finding::unreadable(object, why))?;
    if job.has_ttl {
        return Err(stays(Reason::HasTtl, "it has ttlSecondsAfterFinished, so deleting it is up to Kubernetes"));
    }
    require_unmanaged(object, job, markers)?;
    // A typo is worth knowing about before the Job finishes.
    let own = job.keep_for.as_deref().map(|keep_for| retention(object, "it is", keep_for)).transpose()?;
    let (ending, finished_at) = match job.stage {
        _ if object.is_terminating() => return Err(stays(Reason::Terminating, "it is being deleted already")),
        Stage::Finished(ending, Some(time)) => (ending, time),
        Stage::Finished(_, None) => {
            return Err(stays(Reason::NoFinishTime, "its final condition has no lastTransitionTime"));
        }
        Stage::Unfinished => return Err(stays(Reason::NotFinished, "it has no Complete or Failed condition yet")),
        Stage::Suspended => return Err(stays(Reason::Suspended, "it is suspended")),
    };
    require_no_misspelt_exclusion(object, flags, state, context)?;
    let rests_on_namespace = may_read_namespace(object, context)?;
    let (retention, origin) = nearest_retention(object, own, ending, flags, state)?;
    let Retention::For(keep) = retention else {
        return Err(stays(Reason::KeptForever, &format!("{origin} says forever")));
    };
    let due = duration::later(finished_at, keep);
    let message = format!("{} at {finished_at}; due {} later, by {origin}", ending.as_str(), duration::human(keep));
    let delete = Delete { job: object.clone(), ending, due, rests_on_namespace, is_sudden: false };
    // A new due time makes a new finding, so its age says how long we have known that time.
    let finding = Finding::notice(object, Reason::FinishedWithoutTtl.as_str(), message).about(due);
    Ok(finding.action("delete", delete).due(Due::Expiry(due)))
}

/// A mistake on a Namespace is reported once, there, and not for each Job that it keeps.
pub fn namespace_mistake(namespace: &Stored<KeepFor>) -> Option<Finding> {
    let Some(keep_for) = namespace.readable() else { return namespace.unreadable() };
    retention(keep_for.object, "its Jobs are", &keep_for).err().map(|mistake| *mistake)
}

fn fine(object: &ObjectRef, reason: Reason, why: &str) -> Box<Finding> {
    Finding::fine(object, reason.as_str(), why).into()
}

fn require_unmanaged(object: &ObjectRef, job: &Job, markers: &Markers) -> OrStays<()> {
    let found: Vec<_> = job.markers.iter().filter_map(|id| markers.get(*id)).collect();
    let Some((manager, marker)) = found.first() else { return Ok(()) };
    let reason = if *manager == Manager::InstanceLabel { Reason::MaybeManaged } else { Reason::Managed };
    let why = format!("{} ({marker})", manager.why_to_stay());
    if *manager == Manager::Custom {
        return Err(fine(object, reason, &why));
    }
    let classes: Vec<_> = found.iter().map(|(manager, _)| manager.to_string()).collect();
    Err(fine(object, reason, &format!("{why}; --include {} lifts this", classes.join(","))))
}

fn retention(object: &ObjectRef, kept: &str, keep_for: &KeepFor) -> OrStays<Retention> {
    let (reason, message) = match keep_for {
        KeepFor::Valid(retention) => return Ok(*retention),
        KeepFor::OptedOut => {
            return Err(fine(object, Reason::Excluded, &format!("it has {CLEANUP} with a value other than true")));
        }
        KeepFor::Invalid(why) => (Reason::InvalidKeepFor, format!("{kept} kept until {KEEP_FOR} is fixed: {why}")),
        KeepFor::UnknownKey(why) => (Reason::UnknownKey, format!("{kept} kept, because {why}")),
    };
    Err(Finding::warning(object, reason.as_str(), &message).about(message).into())
}

/// `--exclude-namespace kube-sytem` names nothing, but it was meant to protect something.
fn require_no_misspelt_exclusion(job: &ObjectRef, flags: &Flags, state: &State, context: &Context) -> OrStays<()> {
    let namespace = job.namespace().unwrap_or_default();
    let mut missing = flags.exclude_namespace.iter().filter(|name| !state.exclusions_found.contains(*name));
    let Some(typo) = missing.find(|name| is_typo(name, namespace)) else { return Ok(()) };
    // Under --namespace we don't see the other namespaces, and the user has asked for this one by name.
    if !flags.namespaces.is_all() || context.require(&Source::all(Resource::NAMESPACES), IfAbsent::Unknown).is_err() {
        return Ok(());
    }
    let message = format!(
        "it is kept, because --exclude-namespace names {typo}, which does not exist; did you mean {namespace}? Fix or remove that flag"
    );
    Err(Finding::notice(job, Reason::MisspeltExclusion.as_str(), message).into())
}

fn may_read_namespace(job: &ObjectRef, context: &Context) -> OrStays<bool> {
    match context.require(&namespace_source(job.namespace().unwrap_or_default()), IfAbsent::Unknown) {
        Ok(()) => Ok(true),
        // Roles alone need not reach the Namespace. The watch has warned of that.
        Err(why) if why.is_forbidden() => Ok(false),
        Err(NotSynced::Failing(error)) => {
            let message = format!("kept until its Namespace can be read: {error}");
            Err(Finding::notice(job, Reason::NamespaceUnknown.as_str(), message).blocked().into())
        }
        Err(NotSynced::Syncing) => Err(fine(job, Reason::NamespaceUnknown, "its Namespace is being read")),
    }
}

/// The Job's own annotation, or else its Namespace's, or else the flag. Also says which.
fn nearest_retention(
    job: &ObjectRef,
    own: Option<Retention>,
    ending: Ending,
    flags: &Flags,
    state: &State,
) -> OrStays<(Retention, &'static str)> {
    let namespace = state.namespaces.get(&Name::cluster(job.namespace().unwrap_or_default()));
    match (own, namespace.map(|stored| &stored.value), ending) {
        // We can't tell what the key was meant to do, so even the Job's own annotation does not override it.
        (_, Some(Ok(KeepFor::UnknownKey(why))), _) => {
            Err(fine(job, Reason::UnknownKey, &format!("on its Namespace, {why}")))
        }
        (_, Some(Ok(KeepFor::OptedOut)), _) => {
            Err(fine(job, Reason::Excluded, &format!("its Namespace has {CLEANUP} with a value other than true")))
        }
        (Some(own), ..) => Ok((own, "its keep-for annotation")),
        (_, Some(Ok(KeepFor::Valid(retention))), _) => Ok((*retention, "its Namespace's keep-for annotation")),
        (_, Some(_), _) => Err(fine(job, Reason::InvalidKeepFor, &format!("its Namespace's {KEEP_FOR} is invalid"))),
        (_, None, Ending::Succeeded) => Ok((flags.keep_succeeded, "--keep-succeeded")),
        (_, None, Ending::Failed) => Ok((flags.keep_failed, "--keep-failed")),
    }
}
