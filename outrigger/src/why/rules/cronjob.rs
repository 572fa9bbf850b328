//! Why a CronJob's runs do not finish. `checked` adds a missed schedule or a pile of runs, from job-ttl-ctl.

use jiff::Timestamp;
use outrigger_common::{
    Command, Diagnosis, Fix, Source,
    kinds::{JOBS, or_default},
};
use serde::Deserialize;

use super::{
    fine,
    job::{self, Job},
    reason, workload,
};
use crate::{deletion::undecided::unknown, lookup::Lookup, reader::Object};

#[derive(Deserialize)]
pub struct CronJob {
    #[serde(default)]
    spec: Spec,
    #[serde(default, deserialize_with = "or_default")]
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    suspend: bool,
    concurrency_policy: String,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Status {
    last_schedule_time: Option<Timestamp>,
}

pub async fn explain(lookup: &Lookup<'_>, cronjob: &Object<CronJob>) -> Diagnosis {
    let (id, last_run) = (&cronjob.id, cronjob.fields.status.last_schedule_time);
    let state = last_run.map_or("records no scheduled run".to_owned(), |time| {
        format!("last started a Job {} ago", lookup.reader.since(time))
    });
    let listing = lookup.listing::<Job>(Source::within(JOBS, id.namespace())).await;
    let mut runs: Vec<_> =
        listing.objects.iter().filter(|job| job.is_owned_by(id) && !job.id.is_terminating()).collect();
    runs.sort_by_key(|job| job.metadata.creation_timestamp);
    // Its runs have one template, so the oldest stands for the others.
    let unfinished = runs.iter().find(|job| !job.fields.has_finished());
    let failed = runs.iter().rfind(|job| job.fields.has_finished()).filter(|job| job.fields.has_failed());
    let mut causes = Vec::new();
    for run in unfinished.into_iter().chain(failed) {
        let is_awaited = cronjob.fields.spec.concurrency_policy == "Forbid";
        causes.extend(Some(job::explain(lookup, run).await).filter(|it| is_awaited || reason::is_fault(it.reason)));
    }
    causes.extend(
        workload::failed_create(lookup, id, runs.last().and_then(|job| job.metadata.creation_timestamp).max(last_run))
            .await,
    );
    let state = if cronjob.fields.spec.suspend { format!("is suspended, and {state}") } else { state };
    if !causes.is_empty() {
        Diagnosis::waiting(id, state).because(causes)
    } else if cronjob.fields.spec.suspend {
        let fix = Fix::new("See who has suspended it. Once it is resumed, it may start the last run that it missed:");
        Diagnosis::new(id, reason::PAUSED, state).fix(fix.inspect(Command::on("describe", id)))
    } else if listing.error.is_some() {
        unknown(id, &format!("{state}, and its Jobs could not be listed"))
    } else {
        fine(id, state).evidence(["Its latest Jobs show no problem, and `check` reports no run as later than --stalled-after, by default an hour."])
    }
}
