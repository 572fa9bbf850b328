//! job-ttl-ctl: finished Jobs and pods that nothing will remove, and Jobs that don't finish.

use std::time::Duration;

use jiff::Timestamp;
use job_ttl_ctl::{Flags, JobTtl, Reason, Retention};
use outrigger_common::{Connection, FailedWatch, Namespaces, Report, check};

use super::{Rules, Subject, awaited};
use crate::{
    fix::Fix,
    report::Severity::{self, Error, Info, Warning},
};

pub const RULES: Rules = Rules { installed_with: None, has_leftovers: false, per_namespace: &["jobs.batch"], assess };

pub const NOTE: &str = "The jobs check adds --stalled-after=1h and --keep-pods=24h.";

pub async fn report(namespaces: Namespaces, connection: &Connection, now: Option<Timestamp>) -> Report {
    let mut flags = Flags::default();
    flags.namespaces = namespaces.clone();
    flags.stalled_after = Some(Duration::from_hours(1));
    flags.keep_pods = Some(Retention::For(Duration::from_hours(24)));
    flags.pods_are_optional = true;
    let mut report = check(&JobTtl::new(flags), connection, now).await;
    awaited::warn(&mut report, namespaces, connection).await;
    report
}

/// Pods can be findings themselves, so they are missed even where there is no Job.
pub fn is_pods(watch: &FailedWatch) -> bool {
    watch.source.resource().kind == "Pod"
}

fn assess(Subject { finding, is_due, commands, namespaces, .. }: &Subject) -> Option<(Severity, Fix)> {
    let keep = |advice| commands.kubectl(advice, "annotate", &["--overwrite", "outrigger.dev/keep-for=forever"]);
    let selector = format!("--selector=job-name={}", finding.object.name());
    let describe_pods = |advice| commands.in_namespace(advice, &["kubectl", "describe", "pods", &selector]);
    if finding.reason == awaited::REASON {
        return Some((Warning, keep("Keep the Job for as long as the workload waits for it.")));
    }
    Some(match Reason::parse(finding.reason)? {
        Reason::FinishedWithoutTtl if *is_due => {
            let caveat = if namespaces.is_all() { "" } else { awaited::NOT_EVERYWHERE };
            let advice = format!(
                "Delete it, or deploy job-ttl-ctl with the all-jobs component to remove all such Jobs. \
                 Without that component, it removes only Jobs labelled outrigger.dev/cleanup=true.{caveat}"
            );
            (Warning, commands.kubectl(&advice, "delete", &[]))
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
