//! What a plan returns.

use crate::action::Action;

pub type Finding = outrigger_common::Finding<Action>;

outrigger_common::reasons! {
    pub enum Reason {
        // On a guarded object.
        OperatorGone,
        CrdDeleted,
        Stuck,
        Guarded,
        NotDeleted,

        // On a workload.
        HoldMissing,
        Held,
        HoldUnneeded,
        HoldOver,
        HoldStale,

        // On a guard that is not Blocked, the reason is its phase.
        Unarmed,
        Guarding,
        Waiting,
        Releasing,
        Released,

        // On a guard that is Blocked.
        InvalidSpec,
        MissingRight,
        WebhookFailing,
        WriteRefused,
        ApiFailing,
        FinalizerPutBack,
        GuardUnreadable,
        OperatorMoved,
        SimilarName,
        NamespaceMissing,

        // Further information about a guard.
        NotInstalled,
        Matched,
        NothingMatched,
        OutOfScope,
        NoSuchNamespace,
        StillTerminating,
        HoldEnabled,

        // The writes of a guard's status and Events.
        Status,
        Summary,
    }
}

/// What blocks a guard, and what a person can do about it.
pub struct Obstacle {
    pub reason: Reason,
    pub message: String,
}
