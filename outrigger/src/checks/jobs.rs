//! job-ttl-ctl: finished Jobs that nothing will remove.

use job_ttl_ctl::{Flags, JobTtl, Reason};
use outrigger_common::Namespaces;

use super::{Rules, Subject};
use crate::{
    fix::Fix,
    report::Severity::{self, Info, Warning},
};

pub const RULES: Rules = Rules { installed_with: None, has_leftovers: false, per_namespace: &["jobs.batch"], assess };

pub fn controller(namespaces: Namespaces) -> JobTtl {
    let mut flags = Flags::default();
    flags.namespaces = namespaces;
    JobTtl::new(flags)
}

fn assess(Subject { finding, is_due, commands, .. }: &Subject) -> Option<(Severity, Fix)> {
    Some(match Reason::parse(finding.reason)? {
        Reason::FinishedWithoutTtl if *is_due => {
            (Warning, commands.kubectl("Delete it, or deploy job-ttl-ctl to remove all such Jobs.", "delete", &[]))
        }
        Reason::FinishedWithoutTtl => (Info, Fix::advice("Nothing yet. job-ttl-ctl would delete it when it is due.")),
        Reason::BulkDeleteDelayed => {
            (Warning, Fix::advice("If the change that made these Jobs due is a mistake, undo it."))
        }
        Reason::InvalidKeepFor => {
            let advice =
                "Write a duration with a unit, such as 30d, or forever. This keeps everything until you decide.";
            (Warning, commands.kubectl(advice, "annotate", &["--overwrite", "outrigger.dev/keep-for=forever"]))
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
        | Reason::KeptForever => return None,
    })
}
