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
        Stalled,
        ResolutionFailed,
        UnpackStalled,
        BundleUnpackFailed,
        PackageNotFound,
        ChannelNotFound,
        StartingCsvNotFound,
        DependencyNotFound,
        InstallPlanFailed,
        InstallPlanMissing,
        GeneratedByMissingPlan,
        CsvMissing,
        RequirementsNotMet,
        UnsupportedInstallMode,
        CsvUnhealthy,
        ReinstallFailed,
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

        // Preconditions of a delete that failed. CatalogNotReady and NotOneOperatorGroup are faults without an orphan too.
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
        ScopedOperatorGroup,
        OperatorGroupsUnknown,
        DeleteBudgetSpent,
        NamespaceBlocked,

        // Objects that are left alone.
        NotStuck,
        NotAtFault,
        OtherFailure,
        ApprovalPending,
        Upgrading,
        Installing,
        Terminating,
        NoSubscription,
        Resting,
        Syncing,
    }
}
