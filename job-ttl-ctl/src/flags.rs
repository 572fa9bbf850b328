//! Which Jobs to clean, and how long to keep them.

use std::sync::Arc;

use clap::Parser;
use outrigger_common::{Namespaces, enum_flag, namespace_name};

use crate::objects::{manager::Manager, retention::Retention};

#[derive(clap::Args, Debug)]
pub struct Flags {
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// Work in every namespace
    #[arg(short = 'A', long)]
    pub all_namespaces: bool,
    /// Clean only Jobs whose labels match, as in kubectl's -l; if repeated, all must match
    #[arg(short = 'l', long, value_parser = selector)]
    selector: Vec<String>,
    /// Leave this namespace alone; repeatable
    #[arg(long, value_delimiter = ',', value_parser = namespace_name, value_name = "NAMESPACE")]
    pub exclude_namespace: Vec<Arc<str>>,
    /// How long to keep a Job after it succeeded: a duration, or forever
    #[arg(long, default_value = "1h", value_name = "DURATION")]
    pub keep_succeeded: Retention,
    /// How long to keep a Job after it failed: a duration, or forever
    #[arg(long, default_value = "24h", value_name = "DURATION")]
    pub keep_failed: Retention,
    /// Also clean the Jobs of these managers; repeatable
    #[arg(long, value_delimiter = ',', value_parser = enum_flag::<Manager>, value_name = "CLASS")]
    pub include: Vec<Manager>,
}

/// What an empty command line gives.
impl Default for Flags {
    fn default() -> Self {
        #[derive(Parser)]
        struct Command {
            #[command(flatten)]
            flags: Flags,
        }

        Command::parse_from(["job-ttl-ctl"]).flags
    }
}

impl Flags {
    /// kubectl lets -A win over -n. For a program that deletes, that is the wrong guess.
    pub fn consistent(self) -> Result<Self, &'static str> {
        if self.all_namespaces && !self.namespaces.is_all() {
            return Err("--all-namespaces contradicts --namespace; pass one of them");
        }
        Ok(self)
    }

    /// Nobody should wipe a cluster by leaving a flag out.
    pub fn scoped(self) -> Result<Self, &'static str> {
        if self.namespaces.is_all() && self.selector.is_empty() && !self.all_namespaces {
            return Err("run needs a scope: pass --namespace, --selector or --all-namespaces");
        }
        Ok(self)
    }

    /// A second selector narrows the first. Replacing it could widen what is deleted.
    pub fn selector(&self) -> Option<String> {
        (!self.selector.is_empty()).then(|| self.selector.join(","))
    }

    pub fn excludes(&self, namespace: &str) -> bool {
        self.exclude_namespace.iter().any(|excluded| **excluded == *namespace)
    }
}

/// An unset shell variable must not turn into "every Job". The API server checks the syntax.
fn selector(typed: &str) -> Result<String, &'static str> {
    match typed.trim() {
        "" => Err("an empty selector matches every Job; pass --all-namespaces if you mean that"),
        selector => Ok(selector.into()),
    }
}
