//! A real Kubernetes control plane, and the means to run the real binaries against it.
//!
//! Everything here blocks, and panics with the cause when something goes wrong. Objects are loose
//! JSON on purpose: tests must be able to write what the controllers' types would refuse.

mod api;
mod audit;
pub mod bench;
pub mod chaos;
mod cluster;
mod control_plane;
mod crds;
pub mod demo;
pub mod docs;
pub mod e2e;
pub mod fixtures;
pub mod guide;
mod identity;
mod launch;
mod process;
mod proxy;
mod running;
pub mod tools;
mod wait;

pub use api::{Api, Object, Refusal};
pub use audit::Request;
pub use cluster::{Cluster, Event};
pub use identity::ServiceAccount;
pub use launch::{Finding, Finished, Launcher};
pub use proxy::{Proxy, Verdict};
pub use running::{Metrics, Running};
pub use serde_json::{Value, json};
pub use wait::{ago, unique, wait_eq, wait_for, wait_until};

pub const CONTROLLERS: [&str; 5] = ["job-ttl-ctl", "netpol-ctl", "olm-csv-ctl", "scan-status-ctl", "finalizer-guard"];

/// What has an image, a base and an overlay: the controllers, and the CLI for `outrigger serve`.
pub const DEPLOYABLE: [&str; 6] =
    ["job-ttl-ctl", "netpol-ctl", "olm-csv-ctl", "scan-status-ctl", "finalizer-guard", "outrigger"];

/// Where a controller's overlay installs it.
pub fn overlay_namespace(controller: &str) -> String {
    format!("outrigger-{}", if controller == "outrigger" { "serve" } else { controller })
}
