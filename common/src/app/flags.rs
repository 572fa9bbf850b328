//! The flags that all controllers share, and the parsers of their values.

use std::{path::PathBuf, sync::Arc, time::Duration};

use clap::{Args, ValueEnum, builder::PossibleValue};

use super::{LogFlags, PortFlags};
use crate::{Resource, Source, duration, text};

#[derive(Args)]
#[command(next_help_heading = "Cluster and logs")]
pub(super) struct GlobalFlags {
    /// The kubeconfig to use, instead of KUBECONFIG, ~/.kube/config or the pod's ServiceAccount
    #[arg(long, global = true, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, global = true, value_name = "NAME")]
    pub context: Option<String>,
    /// The maximum number of requests per second to send to the API server. 0 means no limit
    #[arg(long, global = true, default_value_t = 100, value_name = "N")]
    pub kube_api_qps: u32,
    /// How long to wait for the response to a single request
    #[arg(long, global = true, default_value = "35s", value_parser = positive_duration, value_name = "DURATION")]
    pub request_timeout: Duration,
    #[command(flatten)]
    pub log: LogFlags,
}

/// The flags of `run`.
#[derive(Args)]
#[command(next_help_heading = "Running", about = None, long_about = None)]
pub struct RunOptions {
    /// Log what would be done, and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Make the repairs that are due, waiting for grace periods, and exit. This opens no port and takes no Lease
    #[arg(long)]
    pub once: bool,
    /// How long --once may take
    #[arg(long, default_value = "10m", value_parser = positive_duration, value_name = "DURATION")]
    pub(super) timeout: Duration,
    /// How many actions may run at one time
    #[arg(long, default_value_t = 16, value_parser = clap::value_parser!(u16).range(1..), value_name = "N")]
    pub(super) concurrency: u16,
    #[command(flatten)]
    pub(super) ports: PortFlags,
    /// Enable leader election, so that several replicas can run. Only the replica that holds the Lease writes
    #[arg(long)]
    pub(super) leader_elect: bool,
    /// The Lease's namespace [default: the pod's or the context's]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    pub(super) leader_election_namespace: Option<Arc<str>>,
    /// The Lease's name [default: the controller's]
    #[arg(long, value_name = "NAME")]
    pub(super) leader_election_id: Option<String>,
}

/// The flags of `check`.
#[derive(Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct CheckOptions {
    /// How to print the findings
    #[arg(short, long, default_value = "table", value_name = "FORMAT")]
    pub(super) output: Output,
    /// Also show the objects that are left alone, and why
    #[arg(short, long)]
    pub(super) verbose: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum Output {
    Table,
    Json,
}

/// The `--namespace` flag, for controllers that can work with Roles alone.
#[derive(Args, Clone, Debug, Default)]
#[command(about = None, long_about = None)]
pub struct Namespaces {
    /// Work only in this namespace. Repeat the flag for several namespaces
    #[arg(short = 'n', long = "namespace", id = "namespace", value_name = "NAMESPACE", value_delimiter = ',', value_parser = namespace_name)]
    pub only: Vec<Arc<str>>,
}

impl Namespaces {
    pub fn is_all(&self) -> bool {
        self.only.is_empty()
    }

    pub fn includes(&self, namespace: &str) -> bool {
        self.is_all() || self.only.iter().any(|only| **only == *namespace)
    }

    /// One source for the whole cluster, or one for each namespace.
    pub fn sources(&self, resource: &Resource) -> Vec<Source> {
        if self.is_all() {
            return vec![Source::all(resource.clone())];
        }
        self.only.iter().map(|namespace| Source::in_namespace(resource.clone(), namespace.clone())).collect()
    }
}

/// Parses a flag that names a namespace. An empty name would mean all of them to the API server.
pub fn namespace_name(typed: &str) -> Result<Arc<str>, &'static str> {
    let name = typed.trim();
    let valid = name.len() <= 63 && !name.contains('.') && text::is_dns_subdomain(name);
    valid.then(|| name.into()).ok_or("a namespace has 1 to 63 lowercase letters, digits and inner dashes")
}

/// Parses one value of a comma-separated flag. Ignores case, and the space that people put after a comma.
pub fn enum_flag<T: ValueEnum>(typed: &str) -> Result<T, String> {
    T::from_str(typed.trim(), true).map_err(|_| {
        let values: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        format!("choose from {}", values.iter().map(PossibleValue::get_name).collect::<Vec<_>>().join(", "))
    })
}

fn positive_duration(typed: &str) -> Result<Duration, String> {
    match duration::parse(typed).map_err(|error| error.to_string())? {
        Duration::ZERO => Err("it must be longer than 0s".to_owned()),
        duration => Ok(duration),
    }
}
