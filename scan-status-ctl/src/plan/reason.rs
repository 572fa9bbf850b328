//! The reasons of findings. docs/scan-status-ctl.md explains each. Its list decides which gauge counts a reason.

use outrigger_common::Reason;

const NOT_SAFE: &str = "It can't be corrected safely now, for the reason in the message.";
const REPLACE: &str = "Have the operator replace the pod, in the way that the message says is safe.";
const CORRECT: &str = "Correct what the message names. No scan is created from it until then.";

outrigger_common::reasons! {
    /// What a repair can fix.
    REPAIRS {
        CHECK_COUNT_WRONG: Warning "CheckCountWrong" NOT_SAFE;
        SUITE_STATUS_WRONG: Warning "SuiteStatusWrong" NOT_SAFE;
        FAILED_POD: Error "FailedPod" REPLACE;
        ORPHANED_POD: Info "OrphanedPod" "Delete the pod. It can never run.";
    }

    STALLS {
        AGGREGATOR_POD_FAILED: Error "AggregatorPodFailed" REPLACE;
        CONTAINER_CRASH_LOOPING: Error "ContainerCrashLooping" "Find out why the container can't finish.";
        CONTAINER_NOT_CREATED: Error "ContainerNotCreated" "See what the pod waits for.";
        CONTAINER_OOM_KILLED: Error "ContainerOOMKilled" "Keep the container within its memory, and replace its pod.";
        DELETION_STUCK: Error "DeletionStuck" "See what the operator is doing.";
        IMAGE_PULL_FAILING: Error "ImagePullFailing" "Check the image's name, the pull secret and any mirror.";
        INIT_CONTAINER_STUCK: Error "InitContainerStuck" "Find out why the container can't finish.";
        INVALID_SETTING: Error "InvalidSetting" "Correct the setting.";
        NODE_CORDONED: Error "NodeCordoned" "Uncordon the node, or let the scan continue without it.";
        NODE_MISSING: Error "NodeMissing" "Get the scan going without the node.";
        NODE_NOT_READY: Error "NodeNotReady" "Bring the node back, or delete it.";
        NO_PROGRESS: Error "NoProgress" "See what the operator is doing.";
        OPERATOR_UNAVAILABLE: Error "OperatorUnavailable" "Get the operator running again.";
        POD_MISSING: Error "PodMissing" "Find out why the pod is not created.";
        POD_NOT_RUNNING: Error "PodNotRunning" "Find out why the kubelet does not run the pod.";
        POD_REFUSED: Error "PodRefused" "Change the quota or the policy that refuses the pod.";
        POD_TERMINATING: Error "PodTerminating" "Find out what keeps the pod from being deleted.";
        POD_UNSCHEDULABLE: Error "PodUnschedulable" "Give the pod a node that it can run on.";
        RESULT_CONFIG_MAP_MISSING: Error "ResultConfigMapMissing"
            "Restart the scan, unless the operator runs in another namespace.";
        RESULTS_VOLUME_MISSING: Error "ResultsVolumeMissing" "Have the operator create the claim again.";
        RESULTS_VOLUME_PENDING: Error "ResultsVolumePending" "Set a StorageClass that works, and replace the claim.";
        SCANNER_POD_FAILED: Error "ScannerPodFailed" REPLACE;
        SCAN_REMOVED_WHILE_RUNNING: Error "ScanRemovedWhileRunning"
            "Put the scan back in spec.scans, and remove it once it is DONE.";
        UPLOAD_STUCK: Error "UploadStuck" "Find out why the scanner pod can't upload its report.";
    }

    /// Runs that ended without results.
    FAILURES {
        NO_MATCHING_NODES: Warning "NoMatchingNodes" "Make the scan match a node, and rescan.";
        SCAN_FAILED: Error "ScanFailed" "Remove the cause of the error, and rescan.";
    }

    /// What keeps scans from being created.
    SETUP {
        BINDING_NOT_READY: Error "BindingNotReady" CORRECT;
        BINDING_OUTDATED: Warning "BindingOutdated"
            "Correct what the binding refers to, so that changes reach its suite.";
        PROFILE_BUNDLE_NOT_VALID: Error "ProfileBundleNotValid" CORRECT;
        TAILORED_PROFILE_NOT_READY: Error "TailoredProfileNotReady" CORRECT;
    }

    /// No fault is known.
    OTHERS {
        STALLS_UNKNOWN: Info "StallsUnknown" "Check again with the objects that the message names.";
        NOT_STUCK: Info "NotStuck" Reason::NOTHING_TO_DO;
        CHECK_COUNT_CORRECT: Info "CheckCountCorrect" Reason::NOTHING_TO_DO;
        NOTHING_TO_COUNT: Info "NothingToCount" Reason::NOTHING_TO_DO;
        NOT_SETTLED: Info "NotSettled" Reason::NOTHING_TO_DO;
        SUITE_NOT_READY: Info "SuiteNotReady" Reason::NOTHING_TO_DO;
        SUITE_STATUS_CORRECT: Info "SuiteStatusCorrect" Reason::NOTHING_TO_DO;
    }
}
