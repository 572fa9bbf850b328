//! All the rules for whether and when a Job goes.

#[cfg(test)]
mod tests;

use outrigger_common::{Cause, Context, Due, Name, ObjectRef, Stored, WatchStatus, duration};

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

/// The reason of every Job that is or will be due.
pub const FINISHED: &str = "FinishedWithoutTtl";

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
    let stays = |reason, why: &str| Box::new(Finding::fine(object, reason, why));
    if object.namespace().is_some_and(|namespace| flags.excludes(namespace)) {
        return Err(stays("Excluded", "--exclude-namespace names its namespace"));
    }
    let job = stored.value.as_ref().map_err(|why| Finding::unreadable(object, why))?;
    if job.has_ttl {
        return Err(stays("HasTtl", "it has ttlSecondsAfterFinished, so deleting it is up to Kubernetes"));
    }
    if let Some(manager) = job.managers.iter().find(|manager| !flags.include.contains(manager)) {
        return Err(stays("Managed", &format!("{}; --include {manager} lifts this", manager.why_to_stay())));
    }
    // A typo is worth knowing about before the Job finishes.
    let own = job.keep_for.as_ref().map(|keep_for| keep_for.0.clone()).transpose();
    let own = own.map_err(|why| invalid(object, "it is", &why))?;
    let (ending, finished_at) = match job.stage {
        Stage::Finished(ending, Some(time)) => (ending, time),
        Stage::Finished(_, None) => return Err(stays("NoFinishTime", "its final condition has no lastTransitionTime")),
        Stage::Unfinished => return Err(stays("NotFinished", "it has no Complete or Failed condition yet")),
        Stage::Suspended => return Err(stays("Suspended", "it is suspended")),
        Stage::Terminating => return Err(stays("Terminating", "it is being deleted already")),
    };
    let Rule { retention, origin, rests_on_namespace } = match own {
        Some(retention) => Rule { retention, origin: "its keep-for annotation", rests_on_namespace: false },
        None => inherited_rule(flags, state, object, ending, context)?,
    };
    let Retention::For(keep) = retention else { return Err(stays("KeptForever", &format!("{origin} says forever"))) };
    let due = duration::later(finished_at, keep);
    let message = format!("{} at {finished_at}; due {} later, by {origin}", ending.as_str(), duration::human(keep));
    let delete = Delete { job: object.clone(), ending, due, rests_on_namespace };
    Ok(Finding::notice(object, FINISHED, message).action("delete", delete).due(Due::Expiry(due)))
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
    let rests_on_namespace = match context.status(&namespace_source(namespace)) {
        WatchStatus::Synced => true,
        // Roles alone need not reach the Namespace. The watch has warned of that.
        WatchStatus::Failing(error) if error.cause == Cause::MissingRight => false,
        WatchStatus::Failing(error) => {
            return Err(Finding::notice(
                job,
                "NamespaceUnknown",
                format!("kept until its Namespace can be read: {error}"),
            )
            .blocked()
            .into());
        }
        WatchStatus::Syncing | WatchStatus::Absent => {
            return Err(Finding::fine(job, "NamespaceUnknown", "its Namespace is being read").into());
        }
    };
    let (retention, origin) =
        match (state.namespaces.get(&Name::cluster(namespace)).map(|stored| &stored.value), ending) {
            (Some(Ok(KeepFor(Ok(retention)))), _) => (*retention, "its Namespace's keep-for annotation"),
            (Some(_), _) => {
                return Err(
                    Finding::fine(job, "InvalidKeepFor", format!("its Namespace's {KEEP_FOR} does not parse")).into()
                );
            }
            (None, Ending::Succeeded) => (flags.keep_succeeded, "--keep-succeeded"),
            (None, Ending::Failed) => (flags.keep_failed, "--keep-failed"),
        };
    Ok(Rule { retention, origin, rests_on_namespace })
}

fn invalid(object: &ObjectRef, kept: &str, why: &InvalidRetention) -> Finding {
    Finding::warning(object, "InvalidKeepFor", format!("{kept} kept until {KEEP_FOR} is mended: {why}"))
        .about(why.to_string())
}
