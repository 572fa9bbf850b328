//! Keeps a Job that an init container waits for. Once such a Job is gone, no new pod of the workload starts.

use std::sync::Arc;

use outrigger_common::{Context, IfAbsent, Mode, NotSynced, ObjectRef, Source};

use super::{
    reason,
    retention::{Finding, OrStays, fine},
};
use crate::{
    action::Action,
    flags::Flags,
    objects::{
        job::Job,
        waiter::{JOBS_AS_WORKLOADS, WORKLOADS},
    },
    state::State,
};

/// Whether the workloads have to be read to decide on this finding. `check` also says what will become of a Job.
pub fn applies_to(finding: &Finding, context: &Context) -> bool {
    match finding.action.as_ref().and_then(Action::as_delete) {
        Some(delete) => {
            finding.reason == reason::FINISHED_WITHOUT_TTL
                && (delete.due <= context.now || context.mode() == Mode::Check)
        }
        None => {
            matches!(finding.reason, reason::AWAITED_BY_INIT_CONTAINER | reason::WORKLOADS_UNKNOWN)
        }
    }
}

/// The workloads to read live before a Job is deleted.
///
/// Other Jobs come from a watch alone. To list them again and again while they are deleted would take quadratic time.
pub fn evidence(namespace: &str) -> impl Iterator<Item = Source> + use<> {
    let namespace: Arc<str> = namespace.into();
    WORKLOADS.into_iter().map(move |resource| Source::in_namespace(resource, namespace.clone()))
}

/// Whether a list of workloads is still to come.
pub fn is_syncing(namespace: &str, flags: &Flags, context: &Context) -> bool {
    not_synced(namespace, flags, context).any(|(_, why)| why == NotSynced::Syncing)
}

pub fn require_no_waiter(
    object: &ObjectRef,
    job: &Job,
    flags: &Flags,
    state: &State,
    context: &Context,
) -> OrStays<()> {
    let unknown = |why: String| Finding::notice(object, reason::WORKLOADS_UNKNOWN, why).blocked().into();
    let mut waiters = Vec::new();
    for workload in state.waiters.near(object.namespace().unwrap_or_default()) {
        let containers = workload.value.as_ref().map_err(|why| {
            unknown(format!("kept, because {} may wait for it and does not parse: {why}", workload.object))
        })?;
        let containers = containers.iter().filter(|waiter| waiter.may_wait_for(object.name(), job.labels));
        waiters.extend(containers.map(|waiter| (&workload.object, &waiter.container)));
    }
    let neighbour = waiters.iter().find(|(workload, _)| workload.namespace() == object.namespace());
    if let Some((workload, container)) = neighbour.or(waiters.first()) {
        let why = format!(
            "the init container {container} of {workload} may wait for it, and no new pod would start without it"
        );
        if neighbour.is_some() {
            return Err(fine(object, reason::AWAITED_BY_INIT_CONTAINER, &why).logged().into());
        }
        let why = format!("{why}; job-ttl-ctl would delete it, because it reads only the Job's own namespace");
        return Err(Finding::warning(object, reason::AWAITED_BY_INIT_CONTAINER, why).into());
    }
    let failure =
        not_synced(object.namespace().unwrap_or_default(), flags, context).find_map(|(source, why)| match why {
            NotSynced::Failing(error) if !flags.only_reports => Some(format!(
                "kept until {} can be read, because one of them may wait for it: {error}",
                source.resource()
            )),
            _ => None,
        });
    failure.map_or(Ok(()), |why| Err(unknown(why)))
}

fn not_synced<'a>(
    namespace: &str,
    flags: &Flags,
    context: &Context<'a>,
) -> impl Iterator<Item = (Source, NotSynced<'a>)> {
    let jobs = (!flags.selector.is_empty()).then(|| Source::in_namespace(JOBS_AS_WORKLOADS, namespace));
    evidence(namespace)
        .chain(jobs)
        .filter_map(|source| context.require(&source, IfAbsent::Empty).err().map(|why| (source, why)))
}
