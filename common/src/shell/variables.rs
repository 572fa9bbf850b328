//! Finds the `OUTRIGGER_*` variables that no flag reads.

use clap::Command;

use crate::text::typos_between;

const PREFIX: &str = "OUTRIGGER_";

pub(super) struct StrayVariable {
    pub name: String,
    /// The variable of a flag that is not set, and that this one resembles.
    pub meant: Option<String>,
}

/// Ignores the variables that the kubelet sets for a Service whose name starts with `outrigger`.
pub(super) fn strays(command: &Command) -> Vec<StrayVariable> {
    let flags = command.get_arguments().chain(command.get_subcommands().flat_map(Command::get_arguments));
    let known: Vec<_> = flags.filter_map(|flag| flag.get_env()?.to_str()).collect();
    let set: Vec<_> = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok()).collect();
    let is_ours = |name: &str| name.starts_with(PREFIX) && !name.contains("_PORT") && !name.ends_with("_SERVICE_HOST");
    let stray = |name: &String| {
        let meant = known.iter().find(|known| resembles(name, known) && !set.iter().any(|set| set == *known));
        StrayVariable { name: name.clone(), meant: meant.map(|&meant| meant.to_owned()) }
    };
    set.iter().filter(|name| is_ours(name) && !known.contains(&name.as_str())).map(stray).collect()
}

/// The shorter a name is, the more easily it resembles another by chance.
fn resembles(typed: &str, known: &str) -> bool {
    let [typed, known] = [typed, known].map(|name| name.trim_start_matches(PREFIX).to_uppercase().replace("IES", "Y"));
    typos_between(&typed, &known).is_some_and(|typos| typos <= known.len() / 3)
}

#[cfg(test)]
mod tests {
    use super::*;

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
