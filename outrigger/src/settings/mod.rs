//! What a team has settled on for `check` and `serve`: the command line, over the defaults and rules of a file.

mod file;
mod flags;
mod ignore;

use std::path::{Path, PathBuf};

use outrigger_common::{
    Fatal, Severity,
    text::{enumerated, glob},
};

pub use self::flags::{Reporting, Scope, deadline};
use self::{file::File, ignore::Rule};
use crate::{checks::Options, report::Report};

const DEFAULT_FILE: &str = "outrigger.yaml";

#[derive(clap::Args)]
#[command(about = None, long_about = None)]
#[group(id = "settings")]
pub struct Flags {
    /// A file with defaults for these flags, and findings to ignore [default: outrigger.yaml, if it exists]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    #[command(flatten)]
    scope: Scope,
}

pub struct Settings {
    pub scope: Scope,
    pub reporting: Reporting,
    rules: Vec<Rule>,
    /// What the file leaves out without the user having asked for it on the command line.
    notes: Vec<String>,
}

impl Settings {
    pub fn load(Flags { config, scope }: Flags, reporting: &Reporting) -> Result<Self, Fatal> {
        let File { defaults, rules } = match config.as_deref() {
            Some(path) => file::read(path).map_err(|error| format!("{}: {error}", path.display()))?,
            None if Path::new(DEFAULT_FILE).symlink_metadata().is_err() => File::default(),
            None => file::read(DEFAULT_FILE.as_ref())
                .map_err(|error| format!("{DEFAULT_FILE}: {error}. To use other settings, pass --config"))?,
        };
        let only = defaults.scope.only.iter().filter(|_| scope.only.is_empty()).map(ToString::to_string);
        let only = Some(enumerated(only, usize::MAX)).filter(|checks| !checks.is_empty());
        let only = only.map(|checks| format!("The settings file runs only these checks: {checks}."));
        let merged = reporting.or(&defaults.reporting);
        let is_lenient = merged.threshold() != reporting.threshold() && merged.threshold() < Some(Severity::Warning);
        let lenient =
            is_lenient.then(|| "The settings file sets fail-on, so a warning does not fail the run.".to_owned());
        let scope = scope.or(defaults.scope);
        let is_excluded = |name: &str| scope.exclude_namespace.iter().any(|pattern| glob(pattern, name));
        if !scope.namespaces.is_all() && scope.namespaces.only.iter().all(|name| is_excluded(name)) {
            return Err(
                "--exclude-namespace excludes every namespace in --namespace, so there is nothing to check".into()
            );
        }
        Ok(Self { scope, reporting: merged, rules, notes: only.into_iter().chain(lenient).collect() })
    }

    pub fn options(&self) -> Options {
        let set_aside = self.scope.exclude_namespace.iter().chain(self.rules.iter().filter_map(Rule::namespace));
        Options { set_aside: set_aside.cloned().collect(), ..self.scope.options() }
    }

    /// Takes out what is excluded or ignored, and says what was not looked at.
    pub fn apply(&self, report: &mut Report) {
        let (only, excluded) = (self.scope.options().namespaces.only, &self.scope.exclude_namespace);
        report.notes.extend_from_slice(&self.notes);
        if !only.is_empty() {
            report.notes.push(format!("Only these namespaces are checked: {}.", only.join(", ")));
        }
        if !excluded.is_empty() {
            report.notes.push(format!("These namespaces are left out: {}.", excluded.join(", ")));
        }
        ignore::apply(&self.rules, excluded, report);
    }
}
