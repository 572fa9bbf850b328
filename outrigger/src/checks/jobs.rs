//! job-ttl-ctl: finished Jobs and pods that nothing will remove, and Jobs that don't finish.

use std::time::Duration;

use job_ttl_ctl::{Flags, JobTtl, Retention, reason};
use outrigger_common::{Command, FailedWatch, Finding, Fix, Level, Namespaces, Severity, check, kinds};

use super::{
    Rules, Run, Subject, finished,
    installs::{self, Judged},
    protections,
};
use crate::{fix, installed::Installs, label::full_label};

pub const RULES: Rules = Rules { installed_with: None, has_leftovers: false, per_namespace: &["jobs.batch"], assess };

pub async fn judge(run: &Run<'_>, mut installs: Installs<Flags>) -> Judged {
    let mut judged = judge_selected(run, &installs).await;
    if installs.found.iter().any(|install| !install.flags.selector.is_empty()) {
        installs.found.iter_mut().for_each(|install| install.flags.selector.clear());
        let mut all = judge_selected(run, &installs).await.report;
        let selected = installs::action_times(&judged.report);
        // A Job outside the selector can still stall, but the selector may be there to protect it.
        for mut finding in all.findings.extract_if(.., |finding| finding.action.is_some()) {
            let Some(workload) = judged.install_for(&finding.object) else { continue };
            finding.message =
                format!("it has finished, and the selector of {} does not match it", full_label(workload));
            (finding.level, finding.action) = (Level::Fine, None);
            all.left_alone.push(finding);
        }
        installs::overlay(&mut judged.report, all, |object| !selected.contains_key(&installs::id(object)));
    }
    finished::set_severities(&mut judged.report, &installs);
    protections::withhold_deletes(&mut judged, run).await;
    judged
}

async fn judge_selected(run: &Run<'_>, installs: &Installs<Flags>) -> Judged {
    let check = async |mut flags: Flags, namespaces: Namespaces| {
        (flags.namespaces, flags.only_reports) = (namespaces, true);
        flags.stalled_after.get_or_insert(Duration::from_hours(1));
        flags.keep_pods.get_or_insert(Retention::For(Duration::from_hours(24)));
        check(&JobTtl::new(flags), run.connection, run.now).await
    };
    Judged::by_namespace(installs, |flags| &flags.namespaces, &run.namespaces, check).await
}

/// These finished objects stay for good, so the report mentions them.
pub fn is_worth_showing(left_alone: &Finding<()>) -> bool {
    matches!(left_alone.reason, reason::AWAITED_BY_INIT_CONTAINER | reason::FINISHED_WITHOUT_TTL | reason::FINISHED_POD)
}

/// Pods and CronJobs can be findings themselves, so they are missed even where there is no Job.
pub fn has_own_findings(watch: &FailedWatch) -> bool {
    [kinds::PODS, kinds::CRON_JOBS].iter().any(|kind| kind.is(watch.source.resource()))
}

fn assess(subject @ Subject { finding, .. }: &Subject) -> Option<(Severity, Fix)> {
    let (object, fix) = (&finding.object, finding.reason.fix());
    let keep = Command::on("annotate", object).args(&["--overwrite", "outrigger.dev/keep-for=forever"]);
    let undo = "To undo that, remove the annotation.";
    let fix = match finding.reason {
        reason::FINISHED_WITHOUT_TTL | reason::FINISHED_POD => return Some(assess_finished(subject)),
        reason::AWAITED_BY_INIT_CONTAINER if finding.level == Level::Fine => {
            let advice = "job-ttl-ctl keeps the Job while the workload exists. To keep it in any case, annotate it.";
            return Some((Severity::Info, Fix::new(advice).run(keep).caution(undo)));
        }
        reason::AWAITED_BY_INIT_CONTAINER | reason::INVALID_KEEP_FOR => fix.run(keep).caution(undo),
        reason::CRON_JOB_BLOCKED | reason::UNKNOWN_KEY => fix.run(Command::on("edit", object)),
        reason::STALLED_POD_REFUSED | reason::QUEUED | reason::CRON_JOB_MISSED_SCHEDULE => {
            fix.inspect(Command::on("describe", object))
        }
        reason::STALLED_COMPLETION => fix.inspect(fix::outrigger("why").object(object).args(&["--probe"])),
        stall if reason::STALLS.contains(&stall) => {
            let selector = format!("--selector=job-name={}", object.name());
            fix.inspect(Command::kubectl(&["describe", "pods", &selector]).in_namespace(object.namespace()))
        }
        _ => return None,
    };
    Some((finding.severity, fix))
}

fn assess_finished(Subject { finding, is_due, namespaces, judged }: &Subject) -> (Severity, Fix) {
    let is_job = finding.reason == reason::FINISHED_WITHOUT_TTL;
    if finding.level == Level::Fine {
        return (Severity::Info, Fix::new("If job-ttl-ctl should delete it, change its labels or that selector."));
    }
    if finding.action.is_none() {
        return (finding.severity, Fix::new("Before you delete it, check again with what could not be read."));
    }
    if !is_due {
        let flag = if is_job { "" } else { "With --keep-pods, " };
        return (Severity::Info, Fix::new(format!("Nothing yet. {flag}job-ttl-ctl would delete it when it is due.")));
    }
    let mut fix = match judged.install_for(&finding.object).filter(|_| is_job) {
        Some(workload) => {
            Fix::new(format!("Delete it, or read the log of {} to see why that has not.", full_label(workload)))
        }
        None => finding.reason.fix(),
    };
    if is_job && !namespaces.is_all() {
        fix = fix.caution(
            "Not every namespace was checked, so first make sure that no workload in another one waits for it.",
        );
    }
    (finding.severity, fix.run(Command::on("delete", &finding.object)))
}
