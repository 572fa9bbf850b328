//! The reason of every finding.

outrigger_common::reasons! {
    /// Users match on these spellings. docs/olm-csv-ctl.md explains each.
    pub enum Reason {
        // Repairs, and what follows them.
        LinkLost,
        OrphanedCsv,
        AwaitingReinstall,
        StaleCondition,
        AwaitingResolution,
        SurplusBackup,
        RecordReinstall,

        // States that only a person can resolve.
        ReinstallFailed,
        CsvUnhealthy,
        DeleteNotAllowed,
        RelinkNotAllowed,
        UpgradeWedged,
        HandInstalledCsv,
        DuplicateSubscriptions,
        SeveralCsvs,
        OtherCsvOnItsWay,
        CsvUnsettled,
        CsvTerminating,
        RelinkOverwritten,
        RepairRefused,
        Unreadable,
        UnreadableNeighbour,

        // Preconditions of a delete that failed.
        InstalledCsvGone,
        ManualApproval,
        VersionWouldChange,
        CatalogNotReady,
        CatalogUnknown,
        BackupsUnknown,
        ServesApi,
        InstallFailed,
        InstallPlansUnknown,
        NotOneOperatorGroup,
        OperatorGroupsUnknown,
        DeleteBudgetSpent,
        NamespaceBlocked,

        // Objects that are left alone.
        NotStuck,
        NotAtFault,
        OtherFailure,
        Upgrading,
        Installing,
        Terminating,
        NoSubscription,
        Resting,
        Syncing,
    }
}

impl Reason {
    /// An unhealthy CSV that has its link does not keep OLM from resolving.
    pub fn means_stuck(self) -> bool {
        !matches!(self, Self::CsvUnhealthy | Self::DeleteNotAllowed)
    }
}
