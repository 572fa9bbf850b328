//! Why a deletion does not finish.

outrigger_common::reasons! {
    /// Users match on these spellings. docs/guides/stuck-namespace.md explains each.
    pub enum Cause {
        // The state of an object that waits for its blockers.
        Terminating,
        NotDeleted,
        GracePeriodOver,

        // An operator's finalizer.
        ControllerMissing,
        ControllerDown,
        ControllerRunning,
        ControllerUnknown,

        // The API.
        ApiServiceUnavailable,
        DiscoveryFailed,
        WebhookUnavailable,
        AdmissionDenied,
        ConversionWebhookUnavailable,
        ListFailed,
        NamespaceMissing,

        // Kubernetes' own finalizers, and pods.
        ClaimInUse,
        VolumeBound,
        DependentsRemain,
        OwnershipCycle,
        KubernetesFinalizer,
        GuardHold,
        NodeNotReady,
        NodeMissing,
        PodNotStopping,

        // These may resolve by themselves.
        InGracePeriod,
        ControllerManagerPending,
        Unknown,

        // A snapshot does not show whether it has lasted long enough to be stuck.
        AgeUnknown,
    }
}

impl Cause {
    /// Whether it may end by itself. `AdmissionDenied` comes from a condition, which can be out of date.
    pub fn may_pass(self) -> bool {
        matches!(
            self,
            Self::InGracePeriod
                | Self::ControllerManagerPending
                | Self::DiscoveryFailed
                | Self::AdmissionDenied
                | Self::Unknown
        )
    }

    pub(super) fn of(self, object: &outrigger_common::ObjectRef, message: impl AsRef<str>) -> crate::tree::Blocker {
        crate::tree::Blocker::new(object, self.as_str(), message)
    }
}
