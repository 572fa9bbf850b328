//! The `OUTRIGGER_*` variables: which flag reads each, and which of them no flag reads.

use std::{collections::BTreeMap, ffi::OsString, fmt};

use clap::{Arg, Command};

use crate::text::{printable, typos_between};

const PREFIX: &str = "OUTRIGGER_";

/// Environment variables, by name.
pub type Variables = BTreeMap<String, OsString>;

pub(super) struct UnknownVariable {
    name: String,
    /// The variable of a flag that this one resembles.
    meant: Option<String>,
}

impl fmt::Display for UnknownVariable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} is set, but this controller has no such flag", printable(&self.name))?;
        self.meant.as_ref().map_or(Ok(()), |meant| write!(f, ". It is probably meant to be {meant}"))
    }
}

pub(super) fn of_process() -> Variables {
    std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into(), value)).collect()
}

pub(super) fn of_flag(long: &str) -> String {
    format!("{PREFIX}{}", long.to_uppercase().replace('-', "_"))
}

pub(super) fn unknown(command: &Command, variables: &Variables) -> Vec<UnknownVariable> {
    let flags = command.get_arguments().chain(command.get_subcommands().flat_map(Command::get_arguments));
    let known: Vec<_> = flags.filter_map(Arg::get_long).map(of_flag).collect();
    let unknown = variables.iter().filter(|(name, value)| {
        name.to_uppercase().starts_with(PREFIX)
            && !known.contains(name)
            && !is_service_link(name, &value.to_string_lossy())
    });
    let meant = |name: &str| known.iter().find(|known| resembles(name, known)).cloned();
    unknown.map(|(name, _)| UnknownVariable { name: name.clone(), meant: meant(name) }).collect()
}

/// Whether the kubelet set it for a Service whose name starts with `outrigger`.
fn is_service_link(name: &str, value: &str) -> bool {
    let words: Vec<_> = name.split('_').collect();
    words.windows(2).any(|pair| matches!(pair, ["SERVICE", "HOST" | "PORT"]))
        || words.windows(3).any(|triple| matches!(triple, ["PORT", _, "TCP" | "UDP" | "SCTP"]))
        || name.ends_with("_PORT") && value.contains("://")
}

/// The shorter a name is, the more easily it resembles another by chance.
fn resembles(typed: &str, known: &str) -> bool {
    let [typed, known] = [typed, known].map(|name| name.to_uppercase().trim_start_matches(PREFIX).replace("IES", "Y"));
    typos_between(&typed, &known).is_some_and(|typos| typos <= known.len() / 3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_variables_that_the_kubelet_sets_for_a_service_are_exempt() {
        let cases = [
            ("OUTRIGGER_SERVICE_HOST", "10.0.0.1", true),
            ("OUTRIGGER_NETPOL_CTL_SERVICE_PORT", "8080", true),
            ("OUTRIGGER_SERVICE_PORT_HTTP_METRICS", "8080", true),
            ("OUTRIGGER_PORT", "tcp://10.0.0.1:8080", true),
            ("OUTRIGGER_PORT_8080_TCP", "tcp://10.0.0.1:8080", true),
            ("OUTRIGGER_DNS_PORT_53_UDP_ADDR", "10.0.0.1", true),
            ("OUTRIGGER_METRICS_PORT", "9090", false),
            ("OUTRIGGER_EXCLUDE_PORTAL", "true", false),
            ("OUTRIGGER_SERVICE_ACCOUNT", "default", false),
        ];
        for (name, value, expected) in cases {
            assert_eq!(is_service_link(name, value), expected, "{name}");
        }
    }

    #[test]
    fn a_typo_resembles_its_variable_and_another_word_does_not() {
        let cases = [
            ("DRYRUN", "DRY_RUN", true),
            ("dry-run", "DRY_RUN", true),
            ("NAMESPACES", "NAMESPACE", true),
            ("REMEDIES", "REMEDY", true),
            ("KEEP_SUCEEDED", "KEEP_SUCCEEDED", true),
            ("NAMESPACE", "OWN_NAMESPACE", false),
            ("VERSION", "VERBOSE", false),
            ("ZONE", "ONCE", false),
        ];
        for (typed, known, expected) in cases {
            assert_eq!(resembles(&format!("{PREFIX}{typed}"), &format!("{PREFIX}{known}")), expected, "{typed}");
        }
    }
}
