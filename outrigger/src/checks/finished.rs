//! A healthy cluster has finished Jobs and pods. They are a warning only if they pile up, or if their deletion fails.

use std::{collections::BTreeMap, time::Duration};

use jiff::Timestamp;
use job_ttl_ctl::{Flags, reason};
use outrigger_common::{Due, Finding, Report, Severity, duration};

use crate::installed::{Install, Installs};

const MOST_DUE_IN_A_NAMESPACE: usize = 100;
/// How late a controller that works can be, apart from its bulk delay.
const LONGEST_LAG: Duration = Duration::from_mins(5);

pub fn set_severities(Report { findings, now, .. }: &mut Report, installs: &Installs<Flags>) {
    let is_finished =
        |finding: &&mut Finding<()>| matches!(finding.reason, reason::FINISHED_WITHOUT_TTL | reason::FINISHED_POD);
    let mut due = BTreeMap::<_, Vec<_>>::new();
    for finding in findings.iter_mut().filter(is_finished) {
        finding.severity = Severity::Info;
        if let Due::Expiry(time) = finding.due
            && time <= *now
        {
            due.entry(finding.object.key().namespace.clone()).or_default().push((time, finding));
        }
    }
    for in_namespace in due.into_values() {
        let count = in_namespace.len();
        for (time, finding) in in_namespace {
            let why = if count > MOST_DUE_IN_A_NAMESPACE {
                format!("{count} Jobs and pods are due in this namespace")
            } else if installs.found.iter().filter_map(|it| deadline(it, finding, time)).any(|deadline| deadline < *now)
            {
                "job-ttl-ctl should have deleted it by now".to_owned()
            } else {
                continue;
            };
            (finding.severity, finding.message) = (Severity::Warning, format!("{}; {why}", finding.message));
        }
    }
}

/// When `install` has deleted what is due at `due`, if it works. `None` if that is not its job.
fn deadline(install: &Install<Flags>, finding: &Finding<()>, due: Timestamp) -> Option<Timestamp> {
    let flags = &install.flags;
    let is_its_job = install.is_always_at_work
        && flags.namespaces.includes(finding.object.namespace()?)
        && (finding.reason == reason::FINISHED_WITHOUT_TTL || flags.keep_pods.is_some());
    let start = install.created.map_or(due, |created| created.max(due));
    is_its_job.then(|| duration::later(start, flags.bulk_delay.saturating_add(LONGEST_LAG)))
}
