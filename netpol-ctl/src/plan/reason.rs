//! The reasons of findings, of a set's Ready condition and of its failures. docs/netpol-ctl.md explains each.

use outrigger_common::Reason;

const APPLY: &str = "Apply every set, in all of its namespaces. With -v, this report shows the diffs.";
const STILL_APPLIES: &str = "The policy still applies to traffic. Delete it only if the namespace no longer needs it.";

outrigger_common::reasons! {
    /// A policy that is written.
    WRITES {
        MISSING: Error "Missing" APPLY;
        DRIFTED: Error "Drifted" APPLY;
        LABEL_CHANGED: Error "LabelChanged" APPLY;
        UNMANAGED: Warning "Unmanaged" APPLY;
        UNDECLARED: Warning "Undeclared" APPLY;
        DESELECTED: Warning "Deselected" APPLY;
    }

    /// A policy that can't be written.
    FAILURES {
        CONFLICT: Error "Conflict"
            "Find out who manages this policy. Then delete it, rename the policy in the set, or give the \
             set adopt: true.";
        WRITE_FAILED: Error "WriteFailed" "Resolve the failure that the set's status names.";
        PRUNE_HELD: Warning "PruneHeld" "Fix the other policy in this namespace, which could not be written.";
        WRITE_HELD: Warning "WriteHeld" "Fix the other policy in this namespace, which could not be written.";
        NOTHING_SELECTED: Warning "NothingSelected" "Correct the set's namespaceSelector, or give it policies: [].";
    }

    /// A policy that is left alone.
    LEFT_ALONE {
        AS_DECLARED: Info "AsDeclared" Reason::NOTHING_TO_DO;
        NOT_OURS: Info "NotOurs" Reason::NOTHING_TO_DO;
        KEPT: Info "Kept" STILL_APPLIES;
        ORPHANED: Info "Orphaned" STILL_APPLIES;
    }

    OF_SETS {
        RECONCILED: Info "Reconciled" Reason::NOTHING_TO_DO;
        PROGRESSING: Info "Progressing" Reason::NOTHING_TO_DO;
        SUSPENDED: Info "Suspended" Reason::NOTHING_TO_DO;
        TERMINATING: Info "Terminating" Reason::NOTHING_TO_DO;
        INVALID_SPEC: Error "InvalidSpec" "Correct the field that the message names.";
        FIELD_OMITTED: Warning "FieldOmitted" "Write the field in the file.";
        AMBIGUOUS_CIDR: Warning "AmbiguousCidr" "Correct the CIDR that the message names.";
        LEFTOVER_POLICIES: Warning "LeftoverPolicies"
            "Delete the policies that it left behind, or set onDeselect: Delete.";
        CRD_OUTDATED: Warning "CrdOutdated" "Apply the CRD that `netpol-ctl crd` prints.";
        MISSING_LABEL: Warning "MissingLabel" "Label the namespaces that status.missingLabels lists.";
    }

    /// The writes of a set's Events and status, which users never see as findings.
    INTERNAL {
        EVENTS: Info "Events" Reason::NOTHING_TO_DO;
        STATUS: Info "Status" Reason::NOTHING_TO_DO;
    }
}
