//! The flags of both `run` and `check`.

use std::sync::Arc;

use outrigger_common::namespace_name;

const OWN_NAMESPACE: &str = "outrigger-netpol-ctl";

#[derive(clap::Args, Debug)]
pub struct Flags {
    /// The namespace of netpol-ctl. A NetworkPolicySet skips it, unless its namespaceSelector lists it by name
    #[arg(long, default_value = OWN_NAMESPACE, value_parser = namespace_name, value_name = "NAMESPACE")]
    pub own_namespace: Arc<str>,
}

impl Default for Flags {
    fn default() -> Self {
        Self { own_namespace: OWN_NAMESPACE.into() }
    }
}
