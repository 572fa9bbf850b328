//! All the rules for whether and when a Job goes.

pub mod reason;
#[cfg(test)]
mod tests;

use outrigger_common::{Context, Due, IfAbsent, Name, NotSynced, ObjectRef, Stored, duration};

use self::reason::Reason;
use crate::{
    action::Delete,
    flags::Flags,
    objects::{
        job::{Ending, Job, Stage},
        namespace::namespace_source,
        retention::{InvalidRetention, KEEP_FOR, KeepFor, Retention},
    },
    state::{Key, State},
};

type Finding = outrigger_common::Finding<Delete>;

/// A retention and where it comes from.
struct Rule {
    retention: Retention,
    origin: &'static str,
    rests_on_namespace: bool,
}

pub fn plan(flags: &Flags, state: &State, key: &Key, context: &Context) -> Option<Finding> {
    match key {
        Key::Namespace(name) => plan_namespace(state.namespaces.get(name).filter(|_| !flags.excludes(&name.name))?),
        Key::Job(name) => Some(plan_job(flags, state, state.jobs.get(name)?, context).unwrap_or_else(|stays| *stays)),
    }
}

/// A bad value is reported once, here, and not for each Job that it keeps.
fn plan_namespace(Stored { object, value }: &Stored<KeepFor>) -> Option<Finding> {
    match value {
        Ok(KeepFor(Ok(_))) => None,
        Ok(KeepFor(Err(why))) => Some(invalid(object, "its Jobs are", why)),
        Err(why) => Some(Finding::unreadable(object, why)),
    }
}

/// The deletion, or the first reason against it.
fn plan_job(flags: &Flags, state: &State, stored: &Stored<Job>, context: &Context) -> Result<Finding, Box<Finding>> {
    let object = &stored.object;
    let stays = |reason: Reason, why: &str| Box::new(Finding::fine(object, reason.as_str(), why));
    if object.namespace().is_some_and(|namespace| flags.excludes(namespace)) {
        return Err(stays(Reason::Excluded, "--exclude-namespace names its namespace"));
    }
    let job = stored.value.as_ref().map_err(|why| Finding::unreadable(object, why))?;
    if job.has_ttl {
        return Err(stays(Reason::HasTtl, "it has ttlSecondsAfterFinished, so deleting it is up to Kubernetes"));
    }
    if let Some(manager) = job.managers.iter().find(|manager| !flags.include.contains(manager)) {
        return Err(stays(Reason::Managed, &format!("{}; --include {manager} lifts this", manager.why_to_stay())));
    }
    // A typo is worth knowing about before the Job finishes.
    let own = job.keep_for.as_ref().map(|keep_for| keep_for.0.clone()).transpose();
    let own = own.map_err(|why| invalid(object, "it is", &why))?;
    let (ending, finished_at) = match job.stage {
        _ if object.is_terminating() => return Err(stays(Reason::Terminating, "it is being deleted already")),
        Stage::Finished(ending, Some(time)) => (ending, time),
        Stage::Finished(_, None) => {
            return Err(stays(Reason::NoFinishTime, "its final condition has no lastTransitionTime"));
        }
        Stage::Unfinished => return Err(stays(Reason::NotFinished, "it has no Complete or Failed condition yet")),
        Stage::Suspended => return Err(stays(Reason::Suspended, "it is suspended")),
    };
    let Rule { retention, origin, rests_on_namespace } = match own {
        Some(retention) => Rule { retention, origin: "its keep-for annotation", rests_on_namespace: false },
        None => inherited_rule(flags, state, object, ending, context)?,
    };
    let Retention::For(keep) = retention else {
        return Err(stays(Reason::KeptForever, &format!("{origin} says forever")));
    };
    let due = duration::later(finished_at, keep);
    let message = format!("{} at {finished_at}; due {} later, by {origin}", ending.as_str(), duration::human(keep));
    let delete = Delete { job: object.clone(), ending, due, rests_on_namespace };
    Ok(Finding::notice(object, Reason::FinishedWithoutTtl.as_str(), message)
        .action("delete", delete)
        .due(Due::Expiry(due)))
}

/// The Namespace's annotation, or else the flag.
fn inherited_rule(
    flags: &Flags,
    state: &State,
    job: &ObjectRef,
    ending: Ending,
    context: &Context,
) -> Result<Rule, Box<Finding>> {
    let namespace = job.namespace().unwrap_or_default();
    let unknown = Reason::NamespaceUnknown.as_str();
    let rests_on_namespace = match context.require(&namespace_source(namespace), IfAbsent::Unknown) {
        Ok(()) => true,
        // Roles alone need not reach the Namespace. The watch has warned of that.
        Err(why) if why.is_forbidden() => false,
        Err(NotSynced::Failing(error)) => {
            let message = format!("kept until its Namespace can be read: {error}");
            return Err(Finding::notice(job, unknown, message).blocked().into());
        }
        Err(NotSynced::Syncing) => return Err(Finding::fine(job, unknown, "its Namespace is being read").into()),
    };
    let (retention, origin) =
        match (state.namespaces.get(&Name::cluster(namespace)).map(|stored| &stored.value), ending) {
            (Some(Ok(KeepFor(Ok(retention)))), _) => (*retention, "its Namespace's keep-for annotation"),
            (Some(_), _) => {
                return Err(Finding::fine(
                    job,
                    Reason::InvalidKeepFor.as_str(),
                    format!("its Namespace's {KEEP_FOR} does not parse"),
                )
                .into());
            }
            (None, Ending::Succeeded) => (flags.keep_succeeded, "--keep-succeeded"),
            (None, Ending::Failed) => (flags.keep_failed, "--keep-failed"),
        };
    Ok(Rule { retention, origin, rests_on_namespace })
}

fn invalid(object: &ObjectRef, kept: &str, why: &InvalidRetention) -> Finding {
    Finding::warning(object, Reason::InvalidKeepFor.as_str(), format!("{kept} kept until {KEEP_FOR} is fixed: {why}"))
        .about(why.to_string())
}
