//! The reasons of findings, of a set's Ready condition and of its failures.

outrigger_common::reasons! {
    pub enum Reason {
        // A policy that is written.
        Missing, Drifted, Unmanaged, Undeclared, Deselected, LabelChanged,
        // A policy that can't be written.
        Conflict, PruneHeld, NothingSelected, Unreadable, WriteFailed, WriteHeld,
        // A policy that is left alone.
        AsDeclared, Kept, Orphaned, NotOurs,
        // A set.
        Reconciled, Progressing, Suspended, Terminating, InvalidSpec, FieldOmitted, LeftoverPolicies, MissingLabel,
        AmbiguousCidr,
        // A set's Events and status, which users never see as findings.
        Events, Status,
    }
}
