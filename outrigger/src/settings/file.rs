//! Reads `outrigger.yaml`. Its keys become flags, so that a value means the same in both places.

use std::{collections::BTreeMap, path::Path};

use clap::{CommandFactory, Parser};
use outrigger_common::{Fatal, causes, manifest, text::quoted};
use serde_json::Value;

use super::{
    flags::{Reporting, Scope},
    ignore::Rule,
};

#[derive(Default)]
pub struct File {
    pub defaults: Defaults,
    pub rules: Vec<Rule>,
}

#[derive(Default, Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Defaults {
    #[command(flatten)]
    pub scope: Scope,
    #[command(flatten)]
    pub reporting: Reporting,
}

pub fn read(path: &Path) -> Result<File, Fatal> {
    let mut keys: BTreeMap<String, Value> = manifest::read_document(path)?.unwrap_or_default();
    let rules = match keys.remove("ignore") {
        Some(Value::Array(rules)) => rules,
        Some(Value::Null) | None => Vec::new(),
        Some(_) => return Err("ignore must be a list of rules".into()),
    };
    let rule = |(rule, number)| Rule::parse(rule, number).map_err(|error| format!("ignore rule {number}: {error}"));
    let rules = rules.into_iter().zip(1..).map(rule).collect::<Result<_, _>>()?;
    let flags = keys.into_iter().map(|(key, value)| flags(&key, value)).collect::<Result<Vec<_>, _>>()?;
    Ok(File { defaults: Defaults::try_parse_from(flags.concat()).map_err(|error| causes(&error))?, rules })
}

fn flags(key: &str, value: Value) -> Result<Vec<String>, String> {
    let grammar = Defaults::command();
    let Some(flag) = grammar.get_arguments().find(|flag| flag.get_long() == Some(key)) else {
        let known: Vec<_> = grammar.get_arguments().filter_map(clap::Arg::get_long).collect();
        return Err(format!(
            "unknown key {}; the keys are ignore, {}. The file can't choose a cluster or credentials",
            quoted(key),
            known.join(", ")
        ));
    };
    let values = match value {
        Value::Null => Vec::new(),
        Value::Bool(is_on) if !flag.get_action().takes_values() => {
            return Ok(is_on.then(|| format!("--{key}")).into_iter().collect());
        }
        Value::Array(values) => values,
        value => vec![value],
    };
    let as_flag = |value| match value {
        Value::String(text) => Ok(format!("--{key}={text}")),
        Value::Number(number) => Ok(format!("--{key}={number}")),
        _ => Err(format!("{key} must be a string or a list of strings")),
    };
    values.into_iter().map(as_flag).collect()
}
