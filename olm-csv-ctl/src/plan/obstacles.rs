//! OLM resolves a namespace as a whole, so it can't reinstall a CSV while anything else there is unsatisfiable.

use outrigger_common::ObjectRef;

use super::{Finding, Reason};

/// Another finding in the namespace that holds a delete back.
pub struct Obstacle {
    pub object: ObjectRef,
    pub reason: Reason,
    pub until: Until,
}

/// How long a finding keeps OLM from resolving, shortest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Until {
    OurRelink,
    CsvIsGone,
    InstallEnds,
    SomeoneFixesIt,
}

/// The obstacle among `findings` that lasts longest.
pub fn longest(findings: &[Finding]) -> Option<Obstacle> {
    let obstacles = findings.iter().filter_map(|finding| {
        // Only `common` could supply a reason that is not ours, and it does so for what it can't read.
        let reason = Reason::parse(finding.reason).unwrap_or(Reason::Unreadable);
        Some(Obstacle { object: finding.object.clone(), reason, until: holds_deletes(reason)? })
    });
    obstacles.rev().max_by_key(|obstacle| obstacle.until)
}

/// There is no wildcard here, so a new reason does not compile until someone has decided this for it.
fn holds_deletes(reason: Reason) -> Option<Until> {
    match reason {
        Reason::LinkLost => Some(Until::OurRelink),
        Reason::CsvTerminating => Some(Until::CsvIsGone),
        Reason::Upgrading | Reason::Installing => Some(Until::InstallEnds),
        Reason::UpgradeWedged
        | Reason::HandInstalledCsv
        | Reason::DuplicateSubscriptions
        | Reason::SeveralCsvs
        | Reason::OtherCsvOnItsWay
        | Reason::CsvUnsettled
        | Reason::RelinkOverwritten
        | Reason::RepairRefused
        | Reason::Unreadable
        | Reason::UnreadableNeighbour
        | Reason::RelinkNotAllowed
        | Reason::ReinstallFailed
        | Reason::ServesApi
        | Reason::InstallFailed
        | Reason::InstallPlansUnknown
        | Reason::NotOneOperatorGroup
        | Reason::OperatorGroupsUnknown
        | Reason::InstalledCsvGone
        | Reason::ManualApproval
        | Reason::VersionWouldChange
        | Reason::CatalogNotReady
        | Reason::CatalogUnknown
        | Reason::BackupsUnknown
        | Reason::DeleteBudgetSpent
        | Reason::NamespaceBlocked => Some(Until::SomeoneFixesIt),
        // Another delete is no obstacle, or two broken orphans would wait for each other forever.
        Reason::OrphanedCsv
        | Reason::AwaitingReinstall
        | Reason::StaleCondition
        | Reason::AwaitingResolution
        | Reason::SurplusBackup
        | Reason::NotStuck
        | Reason::NotAtFault
        | Reason::OtherFailure
        | Reason::Terminating
        | Reason::NoSubscription
        | Reason::Resting
        | Reason::Syncing
        | Reason::RecordReinstall
        | Reason::CsvUnhealthy
        | Reason::DeleteNotAllowed => None,
    }
}
