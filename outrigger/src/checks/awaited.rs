//! Finds the Jobs that a workload's init container waits for. Once such a Job is gone, no new pod of
//! the workload starts.
//!
//! This reads every workload, and can only guess from a command line, so it is no part of job-ttl-ctl.

use std::collections::{BTreeMap, BTreeSet};

use job_ttl_ctl::Reason;
use outrigger_common::{
    Change, Connection, Context, Controller, Error, Finding, Name, Namespaces, ObjectRef, ObservedCondition, Report,
    Resource, Watch, Writer, check,
};
use serde::Deserialize;

pub const REASON: &str = "AwaitedByInitContainer";

/// Follows the advice to delete a Job, if the check did not look at every namespace.
pub const NOT_EVERYWHERE: &str =
    " Not every namespace was checked, so first make sure that no workload in another one waits for it.";

const WORKLOADS: [Resource; 5] = [
    Resource::new("apps", "v1", "Deployment", "deployments"),
    Resource::new("apps", "v1", "StatefulSet", "statefulsets"),
    Resource::new("apps", "v1", "DaemonSet", "daemonsets"),
    Resource::new("batch", "v1", "CronJob", "cronjobs"),
    Resource::new("batch", "v1", "Job", "jobs"),
];

/// Replaces the finding of each awaited Job, whose fix would be to delete it.
pub async fn warn(report: &mut Report, namespaces: Namespaces, connection: &Connection) {
    let is_delete = |finding: &Finding<()>| finding.reason == Reason::FinishedWithoutTtl.as_str();
    let mut jobs = BTreeMap::<_, Vec<_>>::new();
    for finding in report.findings.iter().filter(|finding| is_delete(finding)) {
        jobs.entry(finding.object.name().to_owned()).or_default().push(finding.object.clone());
    }
    if jobs.is_empty() {
        return;
    }
    let found = check(&Waiters { namespaces, jobs }, connection, report.now).await;
    let mut warnings: BTreeMap<_, _> = found.findings.into_iter().map(|it| (it.object.key().clone(), it)).collect();
    for finding in report.findings.iter_mut().filter(|finding| is_delete(finding)) {
        if let Some(warning) = warnings.remove(finding.object.key()) {
            *finding = warning;
        }
    }
    // Each failure has the same consequence, so one is enough to say that the check is incomplete.
    report.failed_watches.extend(found.failed_watches.into_iter().take(1));
}

struct Waiters {
    namespaces: Namespaces,
    /// The Jobs that would be deleted, by their name alone.
    jobs: BTreeMap<String, Vec<ObjectRef>>,
}

/// A workload, or any of the templates inside one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Workload {
    spec: Spec,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    conditions: Vec<ObservedCondition>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    #[serde(alias = "jobTemplate")]
    template: Option<Box<Workload>>,
    init_containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    command: Vec<String>,
    args: Vec<String>,
    env: Vec<Variable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
    value: String,
}

impl Workload {
    /// A Job that has finished starts no more pods.
    fn is_finished(&self) -> bool {
        self.status.conditions.iter().any(|it| it.is("Complete", "True") || it.is("Failed", "True"))
    }

    fn init_containers(&self) -> &[Container] {
        self.spec.template.as_ref().map_or(&self.spec.init_containers, |template| template.init_containers())
    }
}

impl Container {
    /// The words that may be names. There are none unless it mentions Jobs, as `manage.py migrate` does not.
    fn possible_names(&self) -> BTreeSet<&str> {
        let variables = self.env.iter().flat_map(|variable| [&variable.name, &variable.value]);
        let texts = self.command.iter().chain(&self.args).chain(variables);
        let words = texts.flat_map(|text| text.split(|it: char| !it.is_ascii_alphanumeric() && !"-.".contains(it)));
        let words: BTreeSet<_> = words.collect();
        let mut parts = words.iter().flat_map(|word| word.split(['-', '.']));
        let mentions_jobs = parts.any(|part| part.eq_ignore_ascii_case("job") || part.eq_ignore_ascii_case("jobs"));
        if mentions_jobs { words } else { BTreeSet::new() }
    }
}

impl Controller for Waiters {
    type Key = Name;
    type Seen = Change<Workload>;
    /// Each awaited Job, and the init containers that name it.
    type State = BTreeMap<Name, (ObjectRef, BTreeSet<String>)>;
    type Action = ();

    fn watches(&self, _: &Self::State) -> Vec<Watch<Self::Seen>> {
        let sources = WORKLOADS.into_iter().flat_map(|resource| self.namespaces.sources(&resource));
        let loss = "an awaited Job may be missed";
        sources.map(|source| Watch::new(source, |change| change).optional().or_else(loss)).collect()
    }

    /// `check` lists once, so nothing that was observed changes.
    fn observe(&self, awaited: &mut Self::State, Change { object, value }: Self::Seen) -> Vec<Name> {
        let unfinished = value.iter().flatten().filter(|workload| !workload.is_finished());
        for container in unfinished.flat_map(Workload::init_containers) {
            let words = container.possible_names();
            let named = words.iter().filter_map(|word| self.jobs.get(*word)).flatten();
            let is_in_reach = |job: &&ObjectRef| {
                job.namespace() == object.namespace() || job.namespace().is_some_and(|it| words.contains(it))
            };
            for job in named.filter(is_in_reach) {
                let (_, waiters) = awaited.entry(job.key().clone()).or_insert_with(|| (job.clone(), BTreeSet::new()));
                waiters.insert(format!("the init container {} of {object}", container.name));
            }
        }
        Vec::new()
    }

    fn keys(&self, awaited: &Self::State) -> Vec<Name> {
        awaited.keys().cloned().collect()
    }

    fn plan(&self, awaited: &Self::State, job: &Name, _: &Context) -> Vec<Finding<()>> {
        let warning = awaited.get(job).map(|(job, waiters)| {
            let waiters = waiters.iter().map(String::as_str).collect::<Vec<_>>().join(" and by ");
            let message = format!(
                "job-ttl-ctl would delete it, but it is named by {waiters}; a pod that waits for a deleted Job never starts"
            );
            Finding::warning(job, REASON, message)
        });
        warning.into_iter().collect()
    }

    async fn act(&self, (): &(), _: &Writer) -> Result<(), Error> {
        Ok(())
    }
}
