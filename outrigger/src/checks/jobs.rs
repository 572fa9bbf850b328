//! job-ttl-ctl: finished Jobs and pods that nothing will remove, and Jobs that don't finish.

use std::time::Duration;

use job_ttl_ctl::{Flags, JobTtl, Reason, Retention};
use outrigger_common::{FailedWatch, Finding, Level, Namespaces, check};

use super::{
    Rules, Run, Subject,
    installs::{self, Judged},
    protections,
};
use crate::{
    fix::Fix,
    installed::Installs,
    report::Severity::{self, Error, Info, Warning},
    tree::full_label,
};

pub const RULES: Rules = Rules { installed_with: None, has_leftovers: false, per_namespace: &["jobs.batch"], assess };

pub const NOTE: &str = "The jobs check adds --stalled-after=1h and --keep-pods=24h, unless job-ttl-ctl sets them.";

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
    let reason = Reason::parse(left_alone.reason);
    matches!(reason, Some(Reason::AwaitedByInitContainer | Reason::FinishedWithoutTtl | Reason::FinishedPod))
}

/// Pods can be findings themselves, so they are missed even where there is no Job.
pub fn is_pods(watch: &FailedWatch) -> bool {
    watch.source.resource().kind == "Pod"
}

fn assess(Subject { finding, is_due, commands, namespaces, judged, .. }: &Subject) -> Option<(Severity, Fix)> {
    let keep = |advice| commands.kubectl(advice, "annotate", &["--overwrite", "outrigger.dev/keep-for=forever"]);
    let selector = format!("--selector=job-name={}", finding.object.name());
    let describe_pods = |advice| commands.in_namespace(advice, &["kubectl", "describe", "pods", &selector]);
    let is_left_alone = finding.level == Level::Fine;
    Some(match Reason::parse(finding.reason)? {
        Reason::AwaitedByInitContainer if is_left_alone => {
            (Info, keep("job-ttl-ctl keeps the Job while the workload exists. To keep it in any case, annotate it."))
        }
        Reason::AwaitedByInitContainer => (Warning, keep("Keep the Job for as long as the workload waits for it.")),
        Reason::FinishedWithoutTtl | Reason::FinishedPod if is_left_alone => {
            (Info, Fix::advice("If job-ttl-ctl should delete it, change its labels or that selector."))
        }
        Reason::FinishedWithoutTtl | Reason::FinishedPod if finding.action.is_none() => {
            (Warning, Fix::advice("Before you delete it, check again with what could not be read."))
        }
        Reason::FinishedWithoutTtl if *is_due => {
            let advice = match judged.install_for(&finding.object) {
                Some(workload) => {
                    format!("Delete it, or read the log of {} to see why that has not.", full_label(workload))
                }
                None => "Delete it, or deploy job-ttl-ctl with the all-jobs component to remove all such Jobs. \
                         Without that component, it removes only Jobs labelled outrigger.dev/cleanup=true."
                    .to_owned(),
            };
            let caveat =
                " Not every namespace was checked, so first make sure that no workload in another one waits for it.";
            (Warning, commands.kubectl(&(advice + if namespaces.is_all() { "" } else { caveat }), "delete", &[]))
        }
        Reason::FinishedWithoutTtl => (Info, Fix::advice("Nothing yet. job-ttl-ctl would delete it when it is due.")),
        Reason::FinishedPod if *is_due => {
            let advice = "Delete it, or run job-ttl-ctl with --keep-pods to remove all such pods.";
            (Warning, commands.kubectl(advice, "delete", &[]))
        }
        Reason::FinishedPod => {
            (Info, Fix::advice("Nothing yet. With --keep-pods, job-ttl-ctl would delete it when it is due."))
        }
        Reason::Stalled => (Info, describe_pods("If it should have finished by now, look at its pods.")),
        Reason::StalledImagePull => {
            (Error, describe_pods("Push the image or fix the pull secret. For another image, create the Job again."))
        }
        Reason::StalledContainerConfig => (Error, describe_pods("Create or correct what the message names.")),
        Reason::StalledUnschedulable => {
            (Error, describe_pods("Add a node that fits, or create the Job again with other requests or tolerations."))
        }
        Reason::StalledPodRefused => {
            let advice = "Fix what refuses its pods, such as a quota or a missing ServiceAccount. The Job then retries by itself.";
            (Error, commands.kubectl(advice, "describe", &[]))
        }
        Reason::StalledSidecar => {
            let advice = "If that container is a sidecar, create the Job again with it in initContainers and restartPolicy: Always.";
            (Warning, describe_pods(advice))
        }
        Reason::CronJobBlocked => {
            let advice = "See the finding for that Job, or delete it. To have future runs time out, set activeDeadlineSeconds in the jobTemplate.";
            (Error, commands.kubectl(advice, "edit", &[]))
        }
        Reason::BulkDeleteDelayed => {
            (Warning, Fix::advice("If the change that made these Jobs due is a mistake, undo it."))
        }
        Reason::InvalidKeepFor => {
            let advice =
                "Write a duration with a unit, such as 30d, or forever. This keeps everything until you decide.";
            (Warning, keep(advice))
        }
        Reason::UnknownKey => {
            (Warning, commands.kubectl("Rename, move or remove the key that the message names.", "edit", &[]))
        }
        Reason::MisspeltExclusion => (Warning, Fix::advice("Correct or remove job-ttl-ctl's --exclude-namespace.")),
        Reason::NamespaceUnknown => {
            (Info, Fix::advice("Check again with its Namespace, which may say how long to keep it."))
        }
        Reason::WorkloadsUnknown => (Warning, Fix::advice("Correct the workload that the message names.")),
        Reason::Excluded
        | Reason::HasTtl
        | Reason::Managed
        | Reason::MaybeManaged
        | Reason::NotFinished
        | Reason::Suspended
        | Reason::Terminating
        | Reason::NoFinishTime
        | Reason::KeptForever
        | Reason::KeptLast
        | Reason::Deleted => return None,
    })
}
