//! What we watch. Other kinds than Jobs and Namespaces are watched only where a flag or a Job calls for them.

use outrigger_common::{Change, Resource, Source, Watch, kinds};

use crate::{
    flags::Flags,
    objects::{
        cronjob::{CRON_JOBS, RawCronJob},
        job::{JOBS, RawJob},
        namespace::{Namespace, namespace_source},
        obstacle::FailedCreate,
        pod::{PODS, RawPod},
        sources,
        waiter::{JOBS_AS_WORKLOADS, RawWorkload, WORKLOADS},
    },
    state::{
        demand::Demand,
        stalls::{ByNamespace, Stalls},
    },
};

/// With stalled Jobs in more namespaces than this, one watch of the cluster costs less than one of each.
const MOST_NAMESPACES: usize = 20;

/// The consequence of a failed watch of workloads.
pub const WITHOUT_WORKLOADS: &str = "it is unknown whether an init container waits for a Job";

pub enum Event {
    Job(Change<RawJob>),
    Namespace(Change<Namespace>),
    FinishedPod(Change<RawPod>),
    JobPod(Change<RawPod>),
    Refusal(Change<FailedCreate>),
    CronJob(Change<RawCronJob>),
    Workload(Change<RawWorkload>),
}

pub fn jobs(flags: &Flags) -> impl Iterator<Item = Watch<Event>> {
    in_scope(flags, &JOBS).map(|jobs| Watch::new(jobs, Event::Job))
}

pub fn namespaces(flags: &Flags) -> impl Iterator<Item = Watch<Event>> {
    let every =
        flags.namespaces.is_all().then(|| Watch::new(Source::all(kinds::NAMESPACES.metadata_only()), Event::Namespace));
    let named = flags.namespaces.only.iter().map(|name| Watch::new(namespace_source(name), Event::Namespace));
    let named = named.map(|watch| watch.optional().or_else("its Jobs are kept"));
    every.into_iter().chain(named)
}

pub fn finished_pods(flags: &Flags) -> impl Iterator<Item = Watch<Event>> {
    let sources = flags.keep_pods.into_iter().flat_map(|_| in_scope(flags, &PODS));
    let watches = sources.map(|pods| Watch::new(pods.with_fields(sources::FINISHED), Event::FinishedPod));
    watches.map(
        |watch| {
            if flags.only_reports { watch.optional().or_else("finished pods are not reported") } else { watch }
        },
    )
}

pub fn for_stalls(flags: &Flags, stalls: &Stalls) -> Vec<Watch<Event>> {
    let mut watches = Vec::new();
    for namespace in places(flags, &stalls.jobs) {
        let no_cause = "a stalled Job may be reported without its cause";
        watches.push(Watch::new(sources::job_pods(namespace), Event::JobPod).optional().or_else(no_cause));
        watches.push(Watch::new(sources::refusals(namespace), Event::Refusal).optional().or_else(no_cause));
    }
    for source in flags.stalled_after.iter().flat_map(|_| flags.namespaces.sources(&CRON_JOBS)) {
        watches.push(Watch::new(source, Event::CronJob).optional().or_else("CronJobs are not reported"));
    }
    watches
}

/// Without a selector, the watch of Jobs already shows those that wait for another.
pub fn workloads(flags: &Flags, demand: &Demand) -> Vec<Watch<Event>> {
    let is_everywhere = demand.namespaces().next().is_some()
        && (flags.only_reports || demand.is_widespread() && flags.namespaces.is_all());
    let sources = |resource: Resource| {
        if is_everywhere {
            return flags.namespaces.sources(&resource);
        }
        demand.namespaces().map(|namespace| Source::in_namespace(resource.clone(), namespace.clone())).collect()
    };
    let resources = WORKLOADS.into_iter().chain((!flags.selector.is_empty()).then_some(JOBS_AS_WORKLOADS));
    resources
        .flat_map(sources)
        .map(|source| Watch::new(source, Event::Workload).optional().or_else(WITHOUT_WORKLOADS))
        .collect()
}

fn in_scope(flags: &Flags, resource: &Resource) -> impl Iterator<Item = Source> + use<> {
    let selector = flags.selector();
    flags.namespaces.sources(resource).into_iter().map(move |source| match &selector {
        Some(selector) => source.labelled(selector.as_str()),
        None => source,
    })
}

fn places<'a>(flags: &Flags, jobs: &'a ByNamespace) -> Vec<Option<&'a str>> {
    if flags.namespaces.is_all() && jobs.namespaces().len() > MOST_NAMESPACES {
        return vec![None];
    }
    jobs.namespaces().map(|namespace| Some(&**namespace)).collect()
}
