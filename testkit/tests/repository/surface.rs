//! Whatever a release made public is still there. `surface/<version>.yaml` records it, and is never edited.
//!
//! `common/tests/released_api/` does the same for `common`'s API.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::{Command, Output},
};

use proc_macro2::{Delimiter, TokenTree};
use serde::Deserialize;
use testkit::{Value, tools};

use crate::source::{Source, contents, flattened, is, is_group};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Release {
    paths: Vec<String>,
    common: Names,
    controllers: BTreeMap<String, Controller>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Controller {
    /// Each subcommand, with an argument for every flag and for every value of an enum.
    commands: BTreeMap<String, Vec<String>>,
    defaults: BTreeMap<String, String>,
    variables: Vec<String>,
    names: Names,
    /// The path and the type of each field of the CRD.
    #[serde(default)]
    fields: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Names {
    /// Of findings, conditions and Events.
    reasons: Vec<String>,
    /// Of labels, annotations and finalizers.
    #[serde(default)]
    keys: Vec<String>,
    /// With their labels.
    metrics: BTreeMap<String, Vec<String>>,
}

fn releases() -> Vec<Release> {
    let files = tools::files_in(&tools::repo("testkit/tests/repository/surface"));
    assert!(!files.is_empty());
    files.iter().map(|file| serde_saphyr::from_str(&std::fs::read_to_string(file).unwrap()).unwrap()).collect()
}

fn controllers() -> impl Iterator<Item = (String, Controller)> {
    releases().into_iter().flat_map(|release| release.controllers)
}

fn run(controller: &str, args: &[&str], variables: &[(&str, &str)]) -> Output {
    tools::output(Command::new(tools::built(controller)).env_clear().envs(variables.iter().copied()).args(args), b"")
}

#[test]
fn every_released_command_and_flag_is_accepted() {
    for (name, controller) in controllers() {
        for (command, flags) in &controller.commands {
            // Flags are parsed in order, so --help is only reached when they are all valid.
            let parses = |flags: &[&str]| run(&name, &[&[command.as_str()], flags, &["--help"]].concat(), &[]);
            assert_eq!(parses(&["--no-such-flag"]).status.code(), Some(2));
            let output = parses(&flags.iter().map(String::as_str).collect::<Vec<_>>());
            assert!(output.status.success(), "{name} {command}: {}", String::from_utf8_lossy(&output.stderr));
        }
    }
}

#[test]
fn every_released_default_is_the_same() {
    for (name, controller) in controllers() {
        let help = ["run", "check"].map(|command| String::from_utf8(run(&name, &[command, "-h"], &[]).stdout).unwrap());
        let help = help.concat();
        for (flag, default) in &controller.defaults {
            let description = help.split(&format!("{flag} <")).nth(1).unwrap_or_default();
            let shown = description.split("[default: ").nth(1).and_then(|rest| rest.split(']').next());
            assert_eq!(shown, Some(default.as_str()), "{name} {flag}");
        }
    }
}

#[test]
fn every_released_variable_is_read() {
    for (name, controller) in controllers() {
        let is_ignored = |variable: &str| {
            let output = run(&name, &["check", "--kubeconfig=/no/such/file"], &[(variable, "1")]);
            assert_eq!(output.status.code(), Some(2));
            String::from_utf8_lossy(&output.stderr).contains("has no such flag")
        };
        assert!(is_ignored("OUTRIGGER_NO_SUCH_FLAG"));
        assert_eq!(controller.variables.iter().find(|variable| is_ignored(variable)), None, "{name}");
    }
}

#[test]
fn every_released_reason_key_and_metric_is_in_the_code() {
    let common = releases().into_iter().map(|release| ("common".to_owned(), release.common));
    for (member, names) in controllers().map(|(name, controller)| (name, controller.names)).chain(common) {
        let tokens = Source::of(&member).tokens();
        let declared = tokens.windows(3).filter(|call| is(&call[0], "reasons") && is(&call[1], "!"));
        let variants = declared.flat_map(|call| flattened(&contents(&call[2]))).map(|token| token.to_string());
        let known: BTreeSet<_> = tokens.iter().filter_map(string).chain(variants).collect();
        let missing: Vec<_> = names.reasons.iter().chain(&names.keys).filter(|name| !known.contains(*name)).collect();
        assert!(missing.is_empty(), "{member} no longer has {missing:?}");

        for (metric, labels) in &names.metrics {
            assert_eq!(labels_of(metric, &tokens).as_ref(), Some(labels), "{member}: {metric}");
        }
    }
}

fn string(token: &TokenTree) -> Option<String> {
    let TokenTree::Literal(literal) = token else { return None };
    Some(literal.to_string().strip_prefix('"')?.strip_suffix('"')?.to_owned())
}

/// A declaration has the name, the help and then the labels.
fn labels_of(metric: &str, tokens: &[TokenTree]) -> Option<Vec<String>> {
    let declaration =
        tokens.iter().map(contents).find(|list| list.iter().filter_map(string).any(|text| text == metric))?;
    let labels = declaration.iter().find(|token| is_group(token, Delimiter::Bracket));
    Some(labels.map(contents).unwrap_or_default().iter().filter_map(string).collect())
}

#[test]
fn every_released_field_of_a_crd_has_its_type() {
    for (name, controller) in controllers().filter(|(_, controller)| !controller.fields.is_empty()) {
        let base = tools::render(&tools::repo(&format!("kustomize/base/{name}")));
        let crd = tools::of_kind(&base, "CustomResourceDefinition").next().unwrap();
        for (path, kind) in &controller.fields {
            let (version, field) = path.split_once('.').unwrap();
            let versions = crd["spec"]["versions"].as_array().unwrap();
            let served = versions.iter().find(|served| served["name"] == version && served["served"] == true).unwrap();
            let schema =
                field.split('.').fold(&served["schema"]["openAPIV3Schema"], |schema: &Value, step| match step {
                    "[]" => &schema["items"],
                    _ => &schema["properties"][step],
                });
            assert_eq!(schema["type"], kind.as_str(), "{name}: {path}");
        }
    }
}

#[test]
fn every_released_kustomization_is_at_its_path() {
    for path in releases().into_iter().flat_map(|release| release.paths) {
        assert!(tools::repo(&path).join("kustomization.yaml").exists(), "{path}");
    }
}
