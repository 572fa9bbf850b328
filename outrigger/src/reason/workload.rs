//! Why an object that is not being deleted does not work. docs/guides/stuck-workload.md explains each reason.

use outrigger_common::Reason;

use crate::reason::deletion::NOT_DELETED;

outrigger_common::reasons! {
    /// The object waits for its causes.
    STATES {
        PODS_NOT_READY: Error "PodsNotReady" "Resolve its blockers.";
        CLAIM_PENDING: Error "ClaimPending" "Resolve its blockers.";
        NO_ENDPOINTS: Error "NoEndpoints" "Correct the Service's selector, or deploy the workload that it should select:";
        DRAIN_BLOCKED: Error "DrainBlocked" "Resolve its blockers.";
    }

    OF_PODS {
        UNSCHEDULABLE: Error "Unschedulable"
            "Add a node that fits, or change the requests, tolerations or affinity in the pod's template.";
        IMAGE_PULL_FAILING: Error "ImagePullFailing" "Correct the image's name, push the image, or fix the pull secret.";
        CRASH_LOOP: Error "CrashLoop" "Read the log of the container's last run:";
        OOM_KILLED: Error "OOMKilled" "Raise the container's memory limit, or find out why it needs more:";
        PROBE_FAILING: Error "ProbeFailing" "Find out why the container does not pass its probe, or correct the probe:";
        CONTAINER_NOT_STARTED: Error "ContainerNotStarted" "Resolve what its status and its Events report:";
        POD_FAILED: Error "PodFailed" "Read its log:";
        PODS_REFUSED: Error "PodsRefused" "Resolve what the message reports. The controller then tries again by itself.";
        JOB_FAILED: Error "JobFailed" "Fix the cause, and create the Job again. A Job that has failed does not retry.";
        DISRUPTION_NOT_ALLOWED: Error "DisruptionNotAllowed"
            "Add a replica, or relax the budget, and undo that after the drain. Deleting the pod would skip the budget, \
             and cause the outage that it prevents.";
    }

    OF_STORAGE {
        NO_VOLUME_FITS: Error "NoVolumeFits"
            "Create a volume that has the claim's class, size and access modes, or create the claim again with a class \
             that provisions volumes:";
        NOT_PROVISIONED: Error "NotProvisioned"
            "Fix the error in the claim's Events. If it has none, see whether that provisioner runs:";
        VOLUME_FAILING: Error "VolumeFailing" "Fix the error that its CSI driver reports:";
        VOLUME_RELEASED: Warning "VolumeReleased"
            "It still has the data of its last claim, so Kubernetes binds no other claim to it. Decide what happens to \
             that data:";
    }

    OF_ANY_KIND {
        OBJECT_MISSING: Error "ObjectMissing" "Create it, or correct the name in the object that refers to it.";
        CONDITION_FAILING: Error "ConditionFailing" "Resolve what its conditions report:";
        NOT_PROGRESSING: Error "NotProgressing" "Resolve what it reports. OLM tries again after each change:";
        SCALED_TO_ZERO: Warning "ScaledToZero" "If it should run, and no autoscaler has scaled it down on purpose:";
        OUT_OF_SERVICE: Error "OutOfService" "If the node has been repaired, remove the taint:";
        PAUSED: Warning "Paused" "If nobody has paused it on purpose:";
        IN_PROGRESS: Info "InProgress" "This may pass by itself, so ask again in a few minutes.";
    }

    /// What was examined shows no fault.
    NO_FAULT {
        NOT_STUCK: Info "NotStuck" "What was examined needs no fix.";
        WAITING_FOR_POD: Info "WaitingForPod" "Its class binds a volume only once a pod that uses the claim is scheduled.";
    }
}

pub fn is_fault(reason: Reason) -> bool {
    // The rules for scans and Subscriptions have a `NotStuck` of their own.
    !NO_FAULT.iter().chain([&NOT_DELETED]).any(|fine| reason == fine.as_str())
}
