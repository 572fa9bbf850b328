//! An init container that may wait for a Job, judged by its command line and its variables.

use std::{cmp::Reverse, collections::BTreeSet};

use outrigger_common::{Resource, kinds, kinds::ObservedCondition};
use serde::Deserialize;

use super::labels::LabelDigest;

/// A CronJob or a Deployment can be large, and a page is built whole.
const PAGE_SIZE: u32 = 500;

pub const WORKLOADS: [Resource; 4] = [
    kinds::DEPLOYMENTS.page_size(PAGE_SIZE),
    kinds::STATEFUL_SETS.page_size(PAGE_SIZE),
    kinds::DAEMON_SETS.page_size(PAGE_SIZE),
    kinds::CRON_JOBS.page_size(PAGE_SIZE),
];

/// Jobs, whether or not `--selector` matches them. The page size sets this apart from the watch of the Jobs to delete.
pub const JOBS_AS_WORKLOADS: Resource = kinds::JOBS.page_size(PAGE_SIZE);

#[derive(Debug, PartialEq, Eq)]
pub struct Waiter {
    pub container: Box<str>,
    /// Any of these may be the name of a Job or a namespace.
    pub words: BTreeSet<Box<str>>,
    /// How the names start that end in a variable whose value we don't know, as in `job/migrate-$(VERSION)`.
    prefixes: Vec<Box<str>>,
    /// What it passes to `-l` or `--selector`. `--all` is an empty selector.
    selectors: Vec<LabelDigest>,
}

/// A workload as it arrives, or any of the templates inside one.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RawWorkload {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Option<Vec<ObservedCondition>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    #[serde(alias = "jobTemplate")]
    template: Option<Box<RawWorkload>>,
    init_containers: Option<Vec<Container>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    command: Option<Vec<String>>,
    args: Option<Vec<String>>,
    env: Option<Vec<Variable>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
    value: Option<String>,
}

impl RawWorkload {
    /// A Job that has finished starts no more pods, and so has none.
    pub fn waiters(&self) -> Vec<Waiter> {
        let mut conditions = self.status.conditions.iter().flatten();
        if conditions.any(|it| it.is("Complete", "True") || it.is("Failed", "True")) {
            Vec::new()
        } else {
            self.spec.waiters()
        }
    }
}

impl Spec {
    pub fn waiters(&self) -> Vec<Waiter> {
        match &self.template {
            Some(template) => template.spec.waiters(),
            None => self.init_containers.iter().flatten().filter_map(Waiter::new).collect(),
        }
    }
}

impl Waiter {
    /// A container that does not mention Jobs, such as `manage.py migrate`, waits for none.
    fn new(Container { name, command, args, env }: &Container) -> Option<Self> {
        let env = env.as_deref().unwrap_or_default();
        let line = command.iter().chain(args).flatten().map(String::as_str).collect::<Vec<_>>().join(" ");
        let variables = env.iter().map(|it| format!("{} {}", it.name, it.value.as_deref().unwrap_or_default()));
        let text = variables.fold(expand(line, env), |text, variable| text + "\n" + &variable);
        if !mentions_jobs(&text) {
            return None;
        }
        // A variable of the kubelet has to stay in one piece with the text before it.
        let text = text.replace("$(", "$");
        let commands = || text.split(['|', ';', '&', '\n']).map(|it| (it, split(it, "-._/=,!$").collect::<Vec<_>>()));
        let is_kubectl =
            |command: &str| split(command, "").any(|word| ["wait", "get"].contains(&word)) && mentions_jobs(command);
        Some(Self {
            container: name.as_str().into(),
            words: split(&text, "-.").map(Box::from).collect(),
            prefixes: commands().flat_map(|(_, arguments)| prefixes(&arguments)).collect(),
            selectors: commands().flat_map(|(command, arguments)| selectors(&arguments, is_kubectl(command))).collect(),
        })
    }

    pub fn may_wait_for(&self, job: &str, labels: LabelDigest) -> bool {
        self.words.contains(job)
            || self.prefixes.iter().any(|prefix| job.starts_with(&**prefix))
            || self.selectors.iter().any(|selector| labels.may_include(*selector))
    }
}

/// The runs of letters, digits and `others`.
fn split<'a>(text: &'a str, others: &'static str) -> impl Iterator<Item = &'a str> {
    text.split(move |it: char| !it.is_ascii_alphanumeric() && !others.contains(it)).filter(|word| !word.is_empty())
}

fn mentions_jobs(text: &str) -> bool {
    split(text, "").any(|word| word.eq_ignore_ascii_case("job") || word.eq_ignore_ascii_case("jobs"))
}

/// Replaces the variables that have a literal value, as the kubelet or a shell would. A longer name goes first, because
/// `$JOB` also starts `$JOB_NAME`.
fn expand(line: String, env: &[Variable]) -> String {
    /// Values can multiply each other. A variable that stays makes us keep more Jobs, and not fewer.
    const LONGEST: usize = 16 << 10;

    let mut env: Vec<_> = env.iter().filter(|_| line.contains('$')).collect();
    env.sort_by_key(|variable| Reverse(variable.name.len()));
    env.into_iter().fold(line, |line, Variable { name, value }| {
        let value = value.as_deref().filter(|value| line.len() < LONGEST && value.len() < 256).unwrap_or("$?");
        [format!("$({name})"), format!("${{{name}}}"), format!("${name}")]
            .iter()
            .fold(line, |line, it| line.replace(it, value))
    })
}

/// Finds `job/NAME` and `job NAME`, where the name has a variable in it.
fn prefixes(arguments: &[&str]) -> Vec<Box<str>> {
    let is_type = |word: &str| matches!(word.split(['.', '-']).next(), Some("job" | "jobs"));
    let attached = arguments.iter().filter_map(|argument| argument.split_once('/'));
    let apart = arguments.iter().copied().zip(arguments.iter().copied().skip(1));
    let names = attached.chain(apart).filter(|(before, _)| is_type(before) && !before.contains('/'));
    names.filter_map(|(_, name)| Some(name.split_once('$')?.0.into())).collect()
}

/// Only the `key=value` terms of a selector are kept, so it may match more Jobs than the real one. A selector with no
/// such term matches every Job, but counts only in kubectl, because `ls` and `wc` have a flag `-l` too.
fn selectors(arguments: &[&str], is_kubectl: bool) -> Vec<LabelDigest> {
    let selectors = arguments.iter().enumerate().filter_map(|(at, argument)| {
        if ["--all", "--all=true"].contains(argument) {
            return Some(LabelDigest::default());
        }
        let selector =
            match argument.strip_prefix("--selector").or(argument.strip_prefix("-l"))?.trim_start_matches('=') {
                "" => arguments.get(at + 1)?,
                attached => attached,
            };
        let terms = selector.split(',').filter(|term| !term.contains(['$', '!'])).filter_map(|it| it.split_once('='));
        let digest = LabelDigest::of(terms.map(|(key, value)| (key, value.trim_start_matches('='))));
        (is_kubectl || digest != LabelDigest::default() || selector.contains('$')).then_some(digest)
    });
    selectors.collect()
}
