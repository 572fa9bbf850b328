//! Everything that runs in the cluster, and so could be a controller.

use std::{collections::BTreeMap, iter, rc::Rc};

use outrigger_common::{
    Error, ObjectRef, Resource, Source,
    kinds::{self, CRON_JOBS, DAEMON_SETS, DEPLOYMENTS, STATEFUL_SETS, or_default, pod, workload},
};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::reader::{Object, Reader};

const PODS: Resource = kinds::PODS.page_size(500);

/// These may patch an operator's objects, and own none of its finalizers.
const OUTRIGGER: [&str; 5] = ["finalizer-guard", "job-ttl-ctl", "netpol-ctl", "olm-csv-ctl", "scan-status-ctl"];

/// A Deployment, a StatefulSet, a DaemonSet, a CronJob or a pod.
#[derive(Clone)]
pub struct Workload(Rc<Object<Fields>>);

/// A cluster has many pods, so only the verdict on each status is kept.
#[derive(Deserialize)]
#[serde(try_from = "Unparsed")]
struct Fields {
    metadata: Annotated,
    spec: Spec,
    has_ended: bool,
    /// What is wrong with it if it is a pod, and if it is of another kind.
    pod_problem: Option<String>,
    workload_problem: Option<workload::Problem>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Unparsed {
    metadata: Annotated,
    spec: Option<Box<RawValue>>,
    status: Option<Box<RawValue>>,
}

impl TryFrom<Unparsed> for Fields {
    type Error = serde_json::Error;

    fn try_from(Unparsed { metadata, spec: raw_spec, status }: Unparsed) -> serde_json::Result<Self> {
        fn parse<T: DeserializeOwned + Default>(json: Option<&RawValue>) -> serde_json::Result<T> {
            json.map_or_else(|| Ok(T::default()), |json| serde_json::from_str(json.get()))
        }

        let (spec, of_pod): (Spec, pod::Status) = (parse(raw_spec.as_deref())?, parse(status.as_deref())?);
        let pod_problem = if of_pod.conditions.iter().any(|condition| condition.is("Ready", "True")) {
            None
        } else {
            let problems = pod::problems(&parse(raw_spec.as_deref())?, &of_pod);
            Some(problems.first().map_or("is not ready".to_owned(), |(problem, _)| problem.to_string()))
        };
        let workload_problem = workload::problem(spec.replicas, &parse(status.as_deref())?);
        let has_ended = matches!(&*of_pod.phase, "Succeeded" | "Failed");
        Ok(Self { metadata, spec, has_ended, pod_problem, workload_problem })
    }
}

#[derive(Default, Deserialize)]
pub struct Annotated {
    #[serde(default, deserialize_with = "or_default")]
    pub annotations: HelmRelease,
}

#[derive(Default, Deserialize, PartialEq, Eq)]
pub struct HelmRelease {
    #[serde(rename = "meta.helm.sh/release-name")]
    pub name: Option<String>,
    #[serde(rename = "meta.helm.sh/release-namespace")]
    pub namespace: Option<String>,
}

/// A pod's spec, or a spec with a pod's template.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    replicas: Option<u32>,
    #[serde(alias = "jobTemplate")]
    template: Option<Box<Template>>,
    service_account_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    containers: Vec<Container>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Template {
    metadata: Labelled,
    spec: Spec,
}

#[derive(Default, Deserialize)]
struct Labelled {
    #[serde(default, deserialize_with = "or_default")]
    labels: BTreeMap<String, String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Container {
    name: String,
    image: String,
    #[serde(deserialize_with = "or_default")]
    command: Vec<String>,
}

impl Container {
    fn programs(&self) -> impl Iterator<Item = &str> {
        let paths = [&self.name, &self.image].into_iter().chain(self.command.first());
        paths.filter_map(|path| path.rsplit('/').next()?.split([':', '@']).next())
    }
}

/// Pods come last. A pod matters only if it belongs to no workload of the other kinds.
pub async fn all(reader: &Reader, failures: &mut Vec<Error>) -> Vec<Workload> {
    let lists = [DEPLOYMENTS, STATEFUL_SETS, DAEMON_SETS, CRON_JOBS, PODS]
        .map(|resource| reader.list::<Fields>(Source::all(resource)));
    let lists = futures::future::join_all(lists).await;
    failures.extend(lists.iter().filter_map(|listing| listing.error.clone()));
    let workloads = lists.iter().flat_map(|listing| &listing.objects).cloned().map(Workload);
    workloads.filter(|one| !one.0.fields.has_ended && !one.is_only_outrigger()).collect()
}

impl Workload {
    pub fn id(&self) -> &ObjectRef {
        &self.0.id
    }

    pub fn is_pod(&self) -> bool {
        self.id().resource().is(&PODS)
    }

    /// Whether it is, or would create, a pod of this name.
    pub fn has_pod(&self, name: &str) -> bool {
        name.strip_prefix(self.id().name())
            .is_some_and(|rest| rest.is_empty() || (!self.is_pod() && rest.starts_with('-')))
    }

    fn pod_spec(&self) -> &Spec {
        let specs = iter::successors(Some(&self.0.fields.spec), |spec| Some(&spec.template.as_ref()?.spec));
        specs.last().unwrap_or(&self.0.fields.spec)
    }

    /// An operator that has one of our controllers as a sidecar is still an operator.
    fn is_only_outrigger(&self) -> bool {
        let containers = &self.pod_spec().containers;
        !containers.is_empty() && containers.iter().all(|one| one.programs().any(|name| OUTRIGGER.contains(&name)))
    }

    pub fn service_account(&self) -> &str {
        self.pod_spec().service_account_name.as_deref().filter(|name| !name.is_empty()).unwrap_or("default")
    }

    /// Its own label, or that of its pods.
    pub fn label(&self, key: &str) -> Option<&str> {
        let of_pods = self.0.fields.spec.template.as_ref().and_then(|template| template.metadata.labels.get(key));
        of_pods.or_else(|| self.0.metadata.labels.get(key)).map(String::as_str)
    }

    pub fn helm_release(&self) -> &HelmRelease {
        &self.0.fields.metadata.annotations
    }

    /// The names of its containers, images and commands. A field manager is named after its binary by default.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.pod_spec().containers.iter().flat_map(Container::programs)
    }

    /// Why it is not running, as the end of a sentence.
    pub fn trouble(&self) -> Option<String> {
        let Fields { pod_problem, workload_problem, .. } = &self.0.fields;
        let problem = if self.is_pod() { pod_problem.clone()? } else { workload_problem.as_ref()?.to_string() };
        Some(if self.id().is_terminating() { "is terminating".to_owned() } else { problem })
    }
}
