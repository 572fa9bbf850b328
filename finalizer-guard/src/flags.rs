//! This controller's own flags.

use std::path::PathBuf;

use outrigger_common::{Name, Namespaces, namespace_name};

/// The flags of `run` and `check`. By default, the guards come from the cluster.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Flags {
    #[command(flatten)]
    pub files: Files,
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// Do not treat this workload as a guard's operator, whatever the evidence. Can be repeated
    #[arg(long, value_name = "NAMESPACE/NAME", value_delimiter = ',', value_parser = workload_name)]
    pub ignore_workload: Vec<Name>,
    /// Do not treat this user or group as an operator outside the cluster, whatever its permissions. Can be repeated
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub ignore_user: Vec<String>,
}

#[derive(clap::Args, Clone, Debug, Default)]
pub struct Files {
    /// Read the guards from this file or directory, or - for standard input. Can be repeated
    #[arg(short, long, value_name = "FILE")]
    pub filename: Vec<PathBuf>,
}

fn workload_name(typed: &str) -> Result<Name, &'static str> {
    let parts = typed.trim().split_once('/').filter(|(_, name)| !name.is_empty() && !name.contains('/'));
    let (namespace, name) = parts.ok_or("write NAMESPACE/NAME, such as keda/keda-operator")?;
    Ok(Name::namespaced(namespace_name(namespace)?, name))
}
