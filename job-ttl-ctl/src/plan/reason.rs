//! The reasons of findings.

outrigger_common::reasons! {
    pub enum Reason {
        // The Job is due, or will be.
        FinishedWithoutTtl,
        // The Job stays until someone fixes something.
        InvalidKeepFor, NamespaceUnknown,
        // The Job is left alone.
        Excluded, HasTtl, Managed, NotFinished, Suspended, Terminating, NoFinishTime, KeptForever,
    }
}
