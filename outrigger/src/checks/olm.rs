//! olm-csv-ctl: Subscriptions that are stuck. One that is stuck blocks every upgrade in its namespace.

use olm_csv_ctl::{Flags, OlmCsv, Reason};
use outrigger_common::Namespaces;

use super::{Options, Rules, Subject};
use crate::{
    fix::Fix,
    report::Severity::{self, Error, Info, Warning},
};

const SUBSCRIPTIONS: &str = "subscriptions.operators.coreos.com";
const CSVS: &str = "clusterserviceversions.operators.coreos.com";

pub const RULES: Rules =
    Rules { installed_with: Some(SUBSCRIPTIONS), has_leftovers: false, per_namespace: &[SUBSCRIPTIONS, CSVS], assess };

pub fn controller(namespaces: Namespaces, options: &Options) -> OlmCsv {
    OlmCsv::new(Flags { namespaces, backup_namespace: options.backup_namespace.clone(), ..Flags::default() })
}

fn assess(subject @ Subject { finding, commands, options, .. }: &Subject) -> Option<(Severity, Fix)> {
    let repair =
        |advice, flags: &[&str]| commands.in_namespace(advice, &[&["olm-csv-ctl", "run", "--once"], flags].concat());
    let relink = |advice| repair(advice, &["--remedy=relink"]);
    let describe = |advice, resource| commands.in_namespace(advice, &["kubectl", "describe", resource]);
    let list = |advice, resource| commands.in_namespace(advice, &["kubectl", "get", resource]);
    Some(match Reason::parse(finding.reason)? {
        Reason::LinkLost | Reason::RelinkNotAllowed => (Error, relink("Restore the link. The operator keeps running.")),
        Reason::StaleCondition => (Error, relink("Make OLM resolve again, which clears the condition.")),
        Reason::OrphanedCsv | Reason::DeleteNotAllowed => {
            let home = options.backup_namespace.as_ref().map(|home| format!("--backup-namespace={home}"));
            (Error, repair("Save the CSV and delete it, so that OLM reinstalls it.", home.as_deref().as_slice()))
        }
        Reason::AwaitingReinstall if finding.action.is_some() => (Warning, relink("Make OLM resolve again.")),
        Reason::AwaitingReinstall => (Info, list("Wait until the CSV is back and has Succeeded.", CSVS)),
        Reason::AwaitingResolution => {
            (Warning, Fix::advice("If the condition stays, read the log of OLM's catalog-operator."))
        }
        Reason::ReinstallFailed => {
            (Error, describe("Resolve the cause, or restore the CSV as the message says.", CSVS))
        }
        Reason::CsvUnhealthy | Reason::CsvUnsettled | Reason::DeleteBudgetSpent => {
            (Error, describe("Resolve what the CSV's status reports.", CSVS))
        }
        Reason::UpgradeWedged => (
            Error,
            describe("Resolve what the new CSV's status reports. Keep the old CSV, which may be all that runs.", CSVS),
        ),
        Reason::CsvTerminating => (Error, describe("See the CSV's finalizers, and whether olm-operator runs.", CSVS)),
        Reason::HandInstalledCsv => (Error, list("Remove that CSV, or the Subscription that clashes with it.", CSVS)),
        Reason::SeveralCsvs => (Error, list("See which CSV runs before you delete the other.", CSVS)),
        Reason::DuplicateSubscriptions => (Error, list("Keep one Subscription for each package.", SUBSCRIPTIONS)),
        Reason::OtherCsvOnItsWay => {
            (Error, list("Approve the InstallPlan of the CSV that is on its way.", "installplans.operators.coreos.com"))
        }
        Reason::InstallFailed => {
            (Error, describe("Resolve the failed install first. Do not delete its InstallPlan.", SUBSCRIPTIONS))
        }
        Reason::NotOneOperatorGroup => {
            (Error, list("Leave exactly one OperatorGroup in the namespace.", "operatorgroups.operators.coreos.com"))
        }
        Reason::CatalogNotReady => {
            let words = ["kubectl", "describe", "catalogsources.operators.coreos.com", "-A"];
            (Error, commands.run("Restore the CatalogSource that the message names.", &words))
        }
        Reason::RelinkOverwritten => {
            let advice = "Find the other field manager that writes the status.";
            (Error, commands.kubectl(advice, "get", &["-o", "yaml", "--show-managed-fields"]))
        }
        Reason::InstalledCsvGone
        | Reason::ManualApproval
        | Reason::VersionWouldChange
        | Reason::ServesApi
        | Reason::CatalogUnknown
        | Reason::BackupsUnknown
        | Reason::InstallPlansUnknown
        | Reason::OperatorGroupsUnknown => {
            (Error, relink("Deleting the CSV is not known to be safe, so restore the link."))
        }
        Reason::RepairRefused | Reason::NamespaceBlocked | Reason::UnreadableNeighbour => {
            (Error, Fix::advice("Resolve what the message names first, and check again."))
        }
        Reason::Unreadable => subject.unreadable(),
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
    })
}
