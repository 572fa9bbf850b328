//! Why a deletion does not finish. docs/guides/stuck-namespace.md explains each reason.

outrigger_common::reasons! {
    /// The state of an object that waits for its blockers.
    STATES {
        TERMINATING: Error "Terminating" "Resolve its blockers.";
        NOT_DELETED: Error "NotDeleted" "Resolve its blockers.";
        GRACE_PERIOD_OVER: Error "GracePeriodOver" "Resolve its blockers.";
    }

    /// An operator's finalizer.
    CONTROLLERS {
        CONTROLLER_MISSING: Error "ControllerMissing" "Reinstall the controller, so that it finishes the deletion.";
        CONTROLLER_DOWN: Error "ControllerDown" "Get the controller running again, so that it finishes the deletion:";
        CONTROLLER_RUNNING: Error "ControllerRunning"
            "Resolve what the object's conditions and Events report. If they show no cause, read the \
             controller's log:";
        CONTROLLER_UNKNOWN: Error "ControllerUnknown"
            "Find out what owns the finalizer and whether it runs, perhaps outside the cluster:";
    }

    OF_THE_API {
        API_SERVICE_UNAVAILABLE: Error "ApiServiceUnavailable" "Restore the server of this API:";
        WEBHOOK_UNAVAILABLE: Error "WebhookUnavailable" "Restore the webhook's server, or exempt these objects:";
        CONVERSION_WEBHOOK_UNAVAILABLE: Error "ConversionWebhookUnavailable"
            "Restore the conversion webhook. Set spec.conversion.strategy to None only if you are \
             deleting every instance:";
        LIST_FAILED: Error "ListFailed"
            "Fix the error that listing them returns. If objects can't be decrypted, restore the key \
             before you delete anything.";
        NAMESPACE_MISSING: Error "NamespaceMissing"
            "Create the namespace again, deal with what is left in it, and then delete it:";
    }

    /// Kubernetes' own finalizers, and pods.
    BUILT_IN {
        CLAIM_IN_USE: Error "ClaimInUse" "Resolve its blockers.";
        VOLUME_BOUND: Error "VolumeBound" "Resolve its blockers.";
        DEPENDENTS_REMAIN: Error "DependentsRemain" "Resolve its blockers.";
        IN_USE: Error "InUse" "Resolve its blockers.";
        DEPENDENT_RECREATED: Error "DependentRecreated"
            "Delete the owner without waiting for its dependents. The garbage collector deletes them afterwards:";
        NO_LOAD_BALANCER: Error "NoLoadBalancer" "Only a cloud controller removes this finalizer, so remove it yourself:";
        OWNERSHIP_CYCLE: Error "OwnershipCycle" "Delete it without waiting for its dependents:";
        KUBERNETES_FINALIZER: Error "KubernetesFinalizer" "Read its status and its Events:";
        GUARD_HOLD: Error "GuardHold" "See what the guard waits for, or run `finalizer-guard unhold`:";
        NODE_NOT_READY: Error "NodeNotReady" "Bring the node back, or make sure that it is powered off.";
        NODE_MISSING: Error "NodeMissing"
            "kube-controller-manager deletes the pods of a missing node within minutes. If it does not, \
             read its log.";
        POD_NOT_STOPPING: Error "PodNotStopping"
            "Look for FailedKillPod Events, and fix the container runtime, the CNI or the CSI driver on \
             that node:";
    }

    /// These may end by themselves. `AdmissionDenied` comes from a condition, which can be out of date.
    MAY_PASS {
        IN_GRACE_PERIOD: Info "InGracePeriod" "Wait for the pod to stop.";
        CONTROLLER_MANAGER_PENDING: Error "ControllerManagerPending"
            "Wait a minute. If nothing changes, see whether kube-controller-manager runs, and read its \
             log.";
        DISCOVERY_FAILED: Error "DiscoveryFailed" "Fix the server of this API:";
        ADMISSION_DENIED: Error "AdmissionDenied"
            "Do what the message says, or exempt these objects from that webhook or policy.";
        UNKNOWN: Error "Unknown" "Read its status and its Events:";
    }

    /// A snapshot does not show whether it has lasted long enough to be stuck.
    OF_SNAPSHOTS {
        AGE_UNKNOWN: Info "AgeUnknown" "Pass --as-of with the time at which the snapshot was taken.";
    }
}
