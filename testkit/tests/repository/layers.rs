//! Imports go one way, as docs/architecture.md describes.

use testkit::{CONTROLLERS, tools};

use crate::{
    modules::{cycles, dependencies},
    source::{Source, flattened, is},
};

/// A module may use those in its own row and in the rows above.
const COMMON: &[&[&str]] = &[
    &["text", "duration", "backoff"],
    &["object"],
    &["diagnosis", "kinds"],
    &["types"],
    &["metrics", "manifest", "report"],
    &["client"],
    &["leader", "watch"],
    &["writer"],
    &["controller"],
    &["engine"],
    &["app"],
];

/// The modules that are not listed are wiring, which may use anything.
const CONTROLLER: &[&[&str]] = &[&["api", "objects", "flags", "owner"], &["state", "action"], &["plan"]];

/// The ways to a clock, a log or I/O.
const IMPURE: [&str; 10] =
    ["Instant", "SystemTime", "Writer", "Connection", "tracing", "tokio", "fs", "env", "println", "eprintln"];

fn row(layers: &[&[&str]], module: &str) -> usize {
    layers.iter().position(|row| row.contains(&module)).unwrap_or(layers.len())
}

fn upward_imports(member: &str, layers: &[&[&str]]) -> Vec<String> {
    let dependencies = dependencies(&Source::of(member));
    assert!(dependencies.len() > 5, "{member} has too few imports to be true");
    let upward = dependencies.iter().filter(|(user, used)| row(layers, &user[0]) < row(layers, &used[0]));
    upward.map(|(user, used)| format!("{member}: {} uses {}", user[0], used[0])).collect()
}

fn members() -> impl Iterator<Item = &'static str> {
    CONTROLLERS.into_iter().chain(["common"])
}

#[test]
fn no_modules_import_each_other() {
    let mut found = Vec::new();
    for member in members().chain(["outrigger", "outrigger-impact", "outrigger-snapshot"]) {
        let dependencies = dependencies(&Source::of(member));
        let cycles = cycles(&dependencies).into_iter();
        found.extend(cycles.map(|(user, used)| format!("{member}: {} uses {}", user.join("::"), used.join("::"))));
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn no_module_imports_from_a_later_layer() {
    let source = Source::of("common");
    let unlisted = source.0.keys().filter_map(|path| path.first()).find(|module| row(COMMON, module) == COMMON.len());
    assert_eq!(unlisted, None, "give this module of common a row");

    let mut found = upward_imports("common", COMMON);
    found.extend(CONTROLLERS.iter().flat_map(|controller| upward_imports(controller, CONTROLLER)));
    assert_eq!(found, [""; 0]);
}

/// A diagnosis that called a repair could carry an action, although the docs say that it only reports.
#[test]
fn no_diagnosis_uses_a_repair() {
    for controller in ["olm-csv-ctl", "scan-status-ctl"] {
        let dependencies = dependencies(&Source::of(controller));
        let is_in = |module: &[String], name: &str| module.starts_with(&["plan".to_owned(), name.to_owned()]);
        let used: Vec<_> = dependencies.iter().filter(|(user, _)| is_in(user, "diagnose")).collect();
        assert!(!used.is_empty(), "{controller}");
        assert_eq!(used.iter().find(|(_, used)| is_in(used, "repair") || used[0] == "action"), None, "{controller}");
    }
}

#[test]
fn only_the_table_of_changes_offers_a_command_that_writes() {
    for controller in ["olm-csv-ctl", "scan-status-ctl"] {
        let offers = |tokens: &[_]| {
            flattened(tokens)
                .windows(2)
                .any(|call| is(&call[0], ".") && (is(&call[1], "run") || is(&call[1], "run_all")))
        };
        let plans = Source::of(controller).0.into_iter().filter(|(module, _)| module.starts_with(&["plan".to_owned()]));
        let found: Vec<_> = plans.filter(|(_, tokens)| offers(tokens)).map(|(module, _)| module.join("::")).collect();
        assert_eq!(found, ["plan::changes"], "{controller}");
    }
}

#[test]
fn no_plan_reads_a_clock_logs_or_does_io() {
    let mut found = Vec::new();
    for controller in CONTROLLERS {
        let source = Source::of(controller);
        assert!(source.0.contains_key(&vec!["plan".to_owned()]));
        for (module, tokens) in source.0.iter().filter(|(module, _)| module.starts_with(&["plan".to_owned()])) {
            let tokens = flattened(tokens);
            let used = IMPURE.iter().filter(|name| tokens.iter().any(|token| is(token, name)));
            found.extend(used.map(|name| format!("{controller}: {} uses {name}", module.join("::"))));
        }
    }
    assert_eq!(found, [""; 0]);
}

/// The machine's clock can be ahead of the cluster's.
#[test]
fn no_controller_reads_the_wall_clock() {
    for controller in CONTROLLERS {
        let tokens = Source::of(controller).tokens();
        let is_clock = |token| ["Timestamp", "SystemTime", "Zoned"].iter().any(|name| is(token, name));
        let reads = tokens.windows(4).any(|call| is_clock(&call[0]) && is(&call[1], ":") && is(&call[3], "now"));
        assert!(!reads, "{controller} must take the time from its Context or its Writer");
    }
}

#[test]
fn a_controller_depends_on_no_sibling_and_common_on_no_controller() {
    for member in members() {
        let manifest = std::fs::read_to_string(tools::repo(member).join("Cargo.toml")).unwrap();
        let names: Vec<_> = manifest.lines().filter_map(|line| line.split(['.', ' ']).next()).collect();
        assert!(names.contains(&"serde"), "{member}'s dependencies were not read");
        assert_eq!(names.iter().find(|name| CONTROLLERS.contains(name) || **name == "outrigger"), None, "{member}");
    }
}
