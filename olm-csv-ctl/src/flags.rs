//! Where to work, what is allowed, and how long to wait first.

use std::{sync::Arc, time::Duration};

use clap::ValueEnum;
use outrigger_common::{Namespaces, duration, enum_flag, namespace_name};

#[derive(clap::Args, Clone, Debug)]
pub struct Flags {
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// How to fix an orphaned CSV: relink, delete or both. A delete resets the objects of its bundle. Repeatable
    #[arg(long, default_value = "relink", value_delimiter = ',', value_parser = enum_flag::<Remedy>)]
    pub remedy: Vec<Remedy>,
    /// How long a problem must persist before it is repaired or reported
    #[arg(long, default_value = "2m", value_parser = duration::parse, value_name = "DURATION")]
    pub grace: Duration,
    /// How long a Subscription may be without a Succeeded CSV at its desired version before it is reported
    #[arg(long, default_value = "15m", value_parser = duration::parse, value_name = "DURATION")]
    pub stall_after: Duration,
    /// The namespace in which to back up a CSV before deleting it [default: the Subscription's namespace]
    #[arg(long, value_parser = namespace_name, value_name = "NAMESPACE")]
    pub backup_namespace: Option<Arc<str>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Remedy {
    Relink,
    Delete,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            namespaces: Namespaces::default(),
            remedy: vec![Remedy::Relink],
            grace: Duration::from_mins(2),
            stall_after: Duration::from_mins(15),
            backup_namespace: None,
        }
    }
}

impl Flags {
    pub fn allows(&self, remedy: Remedy) -> bool {
        self.remedy.contains(&remedy)
    }

    /// The namespace that holds the backups of `namespace`.
    pub fn backup_home<'a>(&'a self, namespace: &'a str) -> &'a str {
        self.backup_namespace.as_deref().unwrap_or(namespace)
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn parsed(arguments: &[&str]) -> Flags {
        let command = Flags::augment_args(Command::new("test").no_binary_name(true));
        Flags::from_arg_matches(&command.get_matches_from(arguments)).unwrap()
    }

    #[test]
    fn the_default_is_what_an_empty_command_line_gives() {
        assert_eq!(format!("{:?}", Flags::default()), format!("{:?}", parsed(&[])));
    }
}
