//! The reasons of findings. docs/job-ttl-ctl.md explains each.

use outrigger_common::Reason;

outrigger_common::reasons! {
    /// The Job or pod is due, or will be.
    DUE {
        FINISHED_WITHOUT_TTL: Warning "FinishedWithoutTtl"
            "Delete it, or deploy job-ttl-ctl with the all-jobs component to remove all such Jobs. \
             Without that component, it removes only Jobs labelled outrigger.dev/cleanup=true.";
        FINISHED_POD: Warning "FinishedPod" "Delete it, or run job-ttl-ctl with --keep-pods to remove all such pods.";
        BULK_DELETE_DELAYED: Warning "BulkDeleteDelayed"
            "If the change that made these Jobs due is a mistake, undo it.";
    }

    /// It is kept until someone fixes something.
    MISTAKES {
        INVALID_KEEP_FOR: Warning "InvalidKeepFor"
            "Write a duration with a unit, such as 30d, or forever. This keeps everything until you \
             decide.";
        UNKNOWN_KEY: Warning "UnknownKey" "Rename, move or remove the key that the message names.";
        MISSPELT_EXCLUSION: Warning "MisspeltExclusion" "Correct or remove job-ttl-ctl's --exclude-namespace.";
        NAMESPACE_UNKNOWN: Info "NamespaceUnknown" "Check again with its Namespace, which may say how long to keep it.";
        WORKLOADS_UNKNOWN: Warning "WorkloadsUnknown" "Correct the workload that the message names.";
        AWAITED_BY_INIT_CONTAINER: Warning "AwaitedByInitContainer"
            "Keep the Job for as long as the workload waits for it.";
    }

    /// The Job does not finish.
    STALLS {
        STALLED: Info "Stalled" "If it should have finished by now, look at its pods.";
        STALLED_IMAGE_PULL: Error "StalledImagePull"
            "Push the image or fix the pull secret. For another image, create the Job again.";
        STALLED_CONTAINER_CONFIG: Error "StalledContainerConfig" "Create or correct what the message names.";
        STALLED_UNSCHEDULABLE: Error "StalledUnschedulable"
            "Add a node that fits, or create the Job again with other requests or tolerations.";
        STALLED_POD_REFUSED: Error "StalledPodRefused"
            "Fix what refuses its pods, such as a quota or a missing ServiceAccount. The Job then \
             retries by itself.";
        STALLED_SIDECAR: Warning "StalledSidecar"
            "If that container is a sidecar, create the Job again with it in initContainers and \
             restartPolicy: Always.";
        STALLED_COMPLETION: Error "StalledCompletion"
            "Find out whether a webhook or an admission policy refuses updates of its pods, or whether a pod can't stop.";
        QUEUED: Info "Queued" "If it should have started by now, look at its queue's quota.";
    }

    /// A CronJob does not run as its schedule says.
    CRON_JOBS {
        CRON_JOB_MISSED_SCHEDULE: Error "CronJobMissedSchedule"
            "Read its Events. If it has none, see whether kube-controller-manager runs, and whether \
             startingDeadlineSeconds is too short.";
        CRON_JOB_PILES_UP: Error "CronJobPilesUp"
            "Delete its stale runs before you fix the cause, or they will all start at once.";
        CRON_JOB_BLOCKED: Error "CronJobBlocked"
            "See the finding for that Job, or delete it. To have future runs time out, set \
             activeDeadlineSeconds in the jobTemplate.";
    }

    LEFT_ALONE {
        EXCLUDED: Info "Excluded" Reason::NOTHING_TO_DO;
        HAS_TTL: Info "HasTtl" Reason::NOTHING_TO_DO;
        MANAGED: Info "Managed" Reason::NOTHING_TO_DO;
        MAYBE_MANAGED: Info "MaybeManaged" Reason::NOTHING_TO_DO;
        NOT_FINISHED: Info "NotFinished" Reason::NOTHING_TO_DO;
        SUSPENDED: Info "Suspended" Reason::NOTHING_TO_DO;
        TERMINATING: Info "Terminating" Reason::NOTHING_TO_DO;
        NO_FINISH_TIME: Info "NoFinishTime" Reason::NOTHING_TO_DO;
        KEPT_FOREVER: Info "KeptForever" Reason::NOTHING_TO_DO;
        KEPT_LAST: Info "KeptLast" Reason::NOTHING_TO_DO;
    }

    /// The Events of `--events`.
    EVENTS {
        DELETED: Info "Deleted" Reason::NOTHING_TO_DO;
    }
}
