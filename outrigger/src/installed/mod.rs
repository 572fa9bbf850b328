//! Finds the controllers that run in a cluster, and the flags that each of them runs with.

mod container;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::PodTemplateSpec;
use outrigger_common::{
    Cause, Connection, Error, Namespaces, ObjectRef, Resource, Source,
    kinds::{self, or_default},
    parse_run,
};
use serde::Deserialize;

use self::container::Invocation;
use crate::{label::full_label, reader::Metadata};

const CONTROLLERS: [&str; 5] = ["job-ttl-ctl", "netpol-ctl", "olm-csv-ctl", "scan-status-ctl", "finalizer-guard"];

/// A controller is a Deployment of its own, a sidecar, or a CronJob with `run --once`.
const WORKLOADS: [Resource; 4] = [kinds::DEPLOYMENTS, kinds::STATEFUL_SETS, kinds::DAEMON_SETS, kinds::CRON_JOBS];

/// Every controller that was found in one cluster.
#[derive(Default)]
pub struct Installed {
    containers: Vec<(&'static str, Found, Result<Invocation, String>)>,
    /// Why there may be more.
    error: Option<Error>,
}

#[derive(Clone)]
struct Found {
    workload: ObjectRef,
    created: Option<Timestamp>,
}

/// One copy of a controller.
#[derive(Clone)]
pub struct Install<Flags> {
    pub workload: ObjectRef,
    pub created: Option<Timestamp>,
    pub flags: Flags,
    /// It neither is a dry run nor runs only now and then.
    pub is_always_at_work: bool,
}

/// The copies of one controller. Dry runs come last.
pub struct Installs<Flags> {
    pub found: Vec<Install<Flags>>,
    /// Why a copy may run with other flags than these.
    pub doubt: Option<String>,
}

#[derive(Deserialize)]
struct Workload {
    #[serde(default, deserialize_with = "or_default")]
    metadata: Metadata,
    spec: Spec,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Spec {
    template: Option<PodTemplateSpec>,
    job_template: Option<Box<Workload>>,
}

impl Workload {
    fn pod(self) -> Option<PodTemplateSpec> {
        self.spec.template.or_else(|| self.spec.job_template?.pod())
    }
}

impl Installed {
    /// If the whole cluster can't be listed, this looks in `namespaces`, and in what a snapshot has as its `contents`.
    pub async fn find(connection: &Connection, contents: Option<&Connection>, namespaces: &Namespaces) -> Self {
        let (mut installed, mut pods) = (Self::default(), Vec::new());
        for resource in WORKLOADS {
            let Err(error) = list(connection, &Source::all(resource.clone()), &mut pods).await else { continue };
            if contents.is_some() || error.cause == Cause::Forbidden && !namespaces.is_all() {
                let sources =
                    contents.map_or_else(|| namespaces.sources(&resource), |_| vec![Source::all(resource.clone())]);
                for source in sources {
                    // The first error already says that there may be more.
                    let _ = list(contents.unwrap_or(connection), &source, &mut pods).await;
                }
            }
            let why = match error.cause {
                Cause::Forbidden => format!("there is no permission to list {resource} in every namespace"),
                _ => error.to_string(),
            };
            installed.error.get_or_insert(Error::new(error.cause, why));
        }
        for (found, pod) in pods {
            for (controller, container) in container::controllers(&pod) {
                let invocation = Invocation::of(container, &found.workload, contents.unwrap_or(connection)).await;
                installed.containers.push((controller, found.clone(), invocation));
            }
        }
        installed
    }

    pub fn of<Flags: clap::Args>(&self, controller: &str) -> Installs<Flags> {
        let mut doubt =
            self.error.as_ref().map(|error| format!("{controller} may be installed with other flags, and {error}"));
        let mut found = Vec::new();
        for (_, Found { workload, created }, invocation) in
            self.containers.iter().filter(|(name, ..)| *name == controller)
        {
            let parse = |it: &Invocation| parse_run(&it.arguments, &it.variables).map_err(|error| error.to_string());
            match invocation.as_ref().map_err(String::clone).and_then(parse) {
                Ok((flags, options)) => {
                    let is_always_at_work = !options.dry_run && !options.once;
                    found.push((
                        options.dry_run,
                        Install { workload: workload.clone(), created: *created, flags, is_always_at_work },
                    ));
                }
                Err(why) => doubt = Some(format!("the flags of {} can't be read: {why}", full_label(workload))),
            }
        }
        found.sort_by_key(|(is_dry_run, _)| *is_dry_run);
        Installs { found: found.into_iter().map(|(_, install)| install).collect(), doubt }
    }
}

/// Adds the pod templates that mention a controller.
async fn list(connection: &Connection, source: &Source, pods: &mut Vec<(Found, PodTemplateSpec)>) -> Result<(), Error> {
    let mut unreadable = None;
    let each = |workload: ObjectRef, json: &str| {
        if !workload.is_terminating() && CONTROLLERS.iter().any(|controller| json.contains(controller)) {
            match serde_json::from_str::<Workload>(json) {
                Ok(parsed) => {
                    let found = Found { workload, created: parsed.metadata.creation_timestamp };
                    pods.extend(parsed.pod().map(|pod| (found, pod)));
                }
                Err(_) => unreadable = Some(Error::new(Cause::Refused, format!("{workload} does not parse"))),
            }
        }
    };
    connection.read_json(source, each).await?;
    unreadable.map_or(Ok(()), Err)
}
