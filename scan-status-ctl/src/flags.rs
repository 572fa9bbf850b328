//! Which repairs are on, and how long to wait.

use std::{fmt, sync::Arc, time::Duration};

use clap::ValueEnum;
use outrigger_common::{Namespaces, duration, enum_flag, namespace_name};

#[derive(clap::Args, Clone, Debug)]
pub struct Flags {
    #[command(flatten)]
    pub namespaces: Namespaces,
    /// The repairs to make: check-count, suite-status, failed-pods or none. Other faults are only reported
    #[arg(long, value_delimiter = ',', value_parser = enum_flag::<Repair>, default_value = "check-count,suite-status")]
    pub repair: Vec<Repair>,
    /// How long something must have been wrong before it is repaired
    #[arg(long, visible_alias = "grace", default_value = "30s", value_parser = duration::parse, value_name = "DURATION")]
    pub settle: Duration,
    /// How long a scan must have been stuck before it is reported
    #[arg(long, default_value = "5m", value_parser = duration::parse, value_name = "DURATION")]
    pub stall_after: Duration,
    /// The namespace in which compliance-operator runs and creates the pods and volumes of all scans
    #[arg(long, default_value = "openshift-compliance", value_parser = namespace_name, value_name = "NAMESPACE")]
    pub operator_namespace: Arc<str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Repair {
    CheckCount,
    SuiteStatus,
    FailedPods,
    None,
}

impl Default for Flags {
    fn default() -> Self {
        Self {
            namespaces: Namespaces::default(),
            repair: vec![Repair::CheckCount, Repair::SuiteStatus],
            settle: Duration::from_secs(30),
            stall_after: Duration::from_mins(5),
            operator_namespace: "openshift-compliance".into(),
        }
    }
}

impl Flags {
    pub fn consistent(self) -> Result<Self, &'static str> {
        if self.repairs(Repair::None) && self.repair.iter().any(|repair| *repair != Repair::None) {
            return Err("--repair none contradicts the other repairs in the list; pass one or the other");
        }
        Ok(self)
    }

    pub fn repairs(&self, repair: Repair) -> bool {
        self.repair.contains(&repair)
    }
}

/// As `--repair` spells it.
impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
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

    #[test]
    fn grace_is_another_name_for_settle() {
        assert_eq!(parsed(&["--grace", "7s"]).settle, Duration::from_secs(7));
    }
}
