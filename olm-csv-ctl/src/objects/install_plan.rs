//! The little that we keep of an InstallPlan.

use outrigger_common::Resource;
use serde::Deserialize;

pub const INSTALL_PLANS: Resource = Resource::new("operators.coreos.com", "v1alpha1", "InstallPlan", "installplans");

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct InstallPlan {
    status: Status,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    phase: Box<str>,
}

impl InstallPlan {
    pub fn has_failed(&self) -> bool {
        &*self.status.phase == "Failed"
    }
}
