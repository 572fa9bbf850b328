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

        // States that only a person can resolve.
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
        DeleteNotAllowed,
        InstalledCsvGone,
        ManualApproval,
        VersionWouldChange,
        CatalogNotReady,
        CatalogUnknown,
        BackupsUnknown,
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
        Syncing,
    }
}
