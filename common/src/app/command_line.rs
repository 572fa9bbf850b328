//! Parses a controller's arguments together with its `OUTRIGGER_*` variables.

use std::ffi::OsString;

use clap::{
    Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, CommandFactory, FromArgMatches, Parser, Subcommand,
    builder::BoolishValueParser, parser::ValueSource,
};

use super::{
    RunOptions,
    flags::GlobalFlags,
    variables::{self, UnknownVariable, Variables},
};
use crate::Fatal;

const CUMULATIVE: &str = "cumulative";

/// Names the flags that add to their variable instead of overriding it.
///
/// Pass the flags that protect objects. A flag that widens what is changed, such as `--namespace`, must not be among them.
pub fn cumulative<const N: usize>(flags: [&'static str; N]) -> ArgGroup {
    ArgGroup::new(CUMULATIVE).multiple(true).args(flags)
}

#[derive(Parser)]
pub(super) struct Arguments<Action: Subcommand> {
    #[command(subcommand)]
    pub command: Action,
    #[command(flatten)]
    pub flags: GlobalFlags,
}

pub(super) struct CommandLine<Action: Subcommand> {
    pub arguments: Arguments<Action>,
    pub unknown: Vec<UnknownVariable>,
    /// The variables that hold a list, and that a flag has replaced.
    pub overridden: Vec<String>,
}

impl<Action: Subcommand> CommandLine<Action> {
    /// `arguments` start with the program's name.
    pub fn parse(grammar: Command, mut arguments: Vec<OsString>, variables: &Variables) -> Result<Self, clap::Error> {
        let grammar = with_conventions(grammar);
        let typed = grammar.clone().ignore_errors(true).try_get_matches_from(&arguments)?;
        let mut overridden = Vec::new();
        if let Some((action, typed)) =
            typed.subcommand().and_then(|(name, typed)| Some((grammar.find_subcommand(name)?, typed)))
        {
            for flag in grammar.get_arguments().chain(action.get_arguments()) {
                let Some((long, (name, value))) =
                    flag.get_long().and_then(|long| Some((long, variables.get_key_value(&variables::of_flag(long))?)))
                else {
                    continue;
                };
                if !is_typed(flag, typed) || is_cumulative(flag, action) {
                    arguments.push([format!("--{long}=").as_ref(), value.as_os_str()].into_iter().collect());
                } else if matches!(flag.get_action(), ArgAction::Append) {
                    overridden.push(name.clone());
                }
            }
        }
        let unknown = variables::unknown(&grammar, variables);
        Ok(Self {
            arguments: Arguments::from_arg_matches(&grammar.try_get_matches_from(arguments)?)?,
            unknown,
            overridden,
        })
    }
}

/// Parses what a container passes to a controller's `run`, as the controller itself does.
pub fn parse_run<Flags: Args>(arguments: &[String], variables: &Variables) -> Result<(Flags, RunOptions), Fatal> {
    #[derive(Subcommand)]
    enum Action<Flags: Args> {
        Run {
            #[command(flatten)]
            flags: Flags,
            #[command(flatten)]
            options: RunOptions,
        },
    }

    let arguments = ["controller".into()].into_iter().chain(arguments.iter().map(OsString::from)).collect();
    let parsed = CommandLine::parse(Arguments::<Action<Flags>>::command(), arguments, variables);
    let Action::Run { flags, options } = parsed.map_err(|error| causes(&error))?.arguments.command;
    Ok((flags, options))
}

/// An error on one line, without clap's usage.
pub fn causes(error: &clap::Error) -> String {
    let text = error.to_string();
    let paragraphs = text.trim_start_matches("error: ").split("\n\n");
    let causes = paragraphs.take_while(|part| !part.starts_with("Usage:") && !part.starts_with("For more"));
    causes.map(|part| part.split_whitespace().collect::<Vec<_>>().join(" ")).collect::<Vec<_>>().join("; ")
}

fn is_typed(flag: &Arg, typed: &ArgMatches) -> bool {
    typed.value_source(flag.get_id().as_str()) == Some(ValueSource::CommandLine)
}

fn is_cumulative(flag: &Arg, action: &Command) -> bool {
    action.get_groups().any(|group| group.get_id() == CUMULATIVE && group.get_args().any(|id| id == flag.get_id()))
}

/// Lets a later flag override an earlier one, which is how a kustomize patch changes a flag.
fn with_conventions(command: Command) -> Command {
    command.args_override_self(true).mut_args(with_optional_value).mut_subcommands(with_conventions)
}

/// Manifests for Go programs spell switches as --leader-elect=true, and people copy them.
fn with_optional_value(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    let switch = flag.action(ArgAction::Set).value_parser(BoolishValueParser::new()).value_name("BOOL");
    let switch = switch.num_args(0..=1).require_equals(true).default_value("false").default_missing_value("true");
    switch.hide_default_value(true).hide_possible_values(true)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Args, Debug)]
    #[command(group = cumulative(["exclude"]))]
    struct Flags {
        #[arg(long, value_delimiter = ',')]
        exclude: Vec<String>,
        #[arg(long, value_delimiter = ',')]
        include: Vec<String>,
        #[arg(long, requires = "include", default_value = "1")]
        count: u8,
    }

    fn parsed(arguments: &str, variables: &[(&str, &str)]) -> Result<(Flags, RunOptions), Fatal> {
        let variables = variables.iter().map(|(name, value)| (format!("OUTRIGGER_{name}"), value.into())).collect();
        parse_run(&arguments.split(' ').map(str::to_owned).collect::<Vec<_>>(), &variables)
    }

    #[test]
    fn a_protection_adds_to_its_variable_and_any_other_flag_overrides_it() {
        let variables = [("EXCLUDE", "prod,shop"), ("INCLUDE", "helm"), ("COUNT", "many"), ("DRY_RUN", "true")];
        let (flags, options) = parsed("run --exclude a --include flux --count 2 --count 3", &variables).unwrap();
        assert_eq!(flags.exclude, ["a", "prod", "shop"]);
        assert_eq!((flags.include, flags.count, options.dry_run), (vec!["flux".to_owned()], 3, true));
    }

    #[test]
    fn a_variable_provides_what_a_flag_requires() {
        assert!(parsed("run --count 2", &[]).is_err());
        assert_eq!(parsed("run --count 2", &[("INCLUDE", "helm")]).unwrap().0.count, 2);
    }

    #[test]
    fn a_global_flag_overrides_its_variable_on_either_side_of_the_subcommand() {
        let invalid = [("KUBE_API_QPS", "fast")];
        assert!(parsed("run", &invalid).is_err());
        assert!(parsed("--kube-api-qps=5 run", &invalid).is_ok() && parsed("run --kube-api-qps=5", &invalid).is_ok());
    }
}
