//! The reasons of findings and of conditions. docs/finalizer-guard.md explains each.

use outrigger_common::Reason;

const UNHOLD: &str = "Remove finalizer-guard's finalizer from the operator's workload.";
const MAY_STILL_RUN: &str = "The operator may still run. Name its real workload in spec.operators.";

outrigger_common::reasons! {
    OF_OBJECTS {
        OPERATOR_GONE: Warning "OperatorGone" "Remove the finalizers that the guards list.";
        CRD_DELETED: Warning "CrdDeleted" "Remove the finalizers that the guards list.";
        STUCK: Error "Stuck" "Fix the problem with the guard that the message names.";
        GUARDED: Info "Guarded" Reason::NOTHING_TO_DO;
        NOT_DELETED: Info "NotDeleted" Reason::NOTHING_TO_DO;
    }

    OF_WORKLOADS {
        HOLD_MISSING: Warning "HoldMissing" "Add finalizer-guard's finalizer to the operator's workload.";
        HELD: Info "Held" Reason::NOTHING_TO_DO;
        HOLD_UNNEEDED: Info "HoldUnneeded" UNHOLD;
        HOLD_OVER: Warning "HoldOver" UNHOLD;
        HOLD_STALE: Warning "HoldStale" UNHOLD;
    }

    /// On a guard that is not Blocked, the reason is its phase.
    PHASES {
        UNARMED: Warning "Unarmed" "Correct spec.operators, install the operator, or set assumeInstalled.";
        GUARDING: Info "Guarding" Reason::NOTHING_TO_DO;
        WAITING: Info "Waiting" Reason::NOTHING_TO_DO;
        RELEASING: Info "Releasing" Reason::NOTHING_TO_DO;
        RELEASED: Info "Released" Reason::NOTHING_TO_DO;
    }

    /// On a guard that is Blocked.
    OBSTACLES {
        INVALID_SPEC: Error "InvalidSpec" "Correct the field that the message names.";
        MISSING_RIGHT: Error "MissingRight" "Grant finalizer-guard's ServiceAccount the rule in the message.";
        WEBHOOK_FAILING: Error "WebhookFailing"
            "Restore the server of the webhook that the message names, or remove the webhook.";
        WRITE_REFUSED: Error "WriteRefused" "Exempt finalizer-guard from the policy that refuses its write.";
        API_FAILING: Error "ApiFailing"
            "Look for an APIService that is not available, or a CRD that serves no version.";
        GUARD_UNREADABLE: Error "GuardUnreadable" "Correct or delete the guard that the message names.";
        FINALIZER_PUT_BACK: Error "FinalizerPutBack" MAY_STILL_RUN;
        OPERATOR_MOVED: Error "OperatorMoved" MAY_STILL_RUN;
        SIMILAR_NAME: Error "SimilarName" MAY_STILL_RUN;
        OPERATOR_UNKNOWN: Error "OperatorUnknown" "Find out whether the operator still runs, perhaps outside the cluster.";
        NAMESPACE_MISSING: Error "NamespaceMissing"
            "Create the namespace that the message names, and delete it once its objects are gone.";
    }

    /// Further information about a guard.
    NOTES {
        NOT_INSTALLED: Info "NotInstalled" Reason::NOTHING_TO_DO;
        MATCHED: Info "Matched" Reason::NOTHING_TO_DO;
        NOTHING_MATCHED: Info "NothingMatched" Reason::NOTHING_TO_DO;
        OUT_OF_SCOPE: Info "OutOfScope" Reason::NOTHING_TO_DO;
        NO_SUCH_NAMESPACE: Info "NoSuchNamespace" Reason::NOTHING_TO_DO;
        STILL_TERMINATING: Info "StillTerminating" Reason::NOTHING_TO_DO;
        HOLD_ENABLED: Info "HoldEnabled" Reason::NOTHING_TO_DO;
    }

    /// The writes of a guard's status and Events, which users never see as findings.
    INTERNAL {
        STATUS: Info "Status" Reason::NOTHING_TO_DO;
        SUMMARY: Info "Summary" Reason::NOTHING_TO_DO;
    }
}
