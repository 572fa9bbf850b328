//! The faults, and what one run is disturbed by.

use std::fmt;

use super::{Scenario, noise::Noise, run::Run};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    /// SIGKILL once this write has landed, before its reply arrives; then a restart.
    Crash(usize),
    /// Another client writes just before this write.
    Race(usize),
    StaleView(&'static str),
    MissedEvents(&'static str),
    EtcdRestored,
    ApiServerRestart,
    PermissionsRevoked,
    CrdReinstalled,
    TwoUnelected,
    LeaderCutOff,
    LeaderFrozen,
    /// The lease runs out while an action waits to write.
    LeaderStalled,
    Handover,
    WriteLoop,
    OddObjects,
}

impl Fault {
    /// The slow ones come first. An undisturbed run makes `writes` writes.
    pub(super) fn all<S: Scenario>(writes: usize) -> Vec<Self> {
        let mut faults = vec![Self::LeaderCutOff, Self::LeaderFrozen, Self::LeaderStalled, Self::EtcdRestored];
        faults.extend([Self::ApiServerRestart, Self::PermissionsRevoked]);
        faults.extend(S::CRD.map(|_| Self::CrdReinstalled));
        faults.extend([Self::TwoUnelected, Self::Handover, Self::WriteLoop, Self::OddObjects]);
        faults.extend(S::STALE_DECISIONS.iter().flat_map(|which| [Self::StaleView(which), Self::MissedEvents(which)]));
        faults.extend((1..=writes).flat_map(|write| [Self::Crash(write), Self::Race(write)]));
        faults
    }

    /// The others count requests or measure time, which background faults would distort.
    pub(super) fn takes_noise(self) -> bool {
        matches!(self, Self::Crash(_) | Self::StaleView(_) | Self::MissedEvents(_) | Self::TwoUnelected)
    }

    pub(super) fn apply<S: Scenario>(self, run: &mut Run<S>) {
        match self {
            Self::Crash(write) => run.crash_after(write),
            Self::Race(write) => run.race_before(write),
            Self::StaleView(which) => run.mislead(which, false),
            Self::MissedEvents(which) => run.mislead(which, true),
            Self::EtcdRestored => run.restore_etcd(),
            Self::LeaderStalled => run.stall_leader(),
            Self::ApiServerRestart => run.restart_api_server(),
            Self::PermissionsRevoked => run.revoke_permissions(),
            Self::CrdReinstalled => run.reinstall_crd(),
            Self::TwoUnelected => run.start_two(),
            Self::LeaderCutOff => run.cut_off_leader(),
            Self::LeaderFrozen => run.freeze_leader(),
            Self::Handover => run.hand_over(),
            Self::WriteLoop => run.undo_repeatedly(),
            Self::OddObjects => run.face_odd_objects(),
        }
    }
}

/// As `make chaos ONLY=` takes it.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Crash(write) => write!(f, "Crash:{write}"),
            Self::Race(write) => write!(f, "Race:{write}"),
            Self::StaleView(which) => write!(f, "StaleView:{which}"),
            Self::MissedEvents(which) => write!(f, "MissedEvents:{which}"),
            plain => write!(f, "{plain:?}"),
        }
    }
}

/// A fault, noise, both, or neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Disturbance {
    pub fault: Option<Fault>,
    pub noise: Option<Noise>,
}

impl Disturbance {
    /// Its name without the parameter.
    pub fn kind(self) -> String {
        match (self.fault, self.noise) {
            (Some(_), Some(_)) => "TwoFaults".to_owned(),
            _ => self.to_string().split(':').next().unwrap_or_default().to_owned(),
        }
    }
}

impl fmt::Display for Disturbance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.fault, self.noise) {
            (Some(fault), Some(noise)) => write!(f, "{fault}+{noise}"),
            (Some(fault), None) => write!(f, "{fault}"),
            (None, Some(noise)) => write!(f, "{noise}"),
            (None, None) => write!(f, "Undisturbed"),
        }
    }
}
