//! The reason of every finding.

outrigger_common::reasons! {
    /// Users match on these spellings. docs/scan-status-ctl.md explains each.
    pub enum Reason {
        // What a repair can fix.
        CheckCountWrong,
        SuiteStatusWrong,
        FailedPod,
        OrphanedPod,

        // Stalls.
        AggregatorPodFailed,
        ContainerCrashLooping,
        ContainerNotCreated,
        ContainerOOMKilled,
        DeletionStuck,
        ImagePullFailing,
        InitContainerStuck,
        InvalidSetting,
        NodeCordoned,
        NodeMissing,
        NodeNotReady,
        NoProgress,
        OperatorUnavailable,
        PodMissing,
        PodNotRunning,
        PodRefused,
        PodTerminating,
        PodUnschedulable,
        ResultConfigMapMissing,
        ResultsVolumeMissing,
        ResultsVolumePending,
        ScannerPodFailed,
        ScanRemovedWhileRunning,
        StallsUnknown,
        UploadStuck,

        // Runs that ended without results.
        NoMatchingNodes,
        ScanFailed,

        // What keeps scans from being created.
        BindingNotReady,
        BindingOutdated,
        ProfileBundleNotValid,
        TailoredProfileNotReady,

        // Objects that are left alone.
        CheckCountCorrect,
        NothingToCount,
        NotSettled,
        SuiteNotReady,
        SuiteStatusCorrect,
    }
}

/// Decides which gauge, and so which alert, counts a reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Category {
    Stall,
    Failure,
    Setup,
    Other,
}

impl Reason {
    pub(crate) fn category(self) -> Category {
        match self {
            Self::AggregatorPodFailed
            | Self::ContainerCrashLooping
            | Self::ContainerNotCreated
            | Self::ContainerOOMKilled
            | Self::DeletionStuck
            | Self::ImagePullFailing
            | Self::InitContainerStuck
            | Self::InvalidSetting
            | Self::NodeCordoned
            | Self::NodeMissing
            | Self::NodeNotReady
            | Self::NoProgress
            | Self::OperatorUnavailable
            | Self::PodMissing
            | Self::PodNotRunning
            | Self::PodRefused
            | Self::PodTerminating
            | Self::PodUnschedulable
            | Self::ResultConfigMapMissing
            | Self::ResultsVolumeMissing
            | Self::ResultsVolumePending
            | Self::ScannerPodFailed
            | Self::ScanRemovedWhileRunning
            | Self::UploadStuck => Category::Stall,
            Self::NoMatchingNodes | Self::ScanFailed => Category::Failure,
            Self::BindingNotReady
            | Self::BindingOutdated
            | Self::ProfileBundleNotValid
            | Self::TailoredProfileNotReady => Category::Setup,
            Self::CheckCountWrong
            | Self::SuiteStatusWrong
            | Self::FailedPod
            | Self::OrphanedPod
            | Self::StallsUnknown
            | Self::CheckCountCorrect
            | Self::NothingToCount
            | Self::NotSettled
            | Self::SuiteNotReady
            | Self::SuiteStatusCorrect => Category::Other,
        }
    }
}
