//! The reason of every finding.

outrigger_common::reasons! {
    /// Users match on these spellings. docs/scan-status-ctl.md explains each.
    pub enum Reason {
        // What a repair can fix.
        CheckCountWrong,
        SuiteStatusWrong,
        FailedPod,

        // Stalls.
        AggregatorPodFailed,
        ImagePullFailing,
        InitContainerStuck,
        NodeCordoned,
        PodUnschedulable,
        ResultConfigMapMissing,
        ResultsVolumePending,
        ScannerPodFailed,
        ScanRemovedWhileRunning,
        StallsUnknown,

        // Objects that are left alone.
        CheckCountCorrect,
        NotSettled,
        SuiteNotReady,
        SuiteStatusCorrect,
    }
}

impl Reason {
    /// Whether it says that a scan is stuck.
    pub fn is_scan_stall(self) -> bool {
        match self {
            Self::AggregatorPodFailed
            | Self::ImagePullFailing
            | Self::InitContainerStuck
            | Self::NodeCordoned
            | Self::PodUnschedulable
            | Self::ResultConfigMapMissing
            | Self::ResultsVolumePending
            | Self::ScannerPodFailed => true,
            Self::CheckCountWrong
            | Self::SuiteStatusWrong
            | Self::FailedPod
            | Self::ScanRemovedWhileRunning
            | Self::StallsUnknown
            | Self::CheckCountCorrect
            | Self::NotSettled
            | Self::SuiteNotReady
            | Self::SuiteStatusCorrect => false,
        }
    }
}
