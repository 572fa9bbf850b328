//! The reasons of findings.

outrigger_common::reasons! {
    pub enum Reason {
        // The Job is due, or will be.
        FinishedWithoutTtl, BulkDeleteDelayed,
        // The Job stays until someone fixes something.
        InvalidKeepFor, UnknownKey, MisspeltExclusion, NamespaceUnknown,
        // The Job is left alone.
        Excluded, HasTtl, Managed, MaybeManaged, NotFinished, Suspended, Terminating, NoFinishTime, KeptForever,
    }
}
