//! The reasons of findings.

outrigger_common::reasons! {
    pub enum Reason {
        // The Job or pod is due, or will be.
        FinishedWithoutTtl, FinishedPod, BulkDeleteDelayed,
        // It stays until someone fixes something.
        InvalidKeepFor, UnknownKey, MisspeltExclusion, NamespaceUnknown, WorkloadsUnknown,
        // The Job does not finish.
        Stalled, StalledImagePull, StalledContainerConfig, StalledUnschedulable, StalledPodRefused, StalledSidecar,
        CronJobBlocked,
        // It is left alone.
        Excluded, HasTtl, Managed, MaybeManaged, NotFinished, Suspended, Terminating, NoFinishTime, KeptForever, KeptLast,
        AwaitedByInitContainer,
        // The Events of `--events`.
        Deleted,
    }
}
