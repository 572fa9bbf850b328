//! An init container that may wait for a Job, judged by its command line and its variables.

use std::collections::BTreeSet;

use outrigger_common::{ObservedCondition, Resource};
use serde::Deserialize;

use super::labels::LabelDigest;

/// A CronJob or a Deployment can be large, and a page is built whole.
const PAGE_SIZE: u32 = 500;

pub const WORKLOADS: [Resource; 4] = [
    Resource::new("apps", "v1", "Deployment", "deployments").page_size(PAGE_SIZE),
    Resource::new("apps", "v1", "StatefulSet", "statefulsets").page_size(PAGE_SIZE),
    Resource::new("apps", "v1", "DaemonSet", "daemonsets").page_size(PAGE_SIZE),
    Resource::new("batch", "v1", "CronJob", "cronjobs").page_size(PAGE_SIZE),
];

/// Jobs, whether or not `--selector` matches them. The page size sets this apart from the watch of the Jobs to delete.
pub const JOBS_AS_WORKLOADS: Resource = Resource::new("batch", "v1", "Job", "jobs").page_size(PAGE_SIZE);

#[derive(Debug, PartialEq, Eq)]
pub struct Waiter {
    pub container: Box<str>,
    /// Any of these may be the name of a Job or a namespace.
    pub words: BTreeSet<Box<str>>,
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
        let variables = env.iter().flatten().flat_map(|variable| [&variable.name].into_iter().chain(&variable.value));
        let texts: Vec<_> = command.iter().chain(args).flatten().chain(variables).collect();
        let split = |others: &'static str| {
            let is_separator = move |it: char| !it.is_ascii_alphanumeric() && !others.contains(it);
            texts.iter().flat_map(move |text| text.split(is_separator)).filter(|word| !word.is_empty())
        };
        split("").find(|word| word.eq_ignore_ascii_case("job") || word.eq_ignore_ascii_case("jobs"))?;
        let selectors = selectors(&split("-._/=,!").collect::<Vec<_>>());
        Some(Self { container: name.as_str().into(), words: split("-.").map(Box::from).collect(), selectors })
    }

    pub fn may_wait_for(&self, job: &str, labels: LabelDigest) -> bool {
        self.words.contains(job) || self.selectors.iter().any(|selector| labels.may_include(*selector))
    }
}

/// Only the `key=value` terms of a selector are kept, so it may match more Jobs than the real one.
fn selectors(arguments: &[&str]) -> Vec<LabelDigest> {
    let selectors = arguments.iter().enumerate().filter_map(|(at, argument)| {
        if *argument == "--all" {
            return Some(LabelDigest::default());
        }
        let selector =
            match argument.strip_prefix("--selector").or(argument.strip_prefix("-l"))?.trim_start_matches('=') {
                "" => arguments.get(at + 1)?,
                attached => attached,
            };
        let terms = selector.split(',').filter_map(|term| term.split_once('=')).filter(|(key, _)| !key.ends_with('!'));
        let digest = LabelDigest::of(terms.map(|(key, value)| (key, value.trim_start_matches('='))));
        (digest != LabelDigest::default()).then_some(digest)
    });
    selectors.collect()
}
