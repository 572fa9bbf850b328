//! A healthy cluster has finished Jobs and pods. They are a warning only if they pile up, or if their deletion fails.

use std::{collections::BTreeMap, time::Duration};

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
            due.entry(finding.object.key().namespace.clone())
                .or_default()
                .push((duration::between(time, *now), finding));
        }
    }
    for in_namespace in due.into_values() {
        let count = in_namespace.len();
        for (overdue, finding) in in_namespace {
            let why = if count > MOST_DUE_IN_A_NAMESPACE {
                format!("{count} Jobs and pods are due in this namespace")
            } else if installs.found.iter().any(|install| should_have_deleted(install, finding, overdue)) {
                format!("job-ttl-ctl should have deleted it {} ago", duration::human(overdue))
            } else {
                continue;
            };
            (finding.severity, finding.message) = (Severity::Warning, format!("{}; {why}", finding.message));
        }
    }
}

fn should_have_deleted(install: &Install<Flags>, finding: &Finding<()>, overdue: Duration) -> bool {
    let flags = &install.flags;
    install.is_always_at_work
        && finding.object.namespace().is_some_and(|namespace| flags.namespaces.includes(namespace))
        && (finding.reason == reason::FINISHED_WITHOUT_TTL || flags.keep_pods.is_some())
        && overdue > flags.bulk_delay.saturating_add(LONGEST_LAG)
}
