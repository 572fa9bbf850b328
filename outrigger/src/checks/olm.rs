//! olm-csv-ctl: Subscriptions that are stuck. One that is stuck blocks every upgrade in its namespace.
//!
//! The controller's plan writes each fix, with the real names. This module adds the severity and the context.

use olm_csv_ctl::{Explanation, Flags, OlmCsv, Reason};
use outrigger_common::{FailedWatch, Finding as Planned, check};

use super::{Rules, Run, Subject, installs::Judged};
use crate::{
    fix::{Commands, Fix},
    installed::Installs,
    report::{
        Finding,
        Severity::{self, Error, Info, Warning},
    },
};

const SUBSCRIPTIONS: &str = "subscriptions.operators.coreos.com";
const CSVS: &str = "clusterserviceversions.operators.coreos.com";

pub(super) const RULES: Rules =
    Rules { installed_with: Some(SUBSCRIPTIONS), has_leftovers: false, per_namespace: &[SUBSCRIPTIONS, CSVS], assess };

pub(super) async fn judge(run: &Run<'_>, installs: &Installs<Flags>) -> Judged {
    let check = async |flags: Flags, namespaces| {
        let backup_namespace = run.options.backup_namespace.clone().or(flags.backup_namespace);
        check(&OlmCsv::new(Flags { namespaces, backup_namespace, ..flags }), run.connection, run.now).await
    };
    Judged::by_namespace(installs, |flags| &flags.namespaces, &run.namespaces, check).await
}

/// The controller leaves a pending approval alone, so that it changes no exit code. Here it is `info`.
pub fn is_worth_showing(left_alone: &Planned<()>) -> bool {
    left_alone.reason == Reason::ApprovalPending.as_str()
}

/// The backups matter only for a delete. Each of the other watches can reveal a fault that no other does.
pub fn only_serves_a_repair(watch: &FailedWatch) -> bool {
    watch.source.resource().plural == "configmaps"
}

/// Removes the commands from the message and the detail, because only those in `fix` have `--context`.
pub fn condense(finding: &mut Finding, commands: &Commands) {
    let mut explanation = Explanation::from_detail(&finding.detail);
    let planned = std::mem::take(&mut explanation.fix);
    finding.message = problem(&finding.message, &planned);
    explanation.fix.inspections = planned.inspections.iter().map(|command| commands.on_this_cluster(command)).collect();
    finding.detail = explanation.detail();
}

/// A message without its advice and its commands, which the controller includes for Events.
pub fn problem(message: &str, planned: &olm_csv_ctl::Fix) -> String {
    if planned.advice.is_empty() {
        return message.to_owned();
    }
    let message =
        planned.commands.iter().fold(message.to_owned(), |text, one| text.replace(&format!(" Run `{one}`"), ""));
    message.trim_end_matches('.').replacen(&format!(". {}", planned.advice.trim_end_matches('.')), "", 1)
}

pub fn fix(planned: &olm_csv_ctl::Fix, commands: &Commands) -> Fix {
    let steps = if planned.commands.is_empty() { &planned.inspections } else { &planned.commands };
    let steps: Vec<_> = steps.iter().map(|command| commands.on_this_cluster(command)).collect();
    let advice = [std::slice::from_ref(&planned.advice), &planned.cautions].concat().join(" ");
    Fix { advice, command: (!steps.is_empty()).then(|| steps.join(" && ")) }
}

fn assess(subject @ Subject { finding, commands, .. }: &Subject) -> Option<(Severity, Fix)> {
    let explanation = Explanation::from_detail(&finding.detail);
    let severity = match Reason::parse(finding.reason)? {
        Reason::Unreadable => return Some(subject.unreadable()),
        Reason::AwaitingReinstall if finding.action.is_some() => Warning,
        Reason::ApprovalPending | Reason::AwaitingReinstall => Info,
        // Every step of an ordinary upgrade leaves one behind.
        Reason::StaleCondition if explanation.grace_ends.is_some() => Info,
        // OLM clears such a condition by itself within 18 minutes.
        Reason::StaleCondition | Reason::AwaitingResolution => Warning,
        Reason::LinkLost
        | Reason::OrphanedCsv
        | Reason::Stalled
        | Reason::ResolutionFailed
        | Reason::UnpackStalled
        | Reason::BundleUnpackFailed
        | Reason::PackageNotFound
        | Reason::ChannelNotFound
        | Reason::StartingCsvNotFound
        | Reason::DependencyNotFound
        | Reason::InstallPlanFailed
        | Reason::InstallPlanMissing
        | Reason::GeneratedByMissingPlan
        | Reason::CsvMissing
        | Reason::RequirementsNotMet
        | Reason::UnsupportedInstallMode
        | Reason::CsvUnhealthy
        | Reason::ReinstallFailed
        | Reason::DeleteNotAllowed
        | Reason::RelinkNotAllowed
        | Reason::UpgradeWedged
        | Reason::HandInstalledCsv
        | Reason::DuplicateSubscriptions
        | Reason::SeveralCsvs
        | Reason::OtherCsvOnItsWay
        | Reason::CsvUnsettled
        | Reason::CsvTerminating
        | Reason::RelinkOverwritten
        | Reason::RepairRefused
        | Reason::UnreadableNeighbour
        | Reason::InstalledCsvGone
        | Reason::ManualApproval
        | Reason::VersionWouldChange
        | Reason::CatalogNotReady
        | Reason::CatalogUnknown
        | Reason::BackupsUnknown
        | Reason::ServesApi
        | Reason::InstallFailed
        | Reason::InstallPlansUnknown
        | Reason::NotOneOperatorGroup
        | Reason::ScopedOperatorGroup
        | Reason::OperatorGroupsUnknown
        | Reason::DeleteBudgetSpent
        | Reason::NamespaceBlocked => Error,
        Reason::SurplusBackup
        | Reason::RecordReinstall
        | Reason::NotStuck
        | Reason::NotAtFault
        | Reason::OtherFailure
        | Reason::Upgrading
        | Reason::Installing
        | Reason::Terminating
        | Reason::NoSubscription
        | Reason::Resting
        | Reason::Syncing => return None,
    };
    Some((severity, fix(&explanation.fix, commands)))
}
