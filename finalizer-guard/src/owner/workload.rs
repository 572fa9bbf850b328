//! Something that runs in the cluster, and so could be a controller.

use std::{collections::BTreeMap, iter};

use outrigger_common::{
    Name, ObjectRef,
    kinds::{self, JOBS, PODS, REPLICA_SETS, or_default, workload},
};
use serde::Deserialize;

use super::install::{Install, Metadata};

/// These may patch an operator's objects, and own none of its finalizers.
const OUTRIGGER: [&str; 5] = ["finalizer-guard", "job-ttl-ctl", "netpol-ctl", "olm-csv-ctl", "scan-status-ctl"];

/// A workload of any kind, a pod, or a ServiceAccount that none of them uses.
pub struct Workload {
    pub id: ObjectRef,
    pub service_account: String,
    /// Its own labels, and those of its pods.
    pub labels: BTreeMap<String, String>,
    pub install: Install,
    pub containers: Vec<Container>,
    /// The API group of its owner.
    pub owner_group: Option<String>,
    /// Why it is not running, as the end of a sentence.
    pub trouble: Option<String>,
    /// For a pod or a ReplicaSet, the name of the workload that made it, which may be gone.
    parent: Option<String>,
    pub has_ended: bool,
}

pub struct Container {
    pub name: String,
    /// Without its registry and its tag.
    pub image: String,
    pub command: Option<String>,
    /// The flags and variables that choose a class, a controller's name or a driver.
    pub settings: Vec<(String, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Wire {
    metadata: Metadata,
    spec: Spec,
    #[serde(deserialize_with = "or_default")]
    status: workload::Status,
}

/// A pod's spec, or a spec with a pod's template.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    replicas: Option<u32>,
    #[serde(alias = "jobTemplate")]
    template: Option<Box<Wire>>,
    service_account_name: Option<String>,
    #[serde(deserialize_with = "or_default")]
    containers: Vec<WireContainer>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct WireContainer {
    name: String,
    image: String,
    #[serde(deserialize_with = "or_default")]
    command: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    args: Vec<String>,
    #[serde(deserialize_with = "or_default")]
    env: Vec<Variable>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Variable {
    name: String,
    value: Option<String>,
}

impl Workload {
    pub fn parse(id: ObjectRef, json: &str) -> serde_json::Result<Self> {
        let wire: Wire = serde_json::from_str(json)?;
        let levels = || iter::successors(Some(&wire), |level| level.spec.template.as_deref());
        let pod = &levels().last().unwrap_or(&wire).spec;
        let (resource, status) = (id.resource(), &wire.status);
        let problem = workload::problem(wire.spec.replicas, status);
        let trouble = match &problem {
            _ if resource.is(&PODS) => (!status.has("Ready")).then(|| "is not ready".to_owned()),
            problem => problem.as_ref().map(ToString::to_string),
        };
        let is_old_revision = resource.is(&REPLICA_SETS) && problem == Some(workload::Problem::ScaledToZero);
        let made_as =
            if resource.is(&REPLICA_SETS) { Some(id.name()) } else { wire.metadata.generate_name.strip_suffix('-') };
        let hash = wire.metadata.labels.get("pod-template-hash").map(|hash| format!("-{hash}")).unwrap_or_default();
        Ok(Self {
            service_account: pod.service_account_name.clone().filter(|it| !it.is_empty()).unwrap_or("default".into()),
            labels: levels().flat_map(|level| level.metadata.labels.clone()).collect(),
            install: wire.metadata.install(),
            containers: pod.containers.iter().map(Container::new).collect(),
            owner_group: wire.metadata.owner_group(),
            trouble: trouble.map(|trouble| if id.is_terminating() { "is terminating".to_owned() } else { trouble }),
            parent: made_as.and_then(|name| name.strip_suffix(&hash)).map(Into::into),
            has_ended: is_old_revision || status.has_ended(),
            id,
        })
    }

    /// What is left of a workload that was deleted without its RBAC objects.
    pub fn of_unused_account(namespace: &str, name: &str) -> Self {
        let id = ObjectRef::named(kinds::SERVICE_ACCOUNTS, Name::namespaced(namespace, name));
        let (labels, install, containers, owner_group, trouble, parent, has_ended) = Default::default();
        Self {
            id,
            service_account: name.to_owned(),
            labels,
            install,
            containers,
            owner_group,
            trouble,
            parent,
            has_ended,
        }
    }

    pub fn is_unused_account(&self) -> bool {
        self.id.resource().is(&kinds::SERVICE_ACCOUNTS)
    }

    pub fn is_pod(&self) -> bool {
        self.id.resource().is(&PODS)
    }

    /// A Job may be a hook that borrows the operator's ServiceAccount, and a ReplicaSet may be on its way out.
    pub fn is_short_lived(&self) -> bool {
        self.id.resource().is(&JOBS) || self.id.resource().is(&REPLICA_SETS)
    }

    /// Whether it is a pod or a ReplicaSet of a workload with this name.
    pub fn was_made_by(&self, workload: &Name) -> bool {
        self.id.key().namespace == workload.namespace && self.parent.as_deref() == Some(&workload.name)
    }

    /// The names of its containers, images and commands. A field manager is named after its binary by default.
    pub fn programs(&self) -> impl Iterator<Item = &str> {
        self.containers.iter().flat_map(Container::programs)
    }

    /// Its own name, its programs, and the paths of its images.
    pub fn names(&self) -> Vec<&str> {
        let images = self.containers.iter().map(|container| container.image.as_str());
        iter::once(self.id.name()).chain(self.programs()).chain(images).collect()
    }

    /// An operator that has one of our controllers as a sidecar is still an operator.
    pub fn is_only_outrigger(&self) -> bool {
        let is_ours = |container: &Container| container.programs().any(|name| OUTRIGGER.contains(&name));
        !self.containers.is_empty() && self.containers.iter().all(is_ours)
    }
}

impl Container {
    fn new(WireContainer { name, image, command, args, env }: &WireContainer) -> Self {
        let path =
            image.split_once('/').filter(|(host, _)| host.contains(['.', ':'])).map_or(&**image, |(_, path)| path);
        let line: Vec<_> = command.iter().chain(args).map(String::as_str).collect();
        let flags = line.iter().enumerate().filter(|(_, word)| word.starts_with('-'));
        let flags = flags.filter_map(|(at, flag)| flag.split_once('=').or_else(|| Some((*flag, *line.get(at + 1)?))));
        let variables = env.iter().filter_map(|variable| Some((variable.name.as_str(), variable.value.as_deref()?)));
        let settings = flags.chain(variables).filter_map(|(key, value)| {
            let key = key.to_ascii_lowercase().replace(['-', '_'], "");
            let chooses = ["class", "classname", "controllername", "drivername"].iter().any(|end| key.ends_with(end));
            // The kubelet expands `$(NAME)` from a variable that may not be here.
            (chooses && !value.is_empty() && !value.starts_with(['-', '$'])).then(|| (key, value.to_owned()))
        });
        Self {
            name: name.clone(),
            image: path.split([':', '@']).next().unwrap_or_default().to_owned(),
            command: command.first().map(|path| base_name(path).to_owned()),
            settings: settings.collect(),
        }
    }

    pub fn programs(&self) -> impl Iterator<Item = &str> {
        [self.name.as_str(), base_name(&self.image)].into_iter().chain(self.command.as_deref())
    }
}

fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}
