//! The flags of `check` for which a file can hold a default. None of them selects a server or credentials.

use std::{num::NonZeroUsize, sync::Arc, time::Duration};

use clap::{Args, ValueEnum};
use outrigger_common::{Namespaces, Severity, duration, enum_flag, namespace_name, text::glob};

use crate::{checks::Options, output::Format, report::Check};

/// What to check.
#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct Scope {
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// Check every namespace, which is the default
    #[arg(short = 'A', long, conflicts_with = "namespace")]
    all_namespaces: bool,
    /// Leave out the findings in this namespace. A * matches any text. Repeat the flag for several namespaces
    #[arg(long, value_delimiter = ',', value_parser = namespace_pattern, value_name = "NAMESPACE")]
    pub exclude_namespace: Vec<String>,
    /// Run only these checks: jobs, policies, olm, scans, deletions, leftovers
    #[arg(long, value_delimiter = ',', value_parser = enum_flag::<Check>, value_name = "CHECKS")]
    pub only: Vec<Check>,
    /// How long the checks of one cluster may take [default: 30s, 5m for serve, and no limit for a snapshot]
    #[arg(long, value_parser = deadline, value_name = "DURATION")]
    pub timeout: Option<Duration>,
    /// The namespace of compliance-operator [default: the one that its scans name]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    operator_namespace: Option<Arc<str>>,
    /// The namespace in which olm-csv-ctl backs up CSVs [default: that of the installed controller]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    backup_namespace: Option<Arc<str>>,
}

/// What `check` has, and `serve` has not.
#[derive(Args, Default)]
#[command(about = None, long_about = None)]
pub struct Reporting {
    /// How to print the report [default: table]
    #[arg(short, long, value_name = "FORMAT")]
    pub output: Option<Format>,
    /// Show each finding in its own row with its details, and the ignored findings too
    #[arg(short, long)]
    pub verbose: bool,
    /// Exit with code 1 if a finding has this severity or a higher one [default: warning]
    #[arg(long, value_name = "SEVERITY")]
    fail_on: Option<FailOn>,
    /// How many clusters to check at one time [default: 40]
    #[arg(long, value_name = "N")]
    pub concurrency: Option<NonZeroUsize>,
}

#[derive(Clone, Copy, ValueEnum)]
enum FailOn {
    Error,
    Warning,
    Info,
    Never,
}

impl Scope {
    pub(super) fn or(self, file: Self) -> Self {
        let has_namespaces = self.all_namespaces || !self.namespaces.is_all();
        // Someone who asks for a namespace by name wants to see it.
        let is_not_named = |pattern: &String| !self.namespaces.only.iter().any(|name| glob(pattern, name));
        let excluded = file.exclude_namespace.into_iter().filter(is_not_named).chain(self.exclude_namespace).collect();
        Self {
            namespaces: if has_namespaces { self.namespaces } else { file.namespaces },
            all_namespaces: false,
            exclude_namespace: excluded,
            only: if self.only.is_empty() { file.only } else { self.only },
            timeout: self.timeout.or(file.timeout),
            operator_namespace: self.operator_namespace.or(file.operator_namespace),
            backup_namespace: self.backup_namespace.or(file.backup_namespace),
        }
    }

    pub(super) fn options(&self) -> Options {
        let only = Check::value_variants().iter().filter(|check| self.only.is_empty() || self.only.contains(check));
        let mut namespaces = self.namespaces.clone();
        namespaces.only.sort();
        namespaces.only.dedup();
        Options {
            only: only.copied().collect(),
            namespaces,
            operator_namespace: self.operator_namespace.clone(),
            backup_namespace: self.backup_namespace.clone(),
            set_aside: Vec::new(),
            surveys_deletions: true,
        }
    }
}

impl Reporting {
    pub(super) fn or(&self, file: &Self) -> Self {
        Self {
            output: self.output.or(file.output),
            verbose: self.verbose || file.verbose,
            fail_on: self.fail_on.or(file.fail_on),
            concurrency: self.concurrency.or(file.concurrency),
        }
    }

    pub fn threshold(&self) -> Option<Severity> {
        match self.fail_on {
            Some(FailOn::Error) => Some(Severity::Error),
            Some(FailOn::Warning) | None => Some(Severity::Warning),
            Some(FailOn::Info) => Some(Severity::Info),
            Some(FailOn::Never) => None,
        }
    }
}

fn namespace_pattern(typed: &str) -> Result<String, &'static str> {
    namespace_name(&typed.replace('*', "x")).map(|_| typed.trim().to_owned())
}

pub fn deadline(typed: &str) -> Result<Duration, String> {
    let deadline = duration::parse(typed).map_err(|error| error.to_string())?;
    let is_sensible = !deadline.is_zero() && deadline <= Duration::from_hours(24);
    is_sensible.then_some(deadline).ok_or_else(|| "it must be longer than 0s, and at most 1d".to_owned())
}
