//! Runs finalizer-guard's plans, which find objects that wait for an uninstalled operator. `stuck` adds the objects
//! that no guard covers.

use finalizer_guard::{Files, Flags, Guards, Reason};
use outrigger_common::{Fatal, Finding, check};

use super::{Rules, Run, Subject, installs::Judged};
use crate::{
    fix::Fix,
    installed::Installs,
    report::Severity::{self, Error, Info, Warning},
};

/// An operator that seems to be uninstalled may run in a namespace that a snapshot lacks, so this check needs the whole
/// cluster.
pub const RULES: Rules =
    Rules { installed_with: Some("finalizerguards.outrigger.dev"), has_leftovers: true, per_namespace: &[], assess };

pub async fn judge(run: &Run<'_>, installs: Installs<Flags>) -> Result<Judged, Fatal> {
    // The files of `-f` are in the controller's pod.
    let flags = installs
        .found
        .first()
        .map(|install| Flags { files: Files::default(), ..install.flags.clone() })
        .unwrap_or_default();
    let namespaces = flags.namespaces.only.iter().map(|namespace| format!("--namespace={namespace}"));
    let words =
        namespaces.chain(flags.ignore_workload.iter().map(|name| format!("--ignore-workload={name}"))).collect();
    Ok(Judged::by_first(check(&Guards::new(&flags)?, run.connection, run.now).await, installs, words))
}

pub fn is_failed_read(finding: &Finding<()>) -> bool {
    matches!(Reason::parse(finding.reason), Some(Reason::MissingRight | Reason::ApiFailing))
}

fn assess(subject @ Subject { finding, commands, .. }: &Subject) -> Option<(Severity, Fix)> {
    let run = |advice| subject.run_once("finalizer-guard", advice);
    let edit = |advice| commands.kubectl(advice, "edit", &[]);
    let guards = |advice| commands.run(advice, &["kubectl", "get", "finalizerguards.outrigger.dev", "-o", "wide"]);
    let if_stuck = if finding.object.is_terminating() { Error } else { Warning };
    Some(match Reason::parse(finding.reason)? {
        Reason::OperatorGone | Reason::CrdDeleted => (if_stuck, run("Remove the finalizers that the guards list.")),
        Reason::Stuck => (Error, guards("Fix the problem with the guard that the message names.")),
        Reason::HoldMissing => (Warning, run("Add finalizer-guard's finalizer to the operator's workload.")),
        Reason::HoldUnneeded => (Info, run("Remove finalizer-guard's finalizer from the operator's workload.")),
        Reason::HoldOver | Reason::HoldStale => {
            (if_stuck, run("Remove finalizer-guard's finalizer from the operator's workload."))
        }
        Reason::Unarmed => (Warning, edit("Correct spec.operators, install the operator, or set assumeInstalled.")),
        Reason::InvalidSpec => (Error, edit("Correct the field that the message names.")),
        Reason::FinalizerPutBack | Reason::OperatorMoved | Reason::SimilarName => {
            (Error, edit("The operator may still run. Name its real workload in spec.operators."))
        }
        Reason::MissingRight => (Error, Fix::advice("Grant finalizer-guard's ServiceAccount the rule in the message.")),
        Reason::WebhookFailing => {
            (Error, Fix::advice("Restore the server of the webhook that the message names, or remove the webhook."))
        }
        Reason::WriteRefused => (Error, Fix::advice("Exempt finalizer-guard from the policy that refuses its write.")),
        Reason::ApiFailing => {
            let advice = "Look for an APIService that is not available, or a CRD that serves no version.";
            (Error, commands.run(advice, &["kubectl", "get", "apiservices"]))
        }
        Reason::GuardUnreadable => (Error, guards("Correct or delete the guard that the message names.")),
        Reason::NamespaceMissing => (
            Error,
            Fix::advice("Create the namespace that the message names, and delete it once its objects are gone."),
        ),
        Reason::Guarded
        | Reason::NotDeleted
        | Reason::Held
        | Reason::Guarding
        | Reason::Waiting
        | Reason::Releasing
        | Reason::Released
        | Reason::NotInstalled
        | Reason::Matched
        | Reason::NothingMatched
        | Reason::OutOfScope
        | Reason::NoSuchNamespace
        | Reason::StillTerminating
        | Reason::HoldEnabled
        | Reason::Status
        | Reason::Summary => return None,
    })
}
