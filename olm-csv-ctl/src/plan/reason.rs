//! The reasons of findings. docs/olm-csv-ctl.md explains each.

use outrigger_common::Reason;

const CREATE: &str = "Create what is missing, and then annotate the CSV, so that OLM checks it again.";

outrigger_common::reasons! {
    /// Repairs, and what follows them.
    REPAIRS {
        LINK_LOST: Error "LinkLost"
            "Set the Subscription's status.installedCSV to this CSV. The operator keeps running.";
        ORPHANED_CSV: Error "OrphanedCsv" "Let olm-csv-ctl save the CSV and delete it, so that OLM installs it again.";
        AWAITING_REINSTALL: Info "AwaitingReinstall" "Wait until the CSV is back and Succeeded.";
        STALE_CONDITION: Warning "StaleCondition" "Annotate the Subscription, so that OLM resolves again.";
        AWAITING_RESOLUTION: Warning "AwaitingResolution"
            "If the condition stays, read the log of OLM's catalog-operator.";
    }

    /// States that only a person can resolve.
    FAULTS {
        STALLED: Error "Stalled" "Check that OLM runs, and read the log of its catalog-operator.";
        RESOLUTION_FAILED: Error "ResolutionFailed" "Resolve what OLM reports, and then make it resolve again.";
        UNPACK_STALLED: Error "UnpackStalled" "See why the unpack Job does not finish.";
        BUNDLE_UNPACK_FAILED: Error "BundleUnpackFailed"
            "Once the bundle image can be pulled, delete the failed unpack Job and make OLM resolve \
             again.";
        PACKAGE_NOT_FOUND: Error "PackageNotFound"
            "Correct the Subscription's spec.name or its source, or delete the Subscription.";
        CHANNEL_NOT_FOUND: Error "ChannelNotFound" "Set the Subscription's spec.channel to a channel that exists.";
        STARTING_CSV_NOT_FOUND: Error "StartingCsvNotFound" "Correct or remove the Subscription's spec.startingCSV.";
        DEPENDENCY_NOT_FOUND: Error "DependencyNotFound"
            "Add a CatalogSource that has the dependency, or choose a channel that does not need it.";
        CATALOG_NOT_READY: Error "CatalogNotReady" "Get the catalog running.";
        NOT_ONE_OPERATOR_GROUP: Error "NotOneOperatorGroup"
            "Make sure that the namespace has exactly one OperatorGroup.";
        INSTALL_PLAN_FAILED: Error "InstallPlanFailed" "Fix what the InstallPlan reports, and then let it run again.";
        INSTALL_PLAN_MISSING: Error "InstallPlanMissing"
            "Reset the Subscription's status, so that OLM creates another InstallPlan.";
        GENERATED_BY_MISSING_PLAN: Error "GeneratedByMissingPlan" "Remove that annotation.";
        CSV_MISSING: Error "CsvMissing" "Reset the Subscription's status, so that OLM installs the CSV again.";
        REQUIREMENTS_NOT_MET: Error "RequirementsNotMet" CREATE;
        DELETE_NOT_ALLOWED: Error "DeleteNotAllowed" CREATE;
        UNSUPPORTED_INSTALL_MODE: Error "UnsupportedInstallMode"
            "Change the OperatorGroup's targets to an install mode that the CSV supports.";
        CSV_UNHEALTHY: Error "CsvUnhealthy" "Fix what the CSV reports, and OLM tries again.";
        CSV_UNSETTLED: Error "CsvUnsettled" "Fix what the CSV reports, and OLM tries again.";
        REINSTALL_FAILED: Error "ReinstallFailed"
            "Resolve what keeps OLM from installing it, or restore the CSV from its backup.";
        RELINK_NOT_ALLOWED: Error "RelinkNotAllowed"
            "Add relink to --remedy, or set the Subscription's status.installedCSV by hand.";
        UPGRADE_WEDGED: Error "UpgradeWedged" "Check that olm-operator runs, as it should have deleted the old CSV.";
        HAND_INSTALLED_CSV: Error "HandInstalledCsv" "Remove either the CSV or the Subscription that clashes with it.";
        DUPLICATE_SUBSCRIPTIONS: Error "DuplicateSubscriptions" "Delete one of the two.";
        SEVERAL_CSVS: Error "SeveralCsvs"
            "See which CSV owns the operator's Deployment, and delete the other with --cascade=orphan.";
        OTHER_CSV_ON_ITS_WAY: Error "OtherCsvOnItsWay" "Approve its InstallPlan, or fix what that reports.";
        CSV_TERMINATING: Error "CsvTerminating"
            "If it stays, check that olm-operator and the garbage collector run, and never remove its \
             finalizer orphan by hand.";
        RELINK_OVERWRITTEN: Error "RelinkOverwritten"
            "Find the other field manager that writes the Subscription's status.";
        REPAIR_REFUSED: Error "RepairRefused" "Resolve the refusal, or repair by hand.";
        UNREADABLE_NEIGHBOUR: Error "UnreadableNeighbour" "Fix or remove that object.";
    }

    /// A precondition of a delete does not hold. `CatalogNotReady` and `NotOneOperatorGroup` are such reasons too.
    PRECONDITIONS {
        INSTALLED_CSV_GONE: Error "InstalledCsvGone" "Add relink to --remedy.";
        SERVES_API: Error "ServesApi" "Add relink to --remedy.";
        SCOPED_OPERATOR_GROUP: Error "ScopedOperatorGroup" "Add relink to --remedy.";
        MANUAL_APPROVAL: Error "ManualApproval"
            "Delete the CSV yourself with --cascade=orphan, and approve the InstallPlan.";
        VERSION_WOULD_CHANGE: Error "VersionWouldChange"
            "Set startingCSV to this CSV, or delete it yourself with --cascade=orphan if you want that \
             version.";
        DELETE_BUDGET_SPENT: Error "DeleteBudgetSpent" "Fix what the CSV reports.";
        INSTALL_FAILED: Error "InstallFailed" "Resolve that first.";
        NAMESPACE_BLOCKED: Error "NamespaceBlocked" "Resolve that first.";
        CATALOG_UNKNOWN: Error "CatalogUnknown" "Resolve that first.";
        BACKUPS_UNKNOWN: Error "BackupsUnknown" "Resolve that first. Remove a backup that does not parse.";
        INSTALL_PLANS_UNKNOWN: Error "InstallPlansUnknown" "Resolve that first.";
        OPERATOR_GROUPS_UNKNOWN: Error "OperatorGroupsUnknown" "Resolve that first.";
    }

    LEFT_ALONE {
        APPROVAL_PENDING: Info "ApprovalPending" "Approve the InstallPlan when you want that version.";
        NOT_AT_FAULT: Info "NotAtFault" "Wait, and then check again.";
        OTHER_FAILURE: Info "OtherFailure" "Wait, and then check again.";
        UPGRADING: Info "Upgrading" "Wait, and then check again.";
        INSTALLING: Info "Installing" "Wait, and then check again.";
        NOT_STUCK: Info "NotStuck" Reason::NOTHING_TO_DO;
        TERMINATING: Info "Terminating" Reason::NOTHING_TO_DO;
        NO_SUBSCRIPTION: Info "NoSubscription" Reason::NOTHING_TO_DO;
        RESTING: Info "Resting" Reason::NOTHING_TO_DO;
        SYNCING: Info "Syncing" Reason::NOTHING_TO_DO;
    }

    /// Writes that users never see as findings.
    INTERNAL {
        SURPLUS_BACKUP: Info "SurplusBackup" Reason::NOTHING_TO_DO;
        RECORD_REINSTALL: Info "RecordReinstall" Reason::NOTHING_TO_DO;
    }
}
